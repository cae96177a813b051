// Package spans keeps the books of an allocator: which ranges of its regions are lent, and
// which are free. It never touches the memory, so that may be a device's.
//
// Taking and giving take constant time, and free neighbours are joined at once. The method is
// TLSF's (Masmano and others, 2004): free ranges are listed by size, with a bitmap of the lists in use.
package spans

import "math/bits"

// Span is a range of a region. R is what the user knows a region by.
type Span[R any] struct {
	Region     R
	Start, End uint64

	isFree         bool
	below, above   *Span[R] // its neighbours in the region
	previous, next *Span[R] // in its list, while it is free
}

// Size returns the length of the range.
func (s *Span[R]) Size() uint64 { return s.End - s.Start }

// IsIdleRegion reports whether the span is free and is all of its region.
func (s *Span[R]) IsIdleRegion() bool { return s.isFree && s.below == nil && s.above == nil }

const (
	// Each doubling of the size has 1<<stepBits lists, so the sizes in a list differ by at most an eighth.
	stepBits = 3
	numLists = 64 << stepBits
)

// Heap is the free ranges of any number of regions. The zero value has none. It has no lock.
type Heap[R any] struct {
	lists    [numLists]*Span[R]
	occupied [numLists / 64]uint64 // a bit for each list
	spare    *Span[R]              // left over from a join, so that giving and taking in turn allocates nothing
}

// listFor returns the list of a size. Later lists hold larger sizes.
func listFor(size uint64) int {
	shift := max(bits.Len64(size)-1-stepBits, 0)
	return shift<<stepBits + int(size>>shift)
}

// Add makes a new region available. If the next Take is for no more than the region holds, it succeeds.
func (h *Heap[R]) Add(region R, start, end uint64) {
	h.link(&Span[R]{Region: region, Start: start, End: end})
}

// Remove forgets an idle region.
func (h *Heap[R]) Remove(idle *Span[R]) { h.unlink(idle) }

// Take lends a range of a size above zero. It returns nil if it finds no room.
func (h *Heap[R]) Take(size uint64) *Span[R] {
	list := listFor(size)
	s := h.lists[list]
	if s == nil || s.Size() < size {
		s = h.firstFrom(list + 1)
	}
	if s == nil {
		return nil
	}
	h.unlink(s)
	if s.Size() > size {
		rest := h.spare
		if rest == nil {
			rest = new(Span[R])
		}
		h.spare = nil
		*rest = Span[R]{Region: s.Region, Start: s.Start + size, End: s.End, below: s, above: s.above}
		if s.above != nil {
			s.above.below = rest
		}
		s.End, s.above = rest.Start, rest
		h.link(rest)
	}
	return s
}

// Give takes a range back. The span grows over its free neighbours, so if the
// range was the last in use of its region, the span becomes that idle region.
func (h *Heap[R]) Give(s *Span[R]) {
	if below := s.below; below != nil && below.isFree {
		h.unlink(below)
		s.Start, s.below = below.Start, below.below
	}
	if above := s.above; above != nil && above.isFree {
		h.unlink(above)
		s.End, s.above = above.End, above.above
		*above = Span[R]{}
		h.spare = above
	}
	if s.below != nil {
		s.below.above = s
	}
	if s.above != nil {
		s.above.below = s
	}
	h.link(s)
}

// firstFrom returns the head of the first list, from a given one on, that is not empty.
func (h *Heap[R]) firstFrom(list int) *Span[R] {
	for ; list < numLists; list = list&^63 + 64 {
		if later := h.occupied[list/64] >> (list % 64); later != 0 {
			return h.lists[list+bits.TrailingZeros64(later)]
		}
	}
	return nil
}

func (h *Heap[R]) link(s *Span[R]) {
	list := listFor(s.Size())
	s.isFree, s.next = true, h.lists[list]
	if s.next != nil {
		s.next.previous = s
	}
	h.lists[list] = s
	h.occupied[list/64] |= 1 << (list % 64)
}

func (h *Heap[R]) unlink(s *Span[R]) {
	list := listFor(s.Size())
	if s.next != nil {
		s.next.previous = s.previous
	}
	if s.previous != nil {
		s.previous.next = s.next
	} else {
		h.lists[list] = s.next
	}
	if h.lists[list] == nil {
		h.occupied[list/64] &^= 1 << (list % 64)
	}
	s.isFree, s.previous, s.next = false, nil, nil
}
