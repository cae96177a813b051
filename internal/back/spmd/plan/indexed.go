package plan

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A private array is interleaved: one element of all the lanes' copies is one vector. So where data chooses
// the index, a gather is not the only way. The code can visit the elements that lanes ask for, each under a mask:
//
//	x = a[i]   =>   x = i == 0 ? a[0] : x;  x = i == 1 ? a[1] : x; ...       if a is short
//	                for each value k that some lane's i has { x = i == k ? a[k] : x }
//
// The loop pays for a struct, such as an entry of a stack, whose words all share its trips.

const (
	// maxListedAccesses bounds the vectors that are moved when every element is visited. Past it a gather is as fast.
	maxListedAccesses = 24
	// minLoopedMembers is how many gathers or scatters the loop must replace, since it may take a trip for each lane.
	minLoopedMembers = 3
)

// Indexed is a cluster's place in a private array. Its base is the array, plus Own, plus Element.
type Indexed struct {
	Own     ir.Value // the offset of the lane's copy of the first element
	Element ir.Value // what the index adds to that
	// Listed has the values of Element to visit one by one. Unless IsComplete, the loop does any other.
	Listed     []int64
	IsComplete bool
}

// indexedBy returns nil unless an access is to a private array, at an index that differs between lanes.
func indexedBy(s *shape.Shapes, access ir.Value) *Indexed {
	f := s.F.Func
	address, size := s.AddressOf(access)
	base, _ := analysis.SplitOffset(f, f.At(access).Address())
	if in := f.At(base); address.Kind != shape.Varying || size < 4 || s.Source == shape.Trips || in.Op != ir.OpPtrAdd || arraySize(f, in.Args[0]) == 0 {
		return nil
	}
	sum := f.At(f.At(base).Args[1])
	for i, own := range sum.Args[:2] {
		if sum.Op == ir.OpAdd && s.Of[own].Kind == shape.Affine && s.Of[own].Stride == size {
			return &Indexed{Own: own, Element: sum.Args[1-i]}
		}
	}
	return nil
}

// arraySize returns the bytes that one vector's copies of a private array take, or 0 for any other pointer.
func arraySize(f *ir.Func, ptr ir.Value) int64 {
	if in := f.At(ptr); in.Op == ir.OpSlotAddr && in.SlotIndex() != 0 {
		return f.Slots[in.SlotIndex()].Size
	}
	return 0
}

// listElements fills in Listed if the array is short, and reports whether the cluster is worth having.
func (c *Cluster) listElements(s *shape.Shapes) bool {
	f, x := s.F.Func, c.Indexed
	_, size := s.AddressOf(c.Members[0])
	step := factorOf(f, x.Element, maxFactorDepth)
	if step == 0 || step%(size*int64(s.Lanes)) != 0 {
		return len(c.Members) >= minLoopedMembers
	}
	low, high := -c.Low, arraySize(f, f.At(c.Base).Args[0])-c.End
	known := s.F.Intervals()[x.Element].Signed(ir.I32)
	low, high = max(low, known.Min), min(high, known.Max)
	low += (-low%step + step) % step
	if ((high-low)/step+1)*int64(len(c.Members)) > maxListedAccesses {
		return len(c.Members) >= minLoopedMembers
	}
	for element := low; element <= high; element += step {
		x.Listed = append(x.Listed, element)
	}
	x.IsComplete = step&(step-1) == 0 || known.Min%step == 0 && known.Step%step == 0 // a product that wraps round keeps no other factor
	return true
}

const maxFactorDepth = 6

// factorOf returns a number that an i32 is a multiple of, unless its arithmetic has wrapped round. It may be 0.
func factorOf(f *ir.Func, v ir.Value, depth int) int64 {
	const maxFactor = 1 << 24
	in := f.At(v)
	by, isConstant := f.ConstInt(in.Args[1])
	if in.Op == ir.OpShl {
		by = 1 << (by & 31)
	}
	by = max(by, -by)
	switch {
	case depth == 0:
	case in.Op == ir.OpConst:
		n := in.Type.Signed(in.Bits())
		return max(n, -n)
	case in.Op == ir.OpAdd || in.Op == ir.OpSub:
		return int64(analysis.GCD(uint64(factorOf(f, in.Args[0], depth-1)), uint64(factorOf(f, in.Args[1], depth-1))))
	case (in.Op == ir.OpMul || in.Op == ir.OpShl) && isConstant:
		if factor := factorOf(f, in.Args[0], depth-1) * by; factor <= maxFactor {
			return factor
		}
	}
	return 1
}
