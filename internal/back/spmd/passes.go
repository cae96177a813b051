package spmd

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/lower"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/widen"
	"github.com/trefoil/trefoil/internal/back/target"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// The forms that the vectoriser's passes need and leave.
const (
	specialised pass.Form = "what the launch fixes is constant"
	offsets     pass.Form = "an address is a root plus a 32-bit offset"
	arranged    pass.Form = "the dimension of the lanes is chosen"
	placed      pass.Form = "private arrays are in scratch memory"
	phased      pass.Form = "each phase is in a loop over the work-items"
	planned     pass.Form = "there is a plan"
)

type forms = []pass.Form

// passes returns the CPU device's table: all that happens to a prepared kernel before the processor's back end has it.
func (r *results) passes() pass.Table { return slices.Concat(r.planning(), r.writing()) }

// planning is the first part of the table. What it finds may call for other vectors, and so for a second run.
func (r *results) planning() pass.Table {
	s, opts := r.setting, opt.Options{DistinctBuffers: r.setting.DistinctBuffers}
	return pass.Table{
		{
			Name: "specialise", KernelOnly: true, Needs: forms{opt.Flattened}, Leaves: forms{specialised},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return lower.Specialise(f, s) }),
		},
		opt.Refine(opts),
		{Name: "subwords", Optional: true, Needs: forms{opt.Scalar}, Run: pass.Simple(lower.JoinSubwords)},
		{Name: "words", Needs: forms{opt.Scalar}, Leaves: forms{target.Words}, Run: pass.Simple(lower.ToWords)},
		{
			Name: "offsets", Needs: forms{target.Words}, Leaves: forms{offsets}, Ends: forms{opt.Hoisted},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return lower.NarrowOffsets(f, s.SmallBuffers, s.Kernel.HasFarPointers) }),
		},
		opt.Clean(opts),
		opt.Hoist(opts),
		opt.Sink(opts),
		{Name: "arrange", KernelOnly: true, Needs: forms{specialised, offsets}, Leaves: forms{arranged}, Run: pass.Simple(r.arrange)},
		{
			Name: "private", Needs: forms{offsets, arranged, opt.Promoted}, Leaves: forms{placed},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return lower.PlacePrivate(f, r.arrangement, &r.scratch) }),
		},
		{Name: "barriers", KernelOnly: true, Needs: forms{placed}, Leaves: forms{phased}, Run: pass.Simple(r.splitAtBarriers)},
		{Name: "plan", KernelOnly: true, Needs: forms{phased}, Leaves: forms{planned}, Run: r.plan},
	}
}

func (r *results) writing() pass.Table {
	s := r.setting
	return pass.Table{
		{Name: "widen", Needs: forms{planned, target.Words}, Leaves: forms{target.NativeVectors}, Ends: forms{opt.Promoted}, Run: r.widen},
		opt.Promote,
		pass.Pass{
			Name: "turns", KernelOnly: true, Needs: forms{target.NativeVectors, opt.Promoted}, Ends: forms{opt.Promoted},
			Run:  pass.Simple(func(f *ir.Func) *ir.Func { return widen.TakeTurns(f, r.arrangement, &r.scratch) }),
			Then: pass.Table{opt.Promote},
		}.If(s.Turns),
		{
			Name: "split", Optional: true, Needs: forms{target.NativeVectors, opt.Promoted},
			Run: pass.Simple(func(f *ir.Func) *ir.Func { return widen.SplitLoops(f, s.Capabilities) }),
		},
		{Name: "polls", Needs: forms{target.NativeVectors, opt.Promoted}, Run: new(poller).addPolls},
	}
}

// results holds what some passes return besides IR, for later ones. The stages never see it.
type results struct {
	setting     *abi.Setting
	scratch     abi.Scratch
	arrangement abi.Arrangement
	strides     map[ir.Value]int64
	blueprint   *plan.Blueprint
	rivals      []abi.Strategy
	planner     *plan.Planner
	writer      *widen.Writer
}

func newResults(s *abi.Setting) *results {
	return &results{setting: s, scratch: abi.Scratch{MinAlign: 4 * int64(s.Lanes)}}
}

func (r *results) arrange(f *ir.Func) *ir.Func {
	if forced := r.setting.Plan; forced != "" {
		r.arrangement = plan.Parse(forced).Arrangement(r.setting)
	} else {
		r.arrangement = plan.Arrange(r.setting, f)
	}
	return f
}

func (r *results) splitAtBarriers(f *ir.Func) (phased *ir.Func) {
	phased, r.strides = lower.SplitAtBarriers(f, r.arrangement, &r.scratch)
	return phased
}

func (r *results) plan(m *ir.Module, f *ir.Func) *ir.Func {
	planner, chosen := plan.NewPlanner(r.arrangement, m, f, r.strides), plan.Parse(r.setting.Plan)
	if r.setting.Plan == "" {
		chosen, r.rivals = planner.Choose()
	}
	r.planner, r.blueprint = planner, planner.Realise(chosen)
	pass.Dump("shapes", func() string { return m.AnnotatedString(f, r.blueprint.AnyVector.Describe) })
	pass.Dump("plan", func() string { return f.Name + ": " + chosen.String() })
	return f
}

func (r *results) widen(m *ir.Module, f *ir.Func) *ir.Func {
	if r.writer == nil {
		r.writer = widen.NewWriter(m, r.arrangement, r.blueprint, &r.scratch)
	}
	return r.writer.Widen(f)
}
