package widen

import "github.com/trefoil/trefoil/internal/ir"

// This file has what must be done one lane at a time.

// There is a temporary place for each of up to three operands, and one for results.
const resultTemp = 3

func (z *vectoriser) tempAddress(which int) ir.Value {
	return z.PtrOffset(z.workspace, z.temps[which])
}

func (z *vectoriser) laneAddress(which int, t ir.Type, lane ir.Value) ir.Value {
	return z.PtrOffset(z.PtrAdd(z.workspace, z.BinaryInt(ir.OpMul, z.Resize(lane, ir.I64, false), int64(t.Size()))), z.temps[which])
}

// spill puts a vector in one of the temporary places, and returns a way to read its lanes.
func (z *vectoriser) spill(which int, x ir.Value) func(lane ir.Value) ir.Value {
	t := z.TypeOf(x).Elem()
	if in := z.At(x); in.Op == ir.OpConst || in.Op == ir.OpUndef || in.Op == ir.OpSplat {
		return func(ir.Value) ir.Value { return z.Extract(x, 0) }
	}
	z.Store(z.tempAddress(which), x, 1, 0)
	return func(lane ir.Value) ir.Value {
		if index, constant := z.ConstBits(lane); constant && z.IsConstVector(x) {
			return z.Extract(x, int(index))
		}
		return z.Load(t, z.laneAddress(which, t, lane), t.Size(), 0)
	}
}

// addressBatch is how many lanes' offsets are read at once. Read after a store
// to a computed address, each would wait for the last, in case they overlapped.
const addressBatch = 8

// spillAddresses returns a way to get the address that a lane has.
func (z *vectoriser) spillAddresses(base, offsets ir.Value) func(lane ir.Value) ir.Value {
	offsetOf := z.spill(0, offsets)
	var read [ir.MaxLen]ir.Value
	return func(lane ir.Value) ir.Value {
		index, constant := z.ConstInt(lane)
		if !constant {
			return z.PtrAdd(base, offsetOf(lane))
		}
		if read[index] == ir.None {
			for i := index; i < min(index+addressBatch, int64(z.Lanes)); i++ {
				read[i] = z.Resize(offsetOf(z.Int(ir.I32, i)), ir.I64, true)
			}
		}
		return z.PtrAdd(base, read[index])
	}
}

// eachLane emits code for the lanes of a mask, in order.
func (z *vectoriser) eachLane(mask ir.Value, body func(lane ir.Value)) {
	if z.IsConstVector(mask) {
		for lane := range z.Lanes {
			if set, _ := z.ConstLane(mask, lane); set != 0 {
				body(z.Int(ir.I32, int64(lane)))
			}
		}
		return
	}
	z.eachBit(z.Convert(ir.OpMaskBits, ir.I32, mask), body)
}

// eachBit emits a loop over the set bits of an integer, from the lowest.
func (z *vectoriser) eachBit(bits ir.Value, body func(index ir.Value)) {
	loop := z.Loop(ir.UnrollNever, bits)
	if z.Reachable() {
		left := z.Param(loop, 0)
		z.BreakIf(z.CompareInt(ir.OpEq, left, 0), loop)
		body(z.Unary(ir.OpCtz, left))
		z.Continue(loop, z.Binary(ir.OpAnd, left, z.BinaryInt(ir.OpAdd, left, -1)))
	}
	z.End()
}

// divertIdleLanes returns offsets that point the lanes outside a mask at a spare place, so that all lanes may store.
func (z *vectoriser) divertIdleLanes(base, offsets, mask ir.Value) ir.Value {
	address := func(p ir.Value) ir.Value { return z.Convert(ir.OpPtrToInt, ir.I64, p) }
	spare := z.Binary(ir.OpSub, address(z.tempAddress(resultTemp)), address(base))
	return z.Select(mask, z.Resize(offsets, ir.I64, true), z.splat(spare))
}

// someLane returns a value as the last lane of a mask has it.
func (z *vectoriser) someLane(v ir.Value, part int, mask ir.Value) ir.Value {
	if z.Of[v].IsScalar() {
		return z.first(v, part)
	}
	lane := z.BinaryInt(ir.OpXor, z.Unary(ir.OpClz, z.Convert(ir.OpMaskBits, ir.I32, mask)), 31)
	return z.spill(0, z.vector(v, part))(lane)
}

// collect runs code for each lane of a mask, and returns the vector of its results.
func (z *vectoriser) collect(t ir.Type, mask ir.Value, body func(lane ir.Value) ir.Value) ir.Value {
	z.eachLane(mask, func(lane ir.Value) { z.Store(z.laneAddress(resultTemp, t, lane), body(lane), 1, 0) })
	return z.Load(z.wideType(t), z.tempAddress(resultTemp), 1, 0)
}
