package cpu

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/check"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// checkedProgram is an instrumented program, which the rest of the device runs like any other.
type checkedProgram struct {
	core.Executable
	kernels []*checkedKernel
}

type checkedKernel struct {
	*check.Kernel
	code *kernel
	info core.KernelInfo

	mu      sync.Mutex
	printed string
}

func (d *device) loadChecked(m *ir.Module, opts core.LoadOptions) (_ core.Executable, err error) {
	defer pass.Catch(&err)
	instrumented, kernels := check.Instrument(m, opts.Races || d.Races)
	opts.Unchecked = false
	executable, err := d.load(instrumented, opts)
	if err != nil {
		return nil, err
	}
	p := &checkedProgram{executable, make([]*checkedKernel, len(kernels))}
	for index, k := range kernels {
		if k != nil {
			code := executable.kernels[index]
			code.confiner.traced = k.Traced
			info := code.Info()
			info.LocalMemory = uint64(m.LocalData(index).Size) // shadows do not count against the device's limit
			p.kernels[index] = &checkedKernel{Kernel: k, code: code, info: info}
		}
	}
	return p, nil
}

func (p *checkedProgram) Kernel(index int) (core.KernelCode, error) { return p.kernels[index], nil }

func (k *checkedKernel) Info() core.KernelInfo { return k.info }

func (k *checkedKernel) Run(l *core.Launch) error {
	own, facts := l.Args, &confine.Launch{}
	defer func() { l.Args = own }()
	l.WritesReadOnly = false
	l.Describe(facts, k.code.Kernel.Params[:len(own)], int(k.info.SubgroupSize))
	for i, arg := range own {
		if m := arg.Mem; m != nil {
			facts.Args[i].IsWriteOnly, facts.Args[i].Start = m.Flags&core.MemWriteOnly != 0, uint64(hostmem.Address(m.Host()))%core.BaseAlign
		}
	}
	l.Args = slices.Clip(own)
	for _, word := range k.AppendExtras(nil, facts, confine.Table{}) {
		l.Args = append(l.Args, core.Arg{Word: word})
	}
	for _, param := range k.OwnMemory {
		size := l.Args[param].Word
		block, err := hostmem.Alloc(int(size) + 1)
		if err != nil {
			return core.Errorf(core.OutOfHostMemory, "cannot allocate %d bytes for checked mode: %w", size, err)
		}
		defer block.Free()
		l.Args[param].Word = uint64(hostmem.Address(block.Bytes))
	}
	err := k.code.Run(l)
	// Strays that are left in the launch might be tolerated.
	if mistakes := k.Mistakes(l.Strays, facts); len(mistakes) > 0 {
		err = &core.StrayError{Strays: mistakes}
		k.print(err.Error())
	}
	l.Strays = nil
	return err
}

// print writes a report on standard error, unless it repeats the kernel's last.
// A program that TREFOIL_CHECK is forced on may never look at its errors.
func (k *checkedKernel) print(report string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.code.program.device.Check && report != k.printed {
		fmt.Fprintln(os.Stderr, "trefoil:", report)
		k.printed = report
	}
}
