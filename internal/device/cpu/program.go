package cpu

import (
	"fmt"
	"sync"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/profile"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
	"github.com/trefoil/trefoil/internal/runtime/printf"
)

// maxPrivateMemory is the limit for the private arrays of one work-item.
const maxPrivateMemory = 4 << 20

// program is a linked module with its constant and global variables.
type program struct {
	device  *device
	module  *ir.Module
	opts    core.LoadOptions
	segment ir.Segment
	memory  hostmem.Block
	data    []byte // the segment, aligned within memory
	kernels []*kernel
}

func (d *device) Load(m *ir.Module, opts core.LoadOptions) (core.Executable, error) {
	if opts.Check || d.Check {
		return d.loadChecked(m, opts)
	}
	opts.Unchecked = opts.Unchecked || d.Unchecked
	p, err := d.load(m, opts)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (d *device) load(m *ir.Module, opts core.LoadOptions) (*program, error) {
	p := &program{device: d, module: m, opts: opts, segment: m.ProgramData(), kernels: make([]*kernel, len(m.Funcs))}
	// Kernels are prepared now, so that a limit fails the build and not a launch.
	for index, f := range m.Funcs {
		if f.IsKernel() {
			var err error
			p.kernels[index], err = p.prepare(index)
			if err != nil {
				return nil, err
			}
		}
	}
	if p.segment.Size > 0 {
		if uint64(p.segment.Size) > d.info.MaxAlloc {
			return nil, fmt.Errorf("program-scope variables of %d bytes exceed the limit of %d", p.segment.Size, d.info.MaxAlloc)
		}
		var err error
		p.memory, err = hostmem.Alloc(int(p.segment.Size + p.segment.Align))
		if err != nil {
			return nil, fmt.Errorf("cannot allocate %d bytes of program-scope variables: %w", p.segment.Size, err)
		}
		p.data = p.memory.Bytes[-hostmem.Address(p.memory.Bytes)&uintptr(p.segment.Align-1):]
		m.Initialise(p.segment, p.data, uint64(hostmem.Address(p.data)))
	}
	return p, nil
}

func (p *program) Kernel(index int) (core.KernelCode, error) { return p.kernels[index], nil }

func (p *program) Close() { p.memory.Free() }

// stringAt returns a string among the program's variables, for printf.
func (p *program) stringAt(address uint64) (string, bool) {
	return printf.StringAt(p.data, address-uint64(hostmem.Address(p.data)))
}

// kernel is a prepared kernel, with what its launches need to know of it.
type kernel struct {
	program *program
	module  *ir.Module // prepared
	index   int
	*ir.Func
	abi.Traits
	limits  abi.Limits
	args    abi.ArgLayout
	locals  ir.Segment
	private int64

	tuner       *tune.Tuner      // holds the machine code
	alwaysKnown []int            // parameters: see Config.Steady
	labeller    profile.Labeller // names the kernel to Go's profiler

	ungrouped func() *kernel // see inGroupsOf
	confiner  *confiner      // nil if the program is unchecked, and in the forms that it holds
}

func (p *program) prepare(index int) (k *kernel, err error) {
	defer pass.Catch(&err)
	m := p.module
	// Unoptimised and unchecked code for the interpreter is the reference that tests compare with.
	if !p.opts.Unoptimised || !p.opts.Unchecked || p.device.InstructionSet != Interpreter {
		m = opt.Prepare(m, index, opt.Options{KeepsStrays: !p.opts.Unchecked})
	}
	if p.opts.FlushDenormals && p.device.InstructionSet == Interpreter {
		m = flushDenormals(m, index)
	}
	k = p.newKernel(m, index)
	if k.private > maxPrivateMemory {
		return nil, &pass.LimitError{Func: k.Name, Limit: fmt.Sprintf("private memory, %d bytes a work-item", maxPrivateMemory)}
	}
	if !p.opts.Unchecked {
		k.confiner = &confiner{forms: map[*confine.Confined]*kernel{}}
	}
	return k, nil
}

func (p *program) newKernel(m *ir.Module, index int) *kernel {
	k := &kernel{program: p, module: m, index: index, Func: m.Funcs[index]}
	k.Traits, k.limits = abi.TraitsOf(k.module, index), abi.LimitsOf(k.Func)
	k.newTuner(tuningHost{k})
	k.ungrouped = sync.OnceValue(k.ungroup)
	k.args, k.locals = abi.LayOutArgs(m, index), k.module.LocalData(index)
	for _, reached := range k.module.Reach(index) {
		for _, s := range k.module.Funcs[reached].Slots {
			k.private += min(s.Size, maxPrivateMemory+1)
		}
	}
	return k
}

func (k *kernel) Info() core.KernelInfo {
	lanes := uint64(k.program.device.InstructionSet.lanes())
	return core.KernelInfo{
		MaxGroupSize: k.program.device.info.MaxGroupSize, GroupMultiple: lanes, SubgroupSize: lanes,
		LocalMemory: uint64(k.locals.Size), PrivateMemory: uint64(k.private),
	}
}

// globalAddresses returns the address of each global, or for a local one its offset in local memory.
func (k *kernel) globalAddresses() []uint64 {
	addresses := make([]uint64, len(k.module.Globals))
	for i, g := range k.module.Globals {
		if g.Space == ir.Local {
			addresses[i] = uint64(k.locals.Offsets[i])
		} else {
			addresses[i] = uint64(hostmem.Address(k.program.data)) + uint64(k.program.segment.Offsets[i])
		}
	}
	return addresses
}
