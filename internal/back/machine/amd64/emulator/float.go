package emulator

// This file adds to the table of vector instructions those that compute on floats or convert them.

import (
	"math"

	"github.com/trefoil/trefoil/internal/ir"
)

// format is a floating-point type. Rounding is that of package ir, which tests
// compare with exact arithmetic; what x86 adds is its choice of NaN.
type format struct{ ir.Type }

func formatOf(size int) format {
	if size == 8 {
		return format{ir.F64}
	}
	return format{ir.F32}
}

func (f format) isNaN(a uint64) bool { return math.IsNaN(f.Float(a)) }

func (f format) quietBit() uint64 {
	if f.Type == ir.F32 {
		return 1 << 22
	}
	return 1 << 51
}

// apply returns the first NaN among the operands, made quiet, or else the
// result; an invalid operation gives the negative quiet NaN.
func (f format) apply(op ir.Op, negated [3]bool, operands ...uint64) uint64 {
	var x [3]uint64
	for i, a := range operands {
		if f.isNaN(a) {
			return a | f.quietBit()
		}
		x[i] = a ^ f.SignBit()*truth(negated[i])
	}
	result := ir.Eval(op, f.Type, f.Type, x[0], x[1], x[2])
	if f.isNaN(result) {
		return -f.quietBit()
	}
	return result
}

func (t opTable) addFloats(suffix string, size int) {
	f, plain := formatOf(size), [3]bool{}
	for name, op := range map[string]ir.Op{"vadd": ir.OpFAdd, "vsub": ir.OpFSub, "vmul": ir.OpFMul, "vdiv": ir.OpFDiv} {
		t[name+suffix] = pairwise(size, func(a, b uint64, _ int) uint64 { return f.apply(op, plain, a, b) })
	}
	// The estimates are better than the processor's, which is all that may be said of them.
	for name, op := range map[string]ir.Op{"vsqrt": ir.OpSqrt, "vrsqrt": ir.OpRsqrt, "vrsqrt14": ir.OpRsqrt} {
		t[name+suffix] = unary(size, size, func(a uint64) uint64 { return f.apply(op, plain, a) })
	}
	for name, keepsFirst := range map[string]int{"vmin": less, "vmax": greater} {
		t[name+suffix] = pairwise(size, func(a, b uint64, _ int) uint64 {
			return [...]uint64{b, a}[truth(outcome(f.Float(a), f.Float(b)) == keepsFirst)]
		})
	}
	t.add("vround"+suffix+" vrndscale"+suffix, withImmediate(size, func(a, imm uint64, _ int) uint64 {
		if imm > 15 {
			panic("cannot round to a fraction")
		}
		return f.apply([...]ir.Op{ir.OpRint, ir.OpFloor, ir.OpCeil, ir.OpFTrunc}[imm&3*truth(imm&4 == 0)], plain, a)
	}))

	const ordered = less | equal | greater
	t["vcmp"+suffix] = comparison(size, func(a, b uint64) int { return outcome(f.Float(a), f.Float(b)) },
		equal, less, less|equal, unordered, ^equal, ^less, ^(less | equal), ordered,
		equal|unordered, less|unordered, ^greater, 0, less|greater, equal|greater, greater, ordered|unordered)

	// The digits say which operands are the two factors and the addend.
	for name, negated := range map[string][3]bool{"madd": {}, "msub": {2: true}, "nmadd": {0: true}, "nmsub": {true, false, true}} {
		for _, order := range []string{"132", "213", "231"} {
			t["vf"+name+order+suffix] = laneOp{in: size, out: size, lane: func(s *sources, i int) uint64 {
				x := [...]uint64{1: s.old.lane(size, i), s.in[0].lane(size, i), s.in[1].lane(size, i)}
				return f.apply(ir.OpFma, negated, x[order[0]-'0'], x[order[1]-'0'], x[order[2]-'0'])
			}}
		}
	}
}

// toInteger converts a whole number. Out of range, the result is the least
// signed integer, or the greatest unsigned one.
func toInteger(x float64, size int, isSigned bool) uint64 {
	limit := math.Ldexp(1, 8*size)
	switch {
	case isSigned && x >= -limit/2 && x < limit/2:
		return uint64(int64(x))
	case isSigned:
		return 1 << (8*size - 1)
	case x >= 0 && x < limit:
		return uint64(x)
	}
	return ones(size)
}

func (t opTable) addConversions() {
	for floats, floatSize := range map[string]int{"ps": 4, "pd": 8} {
		f := formatOf(floatSize)
		for integers, size := range map[string]int{"dq": 4, "udq": 4, "qq": 8, "uqq": 8} {
			isSigned, toFloat := integers[0] != 'u', ir.OpUToF
			if isSigned {
				toFloat = ir.OpSToF
			}
			t["vcvt"+integers+"2"+floats] = unary(size, floatSize, func(a uint64) uint64 {
				return ir.Eval(toFloat, f.Type, ir.IntType(8*size), a, 0, 0)
			})
			for name, round := range map[string]func(float64) float64{"vcvt": math.RoundToEven, "vcvtt": math.Trunc} {
				t[name+floats+"2"+integers] = unary(floatSize, size, func(a uint64) uint64 {
					return toInteger(round(f.Float(a)), size, isSigned)
				})
			}
		}
	}
	converting := func(op ir.Op, to, from ir.Type) laneOp {
		return unary(from.Size(), to.Size(), func(a uint64) uint64 { return ir.Eval(op, to, from, a, 0, 0) })
	}
	t["vcvtps2pd"], t["vcvtpd2ps"] = converting(ir.OpFConvert, ir.F64, ir.F32), converting(ir.OpFConvert, ir.F32, ir.F64)
	t["vcvtph2ps"] = converting(ir.OpHalfToFloat, ir.F32, ir.I16)
	t["vcvtps2ph"] = laneOp{in: 4, out: 2, lane: func(s *sources, i int) uint64 {
		if s.imm&4 == 0 && s.imm&3 != 0 {
			panic("can only round to the nearest half")
		}
		return ir.Eval(ir.OpFloatToHalf, ir.I16, ir.F32, s.in[0].lane(4, i), 0, 0)
	}}
}
