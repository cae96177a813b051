package syntax

import "github.com/trefoil/trefoil/internal/front/clc/token"

// attributes = { hint-keyword | "__attribute__" "((" [ attribute ] { "," [ attribute ] } "))" }
//
//	| "[[" [ attribute ] { "," [ attribute ] } "]]"
func (p *Parser) attributes(l *list) {
	for p.atAttributes() {
		open, closing := token.LBracket, token.RBracket
		if p.tok.Kind == token.Ident {
			if keywordOf(p.advance()) == keyHint {
				continue
			}
			open, closing = token.LParen, token.RParen
		}
		p.expect(open)
		p.expect(open)
		for more := true; more; more = p.accept(token.Comma) {
			if p.tok.Kind == token.Ident {
				p.push(l, p.attribute(open == token.LBracket))
			}
		}
		p.expect(closing)
		p.expect(closing)
	}
}

func (p *Parser) atAttributes() bool {
	return p.keyword() == KeyAttribute || p.keyword() == keyHint || p.tok.Kind == token.LBracket && p.peek().Kind == token.LBracket
}

// attribute = [ vendor "::" ] word [ "(" arguments ")" ]
func (p *Parser) attribute(bracketed bool) Ref {
	vendor, name := "", p.advance()
	if p.accept(token.Colon) {
		p.expect(token.Colon)
		vendor, name = p.in.Names.Text(name.Name), p.tok
		p.expect(token.Ident)
	}
	n := Node{Kind: Attribute, Name: name.Name, Pos: name.Pos}
	spelling := p.in.Names.Text(name.Name)
	_, class := token.Attribute(spelling)
	if bracketed && token.BracketedAttribute(vendor, spelling) == token.UnknownAttribute {
		class, n.Value = token.UnknownAttribute, WrongVendor
	}
	switch {
	case p.tok.Kind != token.LParen:
	case class == token.ObeyedAttribute:
		n.A = p.arguments(p.advance())
	default:
		p.skipParentheses() // other compilers' attributes have grammars of their own
	}
	return p.add(n)
}

func (p *Parser) skipParentheses() {
	open := p.advance()
	for depth := 0; p.tok.Kind != token.EOF && (depth > 0 || p.tok.Kind != token.RParen); {
		switch p.advance().Kind {
		case token.LParen:
			depth++
		case token.RParen:
			depth--
		}
	}
	p.closeBracket(token.RParen, open)
}
