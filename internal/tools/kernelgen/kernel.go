package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Dialect says what a kernel may ask of an implementation.
type Dialect uint8

// The dialects.
const (
	// Portable kernels suit any OpenCL 3.0 device that has doubles, denormals
	// and correctly rounded division.
	Portable Dialect = iota
	// Extended kernels may also have non-uniform work-groups, a buffer passed twice, and
	// work-group and sub-group functions. No result depends on the size of sub-groups, if it is even.
	Extended
	// Lax kernels may also have work-items that return while others go on to a
	// barrier. OpenCL leaves that undefined, and only the CPU device defines it.
	// They may also contract, which that device does just as opt.Fuse says, or be Relaxed.
	Lax
)

// Kernel is a generated case that can still be shrunk.
type Kernel struct {
	root           *node
	launch         Case
	fixedLocalSize bool
}

// Case returns the kernel as it is now.
func (k *Kernel) Case() Case {
	c := k.launch
	c.Global, c.Source = slices.Clone(c.Global), k.root.source()
	return c
}

type generator struct {
	random
	Kernel
	memory
	shapeMemory
	dialect   Dialect
	hasShapes bool

	hasGroups, hasBarriers, hasVectors bool
	returnsEarly                       bool // some work-items may miss a barrier
	builtinPercent                     int
	palette                            []number
	aggregates                         []*ctype
	kinds                              []statementKind
	helpers                            []helper

	constants, context scope // what all functions see, and what those see that take the context

	declarations, prologue          *node
	parameters                      []string // the kernel's
	contextParameters, contextNames []string

	trapDeclarations []string

	names, budget, indexDepth int
	inArguments               bool
}

// Generate returns the kernel with the given seed.
func Generate(seed uint64, dialect Dialect) *Kernel { return generate(seed, dialect, false) }

// GenerateShapes returns a kernel that is mostly made of the statements in shapes.go.
func GenerateShapes(seed uint64, dialect Dialect) *Kernel { return generate(seed, dialect, true) }

func generate(seed uint64, dialect Dialect, hasShapes bool) *Kernel {
	g := &generator{random: random{rand.New(rand.NewPCG(seed, 0x7472_6566_6f69_6c))}, dialect: dialect, hasShapes: hasShapes}
	g.launch.Seed, g.declarations, g.prologue = seed, list(), list()
	g.hasGroups = g.percent(70)
	g.hasBarriers = g.hasGroups && g.percent(70)
	g.returnsEarly = dialect >= Extended && g.percent(15) && dialect == Lax
	g.builtinPercent = pick(g.random, 0, 10, 30)
	g.launch.Relaxed = dialect == Lax && g.percent(10)
	contraction := "OFF"
	if dialect == Lax && g.percent(50) {
		contraction = "ON"
	}
	g.chooseLaunch()
	if hasShapes {
		g.limitLaunch()
	}
	g.chooseTypes()
	g.chooseStatementKinds()
	g.chooseContext()
	if hasShapes {
		g.chooseShapes()
	}

	helpers := list()
	for range pick(g.random, 0, 0, 1, 2, 3) {
		helpers.children = append(helpers.children, g.addHelper(g.percent(50) || hasShapes))
	}
	macros := text(fmt.Sprintf("#define PARAMETERS %s\n#define ARGUMENTS %s",
		strings.Join(g.contextParameters, ", "), strings.Join(g.contextNames, ", ")))
	g.root = text("#pragma OPENCL FP_CONTRACT "+contraction+"\n"+claimMacro+"\n$$$$\n", g.declarations, list(macros), helpers, g.kernel())
	return &g.Kernel
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) declare(declaration *node) {
	g.declarations.children = append(g.declarations.children, declaration)
}

func (g *generator) setUp(statement *node) {
	g.prologue.children = append(g.prologue.children, statement)
}

func (g *generator) addParameter(declaration string, arg Arg) {
	g.parameters, g.launch.Args = append(g.parameters, declaration), append(g.launch.Args, arg)
}

// addContext makes one of the kernel's names a parameter of the helpers that take the context.
func (g *generator) addContext(typeName, name string) {
	g.contextParameters, g.contextNames = append(g.contextParameters, typeName+" "+name), append(g.contextNames, name)
}

func (g *generator) chooseLaunch() {
	shapes := [][]int{{1}, {2}, {7}, {8}, {16}, {17}, {32}, {33}, {64}, {64}, {100}, {128}, {256}}
	switch g.IntN(10) {
	case 0, 1, 2:
		shapes = [][]int{{8, 8}, {8, 8}, {16, 16}, {4, 4}, {1, 17}, {7, 3}, {32, 2}, {2, 32}, {17, 2}, {16, 4}, {1, 1}}
	case 3:
		shapes = [][]int{{4, 4, 4}, {2, 3, 5}, {8, 2, 2}, {1, 1, 7}, {16, 1, 2}, {1, 9, 1}}
	}
	c := &g.launch
	c.Local = pick(g.random, shapes...)
	c.Global = slices.Clone(c.Local)
	ragged := g.dialect >= Extended && g.percent(20)
	if !g.hasGroups && g.percent(60) {
		ragged, c.Local = g.percent(70), nil
	}
	for _, d := range g.Perm(len(c.Global)) {
		step := c.Global[d]
		for groups := g.IntN(4); groups > 0 && product(c.Global) <= 256; groups-- {
			c.Global[d] += step
		}
		if ragged && c.Global[d] > step {
			c.Global[d] -= g.IntN(step)
		}
	}
	if g.percent(20) {
		for range c.Global {
			c.Offset = append(c.Offset, pick(g.random, 0, 1, 5, 64, 1000))
		}
	}
	g.fixedLocalSize = c.Local != nil && !ragged && g.percent(15)
}

