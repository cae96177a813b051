package preprocess

import (
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// conditional is an open #if.
type conditional struct {
	pos source.Pos
	// guard is the macro of an #ifndef that opens its file, if it has no #else.
	guard          token.Name
	taken, sawElse bool
}

// fromFile returns the next token of the source, carrying out directives.
func (p *preprocessor) fromFile() token.Token {
	for {
		in := p.input
		t := in.next()
		first := !in.started
		in.started = true
		switch {
		case t.Kind == token.EOF:
			if !p.leave() {
				return t
			}
		case t.Kind == token.Hash && t.Flags&token.StartsLine != 0:
			in.guard, in.inDirective = 0, true
			p.directive(in, first)
			in.skipLine()
			in.inDirective = false
		default:
			in.guard = 0
			return t
		}
	}
}

// directive carries out the directive after a "#", which may be the first
// token of its file. It need not read to the end of the line.
func (p *preprocessor) directive(in *input, first bool) {
	l := &in.lexer
	t := l.next()
	switch name := p.Names.Text(t.Name); name {
	case "define":
		p.define(l)
	case "undef":
		p.undefine(l)
	case "include", "include_next", "import":
		p.include(l, name, t.Pos)
	case "if", "ifdef", "ifndef":
		c := conditional{pos: t.Pos}
		var tested token.Name
		c.taken, tested = p.test(l, name)
		if first && name == "ifndef" {
			c.guard = tested
		}
		in.conditionals = append(in.conditionals, c)
		if !c.taken {
			p.skipGroups(in)
		}
	case "elif", "elifdef", "elifndef", "else", "endif":
		if len(in.conditionals) == 0 {
			p.errorf(t.Pos, "#%s without #if", name)
		} else if !p.nextGroup(in, t) {
			p.skipGroups(in)
		}
	case "line":
		p.renumber(l, t.Pos, p.expandLine(p.restOfLine(l)))
	case "error":
		p.errorf(t.Pos, "%s", p.freeText(l, "#error"))
	case "warning":
		p.Diagnostics.WarnAsf("#warnings", t.Pos, "%s", p.freeText(l, "#warning"))
	case "pragma":
		p.pragma(t.Pos, p.restOfLine(l))
	case "ident", "sccs":
	default:
		if t.Kind == token.Number { // a line marker, as other preprocessors write
			p.renumber(l, t.Pos, append([]token.Token{t}, p.restOfLine(l)...))
		} else if t.Kind != token.EOF {
			p.errorf(t.Pos, "invalid preprocessing directive '#%s'", p.Names.Spelling(t))
		}
	}
}

func (p *preprocessor) restOfLine(l *lexer) []token.Token {
	var line []token.Token
	for t := l.next(); t.Kind != token.EOF; t = l.next() {
		p.spend(t.Pos, 4)
		line = append(reserve(line, 1), t)
		if n := len(line); t.Kind == token.LParen && n > 1 && strings.HasPrefix(p.Names.Text(line[n-2].Name), "__has_include") {
			line = append(line, l.angledName()...)
		}
	}
	return line
}

// expandLine replaces the macros in a directive's tokens.
func (p *preprocessor) expandLine(line []token.Token) []token.Token {
	if len(line) == 0 {
		return nil
	}
	start := len(p.scratch)
	p.scratch = append(p.scratch, line...)
	result := p.expandSpan(line[0].Pos, span{start, len(p.scratch)})
	line = append(line[:0], p.scratch[result.start:result.end]...)
	p.scratch = p.scratch[:start]
	return line
}

// freeText returns the rest of the line, or fallback if it is empty.
func (p *preprocessor) freeText(l *lexer, fallback string) string {
	start := l.at
	l.skipLine()
	if text := strings.TrimSpace(l.text[start:l.at]); text != "" {
		return text
	}
	return fallback
}

func (p *preprocessor) expectEnd(l *lexer, directive string) {
	if t := l.next(); t.Kind != token.EOF {
		p.Diagnostics.WarnAsf("extra-tokens", t.Pos, "extra tokens at end of #%s directive", directive)
	}
}

// test evaluates the condition of an #if or one of its kin. For the "def"
// forms it also returns the macro's name.
func (p *preprocessor) test(l *lexer, directive string) (bool, token.Name) {
	if !strings.HasSuffix(directive, "def") {
		return p.condition(l), 0
	}
	name, ok := p.macroName(l)
	if !ok {
		return false, 0
	}
	p.expectEnd(l, directive)
	return (p.symbol(name.Name).macro == nil) == strings.HasSuffix(directive, "ndef"), name.Name
}

// nextGroup carries out an #elif, #else or #endif of the innermost conditional,
// and reports whether the lines after it are to be read.
func (p *preprocessor) nextGroup(in *input, directive token.Token) bool {
	c, name := &in.conditionals[len(in.conditionals)-1], p.Names.Text(directive.Name)
	if name == "endif" {
		in.guard, in.conditionals = c.guard, in.conditionals[:len(in.conditionals)-1]
		p.expectEnd(&in.lexer, name)
		return true
	}
	c.guard = 0
	if c.sawElse {
		p.errorf(directive.Pos, "#%s after #else", name)
	}
	c.sawElse = name == "else"
	if c.sawElse {
		p.expectEnd(&in.lexer, name)
	}
	if c.taken {
		return false
	}
	if c.sawElse {
		c.taken = true
	} else {
		c.taken, _ = p.test(&in.lexer, name)
	}
	return c.taken
}

// skipGroups passes lines up to the next group of the innermost conditional
// that is taken, or its #endif.
func (p *preprocessor) skipGroups(in *input) {
	for depth := 0; ; {
		in.skipLine()
		in.inDirective = false
		in.skipSpace()
		in.inDirective = true
		if in.at == len(in.text) {
			return
		}
		if !in.accept("#") && !in.accept("%:") {
			continue
		}
		switch t := in.next(); p.Names.Text(t.Name) {
		case "if", "ifdef", "ifndef":
			depth++
		case "endif":
			if depth > 0 {
				depth--
				continue
			}
			fallthrough
		case "elif", "elifdef", "elifndef", "else":
			if depth == 0 && p.nextGroup(in, t) {
				return
			}
		}
	}
}

// renumber carries out "#line number name", given its operands.
func (p *preprocessor) renumber(l *lexer, pos source.Pos, operands []token.Token) {
	if len(operands) == 0 {
		operands = []token.Token{{Pos: pos}}
	}
	line, err := strconv.ParseUint(p.Names.Text(operands[0].Name), 10, 31)
	if err != nil {
		p.errorf(operands[0].Pos, "#line needs a decimal line number below 2147483648")
		return
	}
	var name string
	if len(operands) > 1 {
		if operands[1].Kind == token.String {
			name, err = token.Unquote(p.Names.Text(operands[1].Name))
		}
		if operands[1].Kind != token.String || err != nil {
			p.errorf(operands[1].Pos, "invalid file name in #line")
			return
		}
	}
	l.file.Renumber(l.fileOffset(l.at), int(line), name)
}
