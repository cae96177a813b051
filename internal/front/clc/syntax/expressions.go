package syntax

import "github.com/trefoil/trefoil/internal/front/clc/token"

// operator consumes a left-associative operator, which deepens the tree but not the parser's stack.
func (p *Parser) operator() token.Token {
	p.height++
	if p.height > MaxOperators {
		p.in.Diagnostics.Fatalf(p.tok.Pos, "chain of operators is longer than the limit of %d", MaxOperators)
		panic(abandon{})
	}
	return p.advance()
}

// measureHeight starts to measure a subtree. What it returns goes to endHeight, which then leaves
// the height of the tallest operand so far.
func (p *Parser) measureHeight() (siblings int) {
	siblings, p.height = p.height, 0
	return siblings
}

func (p *Parser) endHeight(siblings int) { p.height = max(p.height, siblings) }

// expression = assignment { "," assignment }
func (p *Parser) expression() Ref {
	defer p.endHeight(p.measureHeight())
	left := p.assignment()
	for p.tok.Kind == token.Comma {
		op := p.operator()
		left = p.add(Node{Kind: Binary, Op: op.Kind, Pos: op.Pos, A: left, B: p.assignment()})
	}
	return left
}

// assignment = conditional [ assignment-operator assignment ]
func (p *Parser) assignment() Ref {
	left := p.conditional()
	if p.tok.Kind < token.Assign || p.tok.Kind > token.ShrAssign {
		return left
	}
	p.enter()
	op := p.advance()
	right := p.assignment()
	p.leave()
	return p.add(Node{Kind: Binary, Op: op.Kind, Value: p.noContract, Pos: op.Pos, A: left, B: right})
}

// conditional = binary [ "?" [ expression ] ":" conditional ]
func (p *Parser) conditional() Ref {
	condition := p.binary(1)
	if p.tok.Kind != token.Question {
		return condition
	}
	p.enter()
	question := p.advance()
	n := Node{Kind: Conditional, Pos: question.Pos, A: condition}
	if p.tok.Kind != token.Colon {
		n.B = p.expression()
	}
	p.closeBracket(token.Colon, question)
	n.C = p.link(p.conditional)
	p.leave()
	return p.add(n)
}

// binary parses operators of at least the given precedence, by precedence climbing.
func (p *Parser) binary(lowest int) Ref {
	defer p.endHeight(p.measureHeight())
	left := p.unary()
	for precedence := p.tok.Kind.Precedence(); precedence >= lowest; precedence = p.tok.Kind.Precedence() {
		op := p.operator()
		right := p.binary(precedence + 1)
		left = p.add(Node{Kind: Binary, Op: op.Kind, Value: p.noContract, Pos: op.Pos, A: left, B: right})
	}
	return left
}

// unary = prefix-operator unary | measure | "(" type-name ")" unary | postfix
func (p *Parser) unary() Ref {
	p.enter()
	var r Ref
	switch t := p.tok; t.Kind {
	case token.Inc, token.Dec, token.Amp, token.Star, token.Plus, token.Minus, token.Tilde, token.Not:
		p.advance()
		r = p.add(Node{Kind: Prefix, Op: t.Kind, Pos: t.Pos, A: p.unary()})
	case token.LParen:
		r = p.parenthesised()
	default:
		switch keywordOf(t) {
		case KeySizeOf, KeyAlignOf, KeyVecStep:
			r = p.measure()
		case keyExtension:
			p.advance()
			r = p.unary()
		default:
			r = p.postfix(p.primary())
		}
	}
	p.leave()
	return r
}

// parenthesised parses a unary expression that starts with "(".
func (p *Parser) parenthesised() Ref {
	open := p.advance()
	n := Node{Kind: Paren, Pos: open.Pos}
	switch {
	case p.startsType(p.tok):
		n.Kind, n.A = Cast, p.typeName()
	case p.tok.Kind == token.LBrace:
		n.Kind, n.A = StatementValue, p.block()
	default:
		n.A = p.expression()
	}
	p.closeBracket(token.RParen, open)
	switch {
	case n.Kind != Cast:
	case p.tok.Kind == token.LBrace:
		n.Kind, n.B = CompoundLiteral, p.initialiser()
	default:
		n.B = p.unary()
		return p.add(n)
	}
	return p.postfix(p.add(n))
}

// measure = ( "sizeof" | "_Alignof" | "vec_step" ) ( "(" type-name ")" | unary )
func (p *Parser) measure() Ref {
	word := p.advance()
	n := Node{Kind: Measure, Value: uint16(keywordOf(word)), Pos: word.Pos}
	if p.tok.Kind != token.LParen || !p.startsType(p.peek()) {
		n.A = p.unary()
		return p.add(n)
	}
	open := p.advance()
	n.A = p.typeName()
	p.closeBracket(token.RParen, open)
	if p.tok.Kind == token.LBrace {
		n.A = p.postfix(p.add(Node{Kind: CompoundLiteral, Pos: open.Pos, A: n.A, B: p.initialiser()}))
	}
	return p.add(n)
}

// postfix = primary { "[" expression "]" | "(" arguments ")" | ( "." | "->" ) name | "++" | "--" }
func (p *Parser) postfix(operand Ref) Ref {
	for {
		n := Node{Op: p.tok.Kind, Pos: p.tok.Pos, A: operand}
		switch p.tok.Kind {
		case token.LBracket:
			open := p.operator()
			n.Kind, n.B = Index, p.expression()
			p.closeBracket(token.RBracket, open)
		case token.LParen:
			n.Kind, n.B = Call, p.arguments(p.operator())
		case token.Dot, token.Arrow:
			p.operator()
			name := p.identifier()
			n.Kind, n.Name, n.Pos = Member, name.Name, name.Pos
		case token.Inc, token.Dec:
			p.operator()
			n.Kind = Postfix
		default:
			return operand
		}
		operand = p.add(n)
	}
}

