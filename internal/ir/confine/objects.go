package confine

import (
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

// address names the floating instruction that points at an object: an OpArg of the kernel, an OpSlotAddr or an OpGlobalAddr.
type address struct {
	op    ir.Op
	owner int // the function that has the parameter or slot, or -1
	index int // of the parameter, slot or global
}

// object is a variable, or what an argument of the kernel points into.
type object struct {
	address
	space   ir.Space
	name    string
	size    int64 // or -1 if the launch decides
	element int64 // the size of one, if that is known
}

func (o *object) isSizedByLaunch() bool { return o.size < 0 }

func (o *object) emit(b *ir.Builder) ir.Value {
	switch o.op {
	case ir.OpArg:
		return b.Arg(o.index)
	case ir.OpSlotAddr:
		return b.SlotAddr(o.index)
	}
	return b.GlobalAddr(o.index, o.space)
}

// objectAt returns the number of the object at an address.
func (s *survey) objectAt(at address) origin {
	number, known := s.numbers[at]
	if !known {
		number = origin(len(s.objects))
		s.numbers[at], s.objects = number, append(s.objects, s.describe(at))
	}
	return number
}

func (s *survey) describe(at address) *object {
	o := &object{address: at}
	switch at.op {
	case ir.OpSlotAddr:
		slot := s.module.Funcs[at.owner].Slots[at.index]
		o.space, o.name, o.size = ir.Private, slot.Name, slot.Size
	case ir.OpGlobalAddr:
		g := s.module.Globals[at.index]
		o.name, _, _ = strings.Cut(g.Name, ".") // the front end numbers a function's variables
		o.space, o.size = g.Space, g.Size
	default:
		f := s.module.Funcs[at.owner]
		p := &f.Kernel.Params[at.index]
		o.name, o.size = p.Name, -1
		if p.Kind == ir.ParamImage {
			break
		}
		o.space = f.Params[at.index].Space()
		if p.Kind == ir.ParamStruct {
			o.size = p.Layout.Size
		} else if p.Layout != nil {
			o.element = p.Layout.Size
		}
	}
	return o
}

// room is how far the bytes that a pointer may reach lie from where it points: from low up to high.
type room struct {
	low, high  int64
	isWritable bool
}

// noRoom is that of a pointer about which nothing is known. Not even an access of no bytes fits.
var noRoom = room{low: 1}

// roomIn returns the room of an object's own address. A nil launch stands for any.
func (o *object) roomIn(l *Launch) room {
	r := room{0, o.size, o.space != ir.Constant}
	if o.isSizedByLaunch() && l == nil {
		return room{}
	} else if o.isSizedByLaunch() {
		arg := &l.Args[o.index]
		r = room{-int64(arg.Before), int64(arg.Size - arg.Before), r.isWritable && !arg.IsReadOnly}
	}
	return r
}
