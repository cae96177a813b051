package cpu

import (
	"runtime"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
	"github.com/trefoil/trefoil/internal/runtime/printf"
)

// Generated code cannot call back to have a full buffer emptied. So each thread has a printf
// buffer of its own, which it empties after each piece of a job, and which is far larger than
// a piece is likely to fill. Only the pages that have been written take up memory.

// keptPrintfBytes is the most of its buffer that a thread may have touched, and keep it between launches.
const keptPrintfBytes = 2 << 20

// printfBuffer is a thread's buffer. It is empty between pieces.
type printfBuffer struct {
	hostmem.Block
	touched int
}

// printfCapacity returns a size at which all threads' buffers together hold a quarter of the memory.
func (d *device) printfCapacity() int {
	most := uint64(printf.MaxCapacity)
	if runtime.GOOS != "linux" {
		most = 64 << 20 // it comes from the Go heap, which counts untouched pages too
	}
	return int(min(max(d.info.GlobalMemory/4/uint64(d.info.ComputeUnits), core.PrintfBufferSize), most))
}

// printfBufferOf returns the address of a thread's buffer, or 0 if the kernel does not print.
func (l *launch) printfBufferOf(t *thread) (address uint64, err error) {
	if !l.kernel.Printf {
		return 0, nil
	}
	if b := &t.printf; b.Bytes == nil {
		b.Block, err = hostmem.Alloc(l.kernel.program.device.printfCapacity())
		if err != nil {
			b.Block, err = hostmem.Alloc(core.PrintfBufferSize)
		}
		if err != nil {
			return 0, core.Errorf(core.OutOfHostMemory, "cannot allocate the printf buffer: %w", err)
		}
		printf.Reset(b.Bytes)
	}
	return uint64(hostmem.Address(t.printf.Bytes)), nil
}

// print empties a thread's buffer into the launch's output.
func (l *launch) print(t *thread) {
	b := &t.printf
	if !l.kernel.Printf || printf.IsEmpty(b.Bytes) {
		return
	}
	b.touched = max(b.touched, printf.Extent(b.Bytes))
	l.printing.Lock()
	defer l.printing.Unlock()
	l.Print(b.Bytes, l.kernel.program.stringAt)
	printf.Reset(b.Bytes)
}

// forget clears the records that have been printed. They would show through one that a faulty kernel left unfinished.
func (b *printfBuffer) forget() {
	if b.touched > 0 {
		clear(b.Bytes[printf.HeaderSize:b.touched])
		b.touched = 0
	}
}

func (b *printfBuffer) trim() {
	if b.touched > keptPrintfBytes {
		b.Free()
		b.touched = 0
	}
}
