package plan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Limits on the search for clusters, which keep it linear.
const (
	maxOpenClusters = 12
	maxClusterWords = 64
)

// MaxClusterBytes bounds the memory from a cluster's first member to its last, unless it is Indexed.
const MaxClusterBytes = 4 * maxClusterWords

// Cluster is loads, or stores, of nearby words that are not contiguous across
// lanes: the components of a vector, or the fields of a struct. Together they
// can be wide accesses and shuffles. Loads happen at the first, stores at the last.
type Cluster struct {
	Base     ir.Value // the common address
	IsNarrow bool     // of bytes or half words
	IsApart  bool     // narrow, and the lanes are not at a small stride
	Indexed  *Indexed // nil unless the members are in a private array
	Members  []ir.Value
	Low, End int64      // of their constant offsets
	crossed  []ir.Value // stores that happen after the first load
}

// findClusters returns the cluster of each access that is in one.
func findClusters(s *shape.Shapes, distinctBuffers bool) []*Cluster {
	f, aliasing := s.F, analysis.Aliasing{Func: s.F.Func, DistinctBuffers: distinctBuffers}
	clusters := make([]*Cluster, f.Len())
	var open []*Cluster
	for v := range f.Len() {
		in := f.At(v)
		if !in.Op.IsLoadOrStore() || in.IsVolatile() {
			if !in.Op.IsPure() && in.Op != ir.OpNop {
				open = open[:0]
			}
			continue
		}
		overlaps := func(other ir.Value) bool { return aliasing.AccessesOverlap(v, other) }
		// An earlier store cannot move past an access that it may affect.
		open = slices.DeleteFunc(open, func(c *Cluster) bool {
			return f.Op(c.Members[0]) == ir.OpStore && slices.ContainsFunc(c.Members, overlaps) || len(c.crossed) > maxClusterWords
		})
		for _, c := range open {
			if in.Op == ir.OpStore && f.Op(c.Members[0]) == ir.OpLoad {
				c.crossed = append(c.crossed, v)
			}
		}
		address, size := s.AddressOf(v)
		apart := size < 4 && !IsByteStride(address, size)
		if address.IsScalar() || address.Kind != shape.Varying && address.Stride == size || apart && (in.Op == ir.OpStore || address.IsLevel()) {
			continue
		}
		if in.IsChecked() && s.Of[in.Check()].Dims&^address.Dims != 0 { // the members must differ between the same parts
			continue
		}
		base, offset := analysis.SplitOffset(f.Func, in.Address())
		indexed := indexedBy(s, v)
		// It joins a cluster of its own kind that stays small enough, if no store in between may affect it.
		i := slices.IndexFunc(open, func(c *Cluster) bool {
			return c.Base == base && f.Op(c.Members[0]) == in.Op && c.IsNarrow == (size < 4) && c.IsApart == apart && (c.IsNarrow || (offset-c.Low)%4 == 0) &&
				(!c.IsNarrow || apart || max(c.End, offset+size)-min(c.Low, offset) <= address.Pitch()) &&
				(c.Indexed == nil) == (indexed == nil) && (max(c.End, offset+size)-min(c.Low, offset) <= MaxClusterBytes || indexed != nil) &&
				len(c.Members) < MaxClusterBytes && !slices.ContainsFunc(c.crossed, overlaps) &&
				(in.Op == ir.OpStore || isReadyAt(f.Func, in.Check(), c.Members[0], maxEarlyDepth))
		})
		if i < 0 {
			c := &Cluster{Base: base, IsNarrow: size < 4, IsApart: apart, Indexed: indexed, Low: offset, End: offset}
			for _, other := range open {
				if in.Op == ir.OpLoad && f.Op(other.Members[0]) == ir.OpStore { // these may yet move past the load
					c.crossed = append(c.crossed, other.Members...)
				}
			}
			open = append(open[max(len(open)+1-maxOpenClusters, 0):], c)
			i = len(open) - 1
		}
		c := open[i]
		c.Members, c.Low, c.End = append(c.Members, v), min(c.Low, offset), max(c.End, offset+size)
		clusters[v] = c
	}
	// A cluster of one is worth having only at a small stride.
	for v, c := range clusters {
		if c != nil && c.Indexed != nil {
			if c.Members[0] == ir.Value(v) && !c.listElements(s) {
				for _, member := range c.Members {
					clusters[member] = nil
				}
			}
			continue
		}
		if c == nil || len(c.Members) > 1 || c.IsNarrow && !c.IsApart {
			continue
		}
		if address, size := s.AddressOf(ir.Value(v)); address.Kind != shape.Affine || size != 4 || !isDenseStride(address.Stride) {
			clusters[v] = nil
		}
	}
	return clusters
}

// maxEarlyDepth bounds the arithmetic by which a load's check may differ from that of the first in its cluster.
const maxEarlyDepth = 4

// isReadyAt reports whether a value can be computed at an earlier place.
func isReadyAt(f *ir.Func, v, place ir.Value, depth int) bool {
	op := f.Op(v)
	return v < place || op.IsFloating() || depth > 0 && (op == ir.OpCheck || op.IsLanewise() && !op.IsDivision()) &&
		!slices.ContainsFunc(f.Operands(v), func(a ir.Value) bool { return !isReadyAt(f, a, place, depth-1) })
}

// isDenseStride reports whether even one word at that stride is worth loading whole vectors for.
func isDenseStride(bytes int64) bool { return bytes == -4 || bytes == 8 || bytes == 12 || bytes == 16 }

const maxByteStride = 16

// IsByteStride reports whether narrow accesses, such as to RGB pixels, lie close enough to be moved as whole words.
func IsByteStride(address shape.Shape, size int64) bool {
	return address.Kind == shape.Affine && address.Stride != size && address.Pitch() >= size && address.Pitch() <= maxByteStride
}
