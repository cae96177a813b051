package core

import (
	"math"
	"slices"
)

// defaultGroupSize is the most work-items in a group whose size we choose.
const defaultGroupSize = 256

// Launch enqueues a kernel with args, one for each parameter, which must not
// change afterwards; k.Args() will do. Entries of r past r.Dims are ignored,
// and a Local of all zeros leaves the choice to us.
func (q *Queue) Launch(k *Kernel, args []Arg, r NDRange, opts Enqueue) (*Event, error) {
	return q.launch(CommandNDRangeKernel, k, args, r, opts)
}

// Task enqueues a kernel as one work-item.
func (q *Queue) Task(k *Kernel, args []Arg, opts Enqueue) (*Event, error) {
	return q.launch(CommandTask, k, args, NDRange{Dims: 1, Global: [3]uint64{1}, Local: [3]uint64{1}}, opts)
}

func (q *Queue) launch(t CommandType, k *Kernel, args []Arg, r NDRange, opts Enqueue) (*Event, error) {
	if k.Program.Context != q.Context {
		return nil, Errorf(InvalidContext, "kernel %s and the queue belong to different contexts", k.Name)
	}
	code, err := k.codeFor(q.Device)
	if err != nil {
		return nil, err
	}
	for i := range args {
		if !args[i].set {
			return nil, k.argError(InvalidKernelArgs, i, "it has not been set")
		}
		if m := args[i].Mem; m != nil && m.byAddress && !q.Device.SharesMemory() {
			return nil, k.argError(InvalidOperation, i, "%w", q.Device.checkSharesMemory())
		}
	}
	info := code.Info()
	if err := k.completeRange(&r, q.Device, code, info); err != nil {
		return nil, err
	}
	if size := k.localMemory(info, args); size > q.Device.LocalMemory {
		return nil, Errorf(OutOfResources, "kernel %s needs %d bytes of local memory, and the device has %d", k.Name, size, q.Device.LocalMemory)
	}
	e := spareEvents.Get().(*Event)
	e.Type = t
	if min(r.Global[0], r.Global[1], r.Global[2]) > 0 {
		e.kernel, e.code = k, code
		e.launch = Launch{
			NDRange: r, Args: args, Units: q.Device.ComputeUnits, NeverCancelled: q.Context.opts.NeverCancels,
			Output: q.Context.opts.Output, Shared: q.Context.shared.largest.Load(), Owner: q.Context.number, shared: &q.Context.shared,
			WritesReadOnly: q.Context.opts.Tolerate != nil,
		}
	}
	return q.submit(e, opts)
}

// completeRange checks a range, and fills in what the user left open.
func (k *Kernel) completeRange(r *NDRange, d *Device, code KernelCode, info KernelInfo) error {
	if r.Dims < 1 || r.Dims > 3 {
		return Errorf(InvalidWorkDimension, "a launch has 1 to 3 dimensions, not %d", r.Dims)
	}
	chosen := false
	items := uint64(1)
	if slices.Contains(r.Global[:r.Dims], 0) { // however large the other sizes are
		items = 0
	}
	for dim := range 3 {
		if dim >= r.Dims {
			r.Global[dim], r.Local[dim], r.Offset[dim] = 1, 1, 0
			continue
		}
		chosen = chosen || r.Local[dim] != 0
		if r.Offset[dim] > math.MaxUint64-r.Global[dim] {
			return Errorf(InvalidGlobalOffset, "offset %d plus size %d overflows size_t", r.Offset[dim], r.Global[dim])
		}
		var ok bool
		items, ok = checkedSum(items, r.Global[dim])
		if !ok {
			return Errorf(InvalidGlobalWorkSize, "the number of work-items in %v overflows size_t", r.Global)
		}
	}
	required := [3]uint64{uint64(k.RequiredSize[0]), uint64(k.RequiredSize[1]), uint64(k.RequiredSize[2])}
	switch {
	case required[0] != 0 && !chosen && (r.Dims > 2 || required[2] == 1) && (r.Dims > 1 || required[1] == 1):
		r.Local = required
	case required[0] != 0 && r.Local != required:
		return Errorf(InvalidWorkGroupSize, "kernel %s requires a local size of %v, not %v", k.Name, required, r.Local)
	case !chosen:
		r.Local = chooseLocal(r.Global, d, info)
		isNarrow := r.Local[0] < min(info.GroupMultiple, r.Global[0])
		if u, ok := code.(Ungrouper); ok && isNarrow && u.PrefersGroupsOfOne() {
			r.Local = [3]uint64{1, 1, 1}
		}
	}
	return k.checkLocal(*r, d, info)
}

func (k *Kernel) checkLocal(r NDRange, d *Device, info KernelInfo) error {
	size := uint64(1)
	for dim, n := range r.Local {
		if n > d.MaxItemSizes[dim] {
			return Errorf(InvalidWorkItemSize, "local size %v exceeds the device's %v", r.Local, d.MaxItemSizes)
		}
		if n == 0 || k.UniformGroups && r.Global[dim]%n != 0 {
			return Errorf(InvalidWorkGroupSize, "local size %v does not divide global size %v", r.Local, r.Global)
		}
		size *= n
	}
	if size > info.MaxGroupSize {
		return Errorf(InvalidWorkGroupSize, "local size %v has more than the %d work-items that kernel %s allows", r.Local, info.MaxGroupSize, k.Name)
	}
	return nil
}

// chooseLocal returns the largest sizes that divide the global ones, first
// dimension first, preferring multiples of what the kernel likes.
func chooseLocal(global [3]uint64, d *Device, info KernelInfo) (local [3]uint64) {
	room := min(info.MaxGroupSize, defaultGroupSize)
	for dim, n := range global {
		step := uint64(1)
		if dim == 0 && n%info.GroupMultiple == 0 && room >= info.GroupMultiple {
			step = info.GroupMultiple
		}
		size := max(min(room, n, d.MaxItemSizes[dim])/step*step, 1)
		for n%size != 0 {
			size -= step
		}
		local[dim] = size
		room /= size
	}
	return local
}
