package cpu

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/ir/interp"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// keptWorkspaceSize is the largest workspace that a thread keeps between launches.
const keptWorkspaceSize = 16 << 20

// minReserved saves mapping memory again for each kernel that needs a little more.
const minReserved = 64 << 10

const (
	// stackHeadroom is for the host's signal handlers, which may run on our stack.
	stackHeadroom = 256 << 10
	stackAlign    = 64
)

// thread is the memory that one goroutine needs to run kernels. It is a pool.Thread.
type thread struct {
	owner     uint64 // the only context whose data it may hold: see passTo
	workspace workspace
	scratch   int64 // where in the workspace the header is
	stack     stack
	printf    printfBuffer
	machine   *interp.Machine
	round     tune.Round
	yields    bool   // during this piece: see pool.Piece
	launch    launch // of the goroutine that has taken the thread

	nextFaultCheck uint64 // on core.Now's clock
}

// workspace is laid out as package abi says.
type workspace struct {
	hostmem.Block
	used int64 // the bytes at its start that may not be zero
}

// stack is what generated code runs on.
type stack struct {
	hostmem.Block
	used int64 // the bytes at its end that the code may have written
}

func newThread() *thread { return &thread{} }

func (t *thread) header() *abi.Header {
	return (*abi.Header)(unsafe.Pointer(&t.workspace.Bytes[t.scratch]))
}

// passTo readies the thread for a launch of some context. If the last was of another, it clears all that a kernel
// could read without writing it first. Only what has been used since the last change of owner is cleared.
func (t *thread) passTo(owner uint64) {
	if t.owner == owner {
		return
	}
	t.owner = owner
	clear(t.workspace.Bytes[:t.workspace.used])
	clear(t.stack.Bytes[int64(len(t.stack.Bytes))-t.stack.used:])
	t.workspace.used, t.stack.used = 0, 0
	clear(t.launch.arguments[:cap(t.launch.arguments)])
	t.printf.forget()
	if t.machine != nil {
		t.machine.Forget()
	}
}

func (w *workspace) reserve(size int64) error {
	if err := reserve(&w.Block, size); err != nil {
		w.used = 0
		return err
	}
	w.used = max(w.used, size)
	return nil
}

func (s *stack) reserve(size int64) error {
	size += 3 * stackAlign // for aligning the top, and for what package jit keeps there
	if err := reserve(&s.Block, size+stackHeadroom); err != nil {
		s.used = 0
		return err
	}
	s.used = max(s.used, size)
	return nil
}

func (s *stack) top() uintptr {
	return (hostmem.Address(s.Bytes) + uintptr(len(s.Bytes))) &^ (stackAlign - 1)
}

// reserve makes a workspace or a stack hold at least size bytes. Its content may be lost.
func reserve(b *hostmem.Block, size int64) (err error) {
	if int64(len(b.Bytes)) >= size {
		return nil
	}
	b.Free()
	*b, err = hostmem.AllocGuarded(int(max(size, minReserved)))
	if err != nil {
		return core.Errorf(core.OutOfHostMemory, "cannot allocate %d bytes of private and local memory: %w", size, err)
	}
	return nil
}

func (t *thread) Trim() {
	t.printf.trim()
	if len(t.workspace.Bytes) > keptWorkspaceSize {
		t.workspace.Free()
		t.workspace.used = 0
	}
}

func (t *thread) Free() {
	t.workspace.Free()
	t.stack.Free()
	t.printf.Free()
	t.launch.ledger.Free()
}
