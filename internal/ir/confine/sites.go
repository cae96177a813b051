package confine

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// site is an instruction that uses a pointer, or an image's coordinate, which may be out of range; or an assertion.
type site struct {
	kind  siteKind
	inst  ir.Value
	place ir.Value // the pointer, the coordinate or the condition
	bytes int64
	image origin
	axis  ir.Axis
	// index is nil unless the pointer is into one object, by an offset that can be had as an index.
	index *subscript
}

type siteKind uint8

const (
	reading siteKind = iota
	writing
	// escaping is a pointer's going to memory, to an integer or back to a caller. It is never tested, but see lookup.go.
	escaping
	// passing is a pointer's going to a function, or to where it meets others. It is never tested either. But a back
	// end that cannot see past that place may count from it in 32 bits, so it must know if the pointer can be far off.
	passing
	coordinate
	// assertion is a likely if, such as a Tracer's test. Only its first arm is kept if the condition is proved.
	assertion
)

func (k siteKind) canBeTested() bool { return k != escaping && k != passing }

func (s *survey) findSites(f *function) {
	f.firstSite = len(s.sites)
	add := func(kind siteKind, v, ptr ir.Value, bytes int) {
		if !slices.Contains(f.origins[ptr], trusted) {
			s.sites = append(s.sites, site{kind: kind, inst: v, place: ptr, bytes: int64(bytes)})
		}
	}
	escapes := func(v, x ir.Value) {
		if s.hasUnknowns && f.TypeOf(x).IsPtr() && f.At(v).Flags&ir.FlagNoEscape == 0 {
			add(escaping, v, x, 0)
		}
	}
	for v := range f.Len() {
		switch in := f.At(v); in.Op {
		case ir.OpSelect, ir.OpCall, ir.OpLoop, ir.OpBreak, ir.OpContinue:
			for i, a := range f.Operands(v) {
				isPassed := f.TypeOf(a).IsPtr() && !f.Op(a).IsFloating()
				if isPassed && (in.Op == ir.OpSelect || in.Op == ir.OpCall || !f.walksOneObject(f.Receiver(v, i))) {
					add(passing, v, a, 0)
				}
			}
		case ir.OpLoad:
			add(reading, v, in.Address(), in.Type.Size())
		case ir.OpStore:
			add(writing, v, in.Address(), f.AccessType(v).Size())
			escapes(v, in.Stored())
		case ir.OpAtomic:
			kind := writing
			if in.AtomicKind() == ir.AtomicLoad {
				kind = reading
			}
			add(kind, v, in.Address(), in.Type.Size())
		case ir.OpPtrToInt, ir.OpReturn:
			for _, a := range f.Operands(v) {
				escapes(v, a)
			}
		case ir.OpIf:
			if in.IsLikely() {
				add(assertion, v, in.Cond(), 0)
			}
		case ir.OpUseCoordinate:
			// The library keeps any image safe. It is only the report that needs to know which it is.
			if image := f.At(in.Args[0]); image.Op == ir.OpArg && f.index == s.kernel {
				s.sites = append(s.sites, site{
					kind: coordinate, inst: v, place: in.Args[1], axis: ir.Axis(f.At(in.Args[2]).Bits()),
					image: s.objectAt(address{ir.OpArg, f.index, image.ArgIndex()}),
				})
			}
		}
	}
	f.endSite = len(s.sites)
}

// walksOneObject reports whether a pointer is a loop's parameter that starts in a plainly known object, and only steps.
func (f *function) walksOneObject(ptr ir.Value) bool {
	isPlain := f.Op(ptr) == ir.OpParam && len(f.origins[ptr]) == 1
	f.EachSource(ptr, func(source ir.Value) {
		root := rootOf(f, source)
		isPlain = isPlain && (root == ptr || f.Op(root).IsFloating())
	})
	return isPlain
}

