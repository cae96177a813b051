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
	pragma := token.Pragma{Before: len(p.Tokens), Pos: pos}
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
		if word(3) != ":" || word(4) != "enable" && word(4) != "disable" {
			p.Diagnostics.Warnf(pos, "expected 'NAME : enable' or 'NAME : disable' after EXTENSION; ignoring the pragma")
			return
		}
		pragma.Kind, pragma.Extension, pragma.On = token.PragmaExtension, word(2), word(4) == "enable"
		if pragma.Extension != "all" && !p.Target.Has(pragma.Extension) {
			p.Diagnostics.Warnf(line[2].Pos, "unsupported OpenCL extension '%s'; ignoring the pragma", pragma.Extension)
			return
		}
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
