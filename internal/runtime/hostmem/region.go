package hostmem

import (
	"errors"

	"github.com/trefoil/trefoil/internal/runtime/spans"
)

const minRegionSize = 1 << 20

var errLimit = errors.New("too little would be left of the memory that the process may have (ulimit -v, ulimit -d)")

// region is a mapping that blocks are packed into. It has guards at its ends only.
type region struct {
	mapping []byte
	pages   []page // only for small blocks
}

// regions is some regions with their free ranges. It has no lock.
type regions struct {
	heap   spans.Heap[*region]
	mapped int // bytes
}

func bytesOf(s *spans.Span[*region]) []byte { return s.Region.mapping[s.Start:s.End:s.End] }

// take lends size bytes, if need be from a new region of at most maxRegionSize.
func (r *regions) take(size, maxRegionSize int) (*spans.Span[*region], error) {
	if s := r.heap.Take(uint64(size)); s != nil {
		return s, nil
	}
	// Regions grow with what is held, so that they stay few, and shrink again where memory is short.
	wanted := min(max(r.mapped/8, minRegionSize), maxRegionSize)
	mapping, err := mapRegion(max(wanted, size))
	for err != nil && wanted > max(size, minRegionSize) {
		wanted /= 2
		mapping, err = mapRegion(max(wanted, size))
	}
	if err != nil {
		return nil, err
	}
	r.mapped += len(mapping)
	r.heap.Add(&region{mapping: mapping}, uint64(padding(mapping, Align)), uint64(len(mapping)))
	return r.heap.Take(uint64(size)), nil
}

func mapRegion(size int) ([]byte, error) {
	if !leavesRoom(size, Limit()) {
		return nil, errLimit
	}
	return mapGuarded(size, false)
}

// drop unmaps an idle region.
func (r *regions) drop(idle *spans.Span[*region]) {
	r.heap.Remove(idle)
	r.mapped -= len(idle.Region.mapping)
	unmap(idle.Region.mapping)
}
