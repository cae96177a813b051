//go:build tools

package compiler_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// Lavapipe rounds Fma twice, so these run what a module does for any driver.

// evaluate returns the bits of an expression in x, y and z for each triple of operands, on lavapipe and on the CPU.
func evaluate(t *testing.T, h *host, precision, expression string, operands []float64) (got, want []uint64) {
	text := strings.NewReplacer("REAL", precision, "EXPRESSION", expression).Replace(`kernel void k(global double *io) {
		io += 3 * get_global_id(0);
		REAL x = io[0], y = io[1], z = io[2];
		*io = EXPRESSION;
	}`)
	launch := hostRange{dims: 1, global: [3]uint32{uint32(len(operands) / 3), 1, 1}, local: [3]uint32{8, 1, 1}}
	results := func(run func(args []hostArg)) (bits []uint64) {
		data := must(binary.Append(nil, binary.LittleEndian, operands))
		run([]hostArg{{data: data}})
		for ; len(data) > 0; data = data[3*8:] {
			result := math.Float64frombits(binary.LittleEndian.Uint64(data))
			if math.IsNaN(result) {
				result = math.NaN()
			}
			bits = append(bits, math.Float64bits(result))
		}
		return bits
	}
	got = results(func(args []hostArg) { h.run(compileValid(t, text, ""), "k", launch, args) })
	want = results(func(args []hostArg) { onCPU(t, text, "-cl-fp32-correctly-rounded-divide-sqrt", "k", launch, args) })
	return got, want
}

// awkwardOperands returns triples of floats or doubles of all sizes. Short fractions make ties and exact results.
func awkwardOperands(fractionBits, maxExponent int) []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() float64 {
		sign := float64(random.IntN(2)*2 - 1)
		if random.IntN(30) == 0 {
			return sign * []float64{0, math.Inf(1), math.NaN()}[random.IntN(3)]
		}
		fraction := float64(random.Uint64()>>(64-fractionBits)&^(1<<random.IntN(fractionBits+1)-1)) / float64(int(1)<<fractionBits)
		if random.IntN(8) == 0 {
			fraction = 1 - max(fraction, math.Ldexp(1, -fractionBits))
		}
		near := []int{0, 0, maxExponent, -maxExponent, maxExponent / 2, -maxExponent / 2}[random.IntN(6)]
		return sign * math.Ldexp(1+fraction, min(near+random.IntN(2*fractionBits)-fractionBits, maxExponent))
	}
	operands := []float64{914.2, 0.7, 0}
	for range 1<<18 - 1 {
		x, y, z := number(), number(), number()
		switch random.IntN(8) {
		case 0, 1:
			z = -x * y
		case 2:
			x = y * y
		case 3:
			x = y * z
		}
		operands = append(operands, x, y, z)
	}
	return operands
}

func testRounding(t *testing.T, h *host) {
	for precision, operands := range map[string][]float64{"float": awkwardOperands(23, 127), "double": awkwardOperands(52, 1023)} {
		for _, expression := range []string{"fma(x, y, z)", "fma(x, 3, 0)", "sqrt(x)", "x / y", "0 - x", "0 / x", "fmod(x, y)", "remainder(x, y)"} {
			if precision == "float" && expression == "x / y" {
				continue // it need not be exact
			}
			got, want := evaluate(t, h, precision, expression, operands)
			for i := range got {
				if got[i] != want[i] {
					t.Errorf("%s of the %ss %x is %x, want %x", expression, precision, operands[3*i:][:3], math.Float64frombits(got[i]), math.Float64frombits(want[i]))
					break
				}
			}
		}
	}
}

// These functions cancel large terms in fused multiply-adds.
func testAccuracy(t *testing.T, h *host) {
	random := rand.New(rand.NewPCG(3, 4))
	operands := []float64{355, 1, 0}
	for range 1<<12 - 1 {
		operands = append(operands, float64(float32(math.Exp(random.Float64()*16-4))), float64(float32(random.Float64()*12-6)), 0)
	}
	for expression, exact := range map[string]struct {
		value func(x, y float64) float64
		ulps  float64
	}{
		"sin(x)":      {func(x, _ float64) float64 { return math.Sin(x) }, 4},
		"tan(x)":      {func(x, _ float64) float64 { return math.Tan(x) }, 5},
		"exp(8 * y)":  {func(_, y float64) float64 { return math.Exp(8 * y) }, 3},
		"log(x)":      {func(x, _ float64) float64 { return math.Log(x) }, 3},
		"powr(x, y)":  {math.Pow, 16},
		"atan2(y, x)": {func(x, y float64) float64 { return math.Atan2(y, x) }, 6},
	} {
		got, _ := evaluate(t, h, "float", expression, operands)
		for i, bits := range got {
			want := exact.value(operands[3*i], operands[3*i+1])
			if ulp := math.Ldexp(1, math.Ilogb(want)-23); !(math.Abs(math.Float64frombits(bits)-want) <= exact.ulps*ulp) {
				t.Errorf("%s of %x is %x, want %x", expression, operands[3*i:][:2], math.Float64frombits(bits), want)
				break
			}
		}
	}
}
