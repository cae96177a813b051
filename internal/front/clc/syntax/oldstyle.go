package syntax

import "github.com/trefoil/trefoil/internal/front/clc/token"

// An old-style (K&R) definition is parsed into the tree of the prototype that it stands for:
//
//	int f(a, b) float *b; { … }    as    int f(int a, float *b) { … }

// atIdentifierList reports whether the bare names of an old-style definition's parameters start here.
func (p *Parser) atIdentifierList() bool {
	tokens := p.in.Tokens[p.at:]
	for isIdentifier(tokens[0]) && !p.startsType(tokens[0]) {
		switch tokens[1].Kind {
		case token.RParen:
			return tokens[2].Kind == token.LBrace || p.startsType(tokens[2]) && keywordOf(tokens[2]) != KeyAttribute
		case token.Comma:
			tokens = tokens[2:]
		default:
			return false
		}
	}
	return false
}

// old-style-parameters = name { "," name } ")" { declaration }
func (p *Parser) oldStyleParameters() Ref {
	var parameters list
	undeclared := map[token.Name]Ref{}
	for more := true; more; more = p.accept(token.Comma) {
		name := p.advance()
		declarator := p.add(Node{Kind: Declarator, Name: name.Name, Pos: name.Pos})
		p.push(&parameters, p.add(Node{Kind: TypeName, Pos: name.Pos, B: declarator}))
		undeclared[name.Name] = parameters.last
	}
	p.expect(token.RParen)
	p.enter()
	for p.startsType(p.tok) {
		declaration := *p.At(p.declaration(inBlock))
		for r := declaration.B; r != 0; r = p.At(r).Next {
			d := p.At(r)
			if undeclared[d.Name] == 0 || d.C != 0 {
				p.in.Diagnostics.Errorf(d.Pos, "expected the declaration of a parameter, not of '%s'", p.in.Names.Text(d.Name))
				continue
			}
			parameter := p.At(undeclared[d.Name])
			parameter.A, parameter.B = declaration.A, r
			delete(undeclared, d.Name)
		}
	}
	p.leave()
	return parameters.first
}
