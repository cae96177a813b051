package spmd

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// Limits on the search for clusters, which keep it linear.
const (
	maxOpenClusters = 12
	maxClusterWords = 64
)

const isStrided = " is strided: wide accesses and shuffles"

// cluster is loads, or stores, of nearby words that are not contiguous across
// lanes: the components of a vector, or the fields of a struct. Together they
// can be wide accesses and shuffles. Loads happen at the first, stores at the last.
type cluster struct {
	base     ir.Value // the common address
	narrow   bool     // of bytes or half words
	apart    bool     // narrow, and the lanes are not at a small stride
	members  []ir.Value
	low, end int64      // of their constant offsets
	crossed  []ir.Value // stores that happen after the first load
}

// findClusters returns the cluster of each access that is in one.
func (s *shapes) findClusters(opts opt.Options) []*cluster {
	f := s.f
	clusters := make([]*cluster, f.Len())
	var open []*cluster
	for v := range f.Len() {
		in := f.At(v)
		if in.Op != ir.OpLoad && in.Op != ir.OpStore || in.Flags&ir.FlagVolatile != 0 {
			if !in.Op.IsPure() && in.Op != ir.OpNop {
				open = open[:0]
			}
			continue
		}
		overlaps := func(other ir.Value) bool { return mayOverlap(f, v, other, opts) }
		// An earlier store cannot move past an access that it may affect.
		open = slices.DeleteFunc(open, func(c *cluster) bool {
			return f.Op(c.members[0]) == ir.OpStore && slices.ContainsFunc(c.members, overlaps) || len(c.crossed) > maxClusterWords
		})
		for _, c := range open {
			if in.Op == ir.OpStore && f.Op(c.members[0]) == ir.OpLoad {
				c.crossed = append(c.crossed, v)
			}
		}
		address, size := s.addressShape(v)
		apart := size < 4 && !isByteStride(address, size)
		if address.scalar() || address.kind != varying && address.stride == size || apart && (in.Op == ir.OpStore || address.isLevel()) {
			continue
		}
		base, offset := analysis.SplitOffset(f, in.Args[0])
		i := slices.IndexFunc(open, func(c *cluster) bool {
			return c.base == base && f.Op(c.members[0]) == in.Op && c.narrow == (size < 4) && c.apart == apart && (c.narrow || (offset-c.low)%4 == 0) &&
				(!c.narrow || apart || max(c.end, offset+size)-min(c.low, offset) <= address.pitch()) &&
				max(c.end, offset+size)-min(c.low, offset) <= 4*maxClusterWords && !slices.ContainsFunc(c.crossed, overlaps)
		})
		if i < 0 {
			c := &cluster{base: base, narrow: size < 4, apart: apart, low: offset, end: offset}
			for _, other := range open {
				if in.Op == ir.OpLoad && f.Op(other.members[0]) == ir.OpStore { // these may yet move past the load
					c.crossed = append(c.crossed, other.members...)
				}
			}
			open = append(open[max(len(open)+1-maxOpenClusters, 0):], c)
			i = len(open) - 1
		}
		c := open[i]
		c.members, c.low, c.end = append(c.members, v), min(c.low, offset), max(c.end, offset+size)
		clusters[v] = c
	}
	for v, c := range clusters {
		if c == nil || len(c.members) > 1 || c.narrow && !c.apart {
			continue
		}
		if address, size := s.addressShape(ir.Value(v)); address.kind != affine || size != 4 || !isDenseStride(address.stride) {
			clusters[v] = nil
		}
	}
	return clusters
}

// isDenseStride reports whether even one word at that stride is worth loading whole vectors for.
func isDenseStride(bytes int64) bool { return bytes == -4 || bytes == 8 || bytes == 12 || bytes == 16 }

// wordOf returns the index of a member's first word.
func (c *cluster) wordOf(f *ir.Func, member ir.Value) int {
	_, offset := analysis.SplitOffset(f, f.At(member).Args[0])
	return int(offset-c.low) / 4
}

// window is some words of a cluster that are moved together.
type window struct {
	first, count int
	dense        bool // by whole vectors; else by a quad for each lane
}

