package plan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Often each work-item walks along memory of its own, such as a row of a matrix or a line of text. That is
// a gather in every trip, and if the rows are a power of two apart, their cache lines also evict each other.
// A buffer cures both. It holds the next bytes of every lane, transposed, so that a trip takes plain vectors from it:
//
//	for (i = 0; i < n; i++) use(row[i]);   =>   for (i = 0; i < n; i++) { if (i % 16 == 0) fill(buffer, row + i); use(buffer[i % 16]); }
//
// Stores go the other way, and leave the buffer when it is full.

// Walk is a load, a store or a cluster, whose address each trip of a loop moves on by the same few bytes.
type Walk struct {
	*Cluster
	Step   int64
	Length int64 // the bytes that the buffer holds for each lane
	// Counted is the loop of a store. The buffer is used only while enough trips are left to fill it.
	Counted analysis.CountedLoop
}

const (
	quadBytes = 16
	// maxWalks bounds a loop's buffers, for the sake of the first-level cache.
	maxWalks = 6
	// maxWalkedLoop, in instructions, bounds the search for what else touches a walk's memory.
	maxWalkedLoop = 4000
)

// findWalks fills in Walks and WalksIn.
func (v *Version) findWalks(s *abi.Setting) {
	if s.Turns { // while one sub-group paused in a loop, the next would use its buffers
		return
	}
	f, aliasing := v.F, analysis.Aliasing{Func: v.F.Func, DistinctBuffers: s.DistinctBuffers}
	for x := range f.Len() {
		if !f.Op(x).IsLoadOrStore() || v.Clusters[x] != nil && v.Clusters[x].Members[0] != x {
			continue
		}
		loop := SourceLoop(v.Shapes, x)
		if loop == ir.None || len(v.WalksIn[loop]) == maxWalks || f.End(loop)-loop > maxWalkedLoop {
			continue
		}
		w := v.walkAt(x, loop)
		if w == nil || !isInEveryTrip(f, x, loop) || !w.isAlone(aliasing, loop) {
			continue
		}
		// An index of 32 bits may wrap round, and in an object of 4 GiB it then still is in bounds.
		if !s.SmallBuffers && f.TypeOf(w.Base) != ir.PtrLocal && growsIn32Bits(f.Func, w.Base, loop) {
			continue
		}
		if v.Walks == nil {
			v.Walks, v.WalksIn = map[ir.Value]*Walk{}, map[ir.Value][]*Walk{}
		}
		v.WalksIn[loop] = append(v.WalksIn[loop], w)
		for _, member := range w.Members {
			v.Walks[member] = w
		}
	}
}

// walkAt returns nil unless the addresses of an access, and of any cluster that it begins, suit a buffer.
func (v *Version) walkAt(x, loop ir.Value) *Walk {
	f, in, c := v.F, v.F.At(x), v.Clusters[x]
	address, size := v.AddressOf(x)
	if !v.isScattered(x) || address.Kind == shape.Likely || in.IsVolatile() || in.Flags&ir.FlagExclusive != 0 || v.PackOf(x) != nil {
		return nil
	}
	if c == nil {
		base, offset := analysis.SplitOffset(f.Func, in.Address())
		c = &Cluster{Base: base, Members: []ir.Value{x}, Low: offset, End: offset + size}
	}
	growth, isKnown := f.GrowthOf(c.Base, loop)
	w := &Walk{Cluster: c, Step: growth.Constant, Length: 4 * int64(v.Lanes)}
	if !isKnown || growth.HasUnknown || w.Step < c.End-c.Low || w.Step > quadBytes || w.Step%4 != 0 && (w.Step > 2 || len(c.Members) > 1) {
		return nil
	}
	filled := int64(0)
	for _, member := range c.Members {
		_, offset := analysis.SplitOffset(f.Func, f.At(member).Address())
		size := int64(f.AccessType(member).Size())
		if (offset-c.Low)%min(size, 4) != 0 || in.Op == ir.OpStore && f.At(member).IsChecked() {
			return nil
		}
		filled += size
	}
	if v.IsMasked(loop) { // it may be short
		w.Length = min(w.Length, ir.AlignUp(4*w.Step, quadBytes))
	}
	if repeats, isKnown := f.TripCount(loop, int(w.Length/w.Step), f.ConstBits); isKnown {
		w.Length = min(w.Length, ir.AlignUp(int64(repeats+1)*w.Step, quadBytes))
	}
	isQuad := c.End-c.Low == quadBytes // which needs no gather anyway
	if w.Length < 2*w.Step || isQuad && w.Length < 4*w.Step {
		return nil
	}
	if in.Op == ir.OpLoad {
		return w
	}
	counted, isCounted := f.CountedLoop(loop)
	leaves := func(other ir.Inst) bool {
		return other.Op == ir.OpReturn || other.Op.IsExit() && other.Target() <= loop
	}
	w.Counted = counted
	if !isCounted || !counted.IsRotated || v.Flow[loop] != 0 || filled != w.Step || w.Length%w.Step != 0 ||
		slices.ContainsFunc(f.Insts[loop:counted.Test], leaves) {
		return nil
	}
	return w
}

// growsIn32Bits reports whether any of the arithmetic by which a loop moves an address has fewer than 64 bits.
// The address must have a known growth, which bounds the search.
func growsIn32Bits(f *ir.Func, v, loop ir.Value) bool {
	if analysis.IsInvariant(f, loop, v) {
		return false
	}
	return f.TypeOf(v).Size() < 8 || slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return growsIn32Bits(f, a, loop) })
}

// isInEveryTrip reports whether each trip of a loop reaches an instruction, unless it leaves the loop first.
func isInEveryTrip(f *analysis.Func, x, loop ir.Value) bool {
	for c := f.Parent(x); ; c = f.Parent(c) {
		if f.Op(c) == ir.OpIf {
			return false
		}
		for exit := range f.Exits(c) {
			if exit < x && (c != loop || f.Op(exit) == ir.OpContinue) {
				return false
			}
		}
		if c == loop {
			return true
		}
	}
}

// isAlone reports whether a load may be made some trips early, or a store some trips late.
func (w *Walk) isAlone(aliasing analysis.Aliasing, loop ir.Value) bool {
	f, first := aliasing.Func, w.Members[0]
	own := analysis.LocationOf(f, first)
	own.Offset, own.Size = w.Low, w.End-w.Low
	for x := loop; x < f.End(loop); x++ {
		op := f.Op(x)
		if analysis.Clobbers(f, x) != 0 {
			return false
		}
		if !op.IsLoadOrStore() || op == ir.OpLoad && f.Op(first) == ir.OpLoad || slices.Contains(w.Members, x) {
			continue
		}
		other := analysis.LocationOf(f, x)
		if other.Base != own.Base {
			if aliasing.Overlap(own, other) {
				return false
			}
			continue
		}
		// One trip may load some bytes and then store them, if no other trip touches them.
		loadsFirst := op == ir.OpStore && f.Op(first) == ir.OpLoad && x > slices.Max(w.Members) || op == ir.OpLoad && x < first
		if !loadsFirst || max(other.Offset+other.Size, w.End)-min(other.Offset, w.Low) > w.Step {
			return false
		}
	}
	return true
}
