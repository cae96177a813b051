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

// thread is the memory that one goroutine needs to run kernels. It is a pool.Thread.
type thread struct {
	workspace hostmem.Block // see package abi
	scratch   int64         // where in the workspace the header is
	stack     hostmem.Block
	printf    printfBuffer
	machine   *interp.Machine
	round     tune.Round
	launch    launch // of the goroutine that has taken the thread

	nextFaultCheck uint64 // on core.Now's clock
}

func newThread() *thread { return &thread{} }

func (t *thread) header() *abi.Header {
	return (*abi.Header)(unsafe.Pointer(&t.workspace.Bytes[t.scratch]))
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
	}
}

func (t *thread) Free() {
	t.workspace.Free()
	t.stack.Free()
	t.printf.Free()
}
