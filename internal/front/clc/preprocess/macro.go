package preprocess

import (
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// Kinds of token that never leave the preprocessor.
const (
	// kindParameter, kindPasted (a parameter beside ##) and kindStringify (# parameter)
	// stand in macro bodies, with the parameter's index as their Name.
	kindParameter = token.HashHash + 1 + iota
	kindPasted
	kindStringify
	// kindOptional stands for "__VA_OPT__(", and its Name counts the body tokens
	// that it governs.
	kindOptional
	// kindEndOfMacro lies under an expansion in preprocessor.pending.
	kindEndOfMacro
)

type macro struct {
	pos  source.Pos
	body []token.Token
	// parameters counts the variadic one too.
	parameters             int
	functionLike, variadic bool
	// computed marks __LINE__ and its like, which have no body.
	computed bool
}

// symbol is what the preprocessor knows about an identifier.
type symbol struct {
	macro *macro
	// parameter is one more than its index in the macro being defined, or 0.
	parameter int32
	// known says that the predefined macros have been searched for the name.
	known bool
	// expanding says that the name is being replaced, and must not be again.
	expanding bool
}

// symbol returns the record of a name. It stays valid until the next call.
func (p *preprocessor) symbol(name token.Name) *symbol {
	if int(name) >= len(p.symbols) {
		p.symbols = append(p.symbols, make([]symbol, 2*p.Names.Len()-len(p.symbols))...)
	}
	if !p.symbols[name].known {
		p.symbols[name].known = true
		m := p.predefinedMacro(p.Names.Text(name))
		p.symbols[name].macro = m
	}
	return &p.symbols[name]
}

// defineOption carries out a -D or -U option.
func (p *preprocessor) defineOption(option options.Macro) {
	text := "#undef " + option.Name
	if !option.Undefine {
		text = "#define " + option.Name + " " + strings.ReplaceAll(option.Value, "\n", " ")
	}
	l := &lexer{p: p, text: text, at: strings.IndexByte(text, ' '), inDirective: true}
	l.file = p.files.AddFile("<command line>", text, source.NoPos)
	l.file.SetWarningRules(0, p.warningRules)
	if option.Undefine {
		p.undefine(l)
	} else {
		p.define(l)
	}
}

// macroName reads the identifier that a directive needs next.
func (p *preprocessor) macroName(l *lexer) (token.Token, bool) {
	t := l.next()
	switch {
	case t.Kind == token.EOF:
		p.errorf(t.Pos, "macro name missing")
	case t.Kind != token.Ident:
		p.errorf(t.Pos, "macro name must be an identifier")
	case p.Names.Text(t.Name) == "defined":
		p.errorf(t.Pos, "'defined' cannot be used as a macro name")
	default:
		return t, true
	}
	l.skipLine()
	return t, false
}

func (p *preprocessor) undefine(l *lexer) {
	if name, ok := p.macroName(l); ok {
		p.symbol(name.Name).macro = nil
		p.expectEnd(l, "undef")
	}
}

func (p *preprocessor) define(l *lexer) {
	name, ok := p.macroName(l)
	if !ok {
		return
	}
	m := p.readMacro(l)
	if m == nil {
		return
	}
	m.pos = name.Pos
	switch old := p.symbol(name.Name).macro; {
	case old == nil || old.equal(m):
	case old.pos == source.NoPos:
		// Compilers spell predefined macros in different ways, so under -Werror another may find these the same.
		p.Diagnostics.Advisef(name.Pos, "'%s' macro redefined", p.Names.Text(name.Name))
	default:
		p.Diagnostics.WarnAsf("macro-redefined", name.Pos, "'%s' macro redefined", p.Names.Text(name.Name))
		p.Diagnostics.Notef(old.pos, "previous definition is here")
	}
	p.symbol(name.Name).macro = m
}

func (m *macro) equal(other *macro) bool {
	return m.parameters == other.parameters && m.functionLike == other.functionLike && m.variadic == other.variadic &&
		slices.EqualFunc(m.body, other.body, func(a, b token.Token) bool {
			return a.Kind == b.Kind && a.Name == b.Name && a.Flags == b.Flags
		})
}

// readMacro reads what follows a macro's name in its definition. It returns nil
// after an error.
func (p *preprocessor) readMacro(l *lexer) *macro {
	m := &macro{functionLike: l.accept("(")}
	var parameters []token.Name
	ok := true
	if m.functionLike {
		parameters, ok = p.readParameters(l, m)
		m.parameters = len(parameters)
	}
	ok = ok && p.readBody(l, m)
	for _, name := range parameters {
		p.symbols[name].parameter = 0
	}
	if !ok {
		return nil
	}
	return m
}

// readParameters reads a parameter list after its "(", and numbers the
// parameters' symbols.
func (p *preprocessor) readParameters(l *lexer, m *macro) (parameters []token.Name, ok bool) {
	t := l.next()
	if t.Kind == token.RParen {
		return nil, true
	}
	for ; ; t = l.next() {
		name := t
		switch t.Kind {
		case token.Ellipsis:
			name.Name = p.Names.Intern("__VA_ARGS__")
		case token.Ident:
			t = l.next()
		default:
			p.errorf(t.Pos, "expected a parameter name in the macro's parameter list")
			return parameters, false
		}
		s := p.symbol(name.Name)
		if s.parameter != 0 {
			p.errorf(name.Pos, "duplicate macro parameter name '%s'", p.Names.Text(name.Name))
			return parameters, false
		}
		parameters = append(parameters, name.Name)
		s.parameter = int32(len(parameters))
		m.variadic = t.Kind == token.Ellipsis
		if m.variadic {
			t = l.next()
		}
		if t.Kind == token.RParen {
			return parameters, true
		}
		if t.Kind != token.Comma || m.variadic {
			p.errorf(t.Pos, "missing ')' in the macro's parameter list")
			return parameters, false
		}
	}
}

func (p *preprocessor) readBody(l *lexer, m *macro) bool {
	start := len(p.bodies)
	for t := l.next(); t.Kind != token.EOF; t = l.next() {
		p.spend(t.Pos, 2)
		stringify := t.Kind == token.Hash && m.functionLike
		operand := t
		if stringify {
			operand = l.next()
		}
		if operand.Kind == token.Ident && int(operand.Name) < len(p.symbols) && p.symbols[operand.Name].parameter != 0 {
			t.Kind, t.Name = kindParameter, token.Name(p.symbols[operand.Name].parameter-1)
			if stringify {
				t.Kind = kindStringify
			}
		} else if stringify {
			p.errorf(t.Pos, "'#' is not followed by a macro parameter")
			return false
		}
		p.bodies = append(reserve(p.bodies, 1), t)
	}
	m.body = slices.Clip(p.bodies[start:])
	if len(m.body) > 0 {
		m.body[0].Flags &^= token.AfterSpace
	}
	markPasted(m.body)
	return p.checkPastes(m.body) && (!m.variadic || p.markOptionals(m))
}

// markPasted finds the parameters that are operands of ##, and so are not expanded. It must
// come before markOptionals: the x of "__VA_OPT__(x) ## y" is no such operand.
func markPasted(body []token.Token) {
	for i, t := range body {
		pasted := i > 0 && body[i-1].Kind == token.HashHash || i+1 < len(body) && body[i+1].Kind == token.HashHash
		if pasted && t.Kind == kindParameter {
			body[i].Kind = kindPasted
		}
	}
}

func (p *preprocessor) checkPastes(body []token.Token) bool {
	if len(body) == 0 {
		return true
	}
	for _, t := range [...]token.Token{body[0], body[len(body)-1]} {
		if t.Kind == token.HashHash {
			p.errorf(t.Pos, "'##' cannot appear at either end of a macro expansion")
			return false
		}
	}
	return true
}

// markOptionals turns each __VA_OPT__(...) of a body into a kindOptional token
// followed by its content.
func (p *preprocessor) markOptionals(m *macro) bool {
	name, body := p.Names.Intern("__VA_OPT__"), m.body
	m.body = m.body[:0]
	for len(body) > 0 {
		t := body[0]
		body = body[1:]
		if t.Kind != token.Ident || t.Name != name {
			m.body = append(m.body, t)
			continue
		}
		end := closingParen(body)
		if end < 0 {
			p.errorf(t.Pos, "'__VA_OPT__' must be followed by a list in parentheses")
			return false
		}
		if !p.checkPastes(body[1:end]) {
			return false
		}
		t.Kind, t.Name = kindOptional, token.Name(end-1)
		m.body, body = append(append(m.body, t), body[1:end]...), body[end+1:]
	}
	return true
}

// closingParen returns the index of the ")" that matches a "(" at tokens[0], or -1.
func closingParen(tokens []token.Token) int {
	depth := 0
	for i, t := range tokens {
		switch {
		case t.Kind == token.LParen:
			depth++
		case depth == 0:
			return -1
		case t.Kind == token.RParen:
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
