// Package spmd turns a kernel, written for one work-item, into a function that
// runs many as the lanes of vectors. It knows no instruction set: it takes a
// prepared kernel and a Variant, and returns IR with uniform control flow,
// whose vectors all have Target.Lanes components. See Header for its argument.
//
// Several vectors of work-items run together, as a tile: side by side along
// the dimension of the lanes, and in rows along a second one. Each vector of a
// tile is a part. What the parts have in common is computed once, so a tile
// both hides latency and reuses loads.
package spmd

import (
	"fmt"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Target is what the vectoriser must know of a processor.
type Target struct {
	Lanes     int // of 32 bits, in a register
	Registers int // vector registers
	// MaskRegisters says that masks have registers of their own, and that
	// masked stores, of any width, scatters and three-way logic are fast.
	MaskRegisters bool
}

// SmallBuffer is the size up to which offsets into a buffer are computed in 32
// bits. It leaves room for the constants that are added after extension.
const SmallBuffer = 1<<31 - 4*maxDisplacement

// SmallID bounds the global ids, offset included, that are computed in 32 bits.
const SmallID = 1 << 30

// Variant is what may be assumed of the launches that some code is for.
type Variant struct {
	Facts
	// Known holds bits that are the same in all the launches: an integer's
	// value, a sampler's bits, or an image's channel order and, above that, its
	// channel type.
	Known []Known
}

// Facts is the part of a Variant that can be compared.
type Facts struct {
	// Local is the size of the work-groups. For a flat kernel it is instead the
	// least size of the range in each dimension.
	Local [3]int32
	// LocalIsBound says that groups may be smaller than Local, and that the Header has their size.
	LocalIsBound bool

	SmallIDs, SmallBuffers bool
	DistinctBuffers        bool // no two buffer arguments overlap
	// Aligned says, by dimension, that the first global id of the range, or if
	// the kernel is not flat of each group, is a multiple of the number of lanes.
	Aligned  [3]bool
	Division Division
	// Streaming says that the buffers are too large for the caches.
	Streaming bool
	// OwnTallies marks the Traits.Tallies of which each thread is given its own.
	OwnTallies uint64

	Strategy Strategy
	Parts    int // if not zero, overrides the choice of parts in a tile
}

// Division is how the host has divided the work of a flat kernel with loops.
// The coarser it is, the more it suggests long work-items meant for serial code.
type Division uint8

// The divisions.
const (
	Fine        Division = iota
	GroupsOfOne          // serial unless vectors seem clearly faster, or prove so
	FewVectors           // the same with no trial, which would not see the idle threads
	FewItems             // serial
)

// Known is the value of a parameter.
type Known struct {
	Param int
	Bits  uint64
}

// Program is a vectorised kernel.
type Program struct {
	Module  *ir.Module // the kernel keeps its index
	Scratch int64
	// Tile is how many work-items of a flat kernel run together, in each
	// dimension. Along the lanes, boxes must begin at multiples of Grain.
	Tile  [3]uint64
	Grain uint64
	Dims  [3]int // that of the lanes, that of the rows, and the last
	// RowsFirst says that the tile to run next is the one below, not the one beside.
	RowsFirst bool
	Vectors   int // the most parts in a tile
	Notes     []Note
	Rivals    []Strategy // of the usual one: see Strategy
}

// Note says what became of an access or a branch of the source.
type Note struct {
	Pos  ir.Pos
	Text string
}

// maxScratch keeps offsets into the block within 32 bits.
const maxScratch = 1 << 30

// compiler is the state that the functions of a program share.
type compiler struct {
	Target
	Variant
	Traits
	Program
	lowered *ir.Module // has the signatures that toWords leaves
	kernel  *ir.Kernel
	args    ArgLayout
	globals []uint64
	opts    opt.Options

	// group is the work-group as it is run, which for small groups is all in dimension 0.
	// With LocalIsBound it is a bound too: see groupSize.
	group        [3]int64
	laneDim      int
	whollySerial bool
	mustBeSerial bool    // or threads would be idle
	frames       []frame // by function
	temp         [resultTemp + 1]int64
}

// Vectorise compiles a kernel of a module that opt.Prepare has returned.
// globals has the address of each global, or for a local one its offset in
// local memory. Like the optimiser, it panics with an error.
func Vectorise(m *ir.Module, kernel int, globals []uint64, t Target, v Variant) *Program {
	c := &compiler{
		Target: t, Variant: v, Traits: TraitsOf(m, kernel), kernel: m.Funcs[kernel].Kernel,
		globals: globals, opts: opt.Options{DistinctBuffers: v.DistinctBuffers}, frames: make([]frame, len(m.Funcs)),
	}
	if v.Strategy == ShortTurns && !c.Flat {
		c.Turns, c.Subgroups = true, true
	}
	c.args = LayOutArgs(m, kernel)
	c.Module = &ir.Module{Funcs: slices.Clone(m.Funcs), Globals: m.Globals, Files: m.Files}
	c.lowered = &ir.Module{Funcs: slices.Clone(m.Funcs), Globals: m.Globals, Files: m.Files}
	for i := range c.temp {
		c.temp[i] = c.allocate(8*int64(t.Lanes), BlockAlign)
	}
	c.arrangeGroup()
	order := m.Reach(kernel)
	for _, index := range order {
		p := passes{Module: m, Func: m.Funcs[index]}
		c.lower(&p, index == kernel)
		c.lowered.Funcs[index] = p.Func
		if index == kernel {
			c.vectoriseKernel(&p)
		} else {
			p.Module = c.Module
			p.run("vectorise", func(f *ir.Func) *ir.Func { return c.vectoriseFunction(f, index) })
		}
		p.apply(opt.Promote)
		p.run("split", func(f *ir.Func) *ir.Func { return splitLoops(f, c.Registers, true) })
		c.Module.Funcs[index] = p.Func
	}
	c.Scratch = ir.AlignUp(c.Scratch, BlockAlign)
	if c.Scratch > maxScratch {
		panic(&pass.LimitError{Func: m.Funcs[kernel].Name, Limit: fmt.Sprintf("private memory, %d bytes a work-group", maxScratch)})
	}
	return &c.Program
}

// lower optimises a function and brings it to the form that the vectoriser takes.
func (c *compiler) lower(p *passes, isKernel bool) {
	if isKernel {
		p.run("specialise", c.specialise)
	}
	p.apply(opt.Refine(c.opts))
	if !c.MaskRegisters {
		p.apply(opt.ShareMajorities)
	}
	p.apply(opt.Shorten)
	p.Module = c.lowered
	p.run("words", func(f *ir.Func) *ir.Func { return toWords(f, isKernel) })
	p.run("offsets", func(f *ir.Func) *ir.Func { return narrowOffsets(f, c.SmallBuffers) })
	p.apply(opt.Clean(c.opts))
	p.apply(opt.Hoist(c.opts))
	p.apply(opt.Sink(c.opts))
	p.run("split", func(f *ir.Func) *ir.Func { return splitLoops(f, c.Registers, false) })
	p.run("chains", func(f *ir.Func) *ir.Func { return batchChains(f, c.Registers/2) })
}

func (c *compiler) vectoriseKernel(p *passes) {
	pass.Stage("lanes", p.Func, func() {
		c.laneDim = c.chooseLaneDim(p.Func)
		c.mustBeSerial = c.isTooScarce(p.Func)
		c.whollySerial = c.mustBeSerial || c.isWhollySerial(p.Func)
	})
	p.run("private", func(f *ir.Func) *ir.Func { return c.placeSlots(f, true) })
	var hints map[ir.Value]int64
	p.run("barriers", func(f *ir.Func) (split *ir.Func) {
		split, hints = c.splitAtBarriers(f)
		return split
	})
	p.Module = c.Module
	p.run("vectorise", func(f *ir.Func) *ir.Func { return c.vectoriseGroups(f, hints) })
	if c.Turns {
		p.apply(opt.Promote)
		p.run("turns", c.takeTurns)
	}
}

// allocate reserves scratch memory, and returns its offset from the block.
func (c *compiler) allocate(size, align int64) int64 {
	c.Scratch = ir.AlignUp(c.Scratch+size, max(align, 4*int64(c.Lanes)))
	return -c.Scratch
}

// arrangeGroup packs a group into one dimension if none of its own would fill
// half a vector, if vectors along the first would not be its sub-groups, or if those take turns.
func (c *compiler) arrangeGroup() {
	for d, n := range c.Local {
		c.group[d] = int64(n)
	}
	size, lanes := c.group[0]*c.group[1]*c.group[2], int64(c.Lanes)
	isNarrow, splitsSubgroups := slices.Max(c.group[:]) < lanes/2, c.group[0]%lanes != 0
	if c.LocalIsBound { // finding ids by dividing would cost more than narrow rows do
		isNarrow, splitsSubgroups = false, true
	}
	if !c.Flat && (c.Turns || isNarrow || c.Subgroups && splitsSubgroups) {
		c.group = [3]int64{size, 1, 1}
	}
}
