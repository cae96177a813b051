package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file moves clusters of bytes or half words at a small stride, such as
// RGB pixels, as whole words that are then shuffled and shifted into place.

// run is the memory of a cluster's lanes, which may go down.
type run struct {
	start ir.Value
	pitch int
	rank  func(lane int) int // its place in memory, and the reverse
}

func (z *vectoriser) runOf(c *plan.Cluster, firstLane ir.Value) run {
	address := z.Of[c.Base]
	r := run{z.PtrOffset(firstLane, c.Low), int(address.Pitch()), func(lane int) int { return lane }}
	if last := z.Lanes - 1; address.Stride < 0 {
		r.start, r.rank = z.PtrOffset(r.start, int64(last)*address.Stride), func(lane int) int { return last - lane }
	}
	return r
}

func (z *vectoriser) laneConstants(lane func(i int) int) ir.Value {
	return z.ConstVector(z.wideType(ir.I32), func(i int) uint64 { return uint64(lane(i)) })
}

func (z *vectoriser) firstLanes(count int) ir.Value {
	return z.ConstVector(z.maskType(), func(i int) uint64 { return truth(i < count) })
}

// placeOf returns a member's offset in its cluster, and its size.
func placeOf(c *plan.Cluster, f *ir.Func, member ir.Value) (offset, size int) {
	_, at := analysis.SplitOffset(f, f.At(member).Address())
	return int(at - c.Low), f.AccessType(member).Size()
}

func (z *vectoriser) loadBytes(c *plan.Cluster) {
	f, address := z.src, z.Of[c.Base]
	guessed := address
	guessed.Kind = shape.Affine
	isLikely := c.IsApart && address.Kind == shape.Likely && plan.IsByteStride(guessed, 1) && c.End-c.Low <= address.Pitch()
	for _, member := range c.Members {
		switch {
		case !c.IsApart:
			z.note(member, "load"+isStrided)
		case isLikely:
			z.note(member, "load is strided when a test at run time says so, else gathered")
		default:
			z.note(member, "load is gathered, with its neighbours")
		}
	}
	for part := range z.Owners(address.Dims) {
		start, inRun := ir.None, z.Const(z.maskType(), 0)
		switch {
		case !c.IsApart:
			start, inRun = z.first(c.Base, part), z.maskFor(address.Dims, part)
		case isLikely:
			start, inRun = z.guessPart(c.Base, part)
			inRun = z.Binary(ir.OpAnd, inRun, z.maskFor(address.Dims, part))
		}
		values := z.either(inRun, func() []ir.Value { return z.loadRun(c, z.runOf(c, start)) }, func() []ir.Value { return z.gatherWords(c, part) })
		for i, member := range c.Members {
			z.define(member, part, z.Resize(values[i], f.TypeOf(member), false))
		}
	}
}

// loadRun returns each member in the low bits of an i32.
func (z *vectoriser) loadRun(c *plan.Cluster, r run) (values []ir.Value) {
	words := z.loadExactly(r.start, (z.Lanes-1)*r.pitch+int(c.End-c.Low))
	from := func(offset int) ir.Value {
		word := z.pick(words, func(i int) int { return (r.rank(i)*r.pitch + offset) / 4 })
		return z.Binary(ir.OpShrU, word, z.laneConstants(func(i int) int { return (r.rank(i)*r.pitch + offset) % 4 * 8 }))
	}
	for _, member := range c.Members {
		offset, size := placeOf(c, z.src, member)
		x := from(offset)
		if offset%size != 0 || r.pitch%size != 0 { // it may straddle two words
			x = z.Binary(ir.OpOr, z.BinaryInt(ir.OpAnd, x, 0xff), z.BinaryInt(ir.OpShl, from(offset+1), 8))
		}
		values = append(values, x)
	}
	return values
}

// gatherWords is loadRun for any addresses, with a quad for each 16 bytes, or else a gather for each four.
func (z *vectoriser) gatherWords(c *plan.Cluster, part int) []ir.Value {
	f, values := z.src, make([]ir.Value, len(c.Members))
	offsetOf := func(member ir.Value) int {
		offset, _ := placeOf(c, f, member)
		return offset
	}
	left := slices.SortedFunc(slices.Values(c.Members), func(a, b ir.Value) int { return offsetOf(a) - offsetOf(b) })
	var addressOf func(lane int) ir.Value
	for len(left) > 0 {
		if count := membersInQuad(c, f, left); count > 0 {
			if addressOf == nil {
				addressOf = z.laneAddresses(c, z.maskFor(z.Of[c.Base].Dims, part), part)
			}
			start := offsetOf(left[0])
			words := z.loadQuads(func(lane int) ir.Value { return z.PtrOffset(addressOf(lane), int64(start)) })
			for _, member := range left[:count] {
				at := offsetOf(member) - start
				values[slices.Index(c.Members, member)] = z.BinaryInt(ir.OpShrU, words[at/4], int64(at%4*8))
			}
			left = left[count:]
			continue
		}
		start, length, count := offsetOf(left[0]), 0, 0
		for ; count < len(left); count++ {
			offset, size := placeOf(c, f, left[count])
			if offset+size > start+4 {
				break
			}
			length = max(length, offset+size-start)
		}
		base, offsets := z.scattered(c.Base, part)
		word := z.gatherBytes(z.PtrOffset(base, c.Low+int64(start)), offsets, z.maskFor(z.Of[c.Base].Dims, part), length, 0)
		for _, member := range left[:count] {
			values[slices.Index(c.Members, member)] = z.BinaryInt(ir.OpShrU, word, int64(8*(offsetOf(member)-start)))
		}
		left = left[count:]
	}
	return values
}