// windows divides the words that the members touch. Any that it leaves out are gathered or scattered.
func (z *vectoriser) windows(c *cluster) (windows []window, covered []bool) {
	f, words := z.src, int(c.end-c.low)/4
	touched, aligned := make([]bool, words), make([]bool, words)
	for _, v := range c.members {
		word := c.wordOf(f, v)
		touched[word], touched[word+f.AccessType(v).Size()/4-1] = true, true
		aligned[word] = f.At(v).Imm >= 16
	}
	isLoad, address := f.Op(c.members[0]) == ir.OpLoad, z.of[c.base]
	stride := 0
	if address.kind == affine && address.stride%4 == 0 {
		stride = int(address.stride / 4)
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
		// Only loads may touch the gaps between words.
		quad := within(4) == 4 || isLoad && (within(4) > 1 || stride != 0) && (first+4 <= words || aligned[first])
		w := window{first: first, count: 4}
		switch {
		case stride == -1:
			w.count, w.dense = 1, true
		case stride >= 2 && stride <= 4 && (z.c.MaskRegisters || !quad && (isLoad || within(stride) > 1) || stride < 4 && within(stride) == stride),
			z.c.MaskRegisters && stride == 8 && within(8) > 2:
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
func (c *cluster) isCovered(f *ir.Func, covered []bool, member ir.Value) bool {
	word := c.wordOf(f, member)
	return covered[word] && covered[word+f.AccessType(member).Size()/4-1]
}

func (z *vectoriser) loadCluster(v ir.Value) {
	c, f := z.clusters[v], z.src
	if v != c.members[0] {
		return
	}
	if z.packOf(v) != nil {
		z.loadPacks(c)
		return
	}
	if c.narrow {
		z.loadBytes(c)
		return
	}
	z.prepareAddresses(c)
	windows, covered := z.windows(c)
	z.noteCluster(c, covered, "load", "gathered")
	dims := z.of[v].dims
	for part := range z.owners(dims) {
		load := func(words []ir.Value) (values []ir.Value) {
			for _, member := range c.members {
				if words != nil && c.isCovered(f, covered, member) {
					values = append(values, z.fromWords(words[c.wordOf(f, member):], f.TypeOf(member)))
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
		for i, member := range c.members {
			z.define(member, part, values[i])
		}
	}
}

// prepareAddresses computes the addresses of loads that are moved before them.
func (z *vectoriser) prepareAddresses(c *cluster) {
	for _, member := range c.members[1:] {
		if ptr := z.src.At(member).Args[0]; ptr != c.base {
			z.compute(ptr)
		}
	}
}

func (z *vectoriser) storeCluster(v ir.Value) {
	c, f := z.clusters[v], z.src
	if v != c.members[len(c.members)-1] {
		return
	}
	dims := partDims(0)
	for _, member := range c.members {
		dims |= z.accessDims(member)
	}
	if z.packOf(v) != nil {
		z.storePacks(c, dims)
		return
	}
	if c.narrow {
		z.storeBytes(c, dims)
		return
	}
	windows, covered := z.windows(c)
	z.noteCluster(c, covered, "store", "scattered")
	for part := range z.owners(dims) {
		whole := z.maskFor(dims, part)
		if len(windows) == 0 {
			whole = z.Const(z.maskType(), 0)
		}
		z.either(whole, func() []ir.Value {
			words := make([]ir.Value, len(covered)+2*4)
			for _, member := range c.members {
				copy(words[c.wordOf(f, member):], z.toWords(z.vector(f.At(member).Args[1], part)))
				if !c.isCovered(f, covered, member) {
					z.scatter(member, dims, part)
				}
			}
			z.storeWindows(c, windows, words, part)
			return nil
		}, z.scatterAll(c, dims, part))
	}
}

func (z *vectoriser) scatterAll(c *cluster, dims partDims, part int) func() []ir.Value {
	return func() []ir.Value {
		for _, member := range c.members {
			z.scatter(member, dims, part)
		}
		return nil
	}
}

func (z *vectoriser) noteCluster(c *cluster, covered []bool, access, otherwise string) {
	for _, member := range c.members {
		if !z.noting {
			break
		} else if c.isCovered(z.src, covered, member) {
			z.note(member, access+isStrided)
		} else {
			z.note(member, access+" is "+otherwise)
		}
	}
}
