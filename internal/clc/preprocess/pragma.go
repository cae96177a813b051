package preprocess

import (
	"math"
	"strings"

	"github.com/trefoil/trefoil/internal/clc/source"
	"github.com/trefoil/trefoil/internal/clc/token"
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

// pragma carries out a pragma, given the tokens after the word itself.
func (p *preprocessor) pragma(pos source.Pos, line []token.Token) {
	if len(line) == 0 {
		return
	}
	word := func(i int) string {
		if i >= len(line) {
			return ""
		}
		return p.Names.Spelling(line[i])
	}
	pragma := token.Pragma{Before: len(p.Tokens)}
	switch first := word(0); {
	case first == "once":
		p.input.header.once = true
		return
	case first == "unroll":
		pragma.Kind, pragma.Count = token.PragmaUnroll, p.unrollCount(line[1:])
	case first == "nounroll":
		pragma.Kind, pragma.Count = token.PragmaUnroll, 1
	case (first == "OPENCL" || first == "STDC") && word(1) == "FP_CONTRACT":
		if word(2) != "ON" && word(2) != "OFF" && word(2) != "DEFAULT" {
			p.Diagnostics.Warnf(pos, "expected ON, OFF or DEFAULT after FP_CONTRACT; ignoring the pragma")
			return
		}
		pragma.Kind, pragma.On = token.PragmaContract, word(2) != "OFF"
	case first == "OPENCL" && word(1) == "EXTENSION":
		// What the target supports is always enabled, so there is nothing to pass on.
		if word(3) != ":" || word(4) != "enable" && word(4) != "disable" {
			p.Diagnostics.Warnf(pos, "expected 'NAME : enable' or 'NAME : disable' after EXTENSION; ignoring the pragma")
		} else if word(2) != "all" && !p.Target.Has(word(2)) {
			p.Diagnostics.Warnf(line[2].Pos, "unsupported OpenCL extension '%s'; ignoring the pragma", word(2))
		}
		return
	case first == "pack":
		if !p.pack(p.expandLine(line[1:])) {
			p.errorf(pos, "expected pack(), pack(N), pack(push), pack(push, N) or pack(pop), where N is 1, 2, 4, 8 or 16")
			return
		}
		pragma.Kind, pragma.Count = token.PragmaPack, p.packing
	case first == "push_macro" || first == "pop_macro":
		if name := word(2); len(line) == 4 && line[2].Kind == token.String && len(name) > 2 {
			p.stackMacro(p.Names.Intern(name[1:len(name)-1]), first == "push_macro")
		} else {
			p.errorf(pos, "%s takes a macro's name as a string in parentheses", first)
		}
		return
	case first == "clang" || first == "GCC" || first == "STDC":
		return // advice addressed to another compiler
	default:
		p.Diagnostics.Warnf(line[0].Pos, "unknown pragma '%s' ignored", first)
		return
	}
	p.Pragmas = append(p.Pragmas, pragma)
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

// pack carries out "#pragma pack", and reports whether it is well formed.
func (p *preprocessor) pack(operand []token.Token) bool {
	if closingParen(operand) < 0 {
		return false
	}
	operand = operand[1:closingParen(operand)]
	if len(operand) == 0 {
		p.packing = 0
		return true
	}
	switch p.Names.Text(operand[0].Name) {
	case "pop":
		if n := len(p.packings); n > 0 {
			p.packing, p.packings = p.packings[n-1], p.packings[:n-1]
		}
		return len(operand) == 1
	case "push":
		if p.packings = append(p.packings, p.packing); len(operand) == 1 || operand[1].Kind != token.Comma {
			return len(operand) == 1
		}
		operand = operand[2:]
	}
	n, problem := p.evaluate(operand, source.NoPos)
	p.packing = int(n.bits)
	return problem == nil && n.bits <= 16 && n.bits&(n.bits-1) == 0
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
