package hostmem

import (
	"math"
	"sync"
	"syscall"

	"github.com/trefoil/trefoil/internal/runtime/spans"
)

// largeBlocks packs the large blocks that have no mapping of their own. Each is
// whole pages, which are discarded with it, so that free ranges are always zero.
type largeBlocks struct {
	sync.Mutex
	regions
}

var large largeBlocks

func (l *largeBlocks) alloc(size int) (Block, error) {
	if size > math.MaxInt-pageSize {
		return Block{}, syscall.ENOMEM
	}
	l.Lock()
	defer l.Unlock()
	s, err := l.take(roundUp(size, pageSize), math.MaxInt)
	if err != nil {
		return Block{}, err
	}
	return Block{Bytes: bytesOf(s)[:size:size], span: s, isNew: true}, nil
}

func (l *largeBlocks) free(s *spans.Span[*region]) {
	discard(bytesOf(s))
	l.Lock()
	defer l.Unlock()
	l.heap.Give(s)
	if s.IsIdleRegion() {
		l.drop(s)
	}
}
