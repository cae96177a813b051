package check

import "github.com/trefoil/trefoil/internal/ir"

// Before a barrier, each work-item leaves a stamp that says which barrier it
// is, and how many it has come to. Afterwards it reads the next work-item's,
// the last reading the first's. Unless all came, some pair differs. There are
// two rows of stamps, used in turn, as the neighbour may already be further on.

const stampsPerItem = 2 * 4 // bytes

func (c *instrumenter) stamps() ir.Value { return c.added(ir.PtrLocal, Extra{meaning: barrierStamps}) }

func (c *instrumenter) clearStamps() {
	_, count := c.placeInGroup()
	c.clearLocal(c.stamps(), c.BinaryInt(ir.OpMul, c.BinaryInt(ir.OpAdd, count, 1), stampsPerItem))
}

// The bits of a barrier's flags.
const localFence, globalFence = 1, 2

func (c *instrumenter) countFence(barrier ir.Value, space ir.Space, bit int64) {
	has := c.BinaryInt(ir.OpMinU, c.BinaryInt(ir.OpAnd, c.Get(c.Src.At(barrier).Args[0]), bit), 1)
	c.Store(c.fenced[space], c.Binary(ir.OpAdd, c.Load(ir.I32, c.fenced[space], 1, 0), has), 1, 0)
}

func (c *instrumenter) barrier(v ir.Value) {
	const siteBits = 16
	index, count := c.placeInGroup()
	passed := c.BinaryInt(ir.OpAdd, c.Load(ir.I32, c.passed, 1, 0), 1)
	c.Store(c.passed, passed, 1, 0)
	c.countFence(v, ir.Local, localFence)
	c.countFence(v, ir.GlobalSpace, globalFence)
	stamp := c.BinaryInt(ir.OpXor, c.BinaryInt(ir.OpShl, passed, siteBits), int64(len(c.kernel.sites)))
	row := c.Binary(ir.OpMul, c.BinaryInt(ir.OpAnd, passed, 1), c.BinaryInt(ir.OpAdd, count, 1))
	address := func(i ir.Value) ir.Value {
		return c.PtrAdd(c.stamps(), c.BinaryInt(ir.OpMul, c.Binary(ir.OpAdd, row, i), 4))
	}
	c.Store(address(index), stamp, 4, 0)
	c.If(c.CompareInt(ir.OpEq, index, 0))
	c.Store(address(count), stamp, 4, 0)
	c.End()
	c.Copy(v)
	next := c.Load(ir.I32, c.PtrOffset(address(index), 4), 4, 0)
	c.failIf(c.Compare(ir.OpNe, next, stamp), site{mistake: divergentBarrier})
}
