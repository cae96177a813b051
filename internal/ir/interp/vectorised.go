package interp

import (
	"encoding/binary"
	"fmt"

	"github.com/trefoil/trefoil/internal/ir"
)

// Vectorised is a kernel as the vectoriser leaves it, ready to be called in place of its machine
// code. If both give a wrong result the vector IR is wrong, and otherwise the machine back end is.
//
// Such a kernel is an ordinary function of one pointer. It loops over its work-items
// itself, and finds its launch and all its memory, private and local too, through that pointer.
//
// It is run as strictly as the IR allows: a lane that its mask leaves out touches no
// memory, whatever is unspecified is poison, and an estimate is no better than it must be.
// Any number of threads may call it at once.
type Vectorised struct{ program *program }

// DecodeVectorised readies a function of a verified module, and all that it calls.
func DecodeVectorised(m *ir.Module, kernel int) (*Vectorised, error) {
	if f := m.Funcs[kernel]; len(f.Params) != 1 || f.Params[0] != ir.PtrPrivate {
		return nil, fmt.Errorf("function %s must take just the private address of its block", f.Name)
	}
	p, err := decode(m, kernel, true)
	if err != nil {
		return nil, err
	}
	return &Vectorised{p}, nil
}

// Call runs the kernel on the block of memory at an address. It returns an error if the kernel faults.
func (v *Vectorised) Call(block uintptr) error {
	// To the scheduler, the whole function is the only work-item of a group.
	m := &Machine{program: v.program}
	launch := Launch{Args: [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(block))}}
	if err := m.prepare(&launch, [3]uint64{}, 1); err != nil {
		return err
	}
	for offset := uint64(0); offset < m.private.size; offset += 8 {
		*at[uint64](m.private.start + offset) = poison
	}
	return m.runItems(1, 1)
}

// needsLaunch reports whether an operation has a meaning only for a single work-item of a
// launch. The vectoriser must replace all these, since no machine has instructions for them.
func needsLaunch(op ir.Op) bool {
	switch op {
	case ir.OpWorkItem, ir.OpGlobalAddr, ir.OpPrintfBuffer, ir.OpInSpace, ir.OpBarrier, ir.OpSubgroupShuffle:
		return true
	}
	return false
}
