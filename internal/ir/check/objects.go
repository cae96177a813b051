package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// baseAddress is the floating instruction that gives an object's address: an OpArg, OpSlotAddr or OpGlobalAddr.
type baseAddress struct {
	op    ir.Op
	space ir.Space
	index int // of the parameter, slot or global
}

func (n baseAddress) emit(b *ir.Builder) ir.Value {
	switch n.op {
	case ir.OpArg:
		return b.Arg(n.index)
	case ir.OpSlotAddr:
		return b.SlotAddr(n.index)
	}
	return b.GlobalAddr(n.index, n.space)
}

// object is a variable, or what an argument points at.
type object struct {
	address     baseAddress
	name        string // as reports give it
	param       int    // whose size the launch decides, or -1
	size, align int64
	element     int64 // the size of one, if known

	exposed  bool  // its address may come back from memory or from an integer
	smallest int64 // of the components accessed; 0 if none is
	granule  int64 // divides the size and offset of every access
	accessed [numAccessKinds]bool

	shadow, cells ir.Value // in the new function
}

func (o *object) space() ir.Space { return o.address.space }

// isShadowed reports whether the object starts uninitialised.
func (o *object) isShadowed() bool { return o.space() == ir.Private || o.space() == ir.Local }

// origin is where a pointer comes from: an index into survey.objects, or one of these.
type origin int32

const (
	nowhere  origin = -1 - iota // null or undefined
	anywhere                    // from memory or an integer, so only its address can tell
	runtime                     // printf's buffer, or an image's descriptor
)

// survey is what the pointers of a flattened kernel may point into.
type survey struct {
	f       *analysis.Func
	objects []*object
	origins [][]origin // by value; sorted

	hasBarrier, hasSubgroupBarrier bool
}

func newSurvey(m *ir.Module, f *ir.Func) *survey {
	s := &survey{
		f: analysis.Of(f), origins: make([][]origin, f.Len()),
		hasBarrier:         analysis.Contains(f, 0, f.Len(), ir.OpBarrier),
		hasSubgroupBarrier: analysis.Contains(f, 0, f.Len(), ir.OpSubgroupBarrier),
	}
	s.findObjects(m)
	s.propagate()
	for v := range f.Len() {
		switch in := f.At(v); {
		case in.Op == ir.OpStore:
			s.expose(in.Stored())
		case in.Op == ir.OpPtrToInt && s.f.Uses(v) > 0: // an unused one is only a pin
			s.expose(in.Args[0])
		}
	}
	for v := range f.Len() {
		if isAccess(f.Op(v)) {
			size := int64(f.AccessType(v).Elem().Size())
			for _, o := range s.targets(f.At(v).Address()) {
				o.smallest = min(cmp.Or(o.smallest, size), size)
				o.granule = min(cmp.Or(o.granule, size), size, alignmentOf(f.At(v)))
				o.accessed[kindOf(f.At(v))] = true
			}
		}
	}
	return s
}

// expose marks the objects that a value, if it is a pointer, may point into.
func (s *survey) expose(v ir.Value) {
	for _, from := range s.origins[v] {
		if from >= 0 {
			s.objects[from].exposed = true
		}
	}
}

func isAccess(op ir.Op) bool { return op.IsLoadOrStore() || op == ir.OpAtomic }

