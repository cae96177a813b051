// Package widen writes the vector form of a function, as a plan says.
//
// It needs what package lower leaves, and a plan.Blueprint. It leaves a function whose one argument is the
// workspace, and whose branches all lanes take together. Its masks are in slots, for opt.Promote to remove.
// Each instruction is written once for each part of the tile, and the builder's value numbering merges what the
// parts share. Compile time grows as the instructions times the parts. In pseudocode:
//
//	%p = ptradd arg:0 4*id              %p = ptradd arg:0 4*first_id       a strided value stays a scalar
//	%x = load f32 %p               =>   %x = load f32x8 %p
//	if %x < 0 { store %p 0 }            maskedstore %p 0 (%x < 0)
//
// kernel.go and phases.go write the loops around the work-items, linearise.go turns branches into masks, values.go
// computes, and loads.go and stores.go reach memory. turns.go and split.go are later passes.
package widen

import (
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
	// MayPrefetch says that some load was fit to be prefetched, so the plan's choice of that has mattered.
	MayPrefetch bool

	m       *ir.Module
	setting abi.Arrangement
	plan    *plan.Blueprint
	scratch *abi.Scratch
	frames  map[*ir.Func]frame
	temps   [resultTemp + 1]int64
	spare   int64 // scratch memory that idle lanes may read and write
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

// vectoriser writes one function. Its methods take values of the old function, src, and return values of the new.
type vectoriser struct {
	*ir.Builder
	*plan.Version // of the copy that is being written
	*Writer
	src *ir.Func

	// What old values have become.
	values        []lanes // by value and part
	maxParts      int
	components    map[ir.Value][]ir.Value // of short vectors, by part
	packedVectors map[packedKey][]ir.Value
	variables     []ir.Value // by old slot
	arrays        []int64    // likewise: the offset from the workspace
	walks         map[*plan.Walk]*walk
	constructs    []*construct

	// What the function is given.
	workspace, localSize, printfBuffer ir.Value
	args                               []ir.Value
	answers                            map[question]ir.Value
	box                                [3]span
	result                             int64 // where a called function leaves it

	// Where the code being written stands.
	ids      [3]ir.Value // of the first work-item of the tile
	mask     partValues  // the lanes that are running; some part has one
	skip     ir.Label    // where to go when no lane is running
	restart  ir.Label    // where to go when a guard fails
	tileDone ir.Label
	// restartsUntil is the last instruction from which the tile may start again, if it is a whole one.
	restartsUntil ir.Value

	copier      *ir.Rewriter           // of serial code
	alone       func() workItem        // its work-item
	testedAhead []ir.Value             // the checks that are known to hold in its loop
	isSharing   bool                   // inside one of the two copies of shareTest
	strip       *plan.Strip            // that is being written
	terms       map[ir.Value]*heldTerm // of the strip, by plan.Term.Kept
	waiting     []bool                 // by loop: it is a place to pause
	unmasking   bool                   // inside one of the two copies of maskedSequence
	prefetched  map[lanes]bool         // cache lines, as a base and a delta
	streamed    bool
	noting      bool
}

func (w *Writer) newVectoriser(f *ir.Func, v *plan.Version, parts int) *vectoriser {
	z := &vectoriser{
		Builder: ir.NewSizedBuilder(&ir.Func{Name: f.Name, Params: []ir.Type{ir.PtrPrivate}}, len(f.Insts)*(parts+2)),
		Version: v, Writer: w, src: f, values: make([]lanes, len(f.Insts)*parts), maxParts: parts,
		components: map[ir.Value][]ir.Value{}, packedVectors: map[packedKey][]ir.Value{},
		variables: make([]ir.Value, len(f.Slots)), constructs: make([]*construct, f.Len()),
	}
	z.workspace, z.arrays, z.walks = z.Arg(0), make([]int64, len(f.Slots)), map[*plan.Walk]*walk{}
	vectors := w.setting.PrivateCopies(f.Kernel != nil) / int64(w.setting.Lanes)
	for i, slot := range f.Slots {
		if i > 0 && slot.Size > 0 {
			z.arrays[i] = w.scratch.Allocate(slot.Size*vectors, slot.Align)
		}
	}
	return z
}

func (z *vectoriser) note(v ir.Value, text string) {
	if pos := z.src.At(v).Pos; z.noting && pos != 0 {
		z.Notes = append(z.Notes, Note{pos, text})
	}
}

// withoutNotes writes a copy of some code that seldom runs.
func (z *vectoriser) withoutNotes(write func()) {
	noting := z.noting
	z.noting = false
	write()
	z.noting = noting
}