// sitesAt returns the range of the sites at an instruction.
func (s *survey) sitesAt(f *function, v ir.Value) (first, end int) {
	first, _ = slices.BinarySearchFunc(s.sites[f.firstSite:f.endSite], v, func(at site, v ir.Value) int { return int(at.inst - v) })
	first += f.firstSite
	for end = first; end < f.endSite && s.sites[end].inst == v; {
		end++
	}
	return first, end
}

// subscript is an offset in bytes, as scale * index + remainder, where the index is a sum of terms and a constant.
//
//	a[i + 2].y, for a float2 *a   =>   8 * (i + 2) + 4
type subscript struct {
	terms                      []term
	constant, scale, remainder int64
}

// term is a multiple of an integer, taken as signed, or of a pointer's offset.
type term struct {
	value  ir.Value
	factor int64
}

const (
	maxTermDepth = 6
	// maxFactor keeps a subscript's own arithmetic from overflowing.
	maxFactor = 1 << 30
)

// subscriptOf returns nil unless a site's pointer can point into only one object.
func (s *survey) subscriptOf(f *function, at *site) *subscript {
	origins := f.origins[at.place]
	if at.index != nil || len(origins) != 1 || !origins[0].isObject() {
		return at.index
	}
	x, ptr := &subscript{}, at.place
	for in := f.At(ptr); in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast; in = f.At(ptr) {
		if in.Op == ir.OpPtrAdd {
			x.add(f.Func.Func, in.Args[1], 1, maxTermDepth)
		}
		ptr = in.Args[0]
	}
	if !f.Op(ptr).IsFloating() {
		x.terms = append(x.terms, term{ptr, 1})
	}
	x.chooseScale(s.objects[origins[0]], at.bytes)
	at.index = x
	return x
}

// add takes apart only 64-bit arithmetic: a narrower sum wraps before it is extended.
func (x *subscript) add(f *ir.Func, v ir.Value, factor int64, depth int) {
	in := f.At(v)
	isSmall := func(n int64) bool { return n > -maxFactor && n < maxFactor }
	if n, constant := f.ConstInt(v); constant && isSmall(n) && isSmall(n*factor) {
		x.constant += n * factor
		return
	}
	by := int64(0)
	if n, constant := f.ConstInt(in.Args[1]); in.Op == ir.OpMul && constant {
		by = n
	} else if in.Op == ir.OpShl && constant && n >= 0 && n < 32 {
		by = 1 << n
	}
	switch {
	case depth == 0 || in.Type != ir.I64:
	case in.Op == ir.OpAdd || in.Op == ir.OpSub:
		x.add(f, in.Args[0], factor, depth-1)
		if in.Op == ir.OpSub {
			factor = -factor
		}
		x.add(f, in.Args[1], factor, depth-1)
		return
	case by != 0 && isSmall(by) && isSmall(by*factor):
		x.add(f, in.Args[0], by*factor, depth-1)
		return
	}
	x.terms = append(x.terms, term{v, factor})
}

// chooseScale takes the largest that the object's size is likely to be a multiple of.
func (x *subscript) chooseScale(o *object, bytes int64) {
	var scale uint64
	for _, t := range x.terms {
		scale = analysis.GCD(scale, uint64(max(t.factor, -t.factor)))
	}
	if unit := uint64(max(o.element, bytes)); !o.isSizedByLaunch() {
		scale = analysis.GCD(scale, uint64(o.size))
	} else if scale > unit || scale == 0 {
		scale = analysis.GCD(scale, unit)
	}
	x.scale = max(int64(scale), 1)
	for i := range x.terms {
		x.terms[i].factor /= x.scale
	}
	x.remainder = (x.constant%x.scale + x.scale) % x.scale
	x.constant = (x.constant - x.remainder) / x.scale
}

// spill returns how many elements an access touches beyond the one at its index.
func (x *subscript) spill(bytes int64) int64 { return (x.remainder + bytes - 1) / x.scale }
