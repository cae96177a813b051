package ir

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestIntegersAgreeWithExactArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		typ := I8 + Type(r.IntN(4))
		a, b, width := edgeValue(r, typ), edgeValue(r, typ), uint(typ.Bits())
		ua, ub := new(big.Int).SetUint64(a), new(big.Int).SetUint64(b)
		sa, sb, count := big.NewInt(typ.Signed(a)), big.NewInt(typ.Signed(b)), uint(b%uint64(width))
		z := func() *big.Int { return new(big.Int) }
		exact := map[Op]*big.Int{
			OpAdd: z().Add(ua, ub), OpSub: z().Sub(ua, ub), OpMul: z().Mul(ua, ub), OpAbs: z().Abs(sa),
			OpMulHiS: z().Rsh(z().Mul(sa, sb), width), OpMulHiU: z().Rsh(z().Mul(ua, ub), width),
			OpShl: z().Lsh(ua, count), OpShrS: z().Rsh(sa, count), OpShrU: z().Rsh(ua, count),
			OpRotl: z().Or(z().Lsh(ua, count), z().Rsh(ua, width-count)),
			OpClz:  big.NewInt(int64(int(width) - ua.BitLen())),
			OpCtz:  big.NewInt(int64(z().SetBit(ua, int(width), 1).TrailingZeroBits())),
		}
		if b != 0 {
			exact[OpDivS], exact[OpRemS], exact[OpDivU], exact[OpRemU] = z().Quo(sa, sb), z().Rem(sa, sb), z().Quo(ua, ub), z().Rem(ua, ub)
		}
		for op, x := range exact {
			if got, want := Eval(op, typ, typ, a, b, 0), x.And(x, z().SetUint64(typ.Mask())).Uint64(); got != want {
				t.Fatalf("%s %s %#x %#x = %#x, want %#x", op, typ, a, b, got, want)
			}
		}
	}
}

func TestSingleFmaRoundsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	exact := func(x float32) *big.Float { return new(big.Float).SetPrec(600).SetFloat64(float64(x)) }
	for range 20000 {
		// Short factors put the product on a tie, which a tiny addend must break.
		x, y := float32(r.IntN(1<<13)|1), float32(r.IntN(1<<13)|1)
		z := float32(math.Ldexp(r.NormFloat64(), -r.IntN(90)))
		sum := exact(x)
		want, _ := sum.Add(sum.Mul(sum, exact(y)), exact(z)).Float32()
		got := Eval(OpFma, F32, F32, F32.floatBits(float64(x)), F32.floatBits(float64(y)), F32.floatBits(float64(z)))
		if got != uint64(math.Float32bits(want)) {
			t.Fatalf("fma(%g, %g, %g) = %g, want %g", x, y, z, F32.Float(got), want)
		}
	}
}

func TestEveryHalf(t *testing.T) {
	const infinity = 0x7c00
	value := func(h uint64) float64 {
		if h < 0x400 {
			return math.Ldexp(float64(h), -24)
		}
		return math.Ldexp(float64(0x400+h&0x3ff), int(h>>10)-25)
	}
	for h := range uint64(infinity) {
		bits, tie := F32.floatBits(value(h)), F32.floatBits((value(h)+value(h+1))/2)
		if got := Eval(OpHalfToFloat, F32, I16, h|0x8000, 0, 0); got != bits|1<<31 {
			t.Fatalf("half %#x is %g, want %g", h|0x8000, F32.Float(got), -value(h))
		}
		for _, c := range [][2]uint64{{bits, h}, {bits | 1<<31, h | 0x8000}, {tie - 1, h}, {tie, h + h&1}, {tie + 1, h + 1}} {
			if got := Eval(OpFloatToHalf, I16, F32, c[0], 0, 0); got != c[1] {
				t.Fatalf("%g is half %#x, want %#x", F32.Float(c[0]), got, c[1])
			}
		}
	}
	for _, h := range []uint64{infinity, 0x7e00, 0xffff} {
		if got := Eval(OpFloatToHalf, I16, F32, Eval(OpHalfToFloat, F32, I16, h, 0, 0), 0, 0); got != h {
			t.Errorf("half %#x comes back as %#x", h, got)
		}
	}
}
