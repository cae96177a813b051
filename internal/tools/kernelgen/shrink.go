package kernelgen

import "slices"

// Shrink makes the kernel and its launch as small as it can while fails stays
// true, and returns the result. Some candidates use a name whose declaration
// has gone; fails must be false of a case that does not compile.
func (k *Kernel) Shrink(fails func(Case) bool) Case {
	s := shrinker{Kernel: k, fails: fails}
	// Statements go first, since each takes many expressions with it.
	for _, s.expressions = range []bool{false, true} {
		for s.progress = true; s.progress; {
			s.progress = false
			s.launch()
			s.visit(k.root)
		}
	}
	return k.Case()
}

type shrinker struct {
	*Kernel
	fails                 func(Case) bool
	expressions, progress bool
}

// try keeps a new value if the case still fails with it.
func try[T any](s *shrinker, place *T, value T) bool {
	old := *place
	*place = value
	if s.fails(s.Case()) {
		s.progress = true
		return true
	}
	*place = old
	return false
}

func (s *shrinker) launch() {
	c := &s.Kernel.launch
	if c.Offset != nil {
		try(s, &c.Offset, nil)
	}
	for d := range c.Global {
		step := 1
		if c.Local != nil {
			step = c.Local[d]
		}
		for _, size := range []int{step, c.Global[d] / 2 / step * step, c.Global[d] / step * step} {
			if size >= step && size < c.Global[d] {
				try(s, &c.Global[d], size)
			}
		}
		if step > 1 && c.Global[d] == step && !s.fixedLocalSize {
			smaller := *c
			smaller.Local, smaller.Global = slices.Clone(c.Local), slices.Clone(c.Global)
			smaller.Local[d], smaller.Global[d] = step/2, step/2
			try(s, c, smaller)
		}
	}
}

func (s *shrinker) visit(n *node) {
	// Going backwards removes uses before their declarations.
	for i := len(n.children) - 1; i >= 0; i-- {
		if n.isList && try(s, &n.children, slices.Delete(slices.Clone(n.children), i, i+1)) {
			continue
		}
		for s.replace(&n.children[i]) {
		}
		s.visit(n.children[i])
	}
}

// replace puts something smaller in a node's place, if it can.
func (s *shrinker) replace(place **node) bool {
	n := *place
	var candidates []*node
	if n.opens && !n.leaves(n) {
		candidates = n.nearest(func(inner *node) bool { return inner.isList })
	}
	if s.expressions && n.value.n > 0 {
		candidates = n.nearest(func(inner *node) bool { return inner.value == n.value })
		for _, x := range []float64{0, 1} {
			candidates = append(candidates, text(n.value.literal(n.value.bitsOf(x))))
		}
	}
	return slices.ContainsFunc(candidates, func(candidate *node) bool { return try(s, place, candidate) })
}

// nearest returns the outermost nodes under n that match.
func (n *node) nearest(match func(*node) bool) []*node {
	var found []*node
	for _, child := range n.children {
		if match(child) {
			found = append(found, child)
		} else {
			found = append(found, child.nearest(match)...)
		}
	}
	return found
}
