package straygen

import (
	"fmt"
	"slices"
	"strings"
)

// Launch is one run of a kernel.
type Launch struct {
	Dims                  int
	Global, Local, Offset [3]uint64 // Local is zero if the device may choose
	Args                  []Arg

	strays []stray
}

// ArgKind says what the host passes.
type ArgKind uint8

// The kinds of argument.
const (
	Value ArgKind = iota
	Local         // only the size of the data matters
	Null          // in place of a buffer
	Buffer
	SubBuffer
)

// Arg is an argument, with its bytes before the launch.
type Arg struct {
	Name       string
	Kind       ArgKind
	Data       []byte
	IsReadOnly bool

	after *memory // of a buffer
}

func (l *Launch) String() string {
	parts := []string{fmt.Sprint("global ", l.Global[:l.Dims], ", local ", l.Local[:l.Dims], ", offset ", l.Offset[:l.Dims])}
	for _, arg := range l.Args {
		switch {
		case arg.Kind == Value:
			parts = append(parts, fmt.Sprintf("%s = % x", arg.Name, arg.Data))
		case arg.IsReadOnly:
			parts = append(parts, fmt.Sprintf("%s: %d bytes, read-only", arg.Name, len(arg.Data)))
		default:
			parts = append(parts, fmt.Sprintf("%s: %d bytes", arg.Name, len(arg.Data)))
		}
	}
	return fmt.Sprint(strings.Join(parts, "; "), "; strays in lines ", l.StrayLines())
}

// setting is all that differs between a kernel's launches.
type setting struct {
	global, local, offset [3]int64
	inputs                []int64
	// These are by object.
	sizes      []int64
	isReadOnly []bool
}

func (s *setting) groups() (count [3]int64) {
	for dim := range count {
		count[dim] = (s.global[dim]-1)/s.local[dim] + 1
	}
	return count
}

// parameter is one of the kernel's.
type parameter struct {
	declaration string
	arg         func(s *setting, after []*memory) Arg
}

// input is an integer that the host passes: a parameter or a part of one.
type input struct {
	expr
	offset int64
}

const recordType = "typedef struct { uchar a; short b; int c; long d; } Record;"

// argument returns an input, which may be of a new parameter.
func (g *generator) argument() expr {
	if len(g.inputs) > 0 && g.percent(70) {
		return pick(g.random, g.inputs...).expr
	}
	name, t, first := g.name("n"), g.anyType(), len(g.inputs)
	add := func(member string, t integer, offset int64) {
		number := len(g.inputs)
		g.inputs = append(g.inputs, input{expr{name + member, t, func(it *item) int64 { return it.inputs[number] }}, offset})
	}
	typeName, size := t.String(), t.size()
	switch g.IntN(8) {
	case 0:
		typeName, size = "Record", 16
		add(".a", ucharType, 0)
		add(".b", shortType, 2)
		add(".c", intType, 4)
		add(".d", longType, 8)
	case 1:
		typeName, size = typeName+"2", 2*size
		add(".x", t, 0)
		add(".y", t, t.size())
	default:
		add("", t, 0)
	}
	members := g.inputs[first:]
	g.parameters = append(g.parameters, parameter{typeName + " " + name, func(s *setting, _ []*memory) Arg {
		m := memory{bytes: make([]byte, size)}
		for i, member := range members {
			m.set(member.offset, member.t, s.inputs[first+i])
		}
		return Arg{Name: name, Data: m.bytes}
	}})
	return pick(g.random, members...).expr
}

