package cl

import "github.com/trefoil/trefoil/internal/runtime/core"

// Range is the work-items of a launch, in one to three dimensions.
type Range struct{ global, local, offset extent }

type extent struct {
	dims  int
	sizes [3]int
}

func extentOf(sizes []int) extent {
	e := extent{dims: len(sizes)}
	copy(e.sizes[:], sizes)
	return e
}

// Global returns a range with that many work-items in each dimension, whose
// work-groups the device chooses. An empty range is allowed, and does nothing.
func Global(sizes ...int) Range { return Range{global: extentOf(sizes)} }

// Local returns the range with work-groups of that size.
func (r Range) Local(sizes ...int) Range {
	r.local = extentOf(sizes)
	return r
}

// Offset returns the range with global IDs that start there instead of at zero.
func (r Range) Offset(starts ...int) Range {
	r.offset = extentOf(starts)
	return r
}

func (r *Range) resolve() (core.NDRange, error) {
	items := core.NDRange{Dims: r.global.dims}
	switch {
	case items.Dims < 1 || items.Dims > 3:
		return items, errorf(ErrInvalidValue, "a range has 1 to 3 dimensions, not %d", items.Dims)
	case r.local.dims != 0 && r.local.dims != items.Dims, r.offset.dims != 0 && r.offset.dims != items.Dims:
		return items, errorf(ErrInvalidValue, "the local size and the offset need as many dimensions as the global size, which has %d", items.Dims)
	}
	for d := range items.Dims {
		global, local, offset := r.global.sizes[d], r.local.sizes[d], r.offset.sizes[d]
		if min(global, local, offset) < 0 || r.local.dims != 0 && local == 0 {
			return items, errorf(ErrInvalidValue, "dimension %d cannot have size %d, local size %d and offset %d", d, global, local, offset)
		}
		items.Global[d], items.Local[d], items.Offset[d] = uint64(global), uint64(local), uint64(offset)
	}
	return items, nil
}
