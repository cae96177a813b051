package vulkan

import (
	"math"
	"slices"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// box is some work-groups of one size. A launch has one, or up to eight
// if its last groups are smaller.
type box struct {
	*pipeline
	first, groups [3]uint64
}

// launch is one run of a kernel.
type launch struct {
	*core.Launch
	k      *kernel
	clears bool // see spirv.Variant
	form   form
	step   [3]uint64 // work-items from one group to the next
	boxes  []box
	printf *allocation
	watch  *watch // nil if the form has no tests
}

// prepare readies the launch's buffers, and chooses its form.
func (l *launch) prepare(b *batch) error {
	for i := range l.Args {
		if m := l.Args[i].Mem; m != nil {
			memory, _ := m.On(l.k.d)
			if err := memory.(*bufferMemory).freshen(); err != nil {
				return err
			}
		}
	}
	l.clears = b.followsOthers(l.Owner) && l.k.isConfined && l.k.HasScratchMemory
	if l.k.isConfined {
		return l.confine(b)
	}
	l.form = form{Kernel: l.k.Kernel}
	return nil
}

// plan divides the launch into boxes.
func (l *launch) plan() error {
	variant := spirv.Variant{Facts: l.k.facts(l.Args), Distinct: l.hasDistinctBuffers(), Clears: l.clears}
	extent := uint64(0)
	for dim := range l.Global {
		extent = max(extent, l.Offset[dim]+l.Global[dim])
	}
	if l.k.Flat && extent <= math.MaxInt32 {
		return l.planRegrouped(variant)
	}
	variant.Wide = extent > math.MaxUint32
	// Each bit of a corner says whether, in that dimension, the box is the whole groups or the smaller last one.
	for corner := range 1 << len(l.Global) {
		var p box
		for dim, local := range l.Local {
			p.groups[dim], variant.Local[dim] = l.Global[dim]/local, uint32(local)
			if rest := l.Global[dim] % local; corner>>dim&1 != 0 {
				p.first[dim], p.groups[dim], variant.Local[dim] = p.groups[dim], min(rest, 1), uint32(rest)
			}
		}
		if slices.Contains(p.groups[:], 0) {
			continue
		}
		var err error
		p.pipeline, err = l.k.pipelineFor(l.form, variant)
		if err != nil {
			return err
		}
		l.boxes = append(l.boxes, p)
	}
	return nil
}

func (l *launch) hasDistinctBuffers() bool {
	for i, arg := range l.Args {
		if arg.Mem != nil && slices.ContainsFunc(l.Args[:i], func(other core.Arg) bool { return arg.Mem.Overlaps(other.Mem) }) {
			return false
		}
	}
	return true
}

const (
	// Groups of this size fill a GPU, and are few enough to be started as fast as they finish.
	ownGroupSize  = 256
	ownGroupWidth = 32
	// threadsPerUnit is how many invocations a compute unit keeps in flight.
	threadsPerUnit = 2048
)

// planRegrouped plans the launch of a kernel that cannot tell what groups it is in. It keeps groups
// of several rows, which the program may have chosen for the cache's sake. Other launches get
// groups of the device's own size, so that they can share a pipeline whatever their local size.
func (l *launch) planRegrouped(variant spirv.Variant) error {
	size := min(ownGroupSize, l.k.d.info.MaxGroupSize, l.k.d.info.MaxItemSizes[0])
	volume := l.Local[0] * l.Local[1] * l.Local[2]
	switch {
	case volume > l.Local[0] && (volume%(2*ownGroupWidth) == 0 || l.Global[0] < ownGroupWidth):
	case l.Dims > 1 && (l.Global[1] >= size/ownGroupWidth || l.Global[0]*l.Global[2] <= size):
		l.step = [3]uint64{ownGroupWidth, size / ownGroupWidth, 1}
	default:
		l.step = [3]uint64{size, 1, 1}
	}
	variant.Regrouped, variant.Local = true, [3]uint32{uint32(l.step[0]), uint32(l.step[1]), uint32(l.step[2])}
	p, err := l.k.pipelineFor(l.form, variant)
	if err != nil {
		return err
	}
	// Coarsening pays only if the launch still fills the device with invocations.
	full := uint64(p.Items * threadsPerUnit * l.k.d.info.ComputeUnits)
	if l.k.d.config.Crowded || l.Global[0]*l.Global[1]*l.Global[2] >= full && l.Global[0] >= l.step[0]*uint64(p.Items) {
		l.step[0] *= uint64(p.Items)
	}
	l.boxes = []box{{pipeline: p, groups: (&core.NDRange{Global: l.Global, Local: l.step}).Groups()}}
	return nil
}

// maxInputSize is the most that one command can write, and more than any kernel's arguments.
const maxInputSize = 64 << 10

// addTo adds the planned launch to a batch.
func (l *launch) addTo(b *batch) error {
	d := l.k.d
	prints, indirect := false, false
	for _, p := range l.boxes {
		indirect = indirect || p.Indirect
		prints = prints || slices.ContainsFunc(p.Inputs, func(in spirv.Input) bool { return in.Kind == spirv.InputPrintf })
	}
	if indirect && b.inputs == nil {
		inputs, err := d.allocate(maxInputSize)
		if err != nil {
			return core.Errorf(core.OutOfResources, "allocating memory for arguments: %w", err)
		}
		b.inputs = inputs
	}
	if prints {
		if err := b.letPrint(l); err != nil {
			return err
		}
	}
	return l.dispatchAll(b)
}

// maxDispatches is how many of a launch's are given at once. Between those it can be cancelled.
const maxDispatches = 64

func (l *launch) dispatchAll(b *batch) error {
	b.beginLaunch()
	count := 0
	for _, p := range l.boxes {
		var most [3]uint64
		for dim, count := range l.k.d.limits().MaxComputeWorkGroupCount {
			most[dim] = min(uint64(count), math.MaxInt32/l.step[dim])
		}
		for at, dim := [3]uint64{}, 0; dim < len(at); count++ {
			if count > 0 && count%maxDispatches == 0 {
				if err := b.drain(); err != nil {
					return err
				}
			}
			if l.Cancelled.Load() {
				return core.ErrCancelled
			}
			var first, groups [3]uint64
			for i := range at {
				first[i], groups[i] = p.first[i]+at[i], min(p.groups[i]-at[i], most[i])
			}
			inputs := b.script.dispatch(p.pipeline, groups)
			for _, in := range p.Inputs {
				l.fill(inputs[in.Offset:][:in.Size], in, first)
			}
			for dim = 0; dim < len(at); dim++ {
				at[dim] += groups[dim]
				if at[dim] < p.groups[dim] {
					break
				}
				at[dim] = 0
			}
		}
	}
	b.endLaunch()
	return nil
}

// fill writes an input, for a dispatch that starts at some group.
func (l *launch) fill(to []byte, in spirv.Input, firstGroup [3]uint64) {
	var word uint64
	switch in.Kind {
	case spirv.InputValue:
		if in.Index < len(l.Args) {
			l.Args[in.Index].AppendValue(to[:0], in.Size)
			return
		}
		word = l.watch.extras[in.Index-len(l.Args)]
	case spirv.InputImage:
		image := l.Args[in.Index].Mem
		*(*ir.ImageDescriptor)(unsafe.Pointer(&to[0])) = image.Image.Descriptor(l.addressOf(image))
		return
	case spirv.InputBuffer:
		word = l.addressOf(l.Args[in.Index].Mem)
	case spirv.InputProgram:
		word = l.k.address
	case spirv.InputPrintf:
		word = l.printf.deviceAddress()
	case spirv.InputRecords:
		word = l.watch.records.deviceAddress()
	case spirv.InputAlarm:
		word = l.watch.alarm
	case spirv.InputQuery:
		word = l.answer(in.Query, in.Index, firstGroup[in.Index])
	}
	(&core.Arg{Word: word}).AppendValue(to[:0], in.Size)
}

func (l *launch) addressOf(m *core.Mem) uint64 {
	if m == nil {
		return 0
	}
	memory, offset := m.On(l.k.d)
	return memory.(*bufferMemory).deviceAddress() + offset
}

func (l *launch) answer(q ir.Query, dim int, firstGroup uint64) uint64 {
	switch q {
	case ir.GlobalID:
		return l.Offset[dim] + firstGroup*l.step[dim]
	case ir.GroupID:
		return firstGroup
	case ir.GlobalSize:
		return l.Global[dim]
	case ir.EnqueuedLocalSize:
		return l.step[dim]
	case ir.NumGroups:
		return l.Groups()[dim]
	case ir.GlobalOffset:
		return l.Offset[dim]
	}
	return uint64(l.Dims)
}
