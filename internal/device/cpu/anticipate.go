package cpu

import (
	"slices"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/ir"
)

const (
	// anticipationDelay spares a guess for the programs that launch a kernel as soon as they have it.
	anticipationDelay = time.Millisecond
	// maxAnticipatedSize, in instructions, bounds what is wasted on a kernel that is never launched.
	maxAnticipatedSize = 2000
)

// Anticipate compiles the kernel while the host is still setting up, if its launch can be guessed. That takes
// about 4 ms, over a tenth, from the time that Rodinia's bfs and kmeans wait for their launches.
func (k *kernel) Anticipate() {
	d := k.program.device
	hasFormats := slices.ContainsFunc(k.Kernel.Params, func(p ir.KernelParam) bool { return p.Kind == ir.ParamImage || p.Kind == ir.ParamSampler })
	if d.InstructionSet == Interpreter || d.Threads == 1 || hasFormats || !k.Flat && k.Kernel.RequiredSize[0] == 0 || k.size() > maxAnticipatedSize {
		return
	}
	k.anticipated.Do(func() { time.AfterFunc(anticipationDelay, k.compileGuess) })
}

// size counts the instructions of the kernel and of what it calls.
func (k *kernel) size() (n ir.Value) {
	for _, index := range k.module.Reach(k.index) {
		n += k.module.Funcs[index].Len()
	}
	return n
}

func (k *kernel) compileGuess() {
	d, local := k.program.device, k.typicalGroup()
	d.guessing.Lock()
	defer d.guessing.Unlock()
	// The code for groups of one work-item depends on how many there are, which cannot be guessed.
	if !k.program.closed.Load() && k.inGroupsOf(local) == k {
		k.tuner.Guess(k.typicalVariant(local))
	}
}

// typicalVariant is what describe returns for most launches with a size of work-groups: those of small buffers that do not overlap.
func (k *kernel) typicalVariant(local [3]uint64) abi.Variant {
	d := k.program.device
	v := abi.Variant{Facts: abi.Facts{DistinctBuffers: true, Strategy: d.Strategy, Parts: d.Vectors, Plan: d.Plan}}
	if k.Flat && max(local[0], local[1], local[2]) == 1 {
		local = k.typicalRange()
		if k.Loops {
			v.Division = abi.GroupsOfOne
		}
	}
	for dim, n := range local {
		n = max(n, 1)
		v.Aligned[dim] = k.Flat || n%uint64(d.InstructionSet.lanes()) == 0
		v.Local[dim] = int32(n)
		if k.Flat && (n > 1 || dim == 0) {
			v.Local[dim] = largeRange
		}
	}
	v.SmallIDs, v.SmallBuffers, v.Streaming = !d.LargeBuffers, !d.LargeBuffers, d.Streaming
	if d.General {
		v.Facts = tune.Generalise(v.Facts, k.Flat)
	}
	return v
}

func (k *kernel) typicalGroup() [3]uint64 {
	if r := k.Kernel.RequiredSize; r[0] != 0 {
		return [3]uint64{uint64(r[0]), uint64(r[1]), uint64(r[2])}
	}
	return k.typicalRange()
}

// typicalRange guesses sizes from the dimensions that the kernel asks about.
func (k *kernel) typicalRange() [3]uint64 {
	highest := 0
	k.module.Walk(k.index, func(in *ir.Inst) {
		if in.Op == ir.OpWorkItem {
			_, dim := in.Query()
			highest = max(highest, dim)
		}
	})
	return [...][3]uint64{{256, 1, 1}, {16, 16, 1}, {16, 4, 4}}[highest]
}
