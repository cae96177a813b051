// Package hostmem allocates memory that kernels use. It lies outside the Go
// heap, so C programs may keep pointers into it, and a kernel's stray write
// does not land in the collector's books. The caller owns a Block until Free.
package hostmem

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Align is the alignment of every block: that of the widest OpenCL type.
const Align = 128

const (
	// Blocks up to maxPooled bytes are cut from chunks and reused, since a
	// mapping each would cost a system call and a page.
	maxPooled = 32 << 10
	chunkSize = 1 << 20
	hugePage  = 2 << 20
	// Large blocks start at different multiples of colourStep, or equal
	// indices into several of them would fight over one cache set.
	colourStep = 4096 + 3*Align
	colours    = 10
)

// Block is an allocation. Its content is zero at first.
type Block struct {
	Bytes     []byte
	mapping   []byte // nil for a pooled block
	isNew     bool   // mapped for this use
	isTouched bool   // see TouchSoon
}

var (
	nextColour atomic.Uint32
	pool       struct {
		sync.Mutex
		chunk []byte
		free  [16][][]byte // by logarithm of the size
	}
)

// Address returns the address of a slice's first byte.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// Alloc returns a block of size bytes.
func Alloc(size int) (Block, error) {
	if size <= maxPooled {
		return allocPooled(size)
	}
	if b, ok := takeSpare(size); ok {
		return b, nil
	}
	slack, skip := 0, 0
	if size >= hugePage {
		slack, skip = hugePage, int(nextColour.Add(1)%colours)*colourStep
	}
	mapping, err := mapGuarded(size+slack+skip, slack != 0)
	if err != nil && releaseSpares() {
		mapping, err = mapGuarded(size+slack+skip, slack != 0)
	}
	if err != nil {
		return Block{}, err
	}
	skip += padding(mapping, max(slack, Align))
	return Block{Bytes: mapping[skip : skip+size : skip+size], mapping: mapping, isNew: true}, nil
}

func padding(b []byte, align int) int { return int(-Address(b) & uintptr(align-1)) }

func sizeClass(size int) int { return bits.Len(uint(max(size, Align) - 1)) }

func allocPooled(size int) (Block, error) {
	class := sizeClass(size)
	pool.Lock()
	defer pool.Unlock()
	if free := pool.free[class]; len(free) > 0 {
		b := free[len(free)-1][:size]
		pool.free[class] = free[:len(free)-1]
		clear(b)
		return Block{Bytes: b}, nil
	}
	if len(pool.chunk) < 1<<class {
		chunk, err := mapGuarded(chunkSize, false)
		if err != nil {
			return Block{}, err
		}
		pool.chunk = chunk[padding(chunk, Align):]
	}
	b := pool.chunk[: size : 1<<class]
	pool.chunk = pool.chunk[1<<class:]
	return Block{Bytes: b}, nil
}

// Free gives the block back, and empties it. An empty block may be freed.
func (b *Block) Free() {
	if b.isTouched {
		stopTouching(b.Bytes)
	}
	switch {
	case len(b.Bytes) > maxSpareSize:
		unmap(b.mapping)
	case b.mapping != nil:
		keepSpare(Block{Bytes: b.Bytes, mapping: b.mapping})
	case b.Bytes != nil:
		class := sizeClass(cap(b.Bytes))
		pool.Lock()
		pool.free[class] = append(pool.free[class], b.Bytes)
		pool.Unlock()
	}
	*b = Block{}
}
