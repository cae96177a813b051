package preprocess

import (
	"math"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// pragmaOperator carries out _Pragma("text") (C99 6.10.9).
func (p *preprocessor) pragmaOperator(operator token.Token) {
	var literal string
	for _, want := range [...]token.Kind{token.LParen, token.String, token.RParen} {
		t := p.expanded()
		if t.Kind != want {
			p.pending = append(p.pending, t)
			p.errorf(operator.Pos, "_Pragma takes a string literal in parentheses")
			return
		}
		if want == token.String {
			literal = strings.TrimPrefix(p.Names.Text(t.Name), "L")
		}
	}
	p.spend(operator.Pos, 8+len(literal))
	text := make([]byte, 0, len(literal))
	for i := 1; i < len(literal)-1; i++ {
		if literal[i] == '\\' && (literal[i+1] == '"' || literal[i+1] == '\\') {
			i++
		}
		text = append(text, literal[i])
	}
	line := p.restOfLine(&lexer{p: p, text: string(text), inDirective: true})
	for i := range line {
		line[i].Pos = operator.Pos
	}
	p.pragma(operator.Pos, line)
}

// pragmaLine is the tokens of a pragma after the word itself.
type pragmaLine struct {
	names  *token.Names
	pos    source.Pos
	tokens []token.Token
}

// word returns the spelling of the next token, or "" at the end.
func (l *pragmaLine) word() string {
	if len(l.tokens) == 0 {
		return ""
	}
	t := l.tokens[0]
	l.tokens = l.tokens[1:]
	return l.names.Spelling(t)
}

// text returns the remaining string literals, joined and without their quotes.
func (l *pragmaLine) text() string {
	var text strings.Builder
	for _, t := range l.tokens {
		if spelling := l.names.Spelling(t); t.Kind == token.String {
			text.WriteString(spelling[1 : len(spelling)-1])
		}
	}
	return text.String()
}

// clause reads "name(operand)". The name is "" if no such thing comes next.
func (l *pragmaLine) clause() (name string, operand pragmaLine) {
	name = l.word()
	end := closingParen(l.tokens)
	if end < 0 {
		return "", operand
	}
	operand = pragmaLine{l.names, l.pos, slices.Clip(l.tokens[1:end])}
	l.tokens = l.tokens[end+1:]
	return name, operand
}

// pragma carries out a pragma, given the tokens after the word itself. Like clang, it passes over
// those that it does not know in silence: they are for editors and other compilers.
func (p *preprocessor) pragma(pos source.Pos, tokens []token.Token) {
	line := &pragmaLine{p.Names, pos, tokens}
	name := line.word()
	switch name {
	case "OPENCL", "STDC", "clang", "GCC":
		name += " " + line.word()
	}
	switch name {
	case "once":
		p.markOnce(p.input.header)
	case "unroll", "GCC unroll":
		p.passOn(token.Pragma{Kind: token.PragmaUnroll, Count: p.unrollCount(line.tokens)})
	case "nounroll", "GCC nounroll":
		p.passOn(token.Pragma{Kind: token.PragmaUnroll, Count: 1})
	case "clang loop", "clang fp":
		p.clangClauses(line)
	case "OPENCL FP_CONTRACT", "STDC FP_CONTRACT":
		p.contract(line)
	case "OPENCL EXTENSION":
		p.extension(line)
	case "pack":
		p.pack(line)
	case "options", "align":
		p.alignMode(line)
	case "push_macro", "pop_macro":
		if macro := line.text(); len(line.tokens) == 3 && macro != "" {
			p.stackMacro(p.Names.Intern(macro), name == "push_macro")
		} else {
			p.errorf(pos, "%s takes a macro's name as a string in parentheses", name)
		}
	case "message", "GCC warning":
		line.tokens = p.expandLine(line.tokens)
		p.Diagnostics.Advisef(pos, "%s", line.text())
	case "GCC error":
		p.errorf(pos, "%s", line.text())
	case "clang attribute":
		p.attributeRegion(line)
	case "clang diagnostic", "GCC diagnostic":
		p.diagnostic(line)
	}
}

// passOn gives the parser a pragma that stands before the next token.
func (p *preprocessor) passOn(pragma token.Pragma) {
	pragma.Before = len(p.Tokens)
	p.Pragmas = append(p.Pragmas, pragma)
}

func (p *preprocessor) ignorePragma(line *pragmaLine, expected string) {
	p.Diagnostics.WarnAsf("ignored-pragmas", line.pos, "expected %s; ignoring the pragma", expected)
}

func (p *preprocessor) contract(line *pragmaLine) {
	switch state := line.word(); state {
	case "ON", "OFF", "DEFAULT":
		p.passOn(token.Pragma{Kind: token.PragmaContract, On: state != "OFF"})
	default:
		p.ignorePragma(line, "ON, OFF or DEFAULT after FP_CONTRACT")
	}
}

// extension checks "NAME : enable". What the target supports is always enabled, so there is nothing to pass on.
func (p *preprocessor) extension(line *pragmaLine) {
	name, colon, action := line.word(), line.word(), line.word()
	if colon != ":" || !slices.Contains([]string{"enable", "disable", "begin", "end"}, action) {
		p.ignorePragma(line, "'NAME : enable' or 'NAME : disable' after EXTENSION")
	} else if action == "enable" && name != "all" && !p.Target.Has(name) {
		warn := p.Diagnostics.Warnf
		if strings.HasPrefix(name, "cl_") { // programs enable more than they use, and a use would be an error of its own
			warn = p.Diagnostics.Advisef
		}
		warn(line.pos, "unsupported OpenCL extension '%s'; ignoring the pragma", name)
	}
}

// clangClauses carries out the clauses of "clang loop" and "clang fp" that have a match here.
func (p *preprocessor) clangClauses(line *pragmaLine) {
	for name, operand := line.clause(); name != ""; name, operand = line.clause() {
		switch name {
		case "unroll_count":
			p.passOn(token.Pragma{Kind: token.PragmaUnroll, Count: p.unrollCount(operand.tokens)})
		case "unroll":
			pragma := token.Pragma{Kind: token.PragmaUnroll}
			if operand.word() == "disable" {
				pragma.Count = 1
			}
			p.passOn(pragma)
		case "contract":
			p.passOn(token.Pragma{Kind: token.PragmaContract, On: operand.word() != "off"})
		case "eval_method":
			// The other methods change results, so they are not passed over in silence.
			if operand.word() != "source" {
				p.ignorePragma(line, "eval_method(source), the only method that is supported")
			}
		}
	}
}

// attributeRegion carries out "clang attribute". Of the attributes that it may apply, only "overloadable" is more than a hint.
func (p *preprocessor) attributeRegion(line *pragmaLine) {
	// Before "push" or "pop" there may be a namespace and a dot.
	if len(line.tokens) > 2 && line.tokens[1].Kind == token.Dot {
		line.tokens = line.tokens[2:]
	}
	switch depth, action := len(p.savedOverloadable), line.word(); {
	case action == "push":
		p.savedOverloadable = append(p.savedOverloadable, p.overloadable)
	case action == "pop" && depth > 0:
		p.overloadable, p.savedOverloadable = p.savedOverloadable[depth-1], p.savedOverloadable[:depth-1]
	}
	for _, t := range p.expandLine(line.tokens) {
		if name, _ := token.Attribute(p.Names.Text(t.Name)); name == "overloadable" {
			p.overloadable = t.Name
		}
	}
	p.passOn(token.Pragma{Kind: token.PragmaOverloadable, Name: p.overloadable})
}

// diagnostic carries out "diagnostic push", "pop", and "ignored", "warning" or "error" with a warning's name.
func (p *preprocessor) diagnostic(line *pragmaLine) {
	action := line.word()
	name := strings.TrimPrefix(line.text(), "-W")
	treatment, isRule := map[string]source.Treatment{"ignored": source.Ignore, "warning": source.KeepWarning, "error": source.Report}[action]
	switch saved := len(p.savedRules); {
	case action == "push":
		p.savedRules = append(p.savedRules, p.warningRules)
	case action == "pop" && saved > 0:
		p.warningRules, p.savedRules = p.savedRules[saved-1], p.savedRules[:saved-1]
	case isRule && name != "":
		// Earlier places share the list, so a change makes a new one.
		p.spend(line.pos, len(p.warningRules))
		others := slices.DeleteFunc(slices.Clone(p.warningRules), func(rule source.WarningRule) bool { return rule.Name == name })
		p.warningRules = append(others, source.WarningRule{Name: name, Treatment: treatment})
	}
	p.applyWarningRules()
}

// applyWarningRules makes the present rules hold for the text that comes next.
func (p *preprocessor) applyWarningRules() {
	in := p.input
	in.file.SetWarningRules(in.fileOffset(in.at), p.warningRules)
}

// unrollCount returns the factor after "#pragma unroll". Since it is only a
// hint, one that needs more than the preprocessor's arithmetic counts as none.
func (p *preprocessor) unrollCount(operand []token.Token) int {
	count, problem := p.evaluate(p.expandLine(operand), source.NoPos)
	if problem != nil || count.bits > math.MaxInt32 {
		return 0
	}
	return max(int(count.bits), 1)
}

// stackMacro saves a name's definition, or restores the last one saved.
func (p *preprocessor) stackMacro(name token.Name, push bool) {
	if p.savedMacros == nil {
		p.savedMacros = map[token.Name][]*macro{}
	}
	if saved := p.savedMacros[name]; push {
		p.savedMacros[name] = append(saved, p.symbol(name).macro)
	} else if n := len(saved); n > 0 {
		p.symbol(name).macro, p.savedMacros[name] = saved[n-1], saved[:n-1]
	}
}
