package widen

import (
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file moves the clusters of words that plan/clusters.go finds. A vector with idle lanes gathers or scatters instead.

const isStrided = " is strided: wide accesses and shuffles"

// wordOf returns the index of a member's first word.
func wordOf(c *plan.Cluster, f *ir.Func, member ir.Value) int {
	_, offset := analysis.SplitOffset(f, f.At(member).Address())
	return int(offset-c.Low) / 4
}

// window is some words of a cluster that are moved together.
type window struct {
	first, count int
	dense        bool // by whole vectors; else by a quad for each lane
}

// windows divides the words that the members touch. Any that it leaves out are gathered or scattered.
func (z *vectoriser) windows(c *plan.Cluster) (windows []window, covered []bool) {
	f, words := z.src, int(c.End-c.Low)/4
	touched, aligned := make([]bool, words), make([]bool, words)
	for _, v := range c.Members {
		word := wordOf(c, f, v)
		touched[word], touched[word+f.AccessType(v).Size()/4-1] = true, true
		aligned[word] = f.At(v).Align() >= 16
	}
	isLoad, address := f.Op(c.Members[0]) == ir.OpLoad, z.Of[c.Base]
	stride := 0
	if address.Kind == shape.Affine && address.Stride%4 == 0 {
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
		w := window{first: first, count: 4}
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
	windows, covered := z.windows(c)
	z.noteCluster(c, covered, "load", "gathered")
	dims := z.Of[v].Dims
	for part := range z.Owners(dims) {
		load := func(words []ir.Value) (values []ir.Value) {
			for _, member := range c.Members {
				if words != nil && isCovered(c, f, covered, member) {
					values = append(values, z.fromWords(words[wordOf(c, f, member):], f.TypeOf(member)))
				} else {
					values = append(values, z.gather(member, part))
				}
			}
			return values
		}
		whole := z.maskFor(dims, part)
		if len(windows) == 0 {
			whole = z.Const(z.maskType(), 0)
		}
		values := z.either(whole, func() []ir.Value { return load(z.loadWindows(c, windows, part)) }, func() []ir.Value { return load(nil) })
		for i, member := range c.Members {
			z.define(member, part, values[i])
		}
	}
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
	windows, covered := z.windows(c)
	z.noteCluster(c, covered, "store", "scattered")
	for part := range z.Owners(dims) {
		whole := z.maskFor(dims, part)
		if len(windows) == 0 {
			whole = z.Const(z.maskType(), 0)
		}
		z.either(whole, func() []ir.Value {
			words := make([]ir.Value, len(covered)+2*4)
			for _, member := range c.Members {
				copy(words[wordOf(c, f, member):], z.toWords(z.vector(f.At(member).Stored(), part)))
				if !isCovered(c, f, covered, member) {
					z.scatter(member, dims, part)
				}
			}
			z.storeWindows(c, windows, words, part)
			return nil
		}, z.scatterAll(c, dims, part))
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
