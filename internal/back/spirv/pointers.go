package spirv

import (
	"math/bits"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// pointees is the sorted ids of the objects that a pointer may point into.
type pointees []int

const (
	unknownPointee = -2 // any object that escapes, or any device address
	nullPointee    = -1
)

func (t pointees) union(other pointees) pointees {
	if !slices.ContainsFunc(other, func(id int) bool { return !slices.Contains(t, id) }) {
		return t
	}
	if len(t) == 0 {
		return other
	}
	all := slices.Concat(t, other)
	slices.Sort(all)
	return slices.Compact(all)
}

// pointers is the result of points-to analysis. It follows pointers through arithmetic and branches but
// not through memory: one that is loaded may point into any object whose address escapes. Its cost is
// the function's size times its depth of loops.
//
// Only physical objects have addresses in Vulkan. A pointer that can be into just one of the others, the logical
// objects, needs only an offset. Any other pointer is an address: a device address, or a made-up
// one whose top bits are a tag that says which object it is in.
type pointers struct {
	*layout
	f        *ir.Func
	pointees []pointees // by value
	slots    []place
	anywhere *object // stands for device memory that an unknown pointer reaches
	tagShift int
}

// Made-up addresses of 64 bits lie where no device's addresses do.
const (
	wideOrigin   = 1 << 62
	wideTagShift = 40
)

// analyse fills in what is found about the layout's objects.
func analyse(lay *layout, f *ir.Func) *pointers {
	p := &pointers{layout: lay, f: f, pointees: make([]pointees, f.Len()), slots: make([]place, len(f.Slots))}
	if lay.DeviceAddresses {
		p.anywhere = lay.add(object{class: physical, space: ir.GlobalSpace}).object
	}
	p.propagate()
	p.findEscapes()
	p.noteAccesses()
	p.assignTags()
	return p
}

// root returns the place that an instruction points at by itself, if it is one that does.
func (p *pointers) root(v ir.Value) (place, bool) {
	switch in := p.f.At(v); in.Op {
	case ir.OpArg:
		return p.args[in.ArgIndex()], true
	case ir.OpGlobalAddr:
		return p.globals[in.GlobalIndex()], true
	case ir.OpPrintfBuffer:
		return p.printf, true
	case ir.OpMakeSampler:
		bits, _ := p.f.ConstBits(in.Args[0])
		return p.literalSamplers[uint32(bits)], true
	case ir.OpSlotAddr:
		index := in.SlotIndex()
		if slot := &p.f.Slots[index]; p.slots[index].object == nil {
			p.slots[index] = p.add(object{name: slot.Name, class: private, space: ir.Private, size: slot.Size, align: slot.Align})
		}
		return p.slots[index], true
	}
	return place{}, false
}

func (p *pointers) propagate() {
	f, structure := p.f, analysis.Of(p.f)
	for changed := true; changed; {
		changed = false
		for v := range f.Len() {
			in := f.At(v)
			if !p.isReference(in.Type) {
				continue
			}
			found := p.pointees[v]
			include := func(source ir.Value) { found = found.union(p.pointees[source]) }
			switch at, isRoot := p.root(v); {
			case isRoot:
				found = pointees{at.id}
			case in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast || in.Op == ir.OpImageData:
				include(in.Args[0])
			case in.Op == ir.OpSelect:
				include(in.Args[1])
				include(in.Args[2])
			case in.Op.IsReceiver():
				structure.EachSource(v, include)
			case f.IsConst(v, 0):
				found = pointees{nullPointee}
			case in.Op != ir.OpUndef:
				found = pointees{unknownPointee}
			}
			changed = changed || len(found) != len(p.pointees[v])
			p.pointees[v] = found
		}
	}
}

// sole returns the logical object that is the only one that a pointer may point into, or nil. The pointer is then an offset.
func (p *pointers) sole(v ir.Value) *object {
	if t := p.pointees[v]; len(t) == 1 && t[0] >= 0 && p.hasOffsets(p.objects[t[0]]) {
		return p.objects[t[0]]
	}
	return nil
}

// hasOffsets reports whether a pointer into nothing but an object is an offset. In a confined kernel it is not if it may become an
// address. A pointer far outside its object would lose its high bits, and on moving back would not be where its test takes it to be.
func (p *pointers) hasOffsets(o *object) bool {
	return o.class != physical && (!p.isConfined || !o.tagged)
}

func (p *pointers) findEscapes() {
	mark := func(v ir.Value, escapes bool) {
		for _, id := range p.pointees[v] {
			if id >= 0 {
				o := p.objects[id]
				o.tagged, o.escapes = true, o.escapes || escapes
			}
		}
	}
	for v := range p.f.Len() {
		switch in := p.f.At(v); {
		case in.Op == ir.OpStore:
			mark(in.Stored(), true)
		case in.Op == ir.OpPtrToInt:
			mark(in.Args[0], true)
		case in.Op.IsCompare() && (p.isConfined || p.sole(in.Args[0]) != p.sole(in.Args[1])):
			// A proof of bounds may rest on the comparison, which offsets would get wrong for a pointer far outside its object.
			mark(in.Args[0], false)
			mark(in.Args[1], false)
		case len(p.pointees[v]) > 1:
			mark(v, false)
		}
	}
}

// reach returns the objects that an access through a pointer may touch.
func (p *pointers) reach(v ir.Value) []*object {
	var found []*object
	t := p.pointees[v]
	for _, id := range t {
		if id >= 0 {
			found = append(found, p.objects[id])
		}
	}
	if len(t) == 0 || t[0] != unknownPointee {
		return found
	}
	for _, o := range p.objects {
		if p.mayBeUnknownPointee(o, p.f.TypeOf(v)) && !slices.Contains(found, o) {
			found = append(found, o)
		}
	}
	return found
}

// mayBeElsewhere reports whether a pointer may hold the address of an object that reach leaves
// out, as when the kernel has put a private array's address in a global pointer.
func (p *pointers) mayBeElsewhere(v ir.Value) bool {
	reached := p.reach(v)
	return slices.Contains(p.pointees[v], unknownPointee) && slices.ContainsFunc(p.objects, func(o *object) bool {
		isCovered := slices.Contains(reached, o) || o.class == physical && slices.Contains(reached, p.anywhere)
		return !isCovered && (o.escapes || o == p.anywhere)
	})
}

func (p *pointers) mayBeUnknownPointee(o *object, t ir.Type) bool {
	switch {
	case o == p.anywhere:
		return t != ir.PtrPrivate && t != ir.PtrLocal
	case !o.escapes && !o.constants:
		return false
	case !t.IsPtr():
		return o.class == handle || o.space == ir.Constant
	}
	return o.class != handle && (o.space == t.Space() || t == ir.PtrGeneric && o.writable())
}

// noteAccesses chooses each object's unit: the type that all its accesses
// have, or else integers as wide as the narrowest.
func (p *pointers) noteAccesses() {
	f := p.f
	ordered := false
	for v := range f.Len() {
		in := f.At(v)
		var chunk ir.Type
		switch in.Op {
		case ir.OpLoad:
			chunk = chunkType(p.numberType(in.Type), in.Align())
		case ir.OpStore:
			chunk = chunkType(p.numberType(f.TypeOf(in.Stored())), in.Align())
		case ir.OpAtomic:
			chunk = in.Type
			isRecord := slices.ContainsFunc(p.reach(in.Address()), func(o *object) bool { return o.holdsRecords })
			ordered = ordered || f.TypeOf(in.Address()) != ir.PtrLocal && !isRecord
		default:
			ordered = ordered || in.Op == ir.OpFence || in.Op == ir.OpSubgroupBarrier ||
				in.Op == ir.OpBarrier && ordersGlobalMemory(f, v)
			continue
		}
		for _, o := range p.reach(in.Address()) {
			o.written = o.written || in.Op != ir.OpLoad && o.writable()
			o.volatile = o.volatile || in.IsVolatile()
			if in.Op == ir.OpAtomic && o.writable() {
				o.atomic = max(o.atomic, chunk)
			}
			if o.unit == ir.Void {
				o.unit = chunk
			} else if o.unit != chunk {
				o.unit = plainType(min(o.unit.Size(), chunk.Size()))
			}
		}
	}
	for _, o := range p.objects {
		if o.atomic != ir.Void && o.class != private {
			o.unit = o.atomic
		} else if o.unit == ir.Void || o.inWords || !p.allows(o.class, o.unit) {
			o.unit = ir.I32
		}
		// Without this, a barrier or a fence need not show one work-item's writes to another.
		o.coherent = o.volatile || ordered && (o.written || o == p.anywhere)
	}
}

// The CLK_*_MEM_FENCE flags.
const (
	localFence = 1
	allFences  = 7
)

func fenceFlags(f *ir.Func, barrier ir.Value) uint64 {
	if flags, ok := f.ConstBits(f.At(barrier).Args[0]); ok {
		return flags
	}
	return allFences
}

func ordersGlobalMemory(f *ir.Func, barrier ir.Value) bool {
	return fenceFlags(f, barrier)&^localFence != 0
}

func (p *pointers) assignTags() {
	last := uint64(0)
	for _, o := range p.objects {
		if o.tagged && o.class != physical && !o.constants {
			last++
			o.tag = last
		}
	}
	p.tagShift = wideTagShift
	if p.AddressBits == 32 {
		p.tagShift = 32 - max(bits.Len64(last), 1)
	}
	for _, o := range p.objects {
		if o.tagged && o.size > 1<<p.tagShift-o.start() {
			unsupported(p.f, "its %d variables whose addresses are kept do not fit 32-bit pointers", last)
		}
	}
}

// origin returns the made-up address at which tag 0 begins.
func (t *Target) origin() uint64 {
	if t.AddressBits == 64 {
		return wideOrigin
	}
	return 0
}

// base returns the made-up address of a logical object.
func (p *pointers) base(o *object) uint64 { return p.origin() + o.tag<<p.tagShift + uint64(o.start()) }
