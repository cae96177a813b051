package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/ir"
)

// Note says what became of an access or a branch of the source.
type Note struct {
	Pos  ir.Pos
	Text string
}

// Writer widens the functions of one program.
type Writer struct {
	Notes []Note
	// Rivals has the strategies that would change a choice of the plan that has mattered.
	Rivals []abi.Strategy

	m       *ir.Module
	setting abi.Arrangement
	plan    *plan.Blueprint
	scratch *abi.Scratch
	frames  map[*ir.Func]frame
	temps   [resultTemp + 1]int64
}

// NewWriter takes the module in which the kernel was planned.
func NewWriter(m *ir.Module, a abi.Arrangement, b *plan.Blueprint, scratch *abi.Scratch) *Writer {
	w := &Writer{m: m, setting: a, plan: b, scratch: scratch, frames: map[*ir.Func]frame{}}
	for i := range w.temps {
		w.temps[i] = scratch.Allocate(8*int64(a.Lanes), abi.WorkspaceAlign)
	}
	return w
}

// Widen returns the vector form of one of the module's functions. Its callees must have come first.
func (w *Writer) Widen(f *ir.Func) *ir.Func {
	if f.Kernel != nil {
		return w.kernel(f)
	}
	return w.callee(f)
}

func (w *Writer) newVectoriser(f *ir.Func, v *plan.Version, parts int) *vectoriser {
	z := &vectoriser{
		Builder: ir.NewSizedBuilder(&ir.Func{Name: f.Name, Params: []ir.Type{ir.PtrPrivate}}, len(f.Insts)*(parts+2)),
		Version: v, writer: w, setting: w.setting, scratch: w.scratch, plan: w.plan, src: f,
		values: make([]lanes, len(f.Insts)*parts), stride: parts, components: map[ir.Value][]ir.Value{},
		variables: make([]ir.Value, len(f.Slots)), constructs: make([]*construct, f.Len()),
		packedVectors: map[packedKey][]ir.Value{}, slides: map[ir.Value]*slide{}, noted: map[ir.Value]bool{},
	}
	z.workspace = z.Arg(0)
	return z
}

// follows returns a choice of the plan, and notes that the strategy which would change it is a rival.
func (z *vectoriser) follows(choice bool, rival abi.Strategy) bool {
	if !slices.Contains(z.writer.Rivals, rival) {
		z.writer.Rivals = append(z.writer.Rivals, rival)
	}
	return choice
}