func (s *survey) findObjects(m *ir.Module) {
	known := map[baseAddress]origin{}
	find := func(op ir.Op, space ir.Space, index int) origin {
		address := baseAddress{op, space, index}
		if _, seen := known[address]; !seen {
			known[address] = origin(len(s.objects))
			s.objects = append(s.objects, s.describe(m, address))
		}
		return known[address]
	}
	for v := range s.f.Len() {
		switch in := s.f.At(v); {
		case !in.Type.IsPtr():
		case in.Op == ir.OpArg:
			s.origins[v] = []origin{find(in.Op, in.Type.Space(), in.ArgIndex())}
		case in.Op == ir.OpSlotAddr:
			s.origins[v] = []origin{find(in.Op, in.Type.Space(), in.SlotIndex())}
		case in.Op == ir.OpGlobalAddr:
			s.origins[v] = []origin{find(in.Op, in.Type.Space(), in.GlobalIndex())}
		case in.Op == ir.OpUndef, s.f.IsConst(v, 0):
			s.origins[v] = []origin{nowhere}
		case in.Op == ir.OpPrintfBuffer, in.Op == ir.OpImageData:
			s.origins[v] = []origin{runtime}
		case in.Op != ir.OpPtrAdd && in.Op != ir.OpPtrCast && !isMerge(in.Op):
			s.origins[v] = []origin{anywhere}
		}
	}
	// Initial values, and earlier launches, leave addresses in memory too.
	for i, t := range s.f.Params {
		if s.f.Kernel.Params[i].Kind == ir.ParamBuffer {
			index := find(ir.OpArg, t.Space(), i)
			s.objects[index].exposed = true
		}
	}
	for i, g := range m.Globals {
		if g.Space != ir.Local && !g.Declaration {
			index := find(ir.OpGlobalAddr, g.Space, i)
			s.objects[index].exposed = true
		}
	}
}

func (s *survey) describe(m *ir.Module, address baseAddress) *object {
	o := &object{address: address, param: -1}
	switch address.op {
	case ir.OpSlotAddr:
		slot := s.f.Slots[address.index]
		o.name, o.size, o.align = "private variable '"+slot.Name+"'", slot.Size, slot.Align
		if slot.Name == "" {
			o.name = "a temporary"
		}
	case ir.OpGlobalAddr:
		g := m.Globals[address.index]
		name, _, _ := strings.Cut(g.Name, ".") // the front end numbers a function's variables
		o.name, o.size, o.align = "variable '"+name+"'", g.Size, g.Align
		if g.Space == ir.Local {
			o.name = "local " + o.name
		}
	default:
		p := &s.f.Kernel.Params[address.index]
		o.name = "argument '" + p.Name + "'"
		if p.Kind == ir.ParamStruct {
			o.size = p.Layout.Size
			break
		}
		o.param = address.index
		if p.Layout != nil {
			o.element = p.Layout.Size
		}
	}
	return o
}

// isMerge reports whether an operation gives one of several values.
func isMerge(op ir.Op) bool { return op.IsReceiver() || op == ir.OpSelect }

// propagate gives each pointer the origins of those that it is made from.
func (s *survey) propagate() {
	f := s.f
	for changed := true; changed; {
		changed = false
		for v := range f.Len() {
			include := func(source ir.Value) {
				for _, from := range s.origins[source] {
					if at, found := slices.BinarySearch(s.origins[v], from); !found {
						s.origins[v], changed = slices.Insert(s.origins[v], at, from), true
					}
				}
			}
			switch in := f.At(v); {
			case !in.Type.IsPtr():
			case in.Op == ir.OpPtrAdd, in.Op == ir.OpPtrCast:
				include(in.Args[0])
			case in.Op == ir.OpSelect:
				include(in.Args[1])
				include(in.Args[2])
			case in.Op.IsReceiver():
				f.EachSource(v, include)
			}
		}
	}
}

// exposedTo returns the objects that a pointer from anywhere may point into.
func (s *survey) exposedTo(ptr ir.Value) (objects []*object) {
	space := s.f.TypeOf(ptr).Space()
	for _, o := range s.objects {
		if o.exposed && (o.space() == space || space == ir.Generic && o.space() != ir.Constant) {
			objects = append(objects, o)
		}
	}
	return objects
}

// targets returns the objects that a pointer may point into.
func (s *survey) targets(ptr ir.Value) (objects []*object) {
	for _, from := range s.origins[ptr] {
		if from == anywhere {
			objects = append(objects, s.exposedTo(ptr)...)
		} else if from >= 0 {
			objects = append(objects, s.objects[from])
		}
	}
	return objects
}
