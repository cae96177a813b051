package hostmem

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// Below minTouched bytes, the faults cost less than waking a thread.
	minTouched = 256 << 10
	// maxTouched bounds the live blocks that are treated so, and thus the memory spent on buffers that are never used.
	maxTouched = 64 << 20
	// touchStep is how much is done while Free may have to wait.
	touchStep = 64 << 10
)

var untouched struct {
	sync.Mutex
	parts   [][]byte // the first part of each block, which is still to do
	working bool
	live    int // bytes of the blocks that have been taken on
}

// TouchSoon has another core take a new block's page faults, which may cost
// more than the first kernel that writes it. The block can be used at once.
func (b *Block) TouchSoon() {
	if !b.isNew || len(b.Bytes) < minTouched || runtime.NumCPU() == 1 {
		return
	}
	untouched.Lock()
	defer untouched.Unlock()
	if untouched.live+len(b.Bytes) > maxTouched {
		return
	}
	untouched.live, b.isTouched = untouched.live+len(b.Bytes), true
	untouched.parts = append(untouched.parts, b.Bytes)
	if !untouched.working {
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
	if last < 0 {
		untouched.working = false
		return false
	}
	part := untouched.parts[last]
	start := max(len(part)-touchStep, 0) &^ (Align - 1)
	for at := start; at+4 <= len(part); at += pageSize {
		atomic.AddUint32((*uint32)(unsafe.Pointer(&part[at])), 0) // a write that loses nobody else's
	}
	untouched.parts[last] = part[:start]
	if start == 0 {
		untouched.parts = untouched.parts[:last]
	}
	return true
}

func stopTouching(b []byte) {
	untouched.Lock()
	defer untouched.Unlock()
	untouched.live -= len(b)
	untouched.parts = slices.DeleteFunc(untouched.parts, func(part []byte) bool { return Address(part) == Address(b) })
}
