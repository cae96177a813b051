package core

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// ChecksFromEnvironment returns the options that TREFOIL_CHECK gives every program.
func ChecksFromEnvironment() (LoadOptions, error) {
	switch setting := os.Getenv("TREFOIL_CHECK"); setting {
	case "", "0":
		return LoadOptions{}, nil
	case "1", "races":
		return LoadOptions{Check: true, Races: setting == "races"}, nil
	case "off":
		return LoadOptions{Unchecked: true}, nil
	default:
		return LoadOptions{}, fmt.Errorf("TREFOIL_CHECK is %q, and must be off, 0, 1 or races", setting)
	}
}

// Describe gives the facts of a launch as package confine takes them. It uses the room that to.Args has.
func (l *Launch) Describe(to *confine.Launch, params []ir.KernelParam, subgroupSize int) {
	*to = confine.Launch{Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset, SubgroupSize: subgroupSize, Args: to.Args[:0]}
	for i := range params {
		from := &l.Args[i]
		arg := confine.Arg{Word: from.Word, Bytes: from.Bytes}
		switch m := from.Mem; {
		case params[i].Kind == ir.ParamLocal:
			arg.Size = from.Word
		case params[i].Kind == ir.ParamImage:
			d := m.Image.Descriptor(0)
			arg.Extents = [...]int32{d.Width, d.Height, d.Depth, d.ArraySize}
		case m != nil:
			arg.Before, arg.Size = l.objectOf(m)
			arg.Before += from.Word
			arg.IsReadOnly = m.Flags&MemReadOnly != 0 && (!l.WritesReadOnly || m.Flags&MemUseHostPtr != 0)
		}
		to.Args = append(to.Args, arg)
	}
}

// objectOf returns where a buffer lies in the object that its pointers may reach, and that object's size. A
// buffer that is made over shared virtual memory is only a pointer into the allocation, as the conformance tests assume.
func (l *Launch) objectOf(m *Mem) (offset, size uint64) {
	if l.Shared != 0 && m.Flags&MemUseHostPtr != 0 {
		allocation, offset := l.shared.find(hostmem.Address(m.Host()))
		if allocation != nil && offset+m.Size <= allocation.Size && allocation.hold() == nil {
			l.reached = append(l.reached, allocation)
			return offset, allocation.Size
		}
	}
	return 0, m.Size
}

// SharedMemory lists the allocations of shared virtual memory, any of which the kernel may reach.
// They last until the command ends, even if the host frees them, so that the kernel cannot write to their next owner's.
func (l *Launch) SharedMemory() (entries []confine.Entry) {
	if l.Shared == 0 {
		return nil
	}
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	count := l.shared.allocations.Len()
	entries, l.reached = make([]confine.Entry, 0, count), slices.Grow(l.reached, count)
	l.shared.allocations.Ascend(func(a sharedAllocation) bool {
		if a.mem.hold() == nil {
			l.reached = append(l.reached, a.mem)
			entries = append(entries, confine.Entry{Start: uint64(a.address), Size: a.mem.Size, IsReadOnly: a.mem.Flags&MemReadOnly != 0})
		}
		return true
	})
	return entries
}

// StrayError is the accesses of a launch that were kept from happening.
type StrayError struct{ Strays []confine.Stray }

func (e *StrayError) Error() string {
	lines := make([]string, len(e.Strays))
	for i := range e.Strays {
		lines[i] = e.Strays[i].String()
	}
	return "kernel " + e.Strays[0].Kernel + ": " + strings.Join(lines, "\n")
}

func hasStrayed(err error) bool {
	_, ok := errors.AsType[*StrayError](err)
	return ok
}

// takeStrays returns the failure that a launch's strays amount to, if any.
func (e *Event) takeStrays() error {
	if e.launch.Strays == nil {
		return nil
	}
	err := &StrayError{e.launch.Strays}
	e.launch.Strays = nil
	if tolerate := e.Context.opts.Tolerate; tolerate != nil {
		tolerate(e.kernel.Program, err)
		return nil
	}
	return err
}
