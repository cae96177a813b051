package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// Lanes with a likely stride may miss it and still lie close together. So they do in
// a window that is clipped at an edge, which gives each lane its own first index:
//
//	for (int i = max(x - r, 0); i <= x + r; i++) sum += image[i] * weight[i - x + r];
//
// One load and one permutation then do the work of a gather, which takes several times as long.
// In a loop most of the test does not change, since a counter's lanes move alike: see keepCountersApart.

// mayBeNear reports whether a load is worth that test. Outside a divergent loop,
// lanes that are likely contiguous mostly are so, which is cheaper to test and to load.
func (z *vectoriser) mayBeNear(load ir.Value) bool {
	address, size := z.AddressOf(load)
	if address.Kind != shape.Likely || address.Pitch() > size || size > 4 || z.src.At(load).IsVolatile() {
		return false
	}
	l := z.get(z.src.At(load).Address(), 0)
	return l.root != ir.None && z.TypeOf(l.vec).Elem() == ir.I32 && (address.Stride != size || z.IsMasked(plan.SourceLoop(z.Shapes, load)))
}

// loadNear gives a narrow value as an i32. It reads a whole vector only from a page that some running lane reads.
func (z *vectoriser) loadNear(v ir.Value, part int) ir.Value {
	l, t := z.get(z.src.At(v).Address(), part), z.wideType(z.src.TypeOf(v))
	size, last := int64(t.Elem().Size()), z.Lanes-1
	// Whether the offsets go up or down, the least is at one end.
	lane := func(i int) ir.Value { return z.shuffle(l.vec, l.vec, func(int) int { return i }) }
	least := z.Binary(ir.OpMinS, lane(0), lane(last))
	above, offset := z.Binary(ir.OpSub, l.vec, least), z.Extract(least, 0)
	if l.base != ir.None {
		offset = z.Binary(ir.OpAdd, offset, l.base)
	}
	start := z.PtrOffset(z.PtrAdd(l.root, offset), l.delta)
	// Idle lanes count too, or the test would change as lanes leave. If any is far, no place in a page will do.
	allNear := z.all(z.CompareInt(ir.OpEq, z.BinaryInt(ir.OpAnd, above, ^(int64(last)*size)), 0))
	lastPlace := z.Select(allNear, z.Int(ir.I32, pageSize-int64(t.Size())), z.Int(ir.I32, -1))
	return z.ifAny(z.Of[v].Dims, part, func() []ir.Value {
		return z.branch(z.Compare(ir.OpLeS, z.placeInPage(start), lastPlace), func() []ir.Value {
			near := z.Convert(ir.OpZExt, abi.InRegister(t), z.Load(t, start, 1, 0))
			return []ir.Value{z.Binary(ir.OpPermute, near, z.BinaryInt(ir.OpDivU, above, size))}
		}, func() []ir.Value { return []ir.Value{z.gather(v, part)} })
	})[0]
}
