package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// maxLoopStores bounds the stores that a load is compared with.
const maxLoopStores = 64

// hoist moves each pure instruction to just before the outermost loop in which
// its operands do not change. A load moves too, out of loops that are sure to
// run it and that cannot write what it reads. It costs the instructions times
// the depth of loops. It gains most on rotated loops, whose bodies are sure to run.
//
//	loop { %n = load %p; %m = mul %n 3; use %m }   =>   %n = load %p; %m = mul %n 3; loop { use %m }
func hoist(f *ir.Func, opts Options) *ir.Func {
	if !analysis.Contains(f, 0, f.Len(), ir.OpLoop) {
		return f
	}
	h := hoister{f: f, aliasing: analysis.Aliasing{Func: f, DistinctBuffers: opts.DistinctBuffers}, place: make([]ir.Value, f.Len()), chain: make([]ir.Value, f.Len())}
	h.scan()
	if !h.changed {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		if f.Op(v) == ir.OpLoop {
			for moved := h.chain[v]; moved != ir.None; moved = h.chain[moved] {
				r.Pos = f.At(moved).Pos
				r.Copy(moved)
			}
			r.Pos = f.At(v).Pos
		}
		return h.place[v] != v && !f.Op(v).IsFloating()
	}
	return r.Run()
}

type hoister struct {
	f        *ir.Func
	aliasing analysis.Aliasing
	place    []ir.Value // by value: itself, or the loop that it moves before, less one
	chain    []ir.Value // from a loop through the instructions that move before it
	loops    []openLoop
	changed  bool
}

type openLoop struct {
	inst, lastMoved ir.Value
	// The instructions from unsureUntil on run whenever the loop does, unless
	// within an if: branches counts those that are open.
	unsureUntil ir.Value
	branches    int
	// sureInOuter says that the loop itself is sure to run in the next loop out.
	sureInOuter bool

	// What the loop may write, found when the first load asks.
	summarised bool
	clobbered  analysis.Spaces
	stores     []analysis.Location
}

func (l *openLoop) sure(v ir.Value) bool { return l.branches == 0 && v >= l.unsureUntil }

// scan decides where each instruction goes, in one walk that keeps a stack of the open loops.
func (h *hoister) scan() {
	f, rareUntil := h.f, ir.None
	for v := range f.Len() {
		in := f.At(v)
		if !in.Op.IsFloating() {
			h.place[v] = v
		}
		var inner *openLoop
		if len(h.loops) > 0 {
			inner = &h.loops[len(h.loops)-1]
		}
		if in.Op == ir.OpElse && f.At(in.Construct()).IsLikely() {
			rareUntil = max(rareUntil, f.End(in.Construct()))
		}
		switch {
		case in.Op == ir.OpLoop:
			h.loops = append(h.loops, openLoop{inst: v, lastMoved: v, sureInOuter: inner != nil && inner.sure(v)})
		case inner == nil || in.Op.IsFloating():
		case in.Op == ir.OpEnd && in.Construct() == inner.inst:
			h.loops = h.loops[:len(h.loops)-1]
		case in.Op == ir.OpIf:
			inner.branches++
		case in.Op == ir.OpEnd && f.Op(in.Construct()) == ir.OpIf:
			inner.branches--
		case in.Op.IsTerminator():
			h.noteExit(in)
		case v < rareUntil: // it would only take up a register
		case in.Op.IsPure() || in.Op == ir.OpLoad && !in.IsVolatile():
			h.consider(v)
		}
	}
}

// noteExit records that what an exit jumps over may not run.
func (h *hoister) noteExit(exit *ir.Inst) {
	resume := h.f.Len()
	if exit.Op.IsExit() {
		resume = h.f.End(exit.Target())
	}
	for i := range h.loops {
		h.loops[i].unsureUntil = max(h.loops[i].unsureUntil, resume)
	}
}

// consider moves an instruction out of one loop after another, until its operands or memory stop it.
func (h *hoister) consider(v ir.Value) {
	f := h.f
	newest := ir.None
	for _, a := range f.Operands(v) {
		newest = max(newest, h.place[a])
	}
	target := len(h.loops)
	sure := h.loops[target-1].sure(v)
	for ; target > 0 && h.loops[target-1].inst > newest; target-- {
		loop := &h.loops[target-1]
		// A load that might not have run might fault.
		if f.Op(v) == ir.OpLoad && (!sure && !h.alwaysReadable(v) || h.mayChange(loop, v)) {
			break
		}
		sure = sure && loop.sureInOuter
	}
	if target < len(h.loops) {
		loop := &h.loops[target]
		h.place[v], h.chain[loop.lastMoved], loop.lastMoved = loop.inst-1, v, v
		h.changed = true
	}
}

// alwaysReadable reports whether a load is from a fixed place in an image's
// descriptor or a struct argument.
func (h *hoister) alwaysReadable(load ir.Value) bool {
	f := h.f
	if f.At(load).IsChecked() {
		return false
	}
	base, offset := analysis.SplitOffset(f, f.At(load).Address())
	in := f.At(base)
	if in.Op != ir.OpArg || f.Kernel == nil {
		return in.Op == ir.OpImageData
	}
	p := &f.Kernel.Params[in.ArgIndex()]
	return p.Kind == ir.ParamStruct && offset >= 0 && offset+int64(f.TypeOf(load).Size()) <= p.Layout.Size
}

func (h *hoister) mayChange(loop *openLoop, load ir.Value) bool {
	f := h.f
	if !loop.summarised {
		loop.summarised = true
		for v := loop.inst; v < f.End(loop.inst); v++ {
			switch in := f.At(v); {
			case in.Op == ir.OpStore && len(loop.stores) < maxLoopStores:
				loop.stores = append(loop.stores, analysis.LocationOf(f, v))
			case in.Op == ir.OpStore:
				loop.clobbered |= analysis.SpacesOf(f, in.Address())
			case in.Op.Writes():
				loop.clobbered |= analysis.Clobbers(f, v)
			}
		}
	}
	at := analysis.LocationOf(f, load)
	return at.Spaces&loop.clobbered != 0 ||
		slices.ContainsFunc(loop.stores, func(store analysis.Location) bool { return h.aliasing.Overlap(at, store) })
}
