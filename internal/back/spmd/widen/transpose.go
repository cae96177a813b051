package widen

import (
	"cmp"
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file moves the windows of a cluster between memory, where each lane's
// words are together, and vectors that hold one word of every lane.

// shuffle returns the lanes of x followed by y that source names.
func (z *vectoriser) shuffle(x, y ir.Value, source func(i int) int) ir.Value {
	return z.Emit(ir.Inst{Op: ir.OpShuffle, Type: z.TypeOf(x), Args: [3]ir.Value{x, y, z.laneConstants(source)}})
}

// laneAddresses returns a way to get the address of a cluster's first word for a lane. One outside a mask gets the spare memory.
func (z *vectoriser) laneAddresses(c *plan.Cluster, mask ir.Value, part int) func(lane int) ir.Value {
	if !z.IsConst(mask, 1) {
		numberOf := z.spill(0, z.addressesOrSpare(c.Base, c.Low, mask, part))
		return func(lane int) ir.Value {
			return z.Convert(ir.OpIntToPtr, z.src.TypeOf(c.Base), numberOf(z.Int(ir.I32, int64(lane))))
		}
	}
	if s := z.Of[c.Base]; s.Kind == shape.Affine {
		return func(lane int) ir.Value { return z.PtrOffset(z.first(c.Base, part), c.Low+int64(lane)*s.Stride) }
	}
	base, offsets := z.scattered(c.Base, part)
	offsetOf := z.spill(0, offsets)
	var addresses [ir.MaxLen]ir.Value
	return func(lane int) ir.Value {
		if addresses[lane] == ir.None {
			addresses[lane] = z.PtrOffset(z.PtrAdd(base, offsetOf(z.Int(ir.I32, int64(lane)))), c.Low)
		}
		return addresses[lane]
	}
}

func (z *vectoriser) loadWindows(c *plan.Cluster, windows []window, addressOf func(lane int) ir.Value) []ir.Value {
	n, wordsType := z.Lanes, z.wideType(ir.I32)
	clusterWords := int(c.End-c.Low) / 4
	words := make([]ir.Value, clusterWords+2*4)
	for _, w := range windows {
		at := func(lane, word int) ir.Value { return z.PtrOffset(addressOf(lane), int64(4*(w.first+word))) }
		rows := make([]ir.Value, w.count)
		switch {
		case !w.dense:
			rows = z.loadQuads(func(lane int) ir.Value { return at(lane, 0) })
		case w.count == 1:
			rows[0] = z.reverse(z.Load(wordsType, at(n-1, 0), 1, 0))
		default:
			// The last lane's words past the cluster may be past the buffer.
			valid := n*w.count - max(w.first+w.count-clusterWords, 0)
			for r := range rows {
				rows[r] = z.maskedLoad(ir.I32, at(0, r*n), z.firstLanes(valid-r*n), 0)
			}
			rows = z.deinterleave(rows)
		}
		copy(words[w.first:], rows)
	}
	return words
}

func (z *vectoriser) storeWindows(c *plan.Cluster, windows []window, words []ir.Value, addressOf func(lane int) ir.Value) {
	n := z.Lanes
	for _, w := range windows {
		at := func(lane, word int) ir.Value { return z.PtrOffset(addressOf(lane), int64(4*(w.first+word))) }
		columns := words[w.first : w.first+w.count]
		switch {
		case w.isWhole && z.streams(c.Members[0]) && z.Of[c.Base].Kind == shape.Affine && z.Of[c.Base].Stride == int64(4*w.count) && !slices.Contains(columns, ir.None):
			z.storeStreaming(at(0, 0), z.interleave(columns)...)
		case !w.dense:
			z.storeQuads(columns, func(lane int) ir.Value { return at(lane, 0) })
		case w.count == 1:
			z.Store(at(n-1, 0), z.reverse(columns[0]), 1, 0)
		default:
			filled := make([]ir.Value, w.count)
			for i, x := range columns {
				filled[i] = cmp.Or(x, columns[0])
			}
			for r, row := range z.interleave(filled) {
				mask := z.ConstVector(z.maskType(), func(i int) uint64 { return truth(columns[(r*n+i)%w.count] != ir.None) })
				z.MaskedStore(at(0, r*n), row, mask, 0)
			}
		}
	}
}

// loadQuads returns four vectors, with the first to the fourth word at each lane's address.
func (z *vectoriser) loadQuads(addressOf func(lane int) ir.Value) []ir.Value {
	rows := make([]ir.Value, 4)
	for r := range rows {
		var quads []ir.Value
		for lane := r; lane < z.Lanes; lane += 4 {
			quads = append(quads, addressOf(lane))
		}
		rows[r] = z.EmitList(ir.Inst{Op: ir.OpLoadQuads, Type: z.wideType(ir.I32)}, quads...)
	}
	return z.transposeQuads(rows)
}

// storeQuads undoes loadQuads.
func (z *vectoriser) storeQuads(words []ir.Value, addressOf func(lane int) ir.Value) {
	rows := z.transposeQuads(words)
	for lane := range z.Lanes {
		z.StoreQuad(addressOf(lane), rows[lane%4], lane/4)
	}
}

func (z *vectoriser) reverse(x ir.Value) ir.Value {
	return z.shuffle(x, x, func(i int) int { return z.Lanes - 1 - i })
}

// transposeQuads transposes the 4x4 matrix in each quad of four vectors.
func (z *vectoriser) transposeQuads(rows []ir.Value) []ir.Value {
	n := z.Lanes
	singles := func(x, y ir.Value, high int) ir.Value {
		return z.shuffle(x, y, func(i int) int { return i&^3 + 2*high + i%4/2 + i%2*n })
	}
	out := make([]ir.Value, 4)
	for word := range out {
		top, bottom := singles(rows[0], rows[1], word/2), singles(rows[2], rows[3], word/2)
		out[word] = z.shuffle(top, bottom, func(i int) int { return i&^3 + word%2*2 + i%2 + i%4/2*n })
	}
	return out
}

// pick returns the words of some vectors, laid end to end, that source names.
func (z *vectoriser) pick(from []ir.Value, source func(i int) int) ir.Value {
	n := z.Lanes
	low, high := len(from), 0
	for i := range n {
		low, high = min(low, source(i)/n), max(high, source(i)/n)
	}
	if low == high {
		return z.shuffle(from[low], from[low], func(i int) int { return source(i) % n })
	}
	x := z.shuffle(from[low], from[low+1], func(i int) int { return (source(i) - low*n) % (2 * n) })
	for next := low + 2; next <= high; next++ {
		x = z.shuffle(x, from[next], func(i int) int {
			if source(i)/n == next {
				return n + source(i)%n
			}
			return i
		})
	}
	return x
}

// deinterleave takes three vectors, or a power of two, and returns every k-th word of them, for each start.
func (z *vectoriser) deinterleave(rows []ir.Value) []ir.Value {
	k := len(rows)
	out := make([]ir.Value, k)
	switch k {
	case 1:
		return rows
	case 3:
		for word := range out {
			out[word] = z.pick(rows, func(i int) int { return 3*i + word })
		}
		return out
	}
	for odd := range 2 {
		half := make([]ir.Value, k/2)
		for r := range half {
			half[r] = z.shuffle(rows[2*r], rows[2*r+1], func(i int) int { return 2*i + odd })
		}
		for word, x := range z.deinterleave(half) {
			out[2*word+odd] = x
		}
	}
	return out
}

// interleave undoes deinterleave.
func (z *vectoriser) interleave(columns []ir.Value) []ir.Value {
	k, n := len(columns), z.Lanes
	out := make([]ir.Value, k)
	switch k {
	case 1:
		return columns
	case 3:
		for r := range out {
			out[r] = z.pick(columns, func(i int) int { return (r*n+i)%3*n + (r*n+i)/3 })
		}
		return out
	}
	if k == 4 && n == 8 { // cheaper where shuffles keep to their quads
		rows := z.transposeQuads(columns)
		for r := range out {
			out[r] = z.shuffle(rows[r%2*2], rows[r%2*2+1], func(i int) int { return i/4*n + r/2*4 + i%4 })
		}
		return out
	}
	var halves [2][]ir.Value
	for word, x := range columns {
		halves[word%2] = append(halves[word%2], x)
	}
	even, odd := z.interleave(halves[0]), z.interleave(halves[1])
	for r := range out {
		out[r] = z.shuffle(even[r/2], odd[r/2], func(i int) int { return r%2*n/2 + i/2 + i%2*n })
	}
	return out
}
