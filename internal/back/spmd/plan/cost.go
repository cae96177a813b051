package plan

import (
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// This file has the cost model's prices, and estimate.go adds them up. The unit is one vector instruction.
// The figures are rough: they need only rank plans, and the device times those that come close.

// Prices.
const (
	// ScalarCost is for an integer instruction, of which processors start more a cycle.
	ScalarCost = 0.3
	// SpillCost is for each value beyond the registers: a store and a load.
	SpillCost = 2
	// GatherCost is for each lane of a gather.
	GatherCost = 2

	scatterCost      = 3   // for each lane, also of an atomic
	scalarAccessCost = 0.5 // also of a branch
	stridedCost      = 3   // of an access whose lanes lie within a few vectors
	clusteredCost    = 2.5 // for each member of a cluster
	denseCost        = 1.5 // the same, if it may need no shuffles
	indexedCost      = 16  // for each member: it visits several elements
	maskingCost      = 2   // of a divergent if
	callCost         = 20
	// serialCost is for a serial construct: the end of its loop over the lanes is hard to predict.
	serialCost = 30
)

// price is what one instruction costs.
type price struct {
	vector float64    // for one part
	dims   shape.Dims // the parts that each pay
	scalar float64    // for one work-item of serial code
	// byLane says that the vector form is hardly better than a scalar one for each lane.
	byLane bool
}

func (v *Version) priceOf(x ir.Value) price {
	const everyPart = shape.Across | shape.Down
	f, in, s, lanes := v.F, v.F.At(x), v.Of[x], float64(v.Lanes)
	switch {
	case in.Op.IsLoadOrStore():
		return price{v.accessCost(x), v.AccessDims(x), scalarAccessCost, v.isScattered(x)}
	case in.Op == ir.OpIf && v.IsMasked(x):
		return price{maskingCost, everyPart, scalarAccessCost, false}
	case in.Op == ir.OpIf:
		return price{0, 0, scalarAccessCost, false}
	case in.Op == ir.OpAtomic:
		return price{scatterCost * lanes, everyPart, 2, true}
	case in.Op == ir.OpCall && f.Op(f.Parent(x)) != ir.OpIf: // one under an if is for rare cases
		return price{callCost, everyPart, callCost, false}
	case !in.Op.IsPure() || in.Op.IsFloating():
		return price{}
	}
	cost, registers := float64(opt.Cost(in.Op)), float64(v.has.RegistersOf(in.Type))
	scalar := cost * ScalarCost
	if in.Op == ir.OpPtrAdd { // the access absorbs it
		scalar = 0
	}
	switch {
	case in.Type.IsFloat():
		return price{cost * registers, s.Dims, cost, false}
	case !s.IsVector(): // only the first lane is computed, and parts side by side share it
		return price{ScalarCost, s.Dims &^ shape.Across, scalar, false}
	}
	return price{cost * registers, s.Dims, scalar, in.Op.IsDivision() && f.Op(in.Args[1]) != ir.OpConst}
}

// isScattered reports whether the lanes of an access are far apart, or nobody knows where.
func (v *Version) isScattered(access ir.Value) bool {
	address, size := v.AddressOf(access)
	return address.Kind == shape.Varying || address.Pitch() > 4*size
}

func (v *Version) accessCost(access ir.Value) float64 {
	switch address, _ := v.AddressOf(access); {
	case address.IsScalar() || v.IsContiguous(access) || v.PackOf(access) != nil:
		return 1
	case v.Walks[access] != nil:
		return v.walkCost(v.Walks[access])
	case v.Tables[access] != nil:
		return 1 + 1.5*float64(v.Tables[access].Words/v.Lanes)
	case v.Clusters[access] != nil && v.Clusters[access].Indexed != nil:
		return indexedCost
	case v.Clusters[access] != nil && address.IsVector(): // each lane's neighbours come together
		return float64(v.Lanes) / 2
	case v.Clusters[access] != nil:
		return clusteredCost
	case !v.isScattered(access):
		return stridedCost
	case v.F.Op(access) == ir.OpLoad:
		return GatherCost * float64(v.Lanes)
	}
	return scatterCost * float64(v.Lanes)
}

// walkCost is for each member, with its share of filling or emptying the buffer. A loop that diverges leaves much of that unused.
func (v *Version) walkCost(w *Walk) float64 {
	const fromBuffer, perQuad, wasted = 2, 1.5, 3
	share := perQuad * float64(int64(v.Lanes)*w.Step) / quadBytes
	if v.IsMasked(v.F.Loop(w.Members[0])) {
		share *= wasted
	}
	return fromBuffer + share/float64(len(w.Members))
}

const scalarLoadLatency = 5

// latencyOf returns the cycles until an instruction's result is ready, or 0 if it is not among what the
// parts each wait for: counters and addresses run far ahead of the rest.
func (v *Version) latencyOf(x ir.Value) float64 {
	in, isJammed := v.F.At(x), v.Source == shape.Jammed
	switch {
	case isJammed && v.Of[x].IsUniform(), !isJammed && !v.Of[x].IsVector() && !in.Type.IsFloat():
		return 0
	case in.Op == ir.OpLoad && isJammed:
		return scalarLoadLatency
	case v.Tables[x] != nil:
		return 16
	case in.Op == ir.OpLoad && v.Of[in.Address()].Kind == shape.Varying && v.Walks[x] == nil && in.Flags&ir.FlagExclusive == 0:
		return 100 // some lane is likely to miss the cache
	case in.Op == ir.OpLoad:
		return 8
	case opt.Cost(in.Op) > 1:
		return 14
	case in.Type.IsFloat() || in.Op == ir.OpMul || in.Op.IsCompare() && !isJammed:
		return 4
	}
	return 1
}
