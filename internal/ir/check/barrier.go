package check

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

// Before a barrier that may diverge, each work-item leaves a stamp that says which barrier it
// is, and how many such it has come to. Afterwards it reads the next work-item's,
// the last reading the first's. Unless all came, some pair differs. There are
// two rows of stamps, used in turn, as the neighbour may already be further on.

// The bits of a barrier's flags.
const localFence, globalFence = 1, 2

func (c *instrumenter) localBarrier() {
	c.Emit(ir.Inst{Op: ir.OpBarrier, Args: [3]ir.Value{c.Int(ir.I32, localFence)}})
}

func (c *instrumenter) makeStamps() {
	size := func(l *confine.Launch) int64 { return 2 * 4 * int64(l.Local[0]*l.Local[1]*l.Local[2]+1) }
	for v := range c.Src.Len() {
		if c.Src.Op(v) == ir.OpBarrier && c.divergence.isParted(v, ir.None) {
			c.stamps, _ = c.newLocal(true, size, 4, 0)
			c.passed = c.variable(c.Int(ir.I32, 0))
			return
		}
	}
}

func (c *instrumenter) barrier(v ir.Value) {
	flags := c.Get(c.Src.At(v).Args[0])
	c.increase(c.fenced[ir.Local], c.BinaryInt(ir.OpMinU, c.BinaryInt(ir.OpAnd, flags, localFence), 1))
	c.increase(c.fenced[ir.GlobalSpace], c.BinaryInt(ir.OpMinU, c.BinaryInt(ir.OpAnd, flags, globalFence), 1))
	if c.divergence.isParted(v, ir.None) {
		c.stampedBarrier(v)
		return
	}
	c.Copy(v)
	for i := range c.objects {
		if c.objects[i].filled.scanAt == v {
			c.scan(&c.objects[i])
		}
	}
}

func (c *instrumenter) stampedBarrier(v ir.Value) {
	const barrierBits = 20 // enough for the instructions of a flattened kernel
	index, count := c.linear(ir.LocalID, ir.LocalSize)
	passed := c.increase(c.passed, c.Int(ir.I32, 1))
	stamp := c.BinaryInt(ir.OpXor, c.BinaryInt(ir.OpShl, passed, barrierBits), int64(v))
	row := c.Binary(ir.OpMul, c.BinaryInt(ir.OpAnd, passed, 1), c.BinaryInt(ir.OpAdd, count, 1))
	address := func(i ir.Value) ir.Value {
		return c.PtrAdd(c.stamps, c.BinaryInt(ir.OpMul, c.Resize(c.Binary(ir.OpAdd, row, i), ir.I64, true), 4))
	}
	c.Store(address(index), stamp, 4, 0)
	c.If(c.CompareInt(ir.OpEq, index, 0))
	c.Store(address(count), stamp, 4, 0)
	c.End()
	c.Copy(v)
	next := c.Load(ir.I32, c.PtrOffset(address(index), 4), 4, 0)
	c.unless(c.Compare(ir.OpEq, next, stamp), func() {
		c.Report(confine.Mistake{Cause: confine.DivergentBarrier, Object: -1, Offset: c.Int(ir.I32, 0), Mark: c.Resize(passed, ir.I64, false)})
	})
}
