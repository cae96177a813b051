package types

import (
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// speller finds the known name that is nearest to a mistyped one.
type speller struct {
	typo, best string
	// limit is the greatest distance that would still improve on best.
	limit int
}

// maxSpelled bounds the names that are compared, since that takes quadratic time.
const maxSpelled = 64

// newSpeller allows one slip in three characters, as clang does.
func newSpeller(typo string) speller {
	if len(typo) > maxSpelled {
		return speller{typo: typo}
	}
	return speller{typo: typo, limit: len(typo) / 3}
}

func (s *speller) consider(name string) {
	if name == s.typo || max(len(name)-len(s.typo), len(s.typo)-len(name)) > s.limit || s.limit <= 0 {
		return
	}
	if d := editDistance(s.typo, name); d <= s.limit {
		s.best, s.limit = name, d-1
	}
}

// hint returns the end of a message.
func (s *speller) hint() string {
	if s.best == "" {
		return ""
	}
	return "; did you mean '" + s.best + "'?"
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b string) int {
	var rows [3][2*maxSpelled + 1]int
	for i := range len(a) + 1 {
		row, above, aboveThat := &rows[i%3], &rows[(i+2)%3], &rows[(i+1)%3]
		for j := range len(b) + 1 {
			if i == 0 || j == 0 {
				row[j] = i + j
				continue
			}
			row[j] = min(above[j]+1, row[j-1]+1, above[j-1]+int(boolBits(a[i-1] != b[j-1])))
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], aboveThat[j-2]+1)
			}
		}
	}
	return rows[len(a)%3][len(b)]
}

// considerScopes offers the visible names of some kinds, the innermost first.
func (c *checker) considerScopes(s *speller, kind, otherKind bindingKind) {
	for i := len(c.bindings) - 1; i > 0; i-- {
		if b := &c.bindings[i]; b.kind == kind || b.kind == otherKind {
			s.consider(c.text(b.name))
		}
	}
}

// mayComplain reports whether an unknown name is worth a message. After a syntax error its
// declaration may have been skipped.
func (c *checker) mayComplain() bool { return !c.parser.Skipped() && !c.Stopped() }

func (c *checker) undeclared(n *syntax.Node, called bool) {
	if !c.mayComplain() {
		return
	}
	s := newSpeller(c.text(n.Name))
	if !called {
		c.considerScopes(&s, boundVariable, boundEnumerator)
		c.Errorf(n.Pos, "use of undeclared identifier '%s'%s", s.typo, c.hintFor(&s))
		return
	}
	c.considerScopes(&s, boundFunction, boundFunction)
	s.consider("printf")
	for name := range c.Library.Keys() {
		if !isHidden(name) {
			s.consider(name)
		}
	}
	c.Errorf(n.Pos, "call to undeclared function '%s'%s", s.typo, c.hintFor(&s))
}

func (c *checker) unknownType(n *syntax.Node) {
	if !c.mayComplain() {
		return
	}
	s := newSpeller(c.text(n.Name))
	if tag := &c.bindings[c.meanings[n.Name].tag]; tag.kind != unbound {
		c.Errorf(n.Pos, "unknown type name '%s'; did you mean '%s'?", s.typo, tag.typ)
		return
	}
	c.considerScopes(&s, boundTypedef, boundTypedef)
	for name := range languageTypeNames {
		s.consider(name)
	}
	c.Errorf(n.Pos, "unknown type name '%s'%s", s.typo, c.hintFor(&s))
}

// hintFor explains a name that a later version of the language has, or that this compiler lacks.
func (c *checker) hintFor(s *speller) string {
	switch s.typo {
	case "pipe", "reserve_id_t":
		return "; pipes are not supported"
	case "queue_t", "clk_event_t", "ndrange_t", "enqueue_kernel":
		return "; device-side enqueue is not supported"
	}
	later := c.atomicsType(s.typo) != nil || strings.HasPrefix(s.typo, "memory_order_") ||
		strings.HasPrefix(s.typo, "memory_scope_") || s.typo == "to_global" || s.typo == "to_local" || s.typo == "to_private"
	if later && c.Options.Version < options.CL20 {
		return "; it needs -cl-std=CL3.0"
	}
	return s.hint()
}

func (c *checker) unknownMember(whole *Type, n *syntax.Node) {
	if !c.mayComplain() {
		return
	}
	s := newSpeller(c.text(n.Name))
	s.considerFields(whole.Layout)
	c.Errorf(n.Pos, "no member named '%s' in '%s'%s", s.typo, whole.unqualified(), s.hint())
}

func (s *speller) considerFields(l *Layout) {
	for _, f := range l.Fields {
		if f.Name != "" {
			s.consider(f.Name)
		} else if f.Type.Kind == Record {
			s.considerFields(f.Type.Layout)
		}
	}
}
