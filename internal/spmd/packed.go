package spmd

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// This file translates the members of packs.

const isPacked = " is contiguous, with the components left side by side"

// packedKey names the vectors of a pack in one part of a tile.
type packedKey struct {
	*pack
	part int
}

func (v *version) packOf(x ir.Value) *pack {
	if v.packs == nil {
		return nil
	}
	return v.packs[x]
}

// packed returns a pack's vectors, by member. Those of a loose pack are made when first asked for.
func (z *vectoriser) packed(p *pack, part int) []ir.Value {
	if !p.loose {
		part = z.owner(z.of[p.members[0]].dims, part)
	}
	key := packedKey{p, part}
	switch {
	case z.packedVectors[key] != nil:
	case p.loose:
		z.packedVectors[key] = z.packTogether(p, part)
	default:
		z.packedVectors[key] = make([]ir.Value, len(p.members))
	}
	return z.packedVectors[key]
}

func (z *vectoriser) packTogether(p *pack, part int) []ir.Value {
	n, count := z.c.Lanes, len(p.members)
	columns := mapped(p.members, func(v ir.Value) ir.Value { return z.vector(v, part) })
	switch same, scalar := z.allSame(p), z.allScalar(p); {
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
				words[r] = z.shuffle(x, x, func(i int) int { return (r*n + i) / count })
			}
			return words
		})
	}
	return z.byWords(columns, z.interleave)
}

// byWords rearranges vectors by applying a function to their low words, and then to any high ones.
func (z *vectoriser) byWords(vectors []ir.Value, rearrange func([]ir.Value) []ir.Value) []ir.Value {
	t := z.TypeOf(vectors[0]).Elem()
	words := make([][]ir.Value, len(vectors))
	for half := range t.Bits() / 32 {
		for i, x := range rearrange(mapped(vectors, func(x ir.Value) ir.Value { return z.toWords(x)[half] })) {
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
	p := z.packs[v]
	vectors := z.packed(p, part)
	if vectors[slices.Index(p.members, v)] = x; p.unpacked && !slices.Contains(vectors, ir.None) {
		for i, column := range z.byWords(vectors, z.deinterleave) {
			z.define(p.members[i], part, column)
		}
	}
}

func (z *vectoriser) computePacked(v ir.Value) {
	p := z.packs[v]
	for part := range z.owners(z.of[v].dims) {
		in := z.src.Insts[v]
		in.Type = z.formType(v)
		for i, input := range p.inputs {
			in.Args[i] = z.packed(input.pack, part)[slices.Index(p.members, v)]
		}
		z.definePacked(v, part, z.Emit(in))
	}
}

// passedPacked returns what an exit or loop gives to a member.
func (z *vectoriser) passedPacked(giver, to ir.Value, part int) ir.Value {
	p := z.packs[to]
	return z.packed(p.inputFrom(giver), part)[slices.Index(p.members, to)]
}

// packedAddress returns where a member of a cluster has its vector.
func (z *vectoriser) packedAddress(member ir.Value, part int) ir.Value {
	p := z.packs[member]
	_, start := opt.SplitOffset(z.src, z.src.At(p.members[0]).Args[0])
	size := z.wideType(opt.AccessType(z.src, member)).Size()
	return z.PtrOffset(z.first(z.clusters[member].base, part), start+int64(slices.Index(p.members, member)*size))
}

func (z *vectoriser) loadPacks(c *cluster) {
	for part := range z.owners(z.of[c.members[0]].dims) {
		for _, v := range c.members {
			z.note(v, "load"+isPacked)
			z.definePacked(v, part, z.Load(z.formType(v), z.packedAddress(v, part), 1, 0))
		}
	}
}

func (z *vectoriser) storePacks(c *cluster, dims partDims) {
	for part := range z.owners(dims) {
		for _, v := range c.members {
			z.note(v, "store"+isPacked)
			p := z.packs[v]
			if v != p.members[0] {
				continue
			}
			vectors := z.packed(p.inputs[0].pack, part)
			if z.streams(v) {
				z.storeStreaming(z.packedAddress(v, part), vectors...)
				continue
			}
			for i, x := range vectors {
				z.Store(z.packedAddress(p.members[i], part), x, 1, 0)
			}
		}
	}
}
