package hostmem

import (
	"sync"
	"time"

	"github.com/trefoil/trefoil/internal/runtime/spans"
)

const (
	// A buffer of a few bytes costs more on the Go heap than here. With regions this
	// small, that heap cannot use up its headroom between two checks of the process's limit.
	maxSmallRegionSize = 16 << 20
	// maxUnswept is how much may be freed before a sweep comes early, which keeps down the
	// peak of a program that goes on to large blocks.
	maxUnswept = 64 << 20
)

// page is the state of a page of small blocks.
type page struct {
	blocks  uint16 // that lie on it
	isDirty bool   // its free bytes may not be zero
}

// smallBlocks packs small blocks. A freed one stays resident for the next, until
// a sweep discards the pages that no block lies on and unmaps the idle regions.
type smallBlocks struct {
	sync.Mutex
	regions
	// unswept is the regions where a block has been freed since the last sweep, each with the last such span.
	unswept      map[*region]*spans.Span[*region]
	unsweptBytes int // freed since then, less what has been taken again
	timer        *time.Timer
}

var small smallBlocks

// pagesOf returns the first page that a span lies on, and the one after its last.
func pagesOf(s *spans.Span[*region]) (first, end int) {
	return int(s.Start) / pageSize, int(s.End-1)/pageSize + 1
}

func (b *smallBlocks) alloc(size int) (Block, error) {
	b.Lock()
	s, err := b.take(roundUp(max(size, 1), Align), maxSmallRegionSize)
	if err != nil {
		b.Unlock()
		return Block{}, err
	}
	r := s.Region
	if r.pages == nil {
		r.pages = make([]page, len(r.mapping)/pageSize+1)
	}
	isDirty := false
	for i, end := pagesOf(s); i < end; i++ {
		r.pages[i].blocks++
		isDirty = isDirty || r.pages[i].isDirty
	}
	if isDirty {
		b.unsweptBytes = max(b.unsweptBytes-int(s.Size()), 0)
	}
	b.Unlock()
	if isDirty {
		clear(bytesOf(s))
	}
	return Block{Bytes: bytesOf(s)[:size:size], span: s}, nil
}

func (b *smallBlocks) free(s *spans.Span[*region]) {
	b.Lock()
	defer b.Unlock()
	r := s.Region
	for i, end := pagesOf(s); i < end; i++ {
		r.pages[i].blocks--
		r.pages[i].isDirty = true
	}
	b.unsweptBytes += int(s.Size())
	b.heap.Give(s)
	if b.unswept == nil {
		b.unswept = map[*region]*spans.Span[*region]{}
		b.timer = time.AfterFunc(spareLife, b.sweep)
	}
	b.unswept[r] = s
	if b.unsweptBytes > maxUnswept {
		b.sweepLocked()
	}
}

func (b *smallBlocks) sweep() {
	b.Lock()
	defer b.Unlock()
	b.sweepLocked()
}

func (b *smallBlocks) sweepLocked() {
	if b.unswept == nil {
		return
	}
	for r, lastFreed := range b.unswept {
		if lastFreed.IsIdleRegion() {
			b.drop(lastFreed)
		} else {
			r.discardIdlePages()
		}
	}
	b.timer.Stop()
	b.unswept, b.unsweptBytes = nil, 0
}

// discardIdlePages takes one system call for each run of dirty pages without a block.
func (r *region) discardIdlePages() {
	for first := 0; first < len(r.pages); {
		end := first
		for ; end < len(r.pages) && r.pages[end] == (page{isDirty: true}); end++ {
			r.pages[end].isDirty = false
		}
		if end > first {
			discard(r.mapping[first*pageSize : min(end*pageSize, len(r.mapping))])
		}
		first = end + 1
	}
}