// membersInQuad returns how many of some members, which are in order, the quad at the first would give; or 0 if that is not worth loading.
func membersInQuad(c *plan.Cluster, f *ir.Func, members []ir.Value) (count int) {
	start, _ := placeOf(c, f, members[0])
	end := start
	for _, member := range members {
		offset, size := placeOf(c, f, member)
		if offset+size > start+16 || (offset-start)%size != 0 {
			break
		}
		count, end = count+1, offset+size
	}
	if end-start <= 4 || int64(start+16) > c.End-c.Low {
		return 0
	}
	return count
}

// loadExactly loads some bytes, and none after them, as vectors of words.
func (z *vectoriser) loadExactly(start ir.Value, size int) (vectors []ir.Value) {
	n, whole := z.Lanes, size/4
	for first := 0; 4*first < size; first += n {
		x := z.maskedLoad(ir.I32, z.PtrOffset(start, int64(4*first)), z.firstLanes(whole-first), 0)
		if rest := size % 4; rest != 0 && whole < first+n {
			last := z.splat(z.Load(ir.I32, z.PtrOffset(start, int64(size-4)), 1, 0))
			x = z.Select(z.firstLanes(whole-first), x, z.BinaryInt(ir.OpShrU, last, int64(32-8*rest)))
		}
		vectors = append(vectors, x)
	}
	return vectors
}

func (z *vectoriser) storeBytes(c *plan.Cluster, dims shape.Dims) {
	f, stride := z.src, int(z.Of[c.Base].Pitch())
	filled := 0
	for _, member := range c.Members {
		if offset, size := placeOf(c, f, member); offset%size == 0 {
			filled += size
		}
	}
	for _, member := range c.Members {
		if filled == stride {
			z.note(member, "store"+isStrided)
		} else {
			z.note(member, "store is scattered")
		}
	}
	for part := range z.Owners(dims) {
		if filled != stride {
			z.scatterAll(c, dims, part)()
			continue
		}
		z.either(z.maskFor(dims, part), func() []ir.Value {
			z.storeRun(z.runOf(c, z.first(c.Base, part)), z.joinBytes(c, part))
			return nil
		}, z.scatterAll(c, dims, part))
	}
}

// joinBytes returns each lane's bytes as words, with zeros after the last.
func (z *vectoriser) joinBytes(c *plan.Cluster, part int) []ir.Value {
	words := make([]ir.Value, (c.End-c.Low+3)/4)
	for i := range words {
		words[i] = z.Const(z.wideType(ir.I32), 0)
	}
	for _, member := range c.Members {
		offset, size := placeOf(c, z.src, member)
		x := z.vector(z.src.At(member).Stored(), part)
		if size >= 4 {
			copy(words[offset/4:], z.toWords(x))
			continue
		}
		x = z.Resize(x, ir.I32, false)
		words[offset/4] = z.Binary(ir.OpOr, words[offset/4], z.BinaryInt(ir.OpShl, x, int64(offset%4*8)))
	}
	return words
}

// storeRun fills a run with the first bytes of each lane's words.
func (z *vectoriser) storeRun(r run, words []ir.Value) {
	n, start, stride := z.Lanes, r.start, r.pitch
	for first, total := 0, n*stride/4; first < total; first += n {
		// Each round fills the output words from one more input word.
		out := z.Const(z.wideType(ir.I32), 0)
		var done [ir.MaxLen]int
		for more := true; more; {
			var source, skip, keep, place [ir.MaxLen]int
			more = false
			for i := range n {
				at := 4*min(first+i, total-1) + min(done[i], 3)
				lane, offset := r.rank(at/stride), at%stride
				source[i], skip[i], place[i] = offset/4*n+lane, offset%4*8, done[i]%4*8
				if done[i] < 4 {
					keep[i] = -1
					done[i] += min(4-offset%4, stride-offset)
				}
				more = more || done[i] < 4
			}
			of := func(table [ir.MaxLen]int) ir.Value { return z.laneConstants(func(i int) int { return table[i] }) }
			x := z.Binary(ir.OpShrU, z.pick(words, func(i int) int { return source[i] }), of(skip))
			out = z.Binary(ir.OpOr, out, z.Binary(ir.OpAnd, z.Binary(ir.OpShl, x, of(place)), of(keep)))
		}
		if at := z.PtrOffset(start, int64(4*first)); total-first == 4 {
			z.StoreQuad(at, out, 0)
		} else {
			z.MaskedStore(at, out, z.firstLanes(total-first), 0)
		}
	}
}
