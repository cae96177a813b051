package core

import "math/bits"

// Rect places a box within linear memory. Origin[0] and the pitches are in
// bytes; a zero pitch means tightly packed.
type Rect struct {
	Origin               [3]uint64
	RowPitch, SlicePitch uint64
}

// box is a Rect that has been checked against its region and its memory.
type box struct {
	start, span          uint64 // from the first byte to past the last
	rowPitch, slicePitch uint64
}

// checkedSum adds up products, given as pairs, and reports overflow.
func checkedSum(factors ...uint64) (sum uint64, ok bool) {
	var overflow uint64
	for i := 0; i < len(factors); i += 2 {
		high, low := bits.Mul64(factors[i], factors[i+1])
		var carry uint64
		sum, carry = bits.Add64(sum, low, 0)
		overflow |= high | carry
	}
	return sum, overflow == 0
}

// resolve checks that a region of bytes, rows and slices lies within size bytes.
func (r Rect) resolve(region [3]uint64, size uint64) (box, error) {
	if region[0] == 0 || region[1] == 0 || region[2] == 0 {
		return box{}, Errorf(InvalidValue, "region %v is empty", region)
	}
	b := box{rowPitch: r.RowPitch, slicePitch: r.SlicePitch}
	if b.rowPitch == 0 {
		b.rowPitch = region[0]
	}
	plane, planeOK := checkedSum(b.rowPitch, region[1])
	if b.slicePitch == 0 {
		b.slicePitch = plane
	}
	if b.rowPitch < region[0] || b.slicePitch < plane {
		return box{}, Errorf(InvalidValue, "pitches %d and %d are too small for region %v", r.RowPitch, r.SlicePitch, region)
	}
	var startOK, spanOK bool
	b.start, startOK = checkedSum(r.Origin[0], 1, r.Origin[1], b.rowPitch, r.Origin[2], b.slicePitch)
	b.span, spanOK = checkedSum(region[0], 1, region[1]-1, b.rowPitch, region[2]-1, b.slicePitch)
	if !planeOK || !startOK || !spanOK || b.start > size || b.span > size-b.start {
		return box{}, Errorf(InvalidValue, "region %v at %v lies outside %d bytes", region, r.Origin, size)
	}
	return b, nil
}

// resolveBuffer adds the rule of the rectangular buffer commands that slices are whole rows.
func (r Rect) resolveBuffer(region [3]uint64, size uint64) (box, error) {
	b, err := r.resolve(region, size)
	if err == nil && b.slicePitch%b.rowPitch != 0 {
		return box{}, Errorf(InvalidValue, "slice pitch %d is no multiple of row pitch %d", b.slicePitch, b.rowPitch)
	}
	return b, err
}

func (b box) row(y, z uint64) uint64 { return b.start + y*b.rowPitch + z*b.slicePitch }

func copyBox(to []byte, toBox box, from []byte, fromBox box, region [3]uint64) {
	for z := range region[2] {
		for y := range region[1] {
			copy(to[toBox.row(y, z):][:region[0]], from[fromBox.row(y, z):])
		}
	}
}

// boxesOverlap reports whether two boxes of one region share a byte. The rows
// of each are in order, so one merge of the two decides it.
func boxesOverlap(a, b box, region [3]uint64) bool {
	if a.start+a.span <= b.start || b.start+b.span <= a.start {
		return false
	}
	rows := region[1] * region[2]
	for i, j := uint64(0), uint64(0); i < rows && j < rows; {
		switch p, q := a.row(i%region[1], i/region[1]), b.row(j%region[1], j/region[1]); {
		case p+region[0] <= q:
			i++
		case q+region[0] <= p:
			j++
		default:
			return true
		}
	}
	return false
}
