package spirv

import (
	"math"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Float arithmetic on constants does not give what the same arithmetic gives at run time. A
// compiler divides exactly and keeps denormals where a GPU does not, and a driver may take 0 - x
// for -x. A float is concealed from both by adding to its bits a zero that is known only at run time:
//
//	fsub 0.0 %x   =>   fsub (bitcast f32 (add 0 %zero)) %x

// hiddenZero returns, in a lowered kernel, an i32 zero that no compiler can see to be zero.
// It is the top bit of the number of groups along z, which no dispatch is large enough to set.
func hiddenZero(b *ir.Builder) ir.Value {
	return b.BinaryInt(ir.OpShrU, b.SmallWorkItem(ir.NumGroups, 2, math.MaxUint32), 31)
}

// concealment says which values to conceal.
type concealment struct {
	zero func(b *ir.Builder) ir.Value // an i32
	// operand is asked about each use of a value.
	operand func(user *ir.Inst, x ir.Value, position int) bool
	// result is asked about each float that is loaded, or made from an integer.
	result func(v ir.Value) bool
	// inWords takes a double as two words, so that it needs no 64-bit integers.
	inWords bool
}

func (c concealment) conceal(b *ir.Builder, x ir.Value) ir.Value {
	t := b.TypeOf(x)
	switch {
	case t.IsVector():
		components := make([]ir.Value, t.Len())
		for i := range components {
			components[i] = c.conceal(b, b.Extract(x, i))
		}
		return b.Build(components...)
	case t == ir.F64 && c.inWords:
		return b.Convert(ir.OpBitcast, t, c.conceal(b, b.Convert(ir.OpBitcast, ir.I32.Vec(2), x)))
	}
	bits := b.Convert(ir.OpBitcast, t.AsInt(), x)
	return b.Convert(ir.OpBitcast, t, b.Binary(ir.OpAdd, bits, b.Resize(c.zero(b), t.AsInt(), false)))
}

func (c concealment) apply(f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		in := f.At(v)
		if in.Op.IsFloating() || in.Op == ir.OpBlock || in.Op == ir.OpIf {
			return false
		}
		operands := slices.Clone(r.NewOperands(v))
		for i, x := range f.Operands(v) {
			if c.operand(in, x, i) {
				operands[i] = c.conceal(r.Builder, operands[i])
			}
		}
		switch in.Op {
		case ir.OpLoop:
			r.OpenLoop(v, operands)
			r.Regions(v)
			r.SetResults(v, r.End())
		case ir.OpBreak:
			r.Break(r.Label(in.Target()), operands...)
		case ir.OpContinue:
			r.Continue(r.Label(in.Target()), operands...)
		case ir.OpReturn, ir.OpUnreachable:
			return false
		default:
			x := r.EmitList(*in, operands...)
			if makesFloat(f, in) && c.result(v) {
				x = c.conceal(r.Builder, x)
			}
			r.Set(v, x)
		}
		return true
	}
	return r.Run()
}

// makesFloat reports whether an instruction gives a float that comes from no other.
func makesFloat(f *ir.Func, in *ir.Inst) bool {
	return in.Type.IsFloat() && (in.Op == ir.OpLoad || in.Op.Arity() == 1 && !f.TypeOf(in.Args[0]).IsFloat())
}

// computes reports whether an instruction computes with its float operands, and does not merely pass them on.
func computes(in *ir.Inst) bool {
	return in.Op == ir.OpCall || in.Op.IsLanewise() && in.Op != ir.OpSelect
}

func hasOnlyConstants(f *ir.Func, in *ir.Inst) bool {
	return in.Op.IsLanewise() && !slices.ContainsFunc(in.Args[:in.Op.Arity()], func(a ir.Value) bool { return f.Op(a) != ir.OpConst })
}

// concealZeros takes a kernel that is lowered and expanded, and leaves one in which no operation that rounds has
// a zero that the driver can see. The example is at the top of this file.
//
// For Target.FoldsZeros it also conceals whatever the driver might find to be constant, by unrolling a loop or by
// seeing through a variable. That is done where a float arises, and not where it is used, so a sum in a loop costs no more
// for starting from a constant. The same trick avoids Target.MiscomparesLongs and the faults in misleadsNVIDIA.
func concealZeros(f *ir.Func, lay *layout) *ir.Func {
	const careless = ir.FlagFinite | ir.FlagNoSignedZero
	return concealment{
		zero: hiddenZero,
		operand: func(user *ir.Inst, v ir.Value, position int) bool {
			x := f.At(v)
			switch {
			case misleadsNVIDIA(f, lay, user, v, position):
				return true
			case x.Type == ir.I64 && (user.Op == ir.OpLtS || user.Op == ir.OpLeS):
				return lay.MiscomparesLongs && position == 0
			case x.Op != ir.OpConst || !x.Type.IsFloat():
				return false
			case !computes(user):
				return lay.FoldsZeros
			case lay.FoldsZeros && hasOnlyConstants(f, user): // such as one on a denormal, which only the driver can fold
				return true
			}
			return spellings[user.Op].traits&rounds != 0 && x.Type.Float(x.Bits()) == 0 && user.Flags&careless != careless
		},
		result: func(v ir.Value) bool {
			if in := f.At(v); in.Op == ir.OpLoad {
				class := lay.objects[in.Object()].class
				return lay.FoldsZeros && (class == private || class == table)
			}
			return lay.FoldsZeros
		},
		inWords: !lay.DeviceAddresses,
	}.apply(f)
}
