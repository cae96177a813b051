// Package hostmem allocates memory that kernels use. It lies outside the Go
// heap, so C programs may keep pointers into it, and an unchecked kernel's stray
// write does not land in the collector's books. The caller owns a Block until Free.
//
// A large block has a mapping to itself, between guards, while there are few of them.
// Other blocks are packed into regions, since Linux allows a process only 65,530 mappings.
// Freed memory returns to the system within a second.
package hostmem

import (
	"os"
	"time"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/spans"
)

// Align is the alignment of every block: that of the widest OpenCL type.
const Align = 128

const (
	// Blocks up to maxSmall bytes share pages, since a mapping each would cost a system call and a page.
	maxSmall = 32 << 10
	// spareLife is how long freed memory is kept from the system.
	spareLife = time.Second
)

var pageSize = os.Getpagesize()

// Block is an allocation. Its content is zero at first.
type Block struct {
	Bytes     []byte
	mapping   []byte               // if it has one to itself
	span      *spans.Span[*region] // otherwise
	isNew     bool                 // its pages are not resident yet
	isTouched bool                 // see TouchSoon
}

// Address returns the address of a slice's first byte.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// Alloc returns a block of size bytes. Where the process's memory is limited,
// it fails while the Go runtime still has room to go on.
func Alloc(size int) (Block, error) {
	b, err := alloc(size)
	if err != nil {
		releaseIdle()
		return alloc(size)
	}
	return b, nil
}

func alloc(size int) (Block, error) {
	if size <= maxSmall {
		return small.alloc(size)
	}
	if b, ok := takeSpare(size); ok {
		return b, nil
	}
	if mayStandAlone(size) {
		if b, err := AllocGuarded(size); err == nil {
			return b, nil
		}
	}
	return large.alloc(size)
}

// Free gives the block back, and empties it. An empty block may be freed.
func (b *Block) Free() {
	if b.isTouched {
		stopTouching(b.Bytes)
	}
	switch size := len(b.Bytes); {
	case b.Bytes == nil:
	case size > maxSmall && size <= maxSpareSize:
		keepSpare(Block{Bytes: b.Bytes, mapping: b.mapping, span: b.span})
	default:
		b.release()
	}
	*b = Block{}
}

func (b *Block) release() {
	switch {
	case b.mapping != nil:
		releaseGuarded(b.mapping)
	case len(b.Bytes) <= maxSmall:
		small.free(b.span)
	default:
		large.free(b.span)
	}
}

// releaseIdle gives the system all the memory that is kept for reuse.
func releaseIdle() {
	releaseSpares()
	small.sweep()
}

func padding(b []byte, align int) int { return int(-Address(b) & uintptr(align-1)) }

func roundUp(size, unit int) int { return (size + unit - 1) &^ (unit - 1) }
