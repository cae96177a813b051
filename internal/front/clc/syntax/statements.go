package syntax

import "github.com/trefoil/trefoil/internal/front/clc/token"

// block = "{" { local-labels } { label | declaration | statement } "}"
func (p *Parser) block() Ref {
	p.applyPragmas()
	open := p.advance()
	scope, noContract := len(p.shadowed), p.noContract
	var items list
	for p.keyword() == keyLocalLabel {
		p.push(&items, p.recovering(p.localLabels))
	}
	for p.tok.Kind != token.RBrace && p.tok.Kind != token.EOF {
		p.push(&items, p.recovering(p.blockItem))
	}
	p.applyPragmas()
	p.closeScope(scope)
	p.noContract = noContract
	end := p.add(Node{Kind: End, Pos: p.tok.Pos})
	p.closeBracket(token.RBrace, open)
	return p.add(Node{Kind: Block, Pos: open.Pos, A: items.first, B: end})
}

// local-labels = "__label__" name { "," name } ";"
func (p *Parser) localLabels() Ref {
	pos := p.advance().Pos
	var names list
	for more := true; more; more = p.accept(token.Comma) {
		name := p.identifier()
		p.push(&names, p.add(Node{Kind: Ident, Name: name.Name, Pos: name.Pos}))
	}
	p.semicolon("after __label__")
	return p.add(Node{Kind: LocalLabels, Pos: pos, A: names.first})
}

func (p *Parser) blockItem() Ref {
	p.skipExtensionMarks()
	var attributes list
	p.attributes(&attributes)
	if label := p.label(); label != 0 {
		return label // its attributes are hints for other compilers
	}
	if p.startsDeclaration() {
		p.applyPragmas()
		p.unroll = 0
		if attributes.first == 0 {
			return p.declaration(inBlock)
		}
		return p.declarationAfter(attributes, inBlock)
	}
	return p.attributed(attributes)
}

func (p *Parser) startsDeclaration() bool {
	return p.startsType(p.tok) || p.keyword() == keyStaticAssert ||
		p.atUnknownType() && p.peek().Kind != token.Star && !p.atAssembly()
}

// label = ( name | "case" constant [ "..." constant ] | "default" ) ":"
//
// A label is an item of its own, so that a long run of cases does not nest.
func (p *Parser) label() Ref {
	n := Node{Pos: p.tok.Pos}
	switch {
	case p.keyword() == keyCase:
		p.advance()
		n.Kind, n.A = Case, p.conditional()
		if p.accept(token.Ellipsis) {
			n.B = p.conditional()
		}
	case p.keyword() == keyDefault:
		p.advance()
		n.Kind = Default
	case isIdentifier(p.tok) && p.peek().Kind == token.Colon:
		n.Kind, n.Name = Label, p.advance().Name
	default:
		return 0
	}
	p.expect(token.Colon)
	return p.add(n)
}

// controlled parses the statement, with any labels, that an "if", loop or switch controls.
func (p *Parser) controlled() Ref {
	if p.tok.Kind == token.LBrace {
		return p.statement()
	}
	pos := p.tok.Pos
	var items, attributes list
	p.attributes(&attributes)
	for label := p.label(); label != 0; label = p.label() {
		p.push(&items, label)
		attributes = list{}
		p.attributes(&attributes)
	}
	p.push(&items, p.attributed(attributes))
	return p.add(Node{Kind: Block, Pos: pos, A: items.first})
}

func (p *Parser) attributed(attributes list) Ref {
	if attributes.first == 0 {
		return p.statement()
	}
	pos := p.tok.Pos
	return p.add(Node{Kind: Attributed, Pos: pos, A: attributes.first, B: p.statement()})
}

func (p *Parser) statement() Ref {
	p.enter()
	p.applyPragmas()
	n := Node{Pos: p.tok.Pos, Value: p.unroll}
	p.unroll = 0
	var r Ref
	switch keyword := p.keyword(); {
	case p.tok.Kind == token.LBrace:
		r = p.block()
	case keyword >= keyIf && keyword <= keySwitch && keyword != keyElse:
		p.advance()
		r = p.compound(keyword, n)
	case keyword >= keyGoto:
		p.advance()
		r = p.jump(keyword, n)
	case p.atAssembly():
		r = p.assembly()
	default:
		r = p.expressionStatement()
	}
	p.leave()
	return r
}

// expression-statement = [ expression ] ";"
func (p *Parser) expressionStatement() Ref {
	n := Node{Kind: Expression, Pos: p.tok.Pos}
	if p.tok.Kind != token.Semicolon {
		n.A = p.expression()
	}
	p.semicolon("after expression")
	return p.add(n)
}

// compound = "if" condition statement [ "else" statement ] | ( "while" | "switch" ) condition statement
//
//	| "do" statement "while" condition ";" | "for" for-clauses statement
func (p *Parser) compound(keyword Keyword, n Node) Ref {
	switch keyword {
	case keyIf:
		n.Kind, n.A, n.B = If, p.condition(keyword), p.controlled()
		if p.keyword() == keyElse {
			p.advance()
			if p.keyword() == keyIf {
				n.C = p.link(p.controlled)
			} else {
				n.C = p.controlled()
			}
		}
	case keyWhile:
		n.Kind, n.A, n.B = While, p.condition(keyword), p.controlled()
	case keySwitch:
		n.Kind, n.A, n.B = Switch, p.condition(keyword), p.controlled()
	case keyDo:
		n.Kind, n.B = Do, p.controlled()
		if p.keyword() != keyWhile {
			p.fail("expected 'while' in do/while loop")
		}
		p.advance()
		n.A = p.condition(keyWhile)
		p.semicolon("after do/while statement")
	default:
		scope := len(p.shadowed)
		p.forClauses(&n)
		n.Kind, n.B = For, p.controlled()
		p.closeScope(scope)
	}
	return p.add(n)
}

// condition = "(" expression ")"
func (p *Parser) condition(after Keyword) Ref {
	open := p.openAfter(after)
	r := p.expression()
	p.closeBracket(token.RParen, open)
	return r
}

func (p *Parser) openAfter(keyword Keyword) token.Token {
	if p.tok.Kind != token.LParen {
		p.fail("expected '(' after '%s'", keyword)
	}
	return p.advance()
}

// for-clauses = "(" ( declaration | expression-statement ) [ expression ] ";" [ expression ] ")"
func (p *Parser) forClauses(n *Node) {
	open := p.openAfter(keyFor)
	if p.startsDeclaration() {
		n.C = p.declaration(inBlock)
	} else {
		n.C = p.expressionStatement()
	}
	if p.tok.Kind != token.Semicolon {
		n.A = p.expression()
	}
	p.semicolon("in 'for' statement")
	if p.tok.Kind != token.RParen {
		n.D = p.expression()
	}
	p.closeBracket(token.RParen, open)
}

// jump = ( "goto" name | "break" | "continue" | "return" [ expression ] ) ";"
func (p *Parser) jump(keyword Keyword, n Node) Ref {
	switch keyword {
	case keyGoto:
		n.Kind, n.Name = Goto, p.identifier().Name
	case keyBreak:
		n.Kind = Break
	case keyContinue:
		n.Kind = Continue
	default:
		n.Kind = Return
		if p.tok.Kind != token.Semicolon {
			n.A = p.expression()
		}
	}
	if !p.accept(token.Semicolon) {
		p.semicolon("after " + keyword.String() + " statement")
	}
	return p.add(n)
}
