package syntax

import "github.com/trefoil/trefoil/internal/front/clc/token"

// place is where a declaration stands.
type place uint8

const (
	inFile place = iota
	inBlock
	inRecord
)

func (p *Parser) startsType(t token.Token) bool {
	if keyword := keywordOf(t); keyword != NotKeyword {
		return keyword <= KeyAttribute
	}
	return t.Kind == token.Ident && p.roleOf(t.Name) == typedef
}

// atUnknownType reports whether an undeclared name stands where only a type's name could, so that
// the checker can say so and suggest another.
func (p *Parser) atUnknownType() bool {
	if !isIdentifier(p.tok) || p.roleOf(p.tok.Name) != undeclared {
		return false
	}
	next := p.peek()
	return isIdentifier(next) || next.Kind == token.Star || next.Kind == token.Ident && keywordOf(next) < KeyAttribute
}

func (p *Parser) skipExtensionMarks() {
	for p.keyword() == keyExtension {
		p.advance()
	}
}

// declaration = static-assert | specifiers ( declarator block | [ declarators ] ";" )
func (p *Parser) declaration(where place) Ref {
	p.skipExtensionMarks()
	if p.keyword() == keyStaticAssert {
		return p.staticAssert()
	}
	return p.declarationAfter(list{}, where)
}

// declarationAfter parses a declaration whose first specifiers have been read.
func (p *Parser) declarationAfter(specifiers list, where place) Ref {
	n := Node{Kind: Declaration, Pos: p.tok.Pos}
	declares := p.specifiers(&specifiers)
	n.A = specifiers.first
	if n.A == 0 && (where == inRecord || !isIdentifier(p.tok)) {
		p.fail("expected a declaration")
	}
	var declarators list
	for more := p.tok.Kind != token.Semicolon; more; more = p.accept(token.Comma) {
		d, last := p.declarator(where != inRecord || p.tok.Kind != token.Colon)
		if where != inRecord {
			p.declare(d.Name, declares)
		}
		switch {
		case p.tok.Kind == token.LBrace && p.At(last).Kind == FunctionOf:
			if where != inFile || declarators.first != 0 {
				p.fail("function definition is not allowed here")
			}
			n.Kind, n.B, n.C = Definition, p.add(d), p.functionBody(p.At(last).A)
			return p.add(n)
		case where == inRecord && p.accept(token.Colon):
			d.D = p.conditional()
		case where != inRecord && p.accept(token.Assign):
			d.C = p.initialiser()
		}
		p.push(&declarators, p.add(d))
	}
	n.B = declarators.first
	if where == inRecord && p.tok.Kind == token.RBrace {
		p.in.Diagnostics.Warnf(p.tok.Pos, "expected ';' at end of declaration list")
	} else {
		p.semicolon("at end of declaration")
	}
	return p.add(n)
}

func (p *Parser) functionBody(parameters Ref) Ref {
	scope := len(p.shadowed)
	for r := parameters; r != 0; r = p.At(r).Next {
		if name := p.At(p.At(r).B).Name; name != 0 {
			p.declare(name, ordinary)
		}
	}
	body := p.block()
	p.closeScope(scope)
	return body
}

// static-assert = "_Static_assert" "(" constant [ "," string ] ")" ";"
func (p *Parser) staticAssert() Ref {
	n := Node{Kind: StaticAssert, Pos: p.advance().Pos}
	open := p.tok
	p.expect(token.LParen)
	n.A = p.conditional()
	if p.accept(token.Comma) {
		n.B = p.stringLiteral()
	}
	p.closeBracket(token.RParen, open)
	p.semicolon("after _Static_assert")
	return p.add(n)
}

// specifiers adds declaration specifiers to a list, and returns the role of the names that they declare.
func (p *Parser) specifiers(l *list) role {
	declares, typed := ordinary, false
	for p.attributes(l); p.tok.Kind == token.Ident; p.attributes(l) {
		switch keyword := p.keyword(); {
		case keyword == NotKeyword:
			if typed || !p.startsType(p.tok) && !p.atUnknownType() {
				return declares
			}
			name := p.advance()
			p.push(l, p.add(Node{Kind: TypedefName, Name: name.Name, Pos: name.Pos}))
			typed = true
		case keyword < KeyStruct:
			p.push(l, p.word())
			typed = typed || keyword <= KeyUnsigned || keyword == KeyAutoType
			if keyword == KeyTypedef {
				declares = typedef
			}
		case keyword <= KeyEnum:
			p.push(l, p.tagged())
			typed = true
		case keyword == KeyTypeOf || keyword == KeyTypeOfUnqualified:
			p.push(l, p.operandSpecifier(TypeOf))
			typed = true
		case keyword == KeyAlignAs:
			p.push(l, p.operandSpecifier(AlignAs))
		case keyword == keyUnsupportedType:
			p.fail("'%s' is not supported", p.in.Names.Text(p.tok.Name))
		default:
			return declares
		}
	}
	return declares
}

