package cpu

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/core"
	"github.com/trefoil/trefoil/internal/hostmem"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/check"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

func checkFromEnvironment() (checks, races bool, err error) {
	switch setting := os.Getenv("TREFOIL_CHECK"); setting {
	case "", "0":
		return false, false, nil
	case "1", "races":
		return true, setting == "races", nil
	default:
		return false, false, fmt.Errorf("TREFOIL_CHECK is %q, and must be 0, 1 or races", setting)
	}
}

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
	defer opt.Catch(&err)
	instrumented, kernels := check.Instrument(m, opts.Races || d.Races)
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
	memory, err := hostmem.Alloc(8 * (k.RecordWords() + 1))
	if err != nil {
		return core.Errorf(core.OutOfHostMemory, "cannot allocate the records of checked mode: %w", err)
	}
	defer memory.Free()
	own := l.Args
	size := func(param int) uint64 {
		if mem := own[param].Mem; mem != nil {
			return mem.Size
		}
		return own[param].Word
	}
	l.Args = slices.Clip(own)
	defer func() { l.Args = own }()
	for _, extra := range k.Extras {
		var word uint64
		switch extra.Kind {
		case check.Size, check.Shadow:
			word = size(extra.Param)
		case check.Skew:
			if mem := own[extra.Param].Mem; mem != nil {
				word = uint64(hostmem.Address(mem.Host())) % core.BaseAlign
			}
		case check.ReadOnly:
			word = hasFlag(own[extra.Param].Mem, core.MemReadOnly)
		case check.WriteOnly:
			word = hasFlag(own[extra.Param].Mem, core.MemWriteOnly)
		case check.Stamps:
			word = check.StampsSize(l.Local[0] * l.Local[1] * l.Local[2])
		case check.LocalCells:
			word = extra.CellsSize(size(extra.Param))
		case check.GlobalCells:
			cells, err := hostmem.Alloc(int(extra.CellsSize(size(extra.Param))) + 1)
			if err != nil {
				return core.Errorf(core.OutOfHostMemory, "cannot allocate the memory for finding races: %w", err)
			}
			defer cells.Free()
			word = uint64(hostmem.Address(cells.Bytes))
		case check.Records:
			word = uint64(hostmem.Address(memory.Bytes))
		}
		l.Args = append(l.Args, core.Arg{Word: word})
	}
	err = k.code.Run(l)

	records := unsafe.Slice((*uint64)(unsafe.Pointer(&memory.Bytes[0])), k.RecordWords())
	if findings := k.Findings(records, check.Launch{Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset, Size: size}); findings != nil {
		err = fmt.Errorf("kernel %s: %w", k.name, findings)
		k.print(err.Error())
	}
	return err
}

func hasFlag(mem *core.Mem, flag core.MemFlags) uint64 {
	if mem == nil || mem.Flags&flag == 0 {
		return 0
	}
	return 1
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
