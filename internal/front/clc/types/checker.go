package types

import (
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// Config says what a unit is checked against.
type Config struct {
	Options *options.Options
	Target  *options.Target
	Library Library
	// LibraryFile, if not empty, selects library mode, and prefixes the symbols of static
	// functions and variables.
	LibraryFile string
	// SkipBodies leaves functions unchecked, each definition with an empty Body.
	SkipBodies bool
}

// Check parses and checks a unit. The result is of no use if an error was reported.
func Check(in syntax.Input, config Config) *Unit {
	c := newChecker(in, config)
	for n := c.parser.Next(); n != nil; n = c.parser.Next() {
		if n.Kind == syntax.Assembly {
			c.fileAssembly(n)
		} else {
			c.declaration(n)
		}
	}
	c.finish()
	return c.unit
}

type checker struct {
	Config
	*source.Diagnostics
	parser *syntax.Parser
	names  *token.Names
	unit   *Unit

	hasDouble, hasGeneric, hasGlobals bool
	sizeType, differenceType          *Type
	vectors                           [Double + 1][maxVectorLength + 1]*Type
	signatureTypes                    map[signatureTypeKey]*Type
	builtins                          map[builtinKey]*Func
	librarySymbols                    map[string]*Func
	beingWritten                      *Var // the static variable whose Data is not yet whole
	// reading is above zero while an object is located only to be read, so that its address need not be constant.
	reading             int
	staticBytes, effort int64

	scopes
	body
	// unevaluated is above zero inside sizeof and the like.
	unevaluated int

	exprs     slab[Expr]
	stmts     slab[Stmt]
	vars      slab[Var]
	types     slab[Type]
	exprLists slab[*Expr]
	stmtLists slab[*Stmt]
	items     slab[Item]

	// Lists grow on these stacks until their length is known.
	stmtStack []*Stmt
	itemStack []Item

	// Scratch space for overload resolution, which does not nest.
	candidates []candidate
	fits       []fit
}

func newChecker(in syntax.Input, config Config) *checker {
	c := &checker{Config: config, Diagnostics: in.Diagnostics, names: in.Names, unit: &Unit{}}
	c.meanings = make([]meaning, in.Names.Len())
	c.bindings = make([]binding, 1, 32)
	c.parser = syntax.NewParser(in, func(name token.Name) bool { return c.predeclared(name).kind == boundTypedef })

	feature := func(name string) bool {
		return c.Options.Version == options.CL20 || c.Options.Version > options.CL20 && c.Target.Has(name)
	}
	c.hasDouble = c.Target.Has("cl_khr_fp64")
	c.hasGeneric = feature("__opencl_c_generic_address_space")
	c.hasGlobals = feature("__opencl_c_program_scope_global_variables")
	c.sizeType, c.differenceType = c.addressInteger("size_t", false), c.addressInteger("ptrdiff_t", true)
	return c
}

func (c *checker) at(r syntax.Ref) *syntax.Node { return c.parser.At(r) }

func (c *checker) text(name token.Name) string { return c.names.Text(name) }

// each ranges over a list of nodes.
func (c *checker) each(first syntax.Ref) func(yield func(*syntax.Node) bool) {
	return func(yield func(*syntax.Node) bool) {
		for r := first; r != 0 && yield(c.at(r)); r = c.at(r).Next {
		}
	}
}

func (c *checker) length(first syntax.Ref) int {
	n := 0
	for range c.each(first) {
		n++
	}
	return n
}

// maxEffort bounds the work that can outgrow the number of tokens: searching among one name's
// overloads, initialising parts of an object again, and filling arrays from strings. A step takes about 5 ns
// or a byte of memory.
const maxEffort = 100_000_000

// spend counts steps towards maxEffort, and reports whether the work may go ahead.
func (c *checker) spend(pos source.Pos, steps int, what string) bool {
	c.effort += int64(steps)
	if c.effort > maxEffort {
		c.Fatalf(pos, "%s take more than the limit of %d steps", what, maxEffort)
	}
	return c.effort <= maxEffort
}

func (c *checker) inLibrary() bool { return c.LibraryFile != "" }

// slab hands out values from chunks that double in size, so that a small unit touches little
// memory and a large one makes few allocations.
type slab[T any] struct {
	free  []T
	chunk int
}

func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		s.chunk = min(max(2*s.chunk, 16), 512)
		s.free = make([]T, max(s.chunk, n))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) add(value T) *T {
	p := &s.take(1)[0]
	*p = value
	return p
}

func (s *slab[T]) clone(values []T) []T {
	clone := s.take(len(values))
	copy(clone, values)
	return clone
}

// node returns an expression with one operand or none.
func (c *checker) node(op Op, pos source.Pos, t *Type, x *Expr) *Expr {
	e := &c.exprs.take(1)[0]
	e.Op, e.Pos, e.Type, e.X = op, pos, t, x
	return e
}

func (c *checker) pair(op Op, pos source.Pos, t *Type, x, y *Expr) *Expr {
	e := c.node(op, pos, t, x)
	e.Y = y
	return e
}

func (c *checker) constant(pos source.Pos, t *Type, bits uint64) *Expr {
	e := c.node(Const, pos, t, nil)
	e.Bits = bits
	return e
}

// bad stands for an expression whose error has been reported. It silences those around it.
func (c *checker) bad(pos source.Pos) *Expr { return c.node(Bad, pos, invalidType, nil) }

func (c *checker) badf(pos source.Pos, format string, args ...any) *Expr {
	c.Errorf(pos, format, args...)
	return c.bad(pos)
}

func (e *Expr) isBad() bool { return e.Type.Kind == Invalid }

// badTypef reports an error in a type.
func (c *checker) badTypef(pos source.Pos, format string, args ...any) *Type {
	c.Errorf(pos, format, args...)
	return invalidType
}
