package preprocess

import (
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// savedPacking is an entry of the stack of #pragma pack.
type savedPacking struct {
	label   string
	packing int
}

// pack carries out "pack([push | pop] [, label] [, N])".
func (p *preprocessor) pack(line *pragmaLine) {
	const expected = "pack([push | pop,] [label,] [N]), where N is 1, 2, 4, 8 or 16"
	tokens := p.expandLine(line.tokens)
	end := closingParen(tokens)
	if end < 0 {
		p.ignorePragma(line, expected)
		return
	}
	action, operand := p.leadingName(tokens[1:end])
	label, operand := p.leadingName(operand)
	n, problem := p.evaluate(operand, source.NoPos)
	if len(operand) > 0 && (problem != nil || n.bits > 16 || n.bits&(n.bits-1) != 0) ||
		action != "" && action != "push" && action != "pop" {
		p.ignorePragma(line, expected)
		return
	}
	switch action {
	case "push":
		p.packings = append(p.packings, savedPacking{label, p.packing})
	case "pop":
		p.popPacking(line.pos, label)
	}
	if action == "" || len(operand) > 0 {
		p.packing = int(n.bits)
	}
	p.passOn(token.Pragma{Kind: token.PragmaPack, Count: p.packing})
}

// leadingName takes an identifier, and the comma after it, off the front of a list.
func (p *preprocessor) leadingName(list []token.Token) (name string, rest []token.Token) {
	if len(list) == 0 || list[0].Kind != token.Ident {
		return "", list
	}
	rest = list[1:]
	if len(rest) > 0 && rest[0].Kind == token.Comma {
		rest = rest[1:]
	}
	return p.Names.Text(list[0].Name), rest
}

// popPacking goes back to before the last push, or the last with a label. Without one it does nothing.
func (p *preprocessor) popPacking(pos source.Pos, label string) {
	for i, saved := range slices.Backward(p.packings) {
		p.spend(pos, 1)
		if label == "" || saved.label == label {
			p.packing, p.packings = saved.packing, p.packings[:i]
			return
		}
	}
}

// alignMode carries out Apple's "options align=MODE" and "align=MODE", which share pack's stack.
func (p *preprocessor) alignMode(line *pragmaLine) {
	word := line.word()
	if word == "align" {
		word = line.word()
	}
	if word != "=" {
		return
	}
	switch mode := line.word(); mode {
	case "reset":
		p.popPacking(line.pos, "")
	case "packed", "natural", "native", "power":
		p.packings = append(p.packings, savedPacking{packing: p.packing})
		p.packing = 0
		if mode == "packed" {
			p.packing = 1
		}
	default:
		p.ignorePragma(line, "packed, natural or reset after align=")
	}
	p.passOn(token.Pragma{Kind: token.PragmaPack, Count: p.packing})
}
