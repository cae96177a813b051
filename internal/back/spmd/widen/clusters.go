package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file moves the clusters of words that plan/clusters.go finds. A vector with
// idle lanes moves only quads, and sends those lanes to spare memory.

const isStrided = " is strided: wide accesses and shuffles"

// wordOf returns the index of a member's first word.
func wordOf(c *plan.Cluster, f *ir.Func, member ir.Value) int {
	_, offset := analysis.SplitOffset(f, f.At(member).Address())
	return int(offset-c.Low) / 4
}

// window is some words of a cluster that are moved together.
type window struct {
	first, count int
	isWhole      bool // no lane is idle
	dense        bool // by whole vectors; else by a quad for each lane
}

// windows divides the words that the members touch. Any that it leaves out are gathered or scattered.
func (z *vectoriser) windows(c *plan.Cluster, isWhole bool) (windows []window, covered []bool) {
	f, words := z.src, int(c.End-c.Low)/4
	touched, aligned := make([]bool, words), make([]bool, words)
	for _, v := range c.Members {
		word := wordOf(c, f, v)
		touched[word], touched[word+f.AccessType(v).Size()/4-1] = true, true
		aligned[word] = f.At(v).Align() >= 16
	}
	isLoad, address := f.Op(c.Members[0]) == ir.OpLoad, z.Of[c.Base]
	stride := 0
	if isWhole && address.Kind == shape.Affine && address.Stride%4 == 0 {
		stride = int(address.Stride / 4)
	}
	covered = make([]bool, words)
	for first := 0; first < words; first++ {
		if !touched[first] || covered[first] {
			continue
		}
		within := func(n int) (count int) {
			for _, t := range touched[first:min(first+n, words)] {
				count += int(truth(t))
			}
			return count
		}
		// A quad is four words of one lane. Only loads may touch the gaps between words.
		quad := within(4) == 4 || isLoad && (within(4) > 1 || stride != 0) && (first+4 <= words || aligned[first])
		w := window{first: first, count: 4, isWhole: isWhole}
		switch {
		case stride == -1:
			w.count, w.dense = 1, true
		case stride >= 2 && stride <= 4 && (z.setting.WideShuffles || !quad && (isLoad || within(stride) > 1) || stride < 4 && within(stride) == stride),
			z.setting.WideShuffles && stride == 8 && within(8) > 2:
			w.count, w.dense = stride, true
		case !quad:
			continue
		}
		windows = append(windows, w)
		for word := first; word < min(first+w.count, words); word++ {
			covered[word] = true
		}
	}
	return windows, covered
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// isCovered reports whether the windows have all of a member.
func isCovered(c *plan.Cluster, f *ir.Func, covered []bool, member ir.Value) bool {
	word := wordOf(c, f, member)
	return covered[word] && covered[word+f.AccessType(member).Size()/4-1]
}

func (z *vectoriser) loadCluster(v ir.Value) {
	c, f := z.Clusters[v], z.src
	if v != c.Members[0] {
		return
	}
	if z.PackOf(v) != nil {
		z.loadPacks(c)
		return
	}
	if c.IsNarrow {
		z.loadBytes(c)
		return
	}
	z.prepareAddresses(c)
	if c.Indexed != nil {
		z.loadIndexed(c)
		return
	}
	dims := z.Of[v].Dims
	for part := range z.Owners(dims) {
		values := z.inWindows(c, z.maskFor(dims, part), part, func(windows []window, covered []bool, addressOf func(int) ir.Value) []ir.Value {
			z.noteCluster(c, covered, "load", "gathered")
			words := z.loadWindows(c, windows, addressOf)
			return ir.MapValues(c.Members, func(member ir.Value) ir.Value {
				if !isCovered(c, f, covered, member) {
					return z.gather(member, part)
				}
				return z.fromWords(words[wordOf(c, f, member):], f.TypeOf(member))
			})
		})
		for i, member := range c.Members {
			z.define(member, part, values[i])
		}
	}
}

// inWindows calls move for a whole vector, for one with idle lanes, or under a test for each.
func (z *vectoriser) inWindows(c *plan.Cluster, mask ir.Value, part int, move func([]window, []bool, func(lane int) ir.Value) []ir.Value) (values []ir.Value) {
	under := func(mask ir.Value) []ir.Value {
		windows, covered := z.windows(c, z.IsConst(mask, 1))
		if len(windows) == 0 {
			return move(nil, covered, nil)
		}
		return move(windows, covered, z.laneAddresses(c, mask, part))
	}
	if z.Of[c.Base].Kind != shape.Affine { // the addresses come from a vector anyway
		return under(mask)
	}
	return z.either(mask, func() []ir.Value { return under(z.Const(z.maskType(), 1)) }, func() []ir.Value {
		z.withoutNotes(func() { values = under(mask) })
		return values
	})
}

// prepareAddresses computes the addresses of loads that are moved before them.
func (z *vectoriser) prepareAddresses(c *plan.Cluster) {
	for _, member := range c.Members[1:] {
		if ptr := z.src.At(member).Address(); ptr != c.Base {
			z.compute(ptr)
		}
	}
}

func (z *vectoriser) storeCluster(v ir.Value) {
	c, f := z.Clusters[v], z.src
	if v != c.Members[len(c.Members)-1] {
		return
	}
	dims := shape.Dims(0)
	for _, member := range c.Members {
		dims |= z.AccessDims(member)
	}
	if z.PackOf(v) != nil {
		z.storePacks(c, dims)
		return
	}
	if c.IsNarrow {
		z.storeBytes(c, dims)
		return
	}
	if c.Indexed != nil {
		z.storeIndexed(c, dims)
		return
	}
	for part := range z.Owners(dims) {
		z.inWindows(c, z.maskFor(dims, part), part, func(windows []window, covered []bool, addressOf func(int) ir.Value) []ir.Value {
			z.noteCluster(c, covered, "store", "scattered")
			words := make([]ir.Value, len(covered)+2*4)
			for _, member := range c.Members {
				copy(words[wordOf(c, f, member):], z.toWords(z.vector(f.At(member).Stored(), part)))
			}
			z.storeWindows(c, windows, words, addressOf)
			for _, member := range c.Members { // after the windows, since it takes the temporary places
				if !isCovered(c, f, covered, member) {
					z.scatter(member, dims, part)
				}
			}
			return nil
		})
	}
}

func (z *vectoriser) scatterAll(c *plan.Cluster, dims shape.Dims, part int) func() []ir.Value {
	return func() []ir.Value {
		for _, member := range c.Members {
			z.scatter(member, dims, part)
		}
		return nil
	}
}

func (z *vectoriser) noteCluster(c *plan.Cluster, covered []bool, access, otherwise string) {
	for _, member := range c.Members {
		if !z.noting {
			break
		} else if isCovered(c, z.src, covered, member) {
			z.note(member, access+isStrided)
		} else {
			z.note(member, access+" is "+otherwise)
		}
	}
}
