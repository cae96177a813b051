package spirv

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// NVIDIA's driver (580) miscompiles the plain forms of these operations. The forms here cost
// little, so every target gets them, and lavapipe tests them. The kernels that show the faults
// are at the end of the Vulkan device's testdata/kernels.cl, and the differential test's nvidia-*.cl.

// wholeLong makes the driver compute all 64 bits of a conversion from a float. If only the low
// word is used, it converts to 32 bits instead, which saturates.
func (e *expander) wholeLong(x ir.Value) ir.Value {
	return e.Binary(ir.OpShrU, x, e.Resize(hiddenZero(e.Builder), ir.I64, false))
}

// withinArray limits an index into a private array. Given a choice between two constants, the
// driver may lose the access if the one that is not chosen is out of bounds.
func (l *lowerer) withinArray(index ir.Value, o *object) ir.Value {
	last := max(o.size-1, 0) / int64(o.unit.Size())
	if int64(uint32(^l.KnownZeros(index))) <= last {
		return index
	}
	return l.BinaryInt(ir.OpMinU, index, last)
}

// misleadsNVIDIA reports whether an operand of a lowered instruction must be concealed.
func misleadsNVIDIA(f *ir.Func, lay *layout, user *ir.Inst, v ir.Value, position int) bool {
	x := f.At(v)
	if x.Op == ir.OpConst && x.Type.IsFloat() && math.IsNaN(x.Type.Float(x.Bits())) {
		return true // the driver finds a NaN that it has computed to equal itself
	}
	switch user.Op {
	case ir.OpDivU, ir.OpRemU, ir.OpUToF:
		// It takes an extended short to be small even as an unsigned number.
		return position == 0 && x.Type == ir.I32 && !f.NonNegative(v)
	case ir.OpPopcount:
		// It counts in 16 bits where that would do, and lets in the register's other bits.
		return x.Type.Mask()&^f.KnownZeros(v) <= math.MaxUint16
	case ir.OpMul:
		// It makes a product with the lowest bit of a long a test of that long, with a mask whose
		// high word is garbage. It may find a long behind a word, too.
		return isLowestBit(f, v)
	case ir.OpStore:
		// It loses a copy of an argument in a variable, if a pointer may be to that or another.
		return position == 1 && lay.objects[user.Object()].class == private && isArgument(f, lay, v, maxPackingDepth)
	case ir.OpFLe, ir.OpFLt:
		// It takes 0 <= fabs(y) to hold for a NaN too, also if it has to work out the zero.
		if position != 0 || user.Flags&ir.FlagFinite != 0 {
			return false
		}
		if x.Op != ir.OpConst {
			return f.Op(user.Args[1]) == ir.OpFAbs
		}
		limit := x.Type.Float(x.Bits())
		return limit < 0 || limit == 0 && user.Op == ir.OpFLe
	}
	return false
}

func isLowestBit(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	if in.Op == ir.OpZExt || in.Op == ir.OpTrunc {
		in = f.At(in.Args[0])
	}
	return in.Op == ir.OpAnd && f.IsConst(in.Args[1], 1)
}

// maxPackingDepth bounds the steps that isArgument looks through.
const maxPackingDepth = 6

// isArgument reports whether a value is an argument, whose bytes have at most been cut up or put together.
func isArgument(f *ir.Func, lay *layout, v ir.Value, depth int) bool {
	switch in := f.At(v); in.Op {
	case ir.OpLoad:
		class := lay.objects[in.Object()].class
		return class == pushConstants || class == uniformBuffer
	case ir.OpBitcast, ir.OpTrunc, ir.OpExtract, ir.OpBuild:
		return depth > 0 && slices.ContainsFunc(f.Operands(v), func(x ir.Value) bool { return isArgument(f, lay, x, depth-1) })
	}
	return false
}
