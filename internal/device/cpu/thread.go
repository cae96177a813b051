package cpu

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir/interp"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// keptBlockSize is the largest block that a thread keeps between launches.
const keptBlockSize = 16 << 20

// minBlockSize saves mapping a block again for each kernel that needs a little more.
const minBlockSize = 64 << 10

// thread is the memory that one goroutine needs to run kernels.
type thread struct {
	block   hostmem.Block // see abi.Header
	scratch int64         // where in block the header is
	stack   hostmem.Block
	printf  printfBuffer
	machine *interp.Machine
	round   round
	launch  launch // of the goroutine that has taken the thread

	tinyJobs       uint
	nextFaultCheck uint64 // on core.Now's clock
}

func (t *thread) header() *abi.Header {
	return (*abi.Header)(unsafe.Pointer(&t.block.Bytes[t.scratch]))
}

// reserve makes a block hold at least size bytes. Its content may be lost.
func reserve(b *hostmem.Block, size int64) (err error) {
	if int64(len(b.Bytes)) >= size {
		return nil
	}
	b.Free()
	*b, err = hostmem.AllocGuarded(int(max(size, minBlockSize)))
	if err != nil {
		return core.Errorf(core.OutOfHostMemory, "cannot allocate %d bytes of private and local memory: %w", size, err)
	}
	return nil
}

func (t *thread) trim() {
	t.printf.trim()
	if len(t.block.Bytes) > keptBlockSize {
		t.block.Free()
	}
}