func (g *generator) chooseTypes() {
	g.hasVectors = g.percent(35)
	g.palette = []number{pick(g.random, intType, uintType)}
	for range 1 + g.IntN(4) {
		t := pick(g.random, pick(g.random, scalarTypes...), pick(g.random, scalarTypes...), intType, floatType)
		g.palette = append(g.palette, t)
		if g.hasVectors && g.percent(60) {
			g.palette = append(g.palette, t.vec(pick(g.random, 2, 2, 3, 4, 4, 4, 4, 8, 16)))
		}
	}
	g.declare(text("uint hash_long(ulong x) { return x ^ x >> 32; }"))
	g.declare(text("uint hash_float(float x) { return x != x ? 1 : as_uint(x); }"))
	g.declare(text("uint hash_double(double x) { return x != x ? 1 : hash_long(as_ulong(x)); }"))

	member := func() *ctype {
		if t := g.anyAggregate(); t != nil && t.scalars() <= 8 && g.percent(40) {
			return t
		}
		return &ctype{number: g.anyNumber()}
	}
	for range g.IntN(4) {
		t := &ctype{}
		switch kind := g.IntN(8); {
		case kind < 4:
			t.elem = member()
			t.length = min(pick(g.random, 2, 3, 4, 5, 8, 13), max(2, 32/t.elem.scalars()))
		case kind < 7:
			for range 2 + g.IntN(3) {
				t.fields = append(t.fields, member())
			}
		default:
			t.union = true
			for _, bits := range []int{64, pick(g.random, 8, 16), 32} {
				t.fields = append(t.fields, g.define(&ctype{elem: &ctype{number: number{bits: bits, n: 1}}, length: 64 / bits}))
			}
		}
		g.aggregates = append(g.aggregates, g.define(t))
	}
}

func (g *generator) define(t *ctype) *ctype {
	t.name = g.name("T")
	g.declare(text(t.typedef()))
	return t
}

// addID declares a number that describes the work-item.
func (g *generator) addID(name, value string, uniform bool) {
	t := intType
	if !uniform {
		t = pick(g.random, intType, intType, uintType, scalarNamed("ulong"), scalarNamed("long"))
	}
	g.setUp(text(fmt.Sprintf("const %s %s = %s;", t, name, value)))
	g.addVariable(&ctype{number: t}, name, uniform)
}

func (g *generator) addVariable(t *ctype, name string, uniform bool) {
	g.addContext(t.String(), name)
	g.context = g.context.with(&object{t: t, place: named(name), readOnly: true, uniform: uniform})
}

// linearID returns an expression that numbers the work-items from 0.
func (g *generator) linearID(kind string, hasOffset bool) string {
	dimensions := []int{2, 1, 0}[3-len(g.launch.Global):]
	if g.percent(15) {
		dimensions = g.Perm(len(dimensions))
	}
	cast, linear := pick(g.random, "", "(int)"), ""
	for _, d := range dimensions {
		id := fmt.Sprintf("%sget_%s_id(%d)", cast, kind, d)
		if hasOffset {
			id = fmt.Sprintf("(%s - %sget_global_offset(%d))", id, cast, d)
		}
		if linear != "" {
			id = fmt.Sprintf("(%s * %sget_%s_size(%d) + %s)", linear, cast, kind, d, id)
		}
		linear = id
	}
	return linear
}

