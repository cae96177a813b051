package syntax

import "github.com/trefoil/trefoil/internal/front/clc/token"

// atAssembly reports whether an asm statement or label starts here. Plain "asm" is no keyword in
// OpenCL C, but means the same where the program has not declared it.
func (p *Parser) atAssembly() bool {
	return p.keyword() == keyAsm ||
		p.tok.Kind == token.Ident && p.roleOf(p.tok.Name) == undeclared && p.in.Names.Text(p.tok.Name) == "asm"
}

// assembly = "asm" { "volatile" | "inline" | "goto" } "(" string [ operands [ operands [ operands [ labels ] ] ] ] ")" ";"
// labels = ":" name { "," name }
func (p *Parser) assembly() Ref {
	n := Node{Kind: Assembly, Pos: p.advance().Pos}
	for p.keyword() == KeyVolatile || p.keyword() == KeyInline || p.keyword() == keyGoto {
		p.advance()
	}
	open := p.tok
	p.expect(token.LParen)
	n.A = p.stringLiteral()
	n.B = p.assemblyOperands()
	n.C = p.assemblyOperands()
	p.assemblyOperands() // what it clobbers
	// Only instructions could jump to the labels, and those are refused.
	for more := p.accept(token.Colon); more; more = p.accept(token.Comma) {
		p.identifier()
	}
	p.closeBracket(token.RParen, open)
	p.semicolon("after asm statement")
	return p.add(n)
}

// operands = ":" [ operand { "," operand } ]
// operand = [ "[" name "]" ] string [ "(" expression ")" ]
func (p *Parser) assemblyOperands() Ref {
	if !p.accept(token.Colon) {
		return 0
	}
	var operands list
	for more := p.tok.Kind != token.Colon && p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
		if p.accept(token.LBracket) {
			p.identifier()
			p.expect(token.RBracket)
		}
		n := Node{Kind: AssemblyOperand, Pos: p.tok.Pos}
		n.A = p.stringLiteral()
		if p.tok.Kind == token.LParen {
			n.B = p.condition(keyAsm)
		}
		p.push(&operands, p.add(n))
	}
	return operands.first
}

// assembly-label = "asm" "(" string ")"
func (p *Parser) assemblyLabel() Ref {
	n := Node{Kind: AssemblyLabel, Pos: p.advance().Pos}
	p.expect(token.LParen)
	n.A = p.stringLiteral()
	p.expect(token.RParen)
	return p.add(n)
}
