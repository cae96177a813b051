package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

type checkWriter struct {
	*ir.Rewriter
	shareAReport func(site, other int) bool
	isCoarsened  bool
	isInRun      []bool // by old value: writeRun has copied it
}

// writeChecks takes a kernel that may have checked accesses and strays, and leaves one with neither.
// If it had any, it gets two further parameters: the addresses of InputRecords and InputAlarm.
//
// A branch for each test would keep the driver from overlapping loads. So accesses that do not depend on each other, a run, share one:
//
//	x = load.checked p (check i n)        if.likely i < n && j < m { x = load p; y = load q } else {
//	y = load.checked q (check j m)   =>       if i >= n { record i };  if j >= m { record j }
//	                                          x = if i < n { load p } else { 0 };  y = likewise
//	                                      }
//
// The cost is linear.
func writeChecks(f *ir.Func, shareAReport func(site, other int) bool, isCoarsened bool) *ir.Func {
	if !slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.MayStray() }) {
		return f
	}
	w := checkWriter{Rewriter: ir.NewRewriter(f), shareAReport: shareAReport, isCoarsened: isCoarsened, isInRun: make([]bool, f.Len())}
	signature, buffer := *f.Kernel, ir.KernelParam{Kind: ir.ParamBuffer}
	signature.Params = append(slices.Clip(signature.Params), buffer, buffer)
	w.Kernel, w.Params = &signature, append(slices.Clip(f.Params), ir.PtrGlobal, ir.PtrGlobal)
	w.Visit = w.visit
	return w.Run()
}

func (w *checkWriter) visit(v ir.Value) bool {
	switch in := w.Src.At(v); {
	case in.Op == ir.OpCheck, w.isInRun[v]:
	case in.Op == ir.OpStray:
		w.record(in.Site(), w.Get(in.Args[0]), w.Get(in.Args[1]))
	case in.IsChecked():
		w.writeRun(v)
	default:
		return false
	}
	return true
}

// maxRunAccesses bounds the addresses that are computed ahead, each of which takes registers.
const maxRunAccesses = 16

// findRun returns a checked access and those after it that can be tested with it, since nothing that they need is
// loaded on the way. It sorts the arithmetic between them into what can come before them all, and what needs their results.
func findRun(f *ir.Func, first ir.Value) (before, accesses, after []ir.Value) {
	last := first
	for v := first; len(accesses) < maxRunAccesses; v++ {
		in := f.At(v)
		if in.Op.IsFloating() || in.Op == ir.OpNop {
			continue
		}
		isLate := slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool {
			_, isLoaded := slices.BinarySearch(accesses, a)
			_, isAfter := slices.BinarySearch(after, a)
			return isLoaded || isAfter
		})
		if !in.Op.IsPure() && (isLate || !in.Op.IsLoadOrStore()) {
			break
		}
		switch {
		case in.Op.IsLoadOrStore():
			accesses = append(accesses, v)
		case isLate:
			after = append(after, v)
		default:
			before = append(before, v)
		}
		if in.IsChecked() {
			last = v
		}
	}
	upToLast := func(list []ir.Value) []ir.Value {
		return slices.DeleteFunc(list, func(v ir.Value) bool { return v > last })
	}
	return upToLast(before), upToLast(accesses), upToLast(after)
}

// writeRun puts the accesses of a run under one branch, where the driver can still overlap or merge them.
func (w *checkWriter) writeRun(first ir.Value) {
	before, accesses, after := findRun(w.Src, first)
	copyAll := func(list []ir.Value) {
		for _, v := range list {
			w.Range(v, v+1)
			w.isInRun[v] = true
		}
	}
	copyAll(before)
	allHold, tests := w.Truth(true), []ir.Value{}
	for _, v := range accesses {
		if holds := w.holds(v); !slices.Contains(tests, holds) {
			allHold, tests = w.Binary(ir.OpAnd, allHold, holds), append(tests, holds)
		}
		w.isInRun[v] = true
	}
	loads := slices.DeleteFunc(slices.Clone(accesses), func(v ir.Value) bool { return w.Src.Op(v) != ir.OpLoad })
	run := w.IfLikely(allHold)
	arm := func(access func(v ir.Value) ir.Value) {
		for _, v := range accesses {
			w.Set(v, access(v))
		}
		w.Break(run, w.Components(ir.MapValues(loads, w.Get)...)...)
	}
	arm(w.UncheckedAccess)
	w.Else()
	w.recordStrays(accesses)
	arm(func(v ir.Value) ir.Value {
		return w.Guarded(w.holds(v), w.Src.TypeOf(v), func() ir.Value { return w.UncheckedAccess(v) }, func() {})
	})
	results := slices.Clone(w.End())
	for _, v := range loads {
		n := w.Src.TypeOf(v).Len()
		w.Set(v, w.Build(results[:n]...))
		results = results[n:]
	}
	copyAll(after)
}

// holds returns whether an old access is no stray.
func (w *checkWriter) holds(access ir.Value) ir.Value {
	if in := w.Src.At(access); in.IsChecked() {
		check := w.Src.At(in.Check())
		return w.Compare(ir.OpLtU, w.Get(check.Args[0]), w.Get(check.Args[1]))
	}
	return w.Truth(true)
}

// recordStrays records the first stray of each site among some old accesses. Those of an unrolled loop have one site, and so share the code.
func (w *checkWriter) recordStrays(accesses []ir.Value) {
	type outcome struct {
		site                 int
		holds, index, object ir.Value
	}
	var outcomes []outcome
	for _, v := range accesses {
		in := w.Src.At(v)
		if !in.IsChecked() {
			continue
		}
		check := w.Src.At(in.Check())
		next := outcome{in.Site(), w.holds(v), w.Get(check.Args[0]), w.Get(check.Args[2])}
		// The members of a struct, say, stray together, and one record does for their line.
		if slices.ContainsFunc(outcomes, func(o outcome) bool {
			return o.holds == next.holds && o.object == next.object && w.shareAReport(o.site, next.site)
		}) {
			continue
		}
		i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.site == next.site })
		if i < 0 {
			outcomes = append(outcomes, next)
			continue
		}
		o := &outcomes[i]
		o.index, o.object = w.Select(o.holds, next.index, o.index), w.Select(o.holds, next.object, o.object)
		o.holds = w.Binary(ir.OpAnd, o.holds, next.holds)
	}
	for _, o := range outcomes {
		w.If(o.holds)
		w.Else()
		w.record(o.site, o.index, o.object)
		w.End()
	}
}