func (p *Parser) word() Ref {
	t := p.advance()
	return p.add(Node{Kind: Word, Value: uint16(keywordOf(t)), Pos: t.Pos})
}

// operand-specifier = ( "typeof" | "_Alignas" ) "(" ( type-name | expression ) ")"
func (p *Parser) operandSpecifier(kind Kind) Ref {
	word := p.advance()
	n := Node{Kind: kind, Value: uint16(keywordOf(word)), Pos: word.Pos}
	open := p.tok
	p.expect(token.LParen)
	n.A = p.typeOr(p.expression)
	p.closeBracket(token.RParen, open)
	return p.add(n)
}

// tagged = ( "struct" | "union" | "enum" ) attributes [ name ] [ ":" type-name ] [ "{" body "}" attributes ]
func (p *Parser) tagged() Ref {
	keyword := p.keyword()
	n := Node{Kind: Tagged, Value: uint16(keyword), Pos: p.advance().Pos}
	var attributes list
	p.attributes(&attributes)
	atUnderlyingType := func() bool { return keyword == KeyEnum && p.tok.Kind == token.Colon && p.startsType(p.peek()) }
	if p.tok.Kind != token.LBrace && !atUnderlyingType() {
		name := p.identifier()
		n.Name, n.Pos = name.Name, name.Pos
	}
	if atUnderlyingType() {
		n.C = p.underlyingType()
	}
	if p.tok.Kind == token.LBrace {
		p.enter()
		p.applyPragmas()
		open := p.advance()
		body := Node{Kind: Body, Value: p.pack, Pos: open.Pos}
		if keyword == KeyEnum {
			body.A = p.enumerators()
		} else {
			body.A = p.members()
		}
		p.closeBracket(token.RBrace, open)
		p.leave()
		n.A = p.add(body)
		p.attributes(&attributes)
	}
	n.B = attributes.first
	return p.add(n)
}

// underlying-type = ":" specifiers
func (p *Parser) underlyingType() Ref {
	p.enter()
	n := Node{Kind: TypeName, Pos: p.advance().Pos}
	var specifiers list
	p.specifiers(&specifiers)
	n.A = specifiers.first
	p.leave()
	return p.add(n)
}

// members = { declaration | ";" }
func (p *Parser) members() Ref {
	var members list
	for p.tok.Kind != token.RBrace && p.tok.Kind != token.EOF {
		if !p.accept(token.Semicolon) {
			p.push(&members, p.recovering(func() Ref { return p.declaration(inRecord) }))
		}
	}
	return members.first
}

// enumerators = enumerator { "," enumerator } [ "," ]
// enumerator = name attributes [ "=" constant ]
func (p *Parser) enumerators() Ref {
	var enumerators list
	for {
		name := p.identifier()
		n := Node{Kind: Enumerator, Name: name.Name, Pos: name.Pos}
		p.attributes(&list{})
		if p.accept(token.Assign) {
			n.A = p.conditional()
		}
		p.declare(n.Name, ordinary)
		p.push(&enumerators, p.add(n))
		if !p.accept(token.Comma) || p.tok.Kind == token.RBrace {
			return enumerators.first
		}
	}
}

// type-name = specifiers abstract-declarator
func (p *Parser) typeName() Ref {
	r := p.parameter()
	if d := p.At(p.At(r).B); d.Name != 0 {
		p.in.Diagnostics.Errorf(d.Pos, "unexpected name '%s' after a type", p.in.Names.Text(d.Name))
		panic(abandon{})
	}
	return r
}

