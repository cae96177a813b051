package cpu

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/check"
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
	name string
	code core.KernelCode
	info core.KernelInfo

	// A program that TREFOIL_CHECK is forced on may never look at its errors.
	prints  bool
	mu      sync.Mutex
	printed string
}

func (d *device) loadChecked(m *ir.Module, opts core.LoadOptions) (_ core.Executable, err error) {
	defer pass.Catch(&err)
	instrumented, kernels := check.Instrument(m, opts.Races || d.Races)
	opts.Unchecked = true // its own tests do that job too
	executable, err := d.load(instrumented, opts)
	if err != nil {
		return nil, err
	}
	p := &checkedProgram{executable, make([]*checkedKernel, len(kernels))}
	for index, k := range kernels {
		if k == nil {
			continue
		}
		code, err := executable.Kernel(index)
		if err != nil {
			p.Close()
			return nil, err
		}
		info := code.Info()
		info.LocalMemory = uint64(m.LocalData(index).Size) // shadows do not count against the device's limit
		p.kernels[index] = &checkedKernel{Kernel: k, name: m.Funcs[index].Name, code: code, info: info, prints: d.Check}
	}
	return p, nil
}

func (p *checkedProgram) Kernel(index int) (core.KernelCode, error) { return p.kernels[index], nil }

func (k *checkedKernel) Info() core.KernelInfo { return k.info }

func (k *checkedKernel) Run(l *core.Launch) error {
	own := l.Args
	run := &check.Launch{
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset,
		Memory: func(param int) check.Memory { return memoryOf(own[param]) },
	}
	l.Args = slices.Clip(own)
	defer func() { l.Args = own }()
	var records []byte
	for _, extra := range k.Extras {
		word := k.Value(extra, run)
		if extra.Kind != check.Number {
			block, err := hostmem.Alloc(int(word) + 1)
			if err != nil {
				return core.Errorf(core.OutOfHostMemory, "cannot allocate %d bytes for checked mode: %w", word, err)
			}
			defer block.Free()
			word = uint64(hostmem.Address(block.Bytes))
			if extra.Kind == check.Records {
				records = block.Bytes
			}
		}
		l.Args = append(l.Args, core.Arg{Word: word})
	}
	err := k.code.Run(l)
	if findings := k.Findings(records, run); findings != nil && !l.Cancelled.Load() { // a stopped kernel may leave half a record
		err = fmt.Errorf("kernel %s: %w", k.name, findings)
		k.print(err.Error())
	}
	return err
}

func memoryOf(arg core.Arg) check.Memory {
	if arg.Mem == nil {
		return check.Memory{Size: arg.Word}
	}
	return check.Memory{
		Size: arg.Mem.Size - arg.Word, Address: (uint64(hostmem.Address(arg.Mem.Host())) + arg.Word) % core.BaseAlign,
		ReadOnly: arg.Mem.Flags&core.MemReadOnly != 0, WriteOnly: arg.Mem.Flags&core.MemWriteOnly != 0,
	}
}

// print writes a report on standard error, unless it repeats the kernel's last.
func (k *checkedKernel) print(report string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.prints && report != k.printed {
		fmt.Fprintln(os.Stderr, "trefoil:", report)
		k.printed = report
	}
}