func (g *generator) chooseContext() {
	if g.percent(40) {
		t, name := g.define(&ctype{elem: &ctype{number: g.anyNumber().scalar()}, length: 3 + g.IntN(9)}), g.name("table")
		values := make([]*node, t.length)
		for i := range values {
			values[i] = g.constant(t.elem.number)
		}
		g.declare(text(fmt.Sprintf("constant %s %s = {$};", t, name), joined(", ", values)))
		g.constants = g.constants.with(&object{t: t, space: "constant", place: named(name), uniform: true, readOnly: true})
	}
	g.context = g.constants
	g.context.hasContext, g.context.rounds = true, 1

	g.addParameter("int n", Arg{Name: "n", Kind: Count, Scalar: "int", Fixed: 1})
	g.addVariable(&ctype{number: intType}, "n", true)
	for range g.IntN(3) {
		t, name := &ctype{number: g.anyNumber()}, g.name("arg")
		g.addParameter(fmt.Sprint(t, " ", name), Arg{Name: name, Kind: Value, Scalar: t.scalar().String(), Fixed: t.scalars()})
		g.addVariable(t, name, true)
	}
	if g.percent(15) {
		t := g.define(&ctype{fields: []*ctype{{number: scalarNamed("uchar")}, {number: scalarNamed("short")}, {number: intType}, {number: scalarNamed("long")}}})
		g.addParameter(t.name+" record", Arg{Name: "record", Kind: Value, Scalar: "uint", Fixed: 4})
		g.addVariable(t, "record", true)
	}
	g.addID("gid", g.linearID("global", g.launch.Offset != nil), false)
	if g.hasGroups {
		g.addID("lid", g.linearID("local", false), false)
		sizes := []string{"get_local_size(0)", "get_local_size(1)", "get_local_size(2)"}
		g.addID("size", strings.Join(sizes[:len(g.launch.Global)], " * "), true)
	}

	g.edge = g.anyNumber().scalar()
	g.addBuffer("global", "result", uintType, Arg{Kind: Buffer, Scalar: "uint", PerItem: 1})
	g.addBuffer("global", "claims", uintType, Arg{Kind: Claims, Scalar: "uint", PerItem: 1})
	if own := (Arg{Name: "own", Kind: Buffer, Scalar: "uint", PerItem: 1}); g.dialect >= Extended && g.percent(20) {
		g.addParameter("global uint *own", own)
		g.addParameter("global uint *twin", Arg{Name: "twin", Kind: Alias, Scalar: "uint"})
		g.addContext("global uint *", "own")
		g.addContext("global uint *", "twin")
		g.context = g.context.with(&object{t: &ctype{number: uintType}, space: "global", place: named("twin[gid]")})
	} else {
		g.addBuffer("global", "own", uintType, own)
	}
	// With this, every scope has something to assign to.
	g.context = g.context.with(&object{t: &ctype{number: uintType}, space: "global", place: named("own[gid]")})
	g.addBuffer("global", "tickets", uintType, Arg{Kind: Buffer, Scalar: "uint", Fixed: 2})
	g.addBuffer("global", "tally", uintType, Arg{Kind: Buffer, Scalar: "uint", PerItem: 1})
	g.addBuffer("global const", "steps", floatType, Arg{Kind: Buffer, Scalar: "float", PerItem: 1, Fixed: 16})
	g.addBuffer("global const", "order", intType, Arg{Kind: Permutation, Scalar: "int", PerItem: 1})
	g.addBuffer("global const", "edge", g.edge, Arg{Kind: Buffer, Scalar: g.edge.String(), PerItem: 1})
	for range 1 + g.IntN(2) {
		g.addInput()
	}
	for range 1 + g.IntN(2) {
		g.addOutput()
	}
	if g.hasGroups && g.percent(20*len(g.launch.Local)+10) {
		g.addSpare()
	}
	for _, local := range []bool{false, true} {
		if local && !g.hasBarriers {
			return
		}
		if g.percent(40) {
			g.addCounter(local)
		}
		if g.percent(40) {
			g.addSolo(local)
		}
	}
	for range 1 + g.IntN(2) {
		g.addTile()
	}
}

func (g *generator) kernel() *node {
	leave := exit{keyword: "return", statement: func(_ scope, condition *node) *node {
		return text("if ($) {\nresult[gid] = h;\nreturn;\n}", condition)
	}}
	divergentLeave := leave
	divergentLeave.divergence = 1
	if !g.hasBarriers || g.returnsEarly {
		leave = divergentLeave
	}
	s := g.context.withExit(leave)
	variables := list()
	for range 2 + g.IntN(3) {
		variables.children = append(variables.children, g.declaration(&s))
	}

	g.budget = pick(g.random, 4, 8, 15, 15, 25, 40)
	if g.hasShapes {
		g.budget = 3 + g.IntN(4)
	}
	body := g.blockThen(s, g.budget, func(tail scope) *node {
		g.budget = g.IntN(4)
		return text("{\n$}", g.body(tail.under(false).withExit(divergentLeave)))
	})
	for _, o := range s.objects[len(g.context.objects):] {
		body.children = append(body.children, g.observe(s, o), g.observe(s, o))
	}
	if !g.hasBarriers && g.percent(30) {
		body = list(construct(&node{}, "if ($) {\n$}", g.idCondition(s, "<"), body))
	}

	if g.launch.Seed%wideOneIn == wideOneIn-1 && !g.hasShapes {
		body = list(g.wideArithmetic(g.context), body)
	}

	attributes := ""
	if size := append(slices.Clone(g.launch.Local), 1, 1); g.fixedLocalSize {
		attributes = fmt.Sprintf("__attribute__((reqd_work_group_size(%d, %d, %d)))\n", size[0], size[1], size[2])
	}
	return text(fmt.Sprintf("%skernel void %s(%s) {\n$uint h = 0;\n$$result[gid] = h;\n}",
		attributes, KernelName, strings.Join(g.parameters, ", ")), g.prologue, variables, body)
}
