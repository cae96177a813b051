package check

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
)

// Launch is what the added parameters and a report need to know of a run.
type Launch struct {
	Dims                  int
	Global, Local, Offset [3]uint64
	Memory                func(param int) Memory
}

// Memory is what a pointer argument points at. A null pointer has no size, and local memory no address.
type Memory struct {
	Size, Address       uint64
	ReadOnly, WriteOnly bool
}

// Extra is an added parameter.
type Extra struct {
	Kind ExtraKind

	meaning meaning
	object  *object
	bound   bound
}

// ExtraKind says what to pass for an added parameter.
type ExtraKind uint8

// The kinds of added parameter.
const (
	Number  ExtraKind = iota // Extra.Value itself, which for a local pointer is its bytes
	Zeroed                   // the address of Extra.Value zeroed bytes
	Records                  // the same; Kernel.Findings reads them afterwards
)

type meaning uint8

const (
	objectSize meaning = iota
	objectAddress
	indexLimit
	objectCells
	barrierStamps
	siteRecords
)

// Value returns the number that a launch gives one of the kernel's Extras.
func (k *Kernel) Value(e Extra, l *Launch) uint64 {
	switch e.meaning {
	case objectSize:
		return e.object.memory(l).Size
	case objectAddress:
		return e.object.memory(l).Address
	case indexLimit:
		return e.bound.limit(e.object.memory(l))
	case objectCells:
		return e.object.memory(l).Size / uint64(e.object.granule) * uint64(e.object.cellSize())
	case barrierStamps:
		return stampsPerItem * (l.Local[0]*l.Local[1]*l.Local[2] + 1)
	}
	return 8 * siteWords * uint64(len(k.sites))
}

// memory needs the launch only if the object is an argument's.
func (o *object) memory(l *Launch) Memory {
	m := Memory{Size: uint64(o.size)}
	if o.param >= 0 {
		m = l.Memory(o.param)
	}
	m.ReadOnly = m.ReadOnly || o.space() == ir.Constant
	return m
}

// bound is all that an access asks of an object, so that one comparison of its index tests it.
type bound struct {
	subscript
	bytes         int64
	align, phase  int64 // the object's address plus phase must be a multiple of align
	reads, writes bool
}

// limit returns the least index that is a mistake.
func (b bound) limit(m Memory) uint64 {
	if b.reads && m.WriteOnly || b.writes && m.ReadOnly || (m.Address+uint64(b.phase))%uint64(b.align) != 0 {
		return 0
	}
	limit := uint64(max(int64(m.Size)+b.scale-b.constant-b.bytes, 0) / b.scale)
	switch b.extension {
	case ir.OpSExt:
		return min(limit, math.MaxInt32+1)
	case ir.OpZExt:
		return min(limit, math.MaxUint32)
	}
	return limit
}

// added returns an added parameter of a type.
func (c *instrumenter) added(t ir.Type, e Extra) ir.Value {
	key := typedExtra{t, e}
	if _, known := c.extras[key]; !known {
		p := ir.KernelParam{Kind: ir.ParamValue, Layout: &ir.Layout{Name: "ulong", Scalar: "ulong", Size: 8, Align: 8, Len: 1}}
		switch t {
		case ir.PtrLocal:
			p = ir.KernelParam{Kind: ir.ParamLocal}
		case ir.PtrGlobal:
			p = ir.KernelParam{Kind: ir.ParamBuffer, Restrict: true}
		}
		c.extras[key], c.kernel.Extras = len(c.Params), append(c.kernel.Extras, e)
		c.Params, c.Kernel.Params = append(c.Params, t), append(c.Kernel.Params, p)
	}
	return c.Arg(c.extras[key])
}

type typedExtra struct {
	ir.Type
	Extra
}