// arguments = [ argument { "," argument } ] ")"
func (p *Parser) arguments(open token.Token) Ref {
	var arguments list
	for more := p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
		p.push(&arguments, p.typeOr(p.assignment))
	}
	p.closeBracket(token.RParen, open)
	return arguments.first
}

// typeOr parses a type name if one starts here, and otherwise runs parse.
func (p *Parser) typeOr(parse func() Ref) Ref {
	if p.startsType(p.tok) {
		return p.typeName()
	}
	return parse()
}

// primary = identifier | number | character | string { string } | "true" | "false" | generic
func (p *Parser) primary() Ref {
	n := Node{Name: p.tok.Name, Pos: p.tok.Pos}
	switch keyword := p.keyword(); {
	case p.tok.Kind == token.Number:
		n.Kind = Number
	case p.tok.Kind == token.Char:
		n.Kind = Char
	case p.tok.Kind == token.String:
		return p.stringLiteral()
	case keyword == keyTrue:
		n.Kind, n.Value = Boolean, 1
	case keyword == keyFalse:
		n.Kind = Boolean
	case keyword == keyGenericSelection:
		return p.genericSelection()
	case keyword == keyUnsupportedType:
		p.fail("'%s' is not supported", p.in.Names.Text(n.Name))
	case keyword == keyAsm:
		p.fail("inline assembly is not an expression")
	case !isIdentifier(p.tok):
		p.fail("expected expression")
	case p.roleOf(n.Name) == typedef:
		p.fail("unexpected type name '%s': expected expression", p.in.Names.Text(n.Name))
	default:
		n.Kind = Ident
	}
	p.advance()
	return p.add(n)
}

// stringLiteral parses adjacent strings, of which there must be one.
func (p *Parser) stringLiteral() Ref {
	if p.tok.Kind != token.String {
		p.fail("expected string literal")
	}
	first := Ref(len(p.nodes))
	for p.tok.Kind == token.String {
		t := p.advance()
		r := p.add(Node{Kind: String, Name: t.Name, Pos: t.Pos})
		if r != first {
			p.nodes[r-1].A = r
		}
	}
	return first
}

// generic = "_Generic" "(" ( assignment | type-name ) { "," ( type-name | "default" ) ":" assignment } ")"
func (p *Parser) genericSelection() Ref {
	n := Node{Kind: Generic, Pos: p.advance().Pos}
	open := p.tok
	p.expect(token.LParen)
	n.A = p.typeOr(p.assignment)
	var associations list
	for p.accept(token.Comma) {
		association := Node{Kind: Association, Pos: p.tok.Pos}
		if p.keyword() == keyDefault {
			p.advance()
		} else {
			association.A = p.typeName()
		}
		p.expect(token.Colon)
		association.B = p.assignment()
		p.push(&associations, p.add(association))
	}
	p.closeBracket(token.RParen, open)
	n.B = associations.first
	return p.add(n)
}

// initialiser = assignment | "{" [ item { "," item } [ "," ] ] "}"
func (p *Parser) initialiser() Ref {
	if p.tok.Kind != token.LBrace {
		return p.assignment()
	}
	p.enter()
	open := p.advance()
	var items list
	for p.tok.Kind != token.RBrace {
		p.push(&items, p.initialiserItem())
		if !p.accept(token.Comma) {
			break
		}
	}
	p.closeBracket(token.RBrace, open)
	p.leave()
	return p.add(Node{Kind: Braces, Pos: open.Pos, A: items.first})
}

// item = [ designator { designator } "=" | name ":" | index ] initialiser
// designator = "." name | index
//
// The forms without "=" are those of old GNU C.
func (p *Parser) initialiserItem() Ref {
	pos := p.tok.Pos
	if isIdentifier(p.tok) && p.peek().Kind == token.Colon {
		field := p.add(Node{Kind: FieldDesignator, Name: p.advance().Name, Pos: pos})
		p.advance()
		return p.add(Node{Kind: Designated, Pos: pos, A: field, B: p.initialiser()})
	}
	var designators list
	for p.tok.Kind == token.Dot || p.tok.Kind == token.LBracket {
		if open := p.advance(); open.Kind == token.Dot {
			name := p.identifier()
			p.push(&designators, p.add(Node{Kind: FieldDesignator, Name: name.Name, Pos: name.Pos}))
		} else {
			p.push(&designators, p.indexDesignator(open))
		}
	}
	if designators.first == 0 {
		return p.initialiser()
	}
	if first := p.At(designators.first); p.tok.Kind == token.Assign || first.Kind != IndexDesignator || first.Next != 0 {
		p.expect(token.Assign)
	}
	return p.add(Node{Kind: Designated, Pos: pos, A: designators.first, B: p.initialiser()})
}

// index = "[" constant [ "..." constant ] "]"
func (p *Parser) indexDesignator(open token.Token) Ref {
	n := Node{Kind: IndexDesignator, Pos: open.Pos, A: p.conditional()}
	if p.accept(token.Ellipsis) {
		n.B = p.conditional()
	}
	p.closeBracket(token.RBracket, open)
	return p.add(n)
}
