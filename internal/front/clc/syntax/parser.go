package syntax

import (
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// Input is a preprocessed translation unit.
type Input struct {
	// Tokens ends with token.EOF, and was interned in Names, which came from NewNames.
	Tokens      []token.Token
	Pragmas     []token.Pragma
	Names       *token.Names
	Diagnostics *source.Diagnostics
}

// Parser reads declarations from an Input.
type Parser struct {
	in          Input
	predeclared func(token.Name) bool
	at          int
	tok         token.Token
	nodes       []Node

	roles    []role // by name
	shadowed []shadowing

	nesting    int
	links      int // of the chains that enclose this place
	height     int // in operators, of the part of the current expression that has been read
	noContract uint16
	unroll     uint16 // for the statement that starts here
	pack       uint16
	skipped    bool
	// overloadable is that attribute's name while a pragma applies it to every declaration, and otherwise 0.
	overloadable token.Name
}

// role is what an identifier means to the grammar.
type role uint8

const (
	unseen role = iota
	undeclared
	ordinary
	typedef
)

type shadowing struct {
	name token.Name
	role role
}

// abandon is the panic that unwinds from a syntax error to the enclosing statement or declaration.
type abandon struct{}

// NewParser returns a parser of in. The function predeclared says whether a name is a type's
// until the program declares it otherwise.
func NewParser(in Input, predeclared func(token.Name) bool) *Parser {
	return &Parser{
		in: in, predeclared: predeclared, tok: in.Tokens[0],
		nodes: make([]Node, 1, min(len(in.Tokens)+1, 512)),
		roles: make([]role, in.Names.Len()),
	}
}

// Next returns the next Declaration, Definition, StaticAssert or Assembly, or nil when there is
// none. It reuses the nodes of the last one.
func (p *Parser) Next() *Node {
	for p.tok.Kind != token.EOF && !p.in.Diagnostics.Stopped() {
		p.nodes, p.shadowed = p.nodes[:1], p.shadowed[:0]
		if n := p.recovering(p.fileItem); n != 0 {
			return p.At(n)
		}
	}
	return nil
}

// At returns a node, which has the kind None if r is zero.
func (p *Parser) At(r Ref) *Node { return &p.nodes[r] }

// Skipped reports whether tokens were dropped after an error, so that declarations may be missing.
func (p *Parser) Skipped() bool { return p.skipped }

func (p *Parser) fileItem() Ref {
	p.applyPragmas()
	switch p.tok.Kind {
	case token.Semicolon:
		p.advance()
		return 0
	case token.RBrace:
		p.in.Diagnostics.Errorf(p.advance().Pos, "extraneous closing brace ('}')")
		return 0
	}
	if p.keyword() == keyAsm {
		return p.assembly()
	}
	return p.declaration(inFile)
}

// recovering runs parse. After a syntax error it skips the rest of the construct and returns zero.
func (p *Parser) recovering(parse func() Ref) (result Ref) {
	start, nesting, links, scope := p.at, p.nesting, p.links, len(p.shadowed)
	finished := false
	defer func() {
		if finished {
			return
		}
		if cause := recover(); cause != (abandon{}) {
			panic(cause)
		}
		p.nesting, p.links, p.skipped = nesting, links, true
		p.closeScope(scope)
		p.skipConstruct(start)
	}()
	result = parse()
	finished = true
	return result
}

// skipConstruct moves past the semicolon or closing brace that ends the construct at start.
func (p *Parser) skipConstruct(start int) {
	if p.in.Diagnostics.Stopped() {
		p.seek(len(p.in.Tokens) - 1)
		return
	}
	failed := p.at
	p.seek(start)
	inHeader := p.keyword() == keyFor
	for braces := 0; p.tok.Kind != token.EOF; {
		if p.tok.Kind == token.RBrace && braces == 0 {
			return
		}
		switch p.advance().Kind {
		case token.LBrace:
			braces++
		case token.RBrace:
			braces--
			if braces == 0 && p.at > failed && p.keyword() != keyElse {
				return
			}
		case token.RParen:
			inHeader = inHeader && p.at <= failed
		case token.Semicolon:
			if braces == 0 && p.at > failed && !inHeader && p.keyword() != keyElse {
				return
			}
		}
	}
}

func (p *Parser) seek(index int) { p.at, p.tok = index, p.in.Tokens[index] }

// advance returns the current token and moves to the next.
func (p *Parser) advance() token.Token {
	t := p.tok
	if t.Kind != token.EOF {
		p.seek(p.at + 1)
	}
	return t
}

func (p *Parser) peek() token.Token { return p.in.Tokens[min(p.at+1, len(p.in.Tokens)-1)] }

func (p *Parser) keyword() Keyword { return keywordOf(p.tok) }

func (p *Parser) accept(kind token.Kind) bool {
	if p.tok.Kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *Parser) expect(kind token.Kind) {
	if !p.accept(kind) {
		p.fail("expected '%s'", kind)
	}
}

// closeBracket expects the closing bracket that matches open.
func (p *Parser) closeBracket(kind token.Kind, open token.Token) {
	if !p.accept(kind) {
		p.in.Diagnostics.Errorf(p.tok.Pos, "expected '%s'", kind)
		p.in.Diagnostics.Notef(open.Pos, "to match this '%s'", open.Kind)
		panic(abandon{})
	}
}

// semicolon ends a construct. One that is missing at the end of a line is taken as written.
func (p *Parser) semicolon(after string) {
	if p.accept(token.Semicolon) {
		return
	}
	last, files := p.in.Tokens[p.at-1], p.in.Diagnostics.Files
	pos := last.Pos
	if end := pos + source.Pos(len(p.in.Names.Spelling(last))); pos > 0 && end <= p.tok.Pos {
		pos = end
	}
	p.in.Diagnostics.Errorf(pos, "expected ';' %s", after)
	if files.Position(last.Pos).Line == files.Position(p.tok.Pos).Line && p.tok.Kind != token.RBrace {
		panic(abandon{})
	}
}

func (p *Parser) fail(format string, args ...any) {
	p.in.Diagnostics.Errorf(p.tok.Pos, format, args...)
	panic(abandon{})
}

func isIdentifier(t token.Token) bool { return t.Kind == token.Ident && keywordOf(t) == NotKeyword }

func (p *Parser) identifier() token.Token {
	if !isIdentifier(p.tok) {
		p.failIdentifier()
	}
	return p.advance()
}

func (p *Parser) failIdentifier() {
	if p.tok.Kind == token.Ident {
		p.fail("expected identifier; '%s' is a keyword in OpenCL C", p.in.Names.Text(p.tok.Name))
	}
	p.fail("expected identifier")
}

// enter goes one level deeper, until leave.
func (p *Parser) enter() {
	p.nesting++
	if p.nesting > MaxNesting {
		p.in.Diagnostics.Fatalf(p.tok.Pos, "nesting is deeper than the limit of %d levels", MaxNesting)
		panic(abandon{})
	}
}

func (p *Parser) leave() { p.nesting-- }

// link parses the rest of a chain of "else if" or "?:". The tree nests there, but the source does
// not, so the level that was entered for this link is given up meanwhile.
func (p *Parser) link(parse func() Ref) Ref {
	p.links++
	if p.links > MaxChain {
		p.in.Diagnostics.Fatalf(p.tok.Pos, "chain of conditions is longer than the limit of %d", MaxChain)
		panic(abandon{})
	}
	p.nesting--
	r := parse()
	p.nesting++
	p.links--
	return r
}

func (p *Parser) add(n Node) Ref {
	if len(p.nodes) == cap(p.nodes) {
		// Most tokens make one node or none, so the rest of the input rarely needs more room than this.
		p.nodes = slices.Grow(p.nodes, min(3*len(p.nodes), len(p.in.Tokens)-p.at+len(p.nodes)/4))
	}
	p.nodes = append(p.nodes, n)
	return Ref(len(p.nodes) - 1)
}

// list is a list under construction.
type list struct{ first, last Ref }

func (p *Parser) push(l *list, r Ref) { p.join(l, list{r, r}) }

func (p *Parser) join(l *list, tail list) {
	switch {
	case tail.first == 0:
	case l.first == 0:
		*l = tail
	default:
		p.nodes[l.last].Next, l.last = tail.first, tail.last
	}
}

func (p *Parser) roleOf(name token.Name) role {
	if p.roles[name] == unseen {
		p.roles[name] = undeclared
		if p.predeclared(name) {
			p.roles[name] = typedef
		}
	}
	return p.roles[name]
}

func (p *Parser) declare(name token.Name, r role) {
	if old := p.roleOf(name); old != r {
		p.shadowed = append(p.shadowed, shadowing{name, old})
		p.roles[name] = r
	}
}

// closeScope undoes the declarations made since len(p.shadowed) was mark.
func (p *Parser) closeScope(mark int) {
	for i := len(p.shadowed) - 1; i >= mark; i-- {
		p.roles[p.shadowed[i].name] = p.shadowed[i].role
	}
	p.shadowed = p.shadowed[:mark]
}

// applyPragmas obeys the pragmas that stand before the current token.
func (p *Parser) applyPragmas() {
	for ; len(p.in.Pragmas) > 0 && p.in.Pragmas[0].Before <= p.at; p.in.Pragmas = p.in.Pragmas[1:] {
		switch pragma := p.in.Pragmas[0]; pragma.Kind {
		case token.PragmaContract:
			p.noContract = NoContract
			if pragma.On {
				p.noContract = 0
			}
		case token.PragmaOverloadable:
			p.overloadable = pragma.Name
		case token.PragmaPack:
			p.pack = uint16(pragma.Count)
		case token.PragmaUnroll:
			p.unroll = UnrollFully
			if pragma.Count > 0 {
				p.unroll = uint16(min(pragma.Count, UnrollFully))
			}
		}
	}
}
