package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes serial code, which plan/serial.go chooses: a whole phase, or
// one construct between stretches of vector code, as scalar code for one work-item at a time.

const serialNote = "work-items take turns here, as scalar code"

// serialConstruct runs a construct that has no exit past its end for each
// running lane in turn. Values go in and out through arrays.
func (z *vectoriser) serialConstruct(c ir.Value) {
	f, n := z.src, int64(z.Lanes)
	z.note(c, serialNote)
	arrays := map[ir.Value]int64{}
	element := func(v, index ir.Value) ir.Value {
		size := int64(abi.InMemory(plain(f.TypeOf(v))).Size())
		if arrays[v] == 0 {
			arrays[v] = z.scratch.Allocate(n*int64(z.Parts())*size, 1)
		}
		return z.PtrOffset(z.PtrAdd(z.workspace, z.BinaryInt(ir.OpMul, index, size)), arrays[v])
	}
	running := z.Int(ir.I64, 0)
	for part := range z.Parts() {
		first := z.Int(ir.I64, int64(part)*n)
		bits := z.Resize(z.Convert(ir.OpMaskBits, ir.I32, z.mask[part]), ir.I64, false)
		running = z.Binary(ir.OpOr, running, z.Binary(ir.OpShl, bits, first))
		for _, v := range inputsOf(f, c) {
			if !z.Of[v].IsUniform() {
				putValue(z.Builder, element(v, first), z.vector(v, part))
			}
		}
	}
	z.eachBit(running, func(lane ir.Value) {
		z.oneItem(c, lane, func(v ir.Value) ir.Value {
			if z.Of[v].IsUniform() {
				return z.first(v, 0)
			}
			return takeValue(z.Builder, element(v, lane), plain(f.TypeOf(v)))
		}, func(result, x ir.Value) { putValue(z.Builder, element(result, lane), x) })
	})
	for v := f.End(c) + 1; v < f.Next(c); v++ {
		for part := range z.Owners(z.Of[v].Dims) {
			z.define(v, part, takeValue(z.Builder, element(v, z.Int(ir.I64, int64(part)*n)), z.wideType(f.TypeOf(v))))
		}
	}
}

// inputsOf returns the values from outside a construct that it uses.
func inputsOf(f *ir.Func, c ir.Value) (inputs []ir.Value) {
	add := func(values ...ir.Value) {
		for _, a := range values {
			if a < c || f.Op(a).IsFloating() {
				inputs = append(inputs, a)
			}
		}
	}
	for v := c; v < f.End(c); v++ {
		for _, a := range f.Operands(v) {
			if f.Op(a) == ir.OpCheck {
				add(f.Operands(a)...)
			} else {
				add(a)
			}
		}
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// oneItem emits a construct for a single work-item, at a place in the tile.
func (z *vectoriser) oneItem(c, place ir.Value, input func(v ir.Value) ir.Value, output func(result, x ir.Value)) {
	f := z.src
	if z.copier == nil {
		z.copier = ir.RewriteInto(z.Builder, f)
	}
	r, finished, tile := z.copier, z.Block(), z.Tile
	z.alone = func() workItem { return z.workItemAt(&tile, int64(z.Lanes), place) }
	defer func() { z.alone = nil }()
	for _, v := range inputsOf(f, c) {
		r.Set(v, input(v))
	}
	var copied span // by shareTest
	r.Visit = func(v ir.Value) bool {
		switch op := f.Op(v); {
		case copied.begin < v && v < copied.end && !op.IsFloating():
		case op == ir.OpUnreachable:
			z.Break(finished)
		case op == ir.OpLoop:
			inits := slices.Clone(r.NewOperands(v))
			if s := z.plan.Strips[v]; s != nil {
				z.loopInStrips(s, inits)
			} else {
				z.serialLoop(v, inits)
			}
		case op.Opens() || op.IsExit():
			return false
		case op == ir.OpCheck:
		case f.At(v).IsChecked():
			copied = span{}
			if stop := z.shareTest(v); stop != ir.None {
				copied = span{v, stop}
			} else {
				r.Set(v, z.serialAccess(v))
			}
		default:
			r.Set(v, z.scalarInstruction(v, r.NewOperands(v)))
		}
		return true
	}
	if f.At(c).IsEachItem() {
		r.SetLabel(c, finished)
		r.Regions(c)
	} else {
		r.Range(c, f.Next(c))
	}
	for v := f.End(c) + 1; v < f.Next(c) && z.Reachable(); v++ {
		output(v, r.Get(v))
	}
	z.End()
}

func (z *vectoriser) scalarInstruction(v ir.Value, operands []ir.Value) ir.Value {
	in := z.src.Insts[v]
	in.Type = plain(in.Type)
	switch in.Op {
	case ir.OpCall:
		return z.scalarCall(v, operands)
	case ir.OpAtomic:
		return z.scalarAtomic(v, operands[0], operands[1], operands[2])
	case ir.OpStray:
		z.recordAlone(in.Site(), operands[0], operands[1])
		return ir.None
	case ir.OpFence:
		z.fence(v)
		return ir.None
	case ir.OpLoad, ir.OpStore:
		if variable := z.variable(v); variable != ir.None {
			operands[0] = variable
		}
	}
	copy(in.Args[:], operands)
	return z.emitPlain(in)
}
