package shape

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file gives the shape of an instruction from those of its operands.

// maxPitch keeps the distance across a whole tile within a displacement.
const maxPitch = abi.MaxDisplacement / (ir.MaxLen * abi.MaxParts)

func (s *solver) transfer(v ir.Value) Shape {
	in := s.F.At(v)
	switch {
	case in.Op == ir.OpUndef:
		return Shape{}
	case in.Op == ir.OpWorkItem:
		return s.workItem(in)
	case in.Op == ir.OpSubgroupShuffle && s.Of[in.Args[0]].IsScalar():
		return s.Of[in.Args[0]]
	case in.Op == ir.OpSubgroupShuffle, in.Op == ir.OpCall, in.Op == ir.OpAtomic, in.Op == ir.OpArg && s.Source == Callers:
		return s.divergent()
	}
	out, allScalar, allLevel := Uniform, true, true
	// A load's check counts too. It may tell apart offsets that the address, having only 32 bits of them, does not.
	for _, a := range s.F.Operands(v) {
		x := s.Of[a]
		out.Dims |= x.Dims
		allScalar = allScalar && x.IsScalar()
		allLevel = allLevel && x.IsLevel()
	}
	if allScalar {
		return out
	}
	if stride, ok := s.Strides[v]; ok {
		return Shape{Kind: Likely, Dims: out.Dims, Stride: stride}
	}
	if allLevel && in.Op != ir.OpLoad {
		return Shape{Kind: Likely, Dims: out.Dims}
	}
	strided := s.strided(in)
	if strided.Kind == Varying || strided.Pitch() > maxPitch {
		strided = Shape{Kind: Varying}
	}
	strided.Dims = out.Dims
	return strided
}

func (s *solver) workItem(in *ir.Inst) Shape {
	q, dim := in.Query()
	switch {
	case s.Source == Trips:
		return Uniform
	case s.Source == Jammed && (dim == abi.TileDim || dim == s.LaneDim && q == ir.GlobalID):
		return Shape{Kind: Affine, Dims: Across}
	case dim == abi.TileDim:
		return Shape{Affine, s.AllDims(), true, 1}
	case !s.IsID(q):
		return Uniform
	case dim == s.LaneDim:
		return Shape{Affine, s.IDDims[dim], q == ir.LocalID || s.IsAligned, 1}
	}
	return Shape{Kind: Affine, Dims: s.IDDims[dim]}
}

// IsID reports whether the answer to a query differs between work-items that run together.
func (t *Tiling) IsID(q ir.Query) bool { return q == ir.LocalID || q == ir.GlobalID && t.IsFlat }

// strided returns the kind and stride of an instruction with an operand that is not scalar.
func (s *solver) strided(in *ir.Inst) Shape {
	if !in.Op.IsLanewise() || !in.Type.IsInt() && !in.Type.IsPtr() || in.Type.Bits() < 32 {
		return Shape{Kind: Varying}
	}
	lanes, x, y := int64(s.Lanes), s.Of[in.Args[0]], s.Of[in.Args[1]]
	c, byConstant := s.F.ConstInt(in.Args[1])
	exact := func(stride int64) Shape {
		return Shape{Kind: max(x.Kind, y.Kind), Stride: in.Type.Signed(uint64(stride))}
	}
	guess := func(from Shape, stride int64) Shape { return Shape{Kind: max(from.Kind, Likely), Stride: stride} }
	// No aligned vector straddles a multiple of the lanes. So with 8 lanes, id%32 keeps its stride and id/32 is uniform.
	whole := x.IsAligned && byConstant && c > 0
	switch in.Op {
	case ir.OpAdd, ir.OpPtrAdd:
		out := exact(x.Stride + y.Stride)
		out.IsAligned = x.IsAligned && y.IsScalar() && s.Alignments.IsMultiple(in.Args[1], lanes) || y.IsAligned && x.IsScalar() && s.Alignments.IsMultiple(in.Args[0], lanes)
		return out
	case ir.OpSub:
		return exact(x.Stride - y.Stride)
	case ir.OpMul:
		if byConstant {
			return exact(x.Stride * c)
		}
	case ir.OpShl:
		if byConstant {
			return exact(x.Stride << c)
		}
	case ir.OpTrunc, ir.OpPtrCast:
		return x
	case ir.OpZExt, ir.OpSExt: // the stride is lost if the narrow value wraps between two lanes
		if x.IsAligned || analysis.IsNonNegative(s.F.Func, in.Args[0]) {
			return x
		}
		return guess(x, x.Stride)
	case ir.OpAnd, ir.OpRemU, ir.OpRemS: // an index that wraps round does so in few vectors
		if whole && (in.Op == ir.OpAnd && (c+1)%lanes == 0 || in.Op == ir.OpRemU && c%lanes == 0) {
			return x
		}
		if in.Op == ir.OpAnd && x.IsScalar() {
			x, y = y, x
		}
		if y.IsScalar() && (!byConstant || c >= lanes-1 && (in.Op != ir.OpAnd || c&1 != 0)) {
			return guess(x, x.Stride)
		}
	case ir.OpShrU, ir.OpShrS, ir.OpDivU, ir.OpDivS: // and the row of a flattened index changes in few
		if in.Op.IsShift() {
			c = 1 << min(c&63, 32)
		}
		if whole && c%lanes == 0 && in.Op != ir.OpDivS {
			return Uniform
		}
		if y.IsScalar() && x.Stride == 1 && (!byConstant || c >= lanes) {
			return guess(x, 0)
		}
	case ir.OpAbs:
		return guess(x, x.Pitch())
	case ir.OpSelect:
		yes, no := y, s.Of[in.Args[2]]
		if yes.IsLevel() && no.IsLevel() && s.seldomDiffers(in.Cond()) {
			return guess(yes, 0)
		}
		return eitherOf(yes, no)
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		return eitherOf(x, y)
	}
	return Shape{Kind: Varying}
}

// eitherOf guesses that a choice between two values only mends an index at an edge, by clamping or reflecting it.
func eitherOf(x, y Shape) Shape {
	if x.IsScalar() {
		x, y = y, x
	}
	switch {
	case x.Stride != 0 && y.Stride == -x.Stride:
		return Shape{Kind: Likely, Stride: x.Pitch()}
	case x.Stride != 0 && (y.IsScalar() || y.Stride == x.Stride):
		return Shape{Kind: Likely, Stride: x.Stride}
	}
	return Shape{Kind: Varying}
}

// seldomDiffers reports whether a condition compares a likely stride with a bound, which few vectors straddle.
func (s *solver) seldomDiffers(cond ir.Value) bool {
	in := s.F.At(cond)
	return in.Op.IsCompare() && max(s.Of[in.Args[0]].Kind, s.Of[in.Args[1]].Kind) == Likely
}
