package check

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

// A kernel mostly writes all of a local object, waits at a barrier, and then reads it in a loop. So the group
// scans the shadow at the last barrier before that read. If all has been written, it ignores the shadow from then on.

// filled is how a group finds that out for an object.
type filled struct {
	scanAt ir.Value // the old barrier, or None
	words  ir.Value // in the shadow
	// Variables: whether the object is filled, and how often the group has come to the barrier while it was not.
	flag, visits ir.Value
	gap          ir.Value // a local word: the last visit at which a scan found something unwritten
}

// planScans chooses the barriers. They must not diverge, since a scan ends with another.
func (c *instrumenter) planScans() {
	f, lastBarrier := c.f, ir.None
	for v := range f.Len() {
		if f.Op(v) == ir.OpBarrier && !c.divergence.isParted(v, ir.None) {
			lastBarrier = v
		}
		for _, o := range c.targets(v) {
			if o.Space == ir.Local && o.filled.scanAt == ir.None && f.Op(v) != ir.OpStore && f.Loop(v) != ir.None {
				o.filled.scanAt = lastBarrier
			}
		}
	}
	// A later copy could make part of the object uninitialised again.
	for v := range f.Len() {
		if f.Op(v) != ir.OpStore || !c.isCopy[f.At(v).Stored()] {
			continue
		}
		latest := v
		for loop := f.Loop(v); loop != ir.None; loop = f.Loop(loop) {
			latest = f.End(loop)
		}
		for _, o := range c.targets(v) {
			if latest > o.filled.scanAt {
				o.filled.scanAt = ir.None
			}
		}
	}
}

func (c *instrumenter) prepareScan(o *object) {
	if s := &o.filled; s.scanAt != ir.None {
		s.flag, s.visits = c.variable(c.Truth(false)), c.variable(c.Int(ir.I32, 0))
		s.gap, _ = c.newLocal(false, func(*confine.Launch) int64 { return 4 }, 4, 0)
	}
}

func (c *instrumenter) isFilled(o *object) ir.Value {
	if o.filled.flag == ir.None {
		return c.Truth(false)
	}
	return c.Load(ir.Bool, o.filled.flag, 1, 0)
}

// scan follows the object's barrier. Some objects are never filled, so it only looks at visits 1, 2, 4 and so on.
func (c *instrumenter) scan(o *object) {
	s := &o.filled
	c.unless(c.isFilled(o), func() {
		visit := c.increase(s.visits, c.Int(ir.I32, 1))
		c.If(c.CompareInt(ir.OpEq, c.Binary(ir.OpAnd, visit, c.BinaryInt(ir.OpAdd, visit, -1)), 0))
		c.shareWords(o.shadow, s.words, func(address ir.Value) {
			c.unless(c.CompareInt(ir.OpEq, c.Load(ir.I32, address, 4, 0), 0), func() { c.Store(s.gap, visit, 4, 0) })
		})
		c.localBarrier()
		c.Store(s.flag, c.Compare(ir.OpNe, c.Load(ir.I32, s.gap, 4, 0), visit), 1, 0)
		c.End()
	})
}

// The pass "unswitch" takes those flags out of loops, so that the usual copy can be unrolled as if it had no tests.
// It needs variables promoted. It copies each outermost loop that has no barrier, if it tests a flag.
//
//	loop { if.likely filled { } else { A }; B }   =>   if.likely filled { loop { B } } else { the loop as it was }
func unswitch(f *ir.Func) *ir.Func {
	r, copiedUntil := ir.NewRewriter(f), ir.None
	r.Visit = func(loop ir.Value) bool {
		if f.Op(loop) != ir.OpLoop || loop < copiedUntil || analysis.Contains(f, loop, f.End(loop), ir.OpBarrier) {
			return false
		}
		copiedUntil = f.End(loop)
		all := r.Truth(true)
		for v := loop; v < f.End(loop); v++ {
			// A flag has come through a branch or from a scan. Other likely conditions are computed where they are tested.
			if in := f.At(v); in.IsLikely() && in.Cond() < loop && f.At(in.Cond()).Op != ir.OpEq {
				all = r.Binary(ir.OpAnd, all, r.Get(in.Cond()))
			}
		}
		if r.Op(all) == ir.OpConst {
			return false
		}
		label := r.IfLikely(all)
		copyLoop := func() { // the builder knows the flags in the first copy
			r.Open(loop)
			r.Regions(loop)
			r.Break(label, r.End()...)
		}
		copyLoop()
		r.Else()
		copyLoop()
		r.SetResults(loop, r.End())
		return true
	}
	return r.Run()
}
