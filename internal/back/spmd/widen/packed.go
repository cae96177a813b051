package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file translates the members of packs: see plan/packs.go.

const isPacked = " is contiguous, with the components left side by side"

// packedKey names the vectors of a pack in one part of a tile.
type packedKey struct {
	*plan.Pack
	part int
}

// packed returns a pack's vectors, by member.
func (z *vectoriser) packed(p *plan.Pack, part int) []ir.Value {
	if p.IsLoose {
		return z.packTogether(p, part)
	}
	key := packedKey{p, z.Owner(z.Of[p.Members[0]].Dims, part)}
	if z.packedVectors[key] == nil {
		z.packedVectors[key] = make([]ir.Value, len(p.Members))
	}
	return z.packedVectors[key]
}

// inputVector returns what a member of a pack takes from one of its inputs.
func (z *vectoriser) inputVector(p, input *plan.Pack, member ir.Value, part int) ir.Value {
	key := packedKey{input, part}
	switch {
	case !input.IsLoose:
		return z.packed(input, part)[slices.Index(p.Members, member)]
	case member == slices.Min(p.Members):
		z.packedVectors[key] = z.packTogether(input, part)
	}
	return z.packedVectors[key][slices.Index(p.Members, member)]
}

// spread returns, as vector number r of a pack, a value that all its members share.
func (z *vectoriser) spread(x ir.Value, r, count int) ir.Value {
	return z.shuffle(x, x, func(i int) int { return (r*z.Lanes + i) / count })
}

// maskOf is maskFor, with the lanes where a value or store has them.
func (z *vectoriser) maskOf(v ir.Value, dims shape.Dims, part int) ir.Value {
	mask, p := z.maskFor(dims, part), z.PackOf(v)
	if p == nil {
		return mask
	}
	return z.spreadMask(mask, slices.Index(p.Members, v), len(p.Members))
}

func (z *vectoriser) spreadMask(mask ir.Value, r, count int) ir.Value {
	if z.IsConst(mask, 1) {
		return mask
	}
	return z.CompareInt(ir.OpLtS, z.spread(z.Convert(ir.OpSExt, z.wideType(ir.I32), mask), r, count), 0)
}

func (z *vectoriser) packTogether(p *plan.Pack, part int) []ir.Value {
	if p.IsReloaded {
		return z.reload(p, part)
	}
	n, count := z.Lanes, len(p.Members)
	columns := ir.MapValues(p.Members, func(v ir.Value) ir.Value { return z.vector(v, part) })
	switch same, scalar := p.AllSame(), z.AllScalar(p); {
	case same && scalar:
		return columns
	case scalar:
		rows := make([]ir.Value, count)
		for r := range rows {
			rows[r] = columns[r*n%count]
			for lane := 1; lane < min(count, n); lane++ {
				places := z.ConstVector(z.maskType(), func(i int) uint64 { return truth(i%count == lane) })
				rows[r] = z.Select(places, columns[(r*n+lane)%count], rows[r])
			}
		}
		return rows
	case same:
		return z.byWords(columns, func(words []ir.Value) []ir.Value {
			for r, x := range words {
				words[r] = z.spread(x, r, count)
			}
			return words
		})
	}
	return z.byWords(columns, z.interleave)
}

func (z *vectoriser) reload(p *plan.Pack, part int) (vectors []ir.Value) {
	first := z.src.At(p.Members[0])
	base, offset := analysis.SplitOffset(z.src, first.Address())
	for i, member := range p.Members {
		z.note(member, "load is repeated, to have the components side by side")
		start := z.PtrOffset(z.first(base, part), offset+int64(i*z.wideType(first.Type).Size()))
		vectors = append(vectors, z.maskedLoad(first.Type, start, z.spreadMask(z.maskFor(z.Of[base].Dims, part), i, len(p.Members)), 0))
	}
	return vectors
}

// byWords rearranges vectors by applying a function to their low words, and then to any high ones.
func (z *vectoriser) byWords(vectors []ir.Value, rearrange func([]ir.Value) []ir.Value) []ir.Value {
	t := z.TypeOf(vectors[0]).Elem()
	words := make([][]ir.Value, len(vectors))
	for half := range t.Bits() / 32 {
		for i, x := range rearrange(ir.MapValues(vectors, func(x ir.Value) ir.Value { return z.toWords(x)[half] })) {
			words[i] = append(words[i], x)
		}
	}
	out := make([]ir.Value, len(vectors))
	for i := range out {
		out[i] = z.fromWords(words[i], t)
	}
	return out
}

// definePacked sets a member. With the last, it gives the pack its usual form too if that is wanted.
func (z *vectoriser) definePacked(v ir.Value, part int, x ir.Value) {
	p := z.PackOf(v)
	vectors := z.packed(p, part)
	vectors[slices.Index(p.Members, v)] = x
	if p.IsUnpacked && v == slices.Max(p.Members) {
		for i, column := range z.byWords(vectors, z.deinterleave) {
			z.define(p.Members[i], part, column)
		}
	}
}

func (z *vectoriser) computePacked(v ir.Value) {
	p := z.PackOf(v)
	for part := range z.Owners(z.Of[v].Dims) {
		in := z.src.Insts[v]
		in.Type = z.formType(v)
		for i, input := range p.Inputs {
			in.Args[i] = z.inputVector(p, input.Pack, v, part)
		}
		z.definePacked(v, part, z.Emit(in))
	}
}

// packedAddress returns where a member of a cluster has its vector.
func (z *vectoriser) packedAddress(member ir.Value, part int) ir.Value {
	p := z.PackOf(member)
	_, start := analysis.SplitOffset(z.src, z.src.At(p.Members[0]).Address())
	size := z.wideType(z.src.AccessType(member)).Size()
	return z.PtrOffset(z.first(z.Clusters[member].Base, part), start+int64(slices.Index(p.Members, member)*size))
}

func (z *vectoriser) loadPacks(c *plan.Cluster) {
	for part := range z.Owners(z.Of[c.Members[0]].Dims) {
		for _, v := range c.Members {
			z.note(v, "load"+isPacked)
			z.definePacked(v, part, z.maskedLoad(z.src.TypeOf(v), z.packedAddress(v, part), z.maskOf(v, z.Of[v].Dims, part), 0))
		}
	}
}

func (z *vectoriser) storePacks(c *plan.Cluster, dims shape.Dims) {
	for part := range z.Owners(dims) {
		for _, v := range c.Members {
			z.note(v, "store"+isPacked)
			if p := z.PackOf(v); v == p.Members[0] {
				z.storePack(p, dims, part)
			}
		}
	}
}

func (z *vectoriser) storePack(p *plan.Pack, dims shape.Dims, part int) {
	vectors, streams := z.packed(p.Inputs[0].Pack, part), z.streams(p.Members[0])
	store := func(maskOf func(v ir.Value) ir.Value) []ir.Value {
		for i, v := range p.Members {
			z.MaskedStore(z.packedAddress(v, part), vectors[i], maskOf(v), 0)
		}
		return nil
	}
	z.either(z.maskFor(dims, part), func() []ir.Value {
		if streams {
			z.storeStreaming(z.packedAddress(p.Members[0], part), vectors...)
			return nil
		}
		return store(func(ir.Value) ir.Value { return z.Const(z.maskType(), 1) })
	}, func() []ir.Value {
		return store(func(v ir.Value) ir.Value { return z.maskOf(v, dims, part) })
	})
}
