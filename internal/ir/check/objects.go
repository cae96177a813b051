package check

import (
	"cmp"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

// object is how the kernel uses a variable, or what an argument points into.
type object struct {
	confine.Object
	number int // in Tracer.Objects

	accessed  [numAccessKinds]bool
	smallest  int64 // of the components accessed; 0 if none is
	granule   int64 // divides the size and offset of every access
	alignment int64 // the greatest of any access

	// These are new values, or None if the object has no need of them.
	start, isWriteOnly ir.Value // as in confine.Arg
	shadow, cells      ir.Value
	filled             filled
}

func (o *object) isBuffer() bool { return o.Param >= 0 && o.Space != ir.Local }

// startsUninitialised reports whether it is a mistake to use the object before writing it.
func (o *object) startsUninitialised() bool { return o.Space == ir.Private || o.Space == ir.Local }

func (o *object) isRead() bool {
	return o.accessed[plainRead] || o.accessed[atomicRead] || o.accessed[atomicWrite]
}

// sizeIn returns the object's bytes in a launch, which may be nil for a variable.
func (o *object) sizeIn(l *confine.Launch) int64 {
	if o.Param < 0 {
		return o.Size
	}
	return int64(l.Args[o.Param].Size)
}

// isAccess reports whether an old instruction is a load, store or atomic operation that the program could get wrong.
func (c *instrumenter) isAccess(v ir.Value) bool {
	in := c.Src.At(v)
	return (in.Op.IsLoadOrStore() || in.Op == ir.OpAtomic) && !c.IsTrusted(in.Address())
}

// targets returns the objects that an old instruction may access.
func (c *instrumenter) targets(v ir.Value) (objects []*object) {
	if c.isAccess(v) {
		for _, number := range c.Targets(c.Src.At(v).Address()) {
			objects = append(objects, &c.objects[number])
		}
	}
	return objects
}

func (c *instrumenter) surveyObjects() {
	for number, o := range c.Objects {
		c.objects = append(c.objects, object{Object: o, number: number})
	}
	for v := range c.Src.Len() {
		for _, o := range c.targets(v) {
			size, alignment := int64(c.Src.AccessType(v).Elem().Size()), alignmentOf(c.Src.At(v))
			o.accessed[kindOf(c.Src.At(v))] = true
			o.smallest = min(cmp.Or(o.smallest, size), size)
			o.granule = min(cmp.Or(o.granule, size), size, alignment)
			o.alignment = max(o.alignment, alignment)
		}
	}
}
