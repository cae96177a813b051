package check

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// The pass "check" puts a test before each access, and around each barrier.
//
// It needs a kernel that is flattened, pinned and promoted. It leaves one with further parameters, which
// it lists in Kernel.Extras, and may add local variables to the module. A test that fails only breaks
// out of the kernel's code, so that loops gain no writes, and the code that records a failure is there once:
//
//	                      block done {
//	                        block failed {
//	                          if i >= limit { break failed site i }
//	store a+4*i x    =>       store a+4*i x
//	return                    break done
//	                        }
//	                        record site i
//	                      }

// instrumenter is the state of that pass. "Old" values are of its input, and "new" ones of its output.
type instrumenter struct {
	*ir.Rewriter
	*survey
	module *ir.Module
	kernel *Kernel
	races  bool

	extras       map[typedExtra]int // indices of parameters
	done, failed ir.Label
	merged       []*mergedPointer      // by old value
	demanded     []uint16              // by old value: the components that must be initialised
	states       []ir.Value            // by old load: the shadow of what it read
	passed       ir.Value              // a variable: the barriers that the work-item has come to
	fenced       map[ir.Space]ir.Value // variables: those of them that had a fence for the space
}

func instrument(m *ir.Module, f *ir.Func, k *Kernel, races bool) *ir.Func {
	c := &instrumenter{
		Rewriter: ir.NewRewriter(f), survey: newSurvey(m, f), module: m, kernel: k, races: races,
		extras: map[typedExtra]int{}, merged: make([]*mergedPointer, f.Len()), states: make([]ir.Value, f.Len()),
	}
	signature := *f.Kernel
	signature.Params = slices.Clone(signature.Params)
	c.Kernel, c.Params = &signature, slices.Clone(f.Params)
	c.demanded = c.findDemand()
	c.passed = c.variable(c.Int(ir.I32, 0))
	c.fenced = map[ir.Space]ir.Value{ir.Local: c.variable(c.Int(ir.I32, 0)), ir.GlobalSpace: c.variable(c.Int(ir.I32, 0))}
	c.clearShadows()

	c.Visit = c.visit
	c.done, c.failed = c.Block(), c.Block()
	c.Range(1, f.Len())
	c.Break(c.done)
	if results := c.End(); len(results) > 0 {
		c.record(results[0], results[1:])
	}
	c.End()
	return c.Finish()
}

func (c *instrumenter) visit(v ir.Value) bool {
	switch in := c.Src.At(v); {
	case isAccess(in.Op):
		c.access(v)
		return false
	case in.Op == ir.OpBarrier:
		c.barrier(v)
	case c.endsKernel(v):
		c.Break(c.done)
	case in.Op == ir.OpPtrToInt:
		return c.f.Uses(v) == 0 // a pin, which is dropped
	case in.Op == ir.OpSelect && in.Type.IsPtr():
		c.selectPointer(v)
		return false
	case in.Op.IsExit():
		c.passPointers(v)
		return false
	case in.Op.Opens():
		c.construct(v)
	default:
		return false
	}
	return true
}

// endsKernel reports whether an instruction is a return, or a break that leads straight to one.
// Taking that way at once lets back ends see that if (i < n) {...} guards all the rest.
func (c *instrumenter) endsKernel(v ir.Value) bool {
	f := c.Src
	for f.Op(v) == ir.OpBreak {
		v = analysis.SkipInert(f, f.Next(f.At(v).Target()))
	}
	return f.Op(v) == ir.OpReturn
}

// variable returns a new one, which the optimiser will promote.
func (c *instrumenter) variable(initial ir.Value) ir.Value {
	address := c.NewVariable()
	c.Store(address, initial, 1, 0)
	return address
}

// failIf stops the work-items for which bad holds. The details are integers,
// of which each 32 bits cost a blend wherever lanes may fail.
func (c *instrumenter) failIf(bad ir.Value, s site, details ...ir.Value) {
	// An arm that only breaks can become a test of a whole tile, so these come first.
	results := slices.Repeat([]ir.Value{c.Undef(ir.I32)}, 1+2*numDetails)
	results[0] = c.Int(ir.I32, int64(len(c.kernel.sites)))
	for i, x := range details {
		results[1+2*i] = c.Resize(x, ir.I32, false)
		if c.TypeOf(x) == ir.I64 {
			results[2+2*i] = c.Resize(c.BinaryInt(ir.OpShrU, x, 32), ir.I32, false)
		}
	}
	c.If(bad)
	if c.Reachable() {
		s.pos = c.Pos
		c.kernel.sites = append(c.kernel.sites, s)
		c.Break(c.failed, results...)
	}
	c.End()
}

// linear returns the ids of a work-item as one number, the first dimension changing fastest.
func (c *instrumenter) linear(t ir.Type, id func(dim int) ir.Value, size ir.Query) (index, count ir.Value) {
	index, count = c.Int(t, 0), c.Int(t, 1)
	for dim := range 3 {
		index = c.Binary(ir.OpAdd, index, c.Binary(ir.OpMul, c.Resize(id(dim), t, false), count))
		count = c.Binary(ir.OpMul, count, c.Resize(c.WorkItem(size, dim), t, false))
	}
	return index, count
}

// placeInGroup returns the linear local id and the size of the group.
func (c *instrumenter) placeInGroup() (index, count ir.Value) {
	return c.linear(ir.I32, func(dim int) ir.Value { return c.WorkItem(ir.LocalID, dim) }, ir.LocalSize)
}
