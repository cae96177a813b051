package libtest

import (
	"math"
	"math/big"
	"testing"
)

var roundingModes = []string{"", "_rte", "_rtz", "_rtp", "_rtn"}

// roundToInteger rounds a finite x in the named mode.
func roundToInteger(x *big.Float, mode string) *big.Int {
	whole, accuracy := x.Int(nil)
	if accuracy == big.Exact {
		return whole
	}
	fraction := new(big.Float).Sub(x, new(big.Float).SetInt(whole))
	half := fraction.Abs(fraction).Cmp(big.NewFloat(0.5))
	nearest := half > 0 || half == 0 && whole.Bit(0) == 1
	if mode == "_rte" && nearest || mode == "_rtp" && x.Sign() > 0 || mode == "_rtn" && x.Sign() < 0 {
		whole.Add(whole, big.NewInt(int64(x.Sign())))
	}
	return whole
}

// round returns the number of the format that x rounds to.
func (e encoding) round(x *big.Float, mode string) float64 {
	if x.IsInf() {
		return math.Inf(x.Sign())
	}
	if mode == "" {
		mode = "_rte"
	}
	exponent := e.ulpExponent(x)
	steps, _ := roundToInteger(new(big.Float).SetMantExp(x, -exponent), mode).Float64()
	magnitude := math.Abs(math.Ldexp(steps, exponent))
	if magnitude > e.largest {
		magnitude = math.Inf(1)
		if mode == "_rtz" || mode == "_rtp" && x.Signbit() || mode == "_rtn" && !x.Signbit() {
			magnitude = e.largest
		}
	}
	if x.Signbit() {
		return -magnitude
	}
	return magnitude
}

// boundaries returns values at and beside the points where a conversion changes
// behaviour: the ends of each type's range, and ties in each precision.
func boundaries(s scalar) column {
	c := combinations(s)[0]
	around := func(v uint64) { c.values = append(c.values, (v-1)&s.mask(), v&s.mask(), (v+1)&s.mask()) }
	if !s.float {
		for _, e := range []int{7, 8, 15, 16, 24, 31, 32, 53, 63} {
			if e >= s.bits {
				break
			}
			p := uint64(1) << e
			for _, v := range []uint64{p, p + p>>24, p + 3*(p>>24), p + p>>53, p + 3*(p>>53)} {
				around(v)
				around(-v)
			}
		}
		return c
	}
	for _, x := range []float64{
		0.5, 1.5, 2.5, 126.5, 127.5, 128.5, 255, 255.5, 32767.5, 32768.5, 65535.5, 0x1p23, 0x1p31 - 0.5, 0x1p31 + 0.5,
		0x1p32 - 0.5, 0x1p52, 0x1p63, 0x1p64, 0x1.000001p0, 0x1.000003p0, 0x1p-149, 0x1p-150, 0x1.8p-149,
		math.MaxFloat32, 0x1.ffffffp127, 0x1.002p0, 0x1.006p0, 0x1p-14, 0x1p-24, 0x1p-25, 0x1.8p-24, 65504, 65520,
	} {
		around(s.fromFloat(x))
		around(s.fromFloat(-x))
	}
	return c
}

// converted returns the result of a conversion, or false if the specification leaves it open.
func converted(to, from scalar, v uint64, saturate bool, mode string) (uint64, bool) {
	var x *big.Float
	switch f := from.toFloat(v); {
	case !from.float:
		x = new(big.Float).SetInt(from.toInt(v))
	case math.IsNaN(f) && to.float:
		return to.fromFloat(f), true
	case math.IsNaN(f):
		return 0, saturate
	case to.float:
		x = big.NewFloat(f)
	default:
		x = big.NewFloat(max(-0x1p70, min(f, 0x1p70)))
	}
	if to.float {
		return to.fromFloat(to.encoding().round(x, mode)), true
	}
	whole := roundToInteger(x, mode)
	if !from.float && !saturate {
		return to.wrap(whole), true
	}
	result := to.saturate(whole)
	return result, saturate || to.toInt(result).Cmp(whole) == 0
}

// Each conversion runs as a scalar and at one vector width. The widths take turns, so
// that every pair of types meets them all.
func TestConversions(t *testing.T) {
	forEach(t, allTypes, func(t *testing.T, from scalar) {
		in := boundaries(from)
		for turn, to := range allTypes {
			for _, sat := range []string{"", "_sat"} {
				if to.float && sat != "" {
					continue
				}
				for m, mode := range roundingModes {
					for _, n := range []int{1, widths[1+(turn+m)%5]} {
						elementwise("convert_"+to.vector(n)+sat+mode, to, n, in).check(t, func(args [][]uint64, k int, got uint64) string {
							if want, defined := converted(to, from, args[0][k], sat != "", mode); defined {
								return expect(to, got, want)
							}
							return ""
						})
					}
				}
			}
		}
	})
}
