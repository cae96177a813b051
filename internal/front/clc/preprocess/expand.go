package preprocess

import (
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// Macros expand as C99 6.10.3 says. An expansion is pushed on p.pending above a
// kindEndOfMacro token, and the macro is disabled until that token is popped;
// its name, met in the meantime, is marked NoExpand for good. To expand a list
// on its own (an argument, or a directive's line), it is pushed above an EOF.

// span is a range of p.scratch.
type span struct{ start, end int }

// argument is one argument of a macro call, as written and after expansion.
type argument struct {
	written, expanded span
	isExpanded        bool
}

// spend counts tokens towards maxExpansionTokens.
func (p *preprocessor) spend(pos source.Pos, tokens int) {
	p.expansionTokens += tokens
	if p.expansionTokens > maxExpansionTokens {
		p.fatalf(pos, "macro expansion exceeds the limit of %d tokens", maxExpansionTokens)
	}
}

// unexpanded returns the next token, without replacing a macro.
func (p *preprocessor) unexpanded() token.Token {
	for len(p.pending) > 0 {
		t := p.pending[len(p.pending)-1]
		p.pending = p.pending[:len(p.pending)-1]
		if t.Kind == kindEndOfMacro {
			p.symbols[t.Name].expanding = false
			continue
		}
		if t.Kind == token.Ident && int(t.Name) < len(p.symbols) && p.symbols[t.Name].expanding {
			t.Flags |= token.NoExpand
		}
		return t
	}
	return p.fromFile()
}

// expanded returns the next token that is not a macro to replace.
func (p *preprocessor) expanded() token.Token {
	for {
		t := p.unexpanded()
		t.Flags |= p.carrySpace
		p.carrySpace = 0
		if t.Kind != token.Ident || t.Flags&token.NoExpand != 0 {
			return t
		}
		switch m := p.symbol(t.Name).macro; {
		case m == nil:
			return t
		case m.computed:
			return p.compute(t)
		case !p.expand(t, m):
			return t
		}
	}
}

// push makes tokens the next to be read, followed by end.
func (p *preprocessor) push(tokens []token.Token, end token.Token) {
	p.pending = append(append(reserve(p.pending, len(tokens)+1), end), tokens...)
	slices.Reverse(p.pending[len(p.pending)-len(tokens):])
}

// expand replaces a use of m, and reports false if there turns out to be none.
func (p *preprocessor) expand(name token.Token, m *macro) bool {
	scratchBase, argumentBase := len(p.scratch), len(p.arguments)
	if m.functionLike {
		if t := p.unexpanded(); t.Kind != token.LParen {
			p.pending = append(p.pending, t)
			return false
		}
	}
	if !m.functionLike || p.readArguments(name, m) {
		p.expandArguments(name, m, argumentBase)
		// The record of an expansion is as large as a few tokens.
		p.spend(name.Pos, len(m.body)+8)
		start := len(p.scratch)
		p.substitute(m, p.arguments[argumentBase:], p.files.AddExpansion(p.Names.Text(name.Name), name.Pos))
		result := p.scratch[start:]
		if len(result) > 0 {
			result[0].Flags &^= token.AfterSpace
		}
		p.push(result, token.Token{Kind: kindEndOfMacro, Name: name.Name})
		p.symbols[name.Name].expanding = true
		p.carrySpace = name.Flags & token.AfterSpace
	}
	p.scratch, p.arguments = p.scratch[:scratchBase], p.arguments[:argumentBase]
	return true
}

// readArguments reads a call after its "(" and pushes one argument a parameter.
func (p *preprocessor) readArguments(name token.Token, m *macro) bool {
	count, start := 0, len(p.scratch)
	for depth := 1; depth > 0; {
		t := p.unexpanded()
		p.spend(name.Pos, 1)
		switch t.Kind {
		case token.EOF:
			p.pending = append(p.pending, t)
			p.errorf(name.Pos, "unterminated call of the macro '%s'", p.Names.Text(name.Name))
			return false
		case token.LParen:
			depth++
		case token.RParen:
			depth--
		}
		if depth > 1 || depth == 1 && (t.Kind != token.Comma || m.variadic && count == m.parameters-1) {
			p.scratch = append(reserve(p.scratch, 1), t)
			continue
		}
		if count < m.parameters {
			p.arguments = append(p.arguments, argument{written: span{start, len(p.scratch)}})
		} else if count == 0 && depth == 0 && start == len(p.scratch) {
			return true // f(), which has no parameter
		}
		count, start = count+1, len(p.scratch)
	}
	if m.variadic && count == m.parameters-1 {
		p.arguments = append(p.arguments, argument{})
	} else if count != m.parameters {
		amount := "many"
		if count < m.parameters {
			amount = "few"
		}
		p.errorf(name.Pos, "too %s arguments to the macro '%s': expected %d, have %d", amount, p.Names.Text(name.Name), m.parameters, count)
		if m.pos != source.NoPos {
			p.Diagnostics.Notef(m.pos, "macro '%s' defined here", p.Names.Text(name.Name))
		}
		return false
	}
	return true
}

// expandArguments expands those arguments, from base on, that m uses expanded.
func (p *preprocessor) expandArguments(name token.Token, m *macro, base int) {
	for _, t := range m.body {
		index := base + int(t.Name)
		if t.Kind == kindOptional {
			index = base + m.parameters - 1
		} else if t.Kind != kindParameter {
			continue
		}
		if a := p.arguments[index]; !a.isExpanded {
			a.expanded, a.isExpanded = p.expandSpan(name.Pos, a.written), true
			p.arguments[index] = a
		}
	}
}

// expandSpan returns the complete expansion of some tokens, taken on their own.
func (p *preprocessor) expandSpan(pos source.Pos, written span) span {
	tokens := p.scratch[written.start:written.end]
	if !slices.ContainsFunc(tokens, func(t token.Token) bool { return t.Kind == token.Ident && p.symbol(t.Name).macro != nil }) {
		return written
	}
	p.nesting++
	if p.nesting > maxNesting {
		p.fatalf(pos, "macro calls exceed the nesting limit of %d", maxNesting)
	}
	p.push(tokens, token.Token{Kind: token.EOF})
	start := len(p.scratch)
	for t := p.expanded(); t.Kind != token.EOF; t = p.expanded() {
		p.spend(pos, 1)
		p.scratch = append(reserve(p.scratch, 1), t)
	}
	p.nesting--
	return span{start, len(p.scratch)}
}

// substitute appends m's body to p.scratch, with # and ## carried out and the
// arguments in place of the parameters.
func (p *preprocessor) substitute(m *macro, arguments []argument, expansion source.Expansion) {
	// operand is where the left operand of a ## would start; it may be empty.
	operand, paste := len(p.scratch), false
	for i := 0; i < len(m.body); i++ {
		t := m.body[i]
		if t.Kind == token.HashHash {
			paste = true
			continue
		}
		start := len(p.scratch)
		switch t.Kind {
		case kindOptional:
			if rest := arguments[m.parameters-1].expanded; rest.start < rest.end && t.Name > 0 {
				continue
			}
			i += int(t.Name)
		case kindParameter, kindPasted:
			from := arguments[t.Name].written
			if t.Kind == kindParameter {
				from = arguments[t.Name].expanded
			}
			if paste && m.variadic && int(t.Name) == m.parameters-1 && m.body[i-2].Kind == token.Comma && start > operand {
				// GNU's ", ## __VA_ARGS__" pastes nothing, but drops a needless comma.
				paste = false
				if from.start == from.end {
					start--
					p.scratch = p.scratch[:start]
				}
			}
			p.spend(t.Pos, from.end-from.start)
			p.scratch = append(reserve(p.scratch, from.end-from.start), p.scratch[from.start:from.end]...)
			if from.start < from.end {
				p.scratch[start].Flags = p.scratch[start].Flags&^token.AfterSpace | t.Flags&token.AfterSpace
			}
		case kindStringify:
			from := arguments[t.Name].written
			t.Kind, t.Name = token.String, p.stringify(t.Pos, p.scratch[from.start:from.end])
			fallthrough
		default:
			t.Pos = p.files.Expanded(expansion, t.Pos)
			p.scratch = append(reserve(p.scratch, 1), t)
		}
		if !paste {
			operand = start
		} else if operand < start && start < len(p.scratch) && p.paste(&p.scratch[start-1], p.scratch[start]) {
			p.scratch = slices.Delete(p.scratch, start, start+1)
		}
		paste = false
	}
}

// paste joins right to left, and reports whether they make one token.
func (p *preprocessor) paste(left *token.Token, right token.Token) bool {
	text := p.Names.Spelling(*left) + p.Names.Spelling(right)
	p.spend(left.Pos, 4+len(text)/4)
	if !strings.HasPrefix(text, "/*") {
		l := lexer{p: p, text: text}
		if t := l.next(); t.Kind != token.EOF && l.at == len(text) {
			left.Kind, left.Name, left.Flags = t.Kind, t.Name, left.Flags&token.AfterSpace|t.Flags&token.Digraph
			return true
		}
	}
	p.errorf(left.Pos, "pasting formed '%s', an invalid preprocessing token", text)
	return false
}

// stringify returns the string literal that the # operator makes of tokens.
func (p *preprocessor) stringify(pos source.Pos, tokens []token.Token) token.Name {
	text := []byte{'"'}
	for i, t := range tokens {
		if i > 0 && t.Flags&token.AfterSpace != 0 {
			text = append(text, ' ')
		}
		spelling := p.Names.Spelling(t)
		p.spend(pos, 1+len(spelling)/4)
		if t.Kind == token.String || t.Kind == token.Char || t.Kind == token.Other && len(spelling) > 1 || spelling == `"` {
			text = appendEscaped(text, spelling)
		} else {
			text = append(text, spelling...)
		}
	}
	if backslashes := len(text) - len(strings.TrimRight(string(text), `\`)); backslashes%2 != 0 {
		p.Diagnostics.Warnf(pos, `invalid string literal, ignoring the final '\'`)
		text = text[:len(text)-1]
	}
	return p.Names.Intern(string(append(text, '"')))
}

// appendEscaped appends text as the content of a string literal.
func appendEscaped(literal []byte, text string) []byte {
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			literal = append(literal, '\\')
		}
		literal = append(literal, text[i])
	}
	return literal
}
