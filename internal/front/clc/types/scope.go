package types

import (
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// scopes is the symbol table: a stack of bindings, and for each name the top one that binds it.
type scopes struct {
	meanings []meaning // by name
	bindings []binding
	// language holds what OpenCL C itself declares, for the names met so far.
	language []binding
	// scopeStart is the first binding of the innermost scope, and level is 0 at file scope.
	scopeStart int32
	level      int
	// externals holds the functions and variables with linkage, whatever scope declared them.
	externals map[token.Name]binding
}

// meaning holds indexes into bindings, and one more than an index into language. Zero is none.
type meaning struct {
	ordinary, tag, language int32
}

type bindingKind uint8

const (
	unbound bindingKind = iota
	boundVariable
	boundFunction
	boundTypedef
	boundEnumerator
	boundRecordTag
	boundEnumTag
)

type binding struct {
	kind     bindingKind
	defined  bool // of an enumeration's tag
	name     token.Name
	shadows  int32
	pos      source.Pos
	value    uint64 // of an enumerator
	typ      *Type
	variable *Var
	function *Func
}

// openScope starts a scope, and returns what closeScope needs.
func (s *scopes) openScope() (outer int32) {
	outer, s.scopeStart = s.scopeStart, int32(len(s.bindings))
	s.level++
	return outer
}

func (s *scopes) closeScope(outer int32) {
	for i := int32(len(s.bindings)) - 1; i >= s.scopeStart; i-- {
		*s.top(&s.bindings[i]) = s.bindings[i].shadows
	}
	s.bindings, s.scopeStart = s.bindings[:s.scopeStart], outer
	s.level--
}

func (s *scopes) top(b *binding) *int32 {
	if b.kind >= boundRecordTag {
		return &s.meanings[b.name].tag
	}
	return &s.meanings[b.name].ordinary
}

func (s *scopes) bind(b binding) {
	top := s.top(&b)
	b.shadows, *top = *top, int32(len(s.bindings))
	s.bindings = append(s.bindings, b)
}

// inScope returns the binding at index if the innermost scope made it, and otherwise nil.
func (s *scopes) inScope(index int32) *binding {
	if index == 0 || index < s.scopeStart {
		return nil
	}
	return &s.bindings[index]
}

// bindOnce binds an ordinary name that the innermost scope must not have yet.
func (c *checker) bindOnce(b binding) {
	if old := c.inScope(c.meanings[b.name].ordinary); old != nil {
		c.redefinition(b, old)
	}
	c.bind(b)
}

func (c *checker) redefinition(b binding, old *binding) {
	if old.kind == b.kind {
		c.Errorf(b.pos, "redefinition of '%s'", c.text(b.name))
	} else {
		c.Errorf(b.pos, "redefinition of '%s' as different kind of symbol", c.text(b.name))
	}
	c.Notef(old.pos, "previous definition is here")
}

// bindExternal binds a function or variable with linkage, which a scope may declare many times.
func (c *checker) bindExternal(b binding) {
	if old := c.inScope(c.meanings[b.name].ordinary); old == nil {
		c.bind(b)
	} else if old.kind != b.kind || old.variable != b.variable {
		c.redefinition(b, old)
	} else {
		old.function = b.function
	}
	if c.externals == nil {
		c.externals = map[token.Name]binding{}
	}
	c.externals[b.name] = b
}

// lookup returns what an ordinary name means here. The result is valid until the next lookup or binding.
func (c *checker) lookup(name token.Name) *binding {
	if index := c.meanings[name].ordinary; index != 0 {
		return &c.bindings[index]
	}
	return c.predeclared(name)
}

// predeclared returns the language's own meaning of a name, which is worked out on first use.
func (c *checker) predeclared(name token.Name) *binding {
	const none = -1
	m := &c.meanings[name]
	if m.language == 0 {
		m.language = none
		if b := c.languageBinding(c.text(name)); b.kind != unbound {
			c.language = append(c.language, b)
			m.language = int32(len(c.language))
		}
	}
	if m.language == none {
		return &c.bindings[0]
	}
	return &c.language[m.language-1]
}
