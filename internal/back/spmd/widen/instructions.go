package widen

import "github.com/trefoil/trefoil/internal/ir"

// This file goes through the instructions of a region, and hands each to the code for its kind.

func (z *vectoriser) sequence(from, to ir.Value) {
	f := z.src
	for v := from; v < to && z.Reachable(); v = f.Next(v) {
		in := f.At(v)
		if in.Op.IsInert() {
			continue
		}
		z.Pos = in.Pos
		switch in.Op {
		case ir.OpBlock, ir.OpIf, ir.OpLoop:
			switch {
			case in.IsEachItem() && z.setting.Turns:
				z.oneSubgroup(v)
			case in.IsEachItem():
				z.eachItem(v)
			case z.Serial[v]:
				z.serialConstruct(v)
			default:
				z.construct(v)
			}
			if z.Leaks(v) && z.worthUnmasking(f.Next(v), to) {
				z.maskedSequence(f.Next(v), to)
			}
		case ir.OpBreak, ir.OpContinue:
			z.exit(v)
		case ir.OpReturn:
			z.returnFrom(v)
		case ir.OpUnreachable:
			z.Break(z.skip)
		case ir.OpLoad:
			z.access(v, z.buffered(z.load, z.loadWalk))
		case ir.OpStore:
			z.access(v, z.buffered(z.store, z.storeWalk))
		case ir.OpCheck: // each access tests for itself
		case ir.OpStray:
			z.report(in.Site(), z.mask, in.Args[0], in.Args[1])
		case ir.OpAtomic:
			z.atomic(v)
		case ir.OpCall:
			z.call(v)
		case ir.OpFence, ir.OpSubgroupBarrier:
			z.fence(v)
		case ir.OpBarrier:
			z.pause(atBarrier)
		case ir.OpSubgroupShuffle:
			z.shuffleSubgroup(v)
		case ir.OpBuild, ir.OpSplat: // only a return uses these
		case ir.OpExtract:
			for part := range z.Owners(z.Of[v].Dims) {
				if z.Of[v].IsUniform() { // of a kernel's argument
					z.define(v, part, z.Extract(z.first(in.Args[0], part), in.Component()))
				} else {
					z.define(v, part, z.component(in.Args[0], in.Component(), part))
				}
			}
		default:
			z.compute(v)
			if term := z.terms[v]; term != nil {
				z.holdTerm(term)
			}
		}
	}
}

// maxUnmaskedSize bounds the code that gets a second copy for when all lanes are running.
const maxUnmaskedSize = 120

// worthUnmasking reports whether the rest of a region is short, and has
// accesses that masks make slow.
func (z *vectoriser) worthUnmasking(from, to ir.Value) bool {
	if z.setting.FastMaskedStores || z.unmasking || z.Parts() == 1 && z.Guards == nil || to-from > maxUnmaskedSize || !z.Reachable() || z.allRunning() {
		return false
	}
	gains := 0
	for v := from; v < to; v++ {
		switch op := z.src.Op(v); {
		case op == ir.OpLoop || op == ir.OpCall:
			return false
		case (op.IsLoadOrStore()) && (z.IsContiguous(v) || z.Clusters[v] != nil):
			gains++
		}
	}
	return gains > 1
}

// maskedSequence translates the rest of a region in which some lanes may be idle.
func (z *vectoriser) maskedSequence(from, to ir.Value) {
	if !z.worthUnmasking(from, to) {
		z.sequence(from, to)
		return
	}
	masks, common := z.mask, z.mask[0]
	for _, mask := range masks[1:z.Parts()] {
		common = z.Binary(ir.OpAnd, common, mask)
	}
	z.unmasking = true
	z.If(z.all(common))
	z.mask = z.everyPart(z.Const(z.maskType(), 1))
	z.sequence(from, to)
	z.Else()
	z.mask = masks
	z.sequence(from, to)
	z.End()
	z.unmasking = false
}

func (z *vectoriser) fence(v ir.Value) {
	in := z.src.Insts[v]
	if in.Op == ir.OpFence {
		order, constant := z.src.ConstBits(in.Args[0])
		if !constant {
			order = ir.OrderSeqCst
		}
		in.Args[0] = z.Const(ir.I32, order)
	}
	z.Emit(in)
}

func (z *vectoriser) shuffleSubgroup(v ir.Value) {
	in := z.src.At(v)
	for part := range z.Owners(z.Of[v].Dims) {
		if z.Of[v].IsScalar() {
			z.set(v, part, z.get(in.Args[0], part))
			continue
		}
		words := z.toWords(z.vector(in.Args[0], part))
		for i, word := range words {
			words[i] = z.Binary(ir.OpPermute, word, z.vector(in.Args[1], part))
		}
		z.define(v, part, z.fromWords(words, in.Type))
	}
}
