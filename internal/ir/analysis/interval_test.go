package analysis

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

// These tests take random intervals with a value from each. What an operation makes of the values must be in what it makes of the intervals.

const intervalTrials = 4000

var intervalTypes = []ir.Type{ir.Bool, ir.I8, ir.I16, ir.I32, ir.I64}

// sample is an interval of a type, and the bits of one of its values.
type sample struct {
	Interval
	bits uint64
}

// randomSample favours the places where a type wraps round, and an interval's two ends.
func randomSample(r *rand.Rand, t ir.Type) sample {
	number := func() int64 {
		near := [...]int64{0, 0, 1 << r.IntN(t.Bits()), -1 << r.IntN(t.Bits()), 1 << (t.Bits() - 1), r.Int64()}
		return t.Signed(uint64(near[r.IntN(len(near))] + r.Int64N(9) - 4))
	}
	a, b := number(), number()
	x := [...]Interval{
		Exactly(a), Between(min(a, b), max(a, b)), stepping(min(a, b), max(a, b), uint64(number())),
		Exactly(a).Plus(Between(0, r.Int64N(9)).Times(Exactly(b))), Exactly(a).Plus(Between(0, r.Int64N(9))),
	}[r.IntN(5)].wrapped(t)
	steps := x.width() / uint64(max(x.Step, 1))
	taken := [...]uint64{0, steps, r.Uint64N(max(steps, 1)), min(1, steps)}[r.IntN(4)]
	return sample{x, (uint64(x.Min) + taken*uint64(x.Step)) & t.Mask()}
}

// has reports whether an interval is well formed, and has a value of a type.
func (x Interval) has(bits uint64, t ir.Type) bool {
	if x.IsEmpty() || x.Step < 0 || (x.Step == 0) != (x.width() == 0) || x.width() > t.Mask() {
		return false
	}
	distance, step := (bits-uint64(x.Min))&t.Mask(), uint64(max(x.Step, 1))
	return distance <= x.width() && distance%step == 0 && x.width()%step == 0
}

func TestIntervalsHaveWhatEvalGives(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	try := func(name string, to, from ir.Type, operands string) {
		m, err := ir.Parse(fmt.Sprintf("func @f %[3]s %[3]s -> %[2]s\n%%x = %[1]s %[2]s %[4]s\nreturn %%x", name, to, from, operands))
		if err != nil {
			t.Fatal(err)
		}
		f := m.Funcs[0]
		in := f.At(f.Operands(all(Of(f), ir.OpReturn)[0])[0])
		for range intervalTrials {
			x, y := randomSample(r, from), randomSample(r, from)
			want := ir.Eval(in.Op, to, from, x.bits, y.bits, 0)
			if got := intervalOf(f, in, x.Interval, y.Interval); !got.has(want, to) {
				t.Errorf("%s from %s to %s of %v and %v: %v lacks %d", name, from, to, x, y, got, want)
				return
			}
		}
	}
	for i, typ := range intervalTypes {
		binary, unary := "and or xor", ""
		if typ != ir.Bool {
			binary, unary = binary+" add sub mul mulhis mulhiu divs divu rems remu shl shrs shru rotl mins minu maxs maxu", "abs clz ctz popcount"
		}
		for name := range strings.FieldsSeq(binary) {
			try(name, typ, typ, "arg:0 arg:1")
		}
		for name := range strings.FieldsSeq(unary) {
			try(name, typ, typ, "arg:0")
		}
		for _, wider := range intervalTypes[i+1:] {
			try("zext", wider, typ, "arg:0")
			try("sext", wider, typ, "arg:0")
			if typ != ir.Bool {
				try("trunc", typ, wider, "arg:0")
			}
		}
	}
}

func TestNarrowedIntervalsKeepWhatIsPossible(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, typ := range intervalTypes[1:] {
		for range 5 * intervalTrials {
			x, y := randomSample(r, typ), randomSample(r, typ)
			keeps := func(what string, got Interval, of sample) {
				if !got.has(of.bits, typ) {
					t.Fatalf("%s of %v and %v, in %s: %v lacks %d", what, x, y, typ, got, of.bits)
				}
			}
			if n, signed := typ.Signed(x.bits), x.Signed(typ); n < signed.Min || n > signed.Max {
				t.Fatalf("%v in %s is %v when signed", x, typ, signed)
			}
			keeps("Signed", x.Signed(typ), x)
			keeps("Unsigned", x.Unsigned(typ), x)
			keeps("Join", x.Signed(typ).Join(y.Signed(typ)), x)
			if y.has(x.bits, typ) {
				keeps("meet", x.meet(y.Interval, typ), x)
			}
			if x.bits != y.bits {
				keeps("without", without(typ, x.Interval, y.Interval), x)
			}
			for _, op := range []ir.Op{ir.OpLtS, ir.OpLeS, ir.OpLtU, ir.OpLeU} {
				if ir.Eval(op, ir.Bool, typ, x.bits, y.bits, 0) == 0 {
					continue
				}
				gap := int64(1)
				if op.IsInclusive() {
					gap = 0
				}
				low, high := below(typ, x.Interval, y.Interval, gap, op.IsSigned())
				keeps(op.String(), low, x)
				keeps(op.String(), high, y)
			}
		}
	}
}
