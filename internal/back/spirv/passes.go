package spirv

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// This file has every step from a prepared kernel to the one that emit writes out.

// The forms that these passes need and leave, beside those of package opt.
const (
	general    pass.Form = "nothing that a variant knows is in the code"
	repeatable pass.Form = "knowing the bounds of loops changes no result"
	aligned    pass.Form = "addresses in buffers are an aligned base plus a constant"
	swept      pass.Form = "there is no dead code"
	plain      pass.Form = "no access is checked, and nothing is a stray"
	laidOut    pass.Form = "the layout has a place for all that the kernel uses"
	lowered    pass.Form = "there are no pointers, and queries are Vulkan's"
	expanded   pass.Form = "Vulkan has all the arithmetic, and does it well enough"
	concealed  pass.Form = "the driver cannot see the constants that it would mistreat"
	shallow    pass.Form = "constructs nest no deeper than drivers allow"
)

type forms = []pass.Form

var sweep = pass.Pass{Name: "sweep", Leaves: forms{swept}, Run: pass.Simple(opt.Sweep)}

// passes returns the table for our own device. Running it fills in the layout, and the shader's inputs and items.
func (k *Kernel) passes(d *Device, v *Variant, s *Shader, lay *layout) pass.Table {
	options := opt.Options{InlineAll: true, DistinctBuffers: v.Distinct, MaxUnrolledAccesses: d.MaxUnrolledAccesses}
	join := pass.Pass{
		Name: "join-accesses", Optional: true, Needs: forms{aligned},
		Run: pass.Simple(func(f *ir.Func) *ir.Func { return joinAccesses(f, v.Distinct) }),
	}
	return append(pass.Table{
		{
			Name: "conceal-bounds", Needs: forms{general}, Leaves: forms{repeatable},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return concealBounds(f, k.Bounds, &d.Target) }),
		},
		{
			Name: "specialise", Needs: forms{repeatable}, Ends: forms{general},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return specialise(f, d, v) }),
		},
		{
			Name: "quadruple", Optional: true, Needs: forms{opt.Scalar, opt.TestsFirst},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return quadruple(f, v.Facts) }),
		},
		opt.Refine(options),
		opt.Sink(options),
		{
			Name: "align", Optional: true, Leaves: forms{aligned},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return align(f, v.Facts) }),
		},
		join,
		sweep,
		pass.Pass{
			// Dead code would count toward the kernel's size.
			Name: "regroup", Needs: forms{swept}, Ends: forms{swept, laidOut},
			Run: pass.Simple(func(f *ir.Func) *ir.Func {
				c := chooseCoarsening(f)
				s.Items = c.items
				return regroup(f, v.Local, c)
			}),
			Then: pass.Table{sweep},
		}.If(v.Regrouped),
		{
			// It comes this late so that the passes above see a checked access as one instruction.
			Name: "write-checks", Leaves: forms{plain}, Ends: forms{swept, laidOut},
			Run:  pass.Simple(func(f *ir.Func) *ir.Func { return writeChecks(f, k.Confined.ShareAReport, s.Items > 1) }),
			Then: pass.Table{join, {Name: "join-stores", Optional: true, Needs: forms{aligned}, Run: pass.Simple(joinStores)}, sweep},
		},
		{
			// Dead code would ask the host for inputs that nothing reads.
			Name: "lay-out", Needs: forms{swept, plain}, Leaves: forms{laidOut},
			Run: func(m *ir.Module, f *ir.Func) *ir.Func {
				s.layOut(lay, m, f, d, v)
				return f
			},
		},
	}, lowering(lay)...)
}

// clspvPasses is the first half of the table for clspv's hosts, whose launches are not known. Compile
// runs it on each kernel, lays all of them out together, and then runs lowering on each.
var clspvPasses = pass.Table{
	opt.Refine(preparation),
	{Name: "normalise-samplers", Ends: forms{laidOut}, Run: normaliseVolumeSamplers},
	sweep,
}

// lowering returns the passes with which both tables end. What they leave is what emit needs.
func lowering(lay *layout) pass.Table {
	return pass.Table{
		{
			Name: "lower", Needs: forms{opt.Scalar, opt.Flattened, laidOut}, Leaves: forms{lowered}, Ends: forms{swept},
			Run: func(m *ir.Module, f *ir.Func) *ir.Func { return lower(m, f, lay) },
		},
		pass.Pass{
			Name: "clear-memory", Needs: forms{lowered},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return clearMemory(f, lay) }),
		}.If(lay.isConfined),
		{
			Name: "expand", Needs: forms{lowered}, Leaves: forms{expanded}, Ends: forms{swept},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return expand(f, &lay.Target) }),
		},
		{
			// It follows expand, whose recipes have zeros of their own.
			Name: "conceal-zeros", Needs: forms{lowered, expanded}, Leaves: forms{concealed}, Ends: forms{swept},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return concealZeros(f, lay) }),
		},
		sweep,
		{
			// It comes last, since other passes add levels, and its variables would hide values from them.
			Name: "limit-nesting", Needs: forms{lowered, expanded}, Leaves: forms{shallow},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return limitNesting(f, lay, maxHeight) }),
		},
	}
}