func (g *generator) addObjectParameter(o *object) {
	kind := pick(g.random, Buffer, SubBuffer)
	g.parameters = append(g.parameters, parameter{startOf(o).typeName() + o.name, func(s *setting, after []*memory) Arg {
		arg := Arg{o.name, kind, initialBytes(o, s.sizes[o.number]), s.isReadOnly[o.number], after[o.number]}
		if o.home == inLocalArgument {
			arg.Kind = Local
		} else if len(arg.Data) == 0 {
			arg.Kind = Null
		}
		return arg
	}})
	if o.home == inLocalArgument {
		g.parameters = append(g.parameters, parameter{"uint " + o.lengthName(), func(s *setting, _ []*memory) Arg {
			m := memory{bytes: make([]byte, uintType.size())}
			m.set(0, uintType, s.sizes[o.number]/o.element.size())
			return Arg{Name: o.lengthName(), Data: m.bytes}
		}})
	}
}

var groupShapes = [...][][3]int64{
	1: {{1, 1, 1}, {3, 1, 1}, {7, 1, 1}, {8, 1, 1}, {16, 1, 1}, {17, 1, 1}, {32, 1, 1}, {32, 1, 1}, {64, 1, 1}},
	2: {{8, 4, 1}, {8, 8, 1}, {4, 4, 1}, {16, 2, 1}, {1, 9, 1}, {7, 3, 1}, {2, 16, 1}},
	3: {{4, 2, 2}, {2, 3, 5}, {8, 2, 2}, {1, 1, 7}, {16, 1, 2}},
}

// settings chooses the launches, all but the sizes of their objects. Each differs a little from the one before.
func (g *generator) settings() []*setting {
	s := &setting{local: pick(g.random, groupShapes[g.dims]...), inputs: make([]int64, len(g.inputs))}
	g.chooseRange(s)
	for i := range s.inputs {
		g.chooseInput(s, i)
	}
	all := []*setting{s}
	for range pick(g.random, 0, 0, 0, 0, 0, 1, 1, 2) {
		next := *s
		s, next.inputs = &next, slices.Clone(s.inputs)
		if g.percent(30) {
			g.chooseRange(s)
		}
		if len(s.inputs) > 0 && g.percent(60) {
			g.chooseInput(s, g.IntN(len(s.inputs)))
		}
		all = append(all, s)
	}
	return all
}

func (g *generator) chooseRange(s *setting) {
	const manyItems = 64
	s.global, s.offset = s.local, [3]int64{}
	// A barrier orders the accesses to a program's variable only if there is one group.
	if !slices.ContainsFunc(g.objects, func(o *object) bool { return o.home == inProgramVariable && o.isFilled() }) {
		for _, dim := range g.Perm(g.dims) {
			for more := g.IntN(4); more > 0 && volume(s.global) <= manyItems; more-- {
				s.global[dim] += s.local[dim]
			}
			if g.percent(20) {
				s.global[dim] -= g.Int64N(s.local[dim])
			}
		}
	}
	if g.percent(20) {
		for dim := range g.dims {
			s.offset[dim] = pick[int64](g.random, 0, 1, 5, 64, 250)
			if g.percent(15) {
				s.offset[dim] = 1<<pick(g.random, 15, 30, 31, 32, 40) - g.smallNumber()
			}
		}
	}
}

func (g *generator) chooseInput(s *setting, i int) {
	n := g.smallNumber()
	switch kind := g.IntN(20); {
	case kind < 5:
		n = s.global[g.IntN(g.dims)] - int64(g.IntN(4))
	case kind < 6:
		n = -n
	case kind < 8:
		n = g.edgeNumber()
	}
	s.inputs[i] = g.inputs[i].t.wrap(n)
}

// launch runs the kernel in Go, and returns a launch with what must come of it.
func (g *generator) launch(s *setting) *Launch {
	r := &run{setting: s}
	after := g.execute(r)
	l := &Launch{Dims: g.dims, strays: r.strays}
	statesLocal := g.hasGroups || g.percent(50)
	for dim := range g.dims {
		l.Global[dim], l.Local[dim], l.Offset[dim] = uint64(s.global[dim]), uint64(s.local[dim]*truth(statesLocal)), uint64(s.offset[dim])
	}
	for _, p := range g.parameters {
		l.Args = append(l.Args, p.arg(s, after))
	}
	return l
}