// parameter = specifiers ( declarator | abstract-declarator )
func (p *Parser) parameter() Ref {
	p.enter()
	n := Node{Kind: TypeName, Pos: p.tok.Pos}
	var specifiers list
	p.specifiers(&specifiers)
	if specifiers.first == 0 {
		if isIdentifier(p.tok) {
			p.fail("unknown type name '%s'", p.in.Names.Text(p.tok.Name))
		}
		p.fail("expected a type")
	}
	d, _ := p.declarator(false)
	n.A, n.B = specifiers.first, p.add(d)
	p.leave()
	return p.add(n)
}

// declarator returns a Declarator, not yet added, and the last derivation of its type.
func (p *Parser) declarator(needsName bool) (d Node, last Ref) {
	d = Node{Kind: Declarator, Pos: p.tok.Pos}
	var attributes list
	derivations := p.derivations(&d, &attributes, needsName)
	if p.keyword() == keyAsm {
		p.push(&attributes, p.assemblyLabel())
	}
	p.attributes(&attributes)
	if p.overloadable != 0 {
		p.push(&attributes, p.add(Node{Kind: Attribute, Name: p.overloadable, Pos: d.Pos}))
	}
	d.A, d.B = derivations.first, attributes.first
	return d, derivations.last
}

// declarator = attributes { "*" qualifiers } [ name | "(" declarator ")" ] { suffix }
func (p *Parser) derivations(d *Node, attributes *list, needsName bool) list {
	p.attributes(attributes)
	var derivations, inner list
	for p.tok.Kind == token.Star {
		p.push(&derivations, p.add(Node{Kind: PointerTo, Pos: p.advance().Pos, A: p.qualifiers(attributes)}))
	}
	switch next := p.peek(); {
	case isIdentifier(p.tok):
		name := p.advance()
		d.Name, d.Pos = name.Name, name.Pos
	case p.tok.Kind == token.LParen && (needsName || next.Kind != token.RParen && !p.startsType(next)):
		p.enter()
		open := p.advance()
		inner = p.derivations(d, attributes, needsName)
		p.closeBracket(token.RParen, open)
		p.leave()
	case needsName:
		p.failNameless()
	}
	// The suffix nearest the name applies last.
	var suffixes list
	for p.tok.Kind == token.LBracket || p.tok.Kind == token.LParen {
		if p.atAttributes() {
			p.attributes(attributes)
			continue
		}
		r := p.suffix()
		reversed := list{r, r}
		p.join(&reversed, suffixes)
		suffixes = reversed
	}
	p.join(&derivations, suffixes)
	p.join(&derivations, inner)
	return derivations
}

// failNameless explains the usual cause of a missing name: "int local = 0;".
func (p *Parser) failNameless() {
	if last := p.in.Tokens[max(p.at-1, 0)]; keywordOf(last) >= KeyPrivate || keywordOf(last) == KeyHalf {
		p.seek(p.at - 1)
	}
	p.failIdentifier()
}

// qualifiers = { qualifier | attributes }
func (p *Parser) qualifiers(attributes *list) Ref {
	var qualifiers list
	for p.attributes(attributes); p.keyword().isQualifier(); p.attributes(attributes) {
		p.push(&qualifiers, p.word())
	}
	return qualifiers.first
}

// suffix = "[" [ "static" ] qualifiers [ "static" ] [ assignment ] "]"
//
//	| "(" [ parameter { "," parameter } [ "," "..." ] ] ")" | "(" old-style-parameters
func (p *Parser) suffix() Ref {
	open := p.advance()
	if open.Kind == token.LBracket {
		if p.keyword() == KeyStatic {
			p.advance()
		}
		n := Node{Kind: ArrayOf, Pos: open.Pos, B: p.qualifiers(&list{})}
		if p.keyword() == KeyStatic {
			p.advance()
		}
		if p.tok.Kind != token.RBracket {
			n.A = p.assignment()
		}
		p.closeBracket(token.RBracket, open)
		return p.add(n)
	}
	n := Node{Kind: FunctionOf, Pos: open.Pos}
	scope := len(p.shadowed)
	if p.atIdentifierList() {
		n.A = p.oldStyleParameters()
		p.closeScope(scope)
		return p.add(n)
	}
	var parameters list
	for more := p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
		if p.accept(token.Ellipsis) {
			n.Value = Variadic
			break
		}
		p.push(&parameters, p.parameter())
		if name := p.At(p.At(parameters.last).B).Name; name != 0 {
			p.declare(name, ordinary)
		}
	}
	p.closeScope(scope)
	p.closeBracket(token.RParen, open)
	n.A = parameters.first
	return p.add(n)
}
