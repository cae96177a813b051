package hostmem

import (
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// Below minTouched bytes, the faults cost less than waking a thread.
	minTouched = 256 << 10
	// maxUntouched bounds the work that waits, and so the memory that is spent on buffers that are never used.
	maxUntouched = 32 << 20
	// touchStep is how much is done while Free may have to wait.
	touchStep = 64 << 10
)

var untouched struct {
	sync.Mutex
	parts   [][]byte // the first part of each block, which is still to do
	working bool
}

// TouchSoon has another core take a new block's page faults, which may cost
// more than the first kernel that writes it. The block can be used at once.
func (b *Block) TouchSoon() {
	if !b.isNew || len(b.Bytes) < minTouched || runtime.NumCPU() == 1 {
		return
	}
	untouched.Lock()
	defer untouched.Unlock()
	waiting := len(b.Bytes)
	for _, part := range untouched.parts {
		waiting += len(part)
	}
	if waiting > maxUntouched {
		return
	}
	if untouched.parts = append(untouched.parts, b.Bytes); !untouched.working {
		untouched.working = true
		go func() {
			for touchSome() {
			}
		}()
	}
}

// touchSome works backward, since the host tends to fill its buffers forward. It reports whether it found work.
func touchSome() bool {
	untouched.Lock()
	defer untouched.Unlock()
	last := len(untouched.parts) - 1
	if untouched.working = last >= 0; !untouched.working {
		return false
	}
	part := untouched.parts[last]
	start := max(len(part)-touchStep, 0) &^ (Align - 1)
	for at := start; at+4 <= len(part); at += os.Getpagesize() {
		atomic.AddUint32((*uint32)(unsafe.Pointer(&part[at])), 0) // a write that loses nobody else's
	}
	if untouched.parts[last] = part[:start]; start == 0 {
		untouched.parts = untouched.parts[:last]
	}
	return true
}

func stopTouching(b []byte) {
	untouched.Lock()
	defer untouched.Unlock()
	untouched.parts = slices.DeleteFunc(untouched.parts, func(part []byte) bool { return Address(part) == Address(b) })
}
