package analysis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

func parse(t *testing.T, body string) *Func {
	t.Helper()
	m, err := ir.Parse("kernel @k global global i32 i32 -> void\n" + strings.ReplaceAll(body, "|", "\n") + "\nreturn")
	if err != nil {
		t.Fatal(err)
	}
	return Of(m.Funcs[0])
}

func all(f *Func, op ir.Op) (found []ir.Value) {
	for v := range f.Len() {
		if f.Op(v) == op {
			found = append(found, v)
		}
	}
	return found
}

func leaveUnless(cond string) string { return "|%t = if " + cond + "|break %t|else|break %l|end|" }

func leaveIf(cond string) string { return "|%t = if " + cond + "|break %l|else|break %t|end|" }

func TestCountedLoops(t *testing.T) {
	const head, work, step = "%l = loop i32:2|%i = param i32|", "store #4 arg:0 %i|", "%n = add i32 %i i32:1|"
	for _, c := range []struct {
		why, body, want string
		trips           int
	}{
		{"tested first", "%c = lts bool %i i32:9" + leaveUnless("%c") + work + step, "signed", 7},
		{"the opposite test", "%c = leu bool i32:9 %i" + leaveIf("%c") + work + step, "unsigned", 7},
		{"rotated", work + step + "%c = les bool arg:2 %n" + leaveIf("%c"), "signed rotated", -1},
		{"inclusive", "%c = les bool %i i32:9" + leaveUnless("%c") + work + step, "", 8},
		{"doubling", "%c = lts bool %i i32:9" + leaveUnless("%c") + "%n = shl i32 %i i32:1|", "", 3},
		{"a limit that moves", "%m = mul i32 %i %i|%c = lts bool %i %m" + leaveUnless("%c") + step, "", -1},
		{"work before a test of the old counter", work + step + "%c = lts bool %i i32:9" + leaveUnless("%c"), "", 7},
	} {
		f := parse(t, head+c.body+"continue %l %n|end")
		loop, got := all(f, ir.OpLoop)[0], ""
		if l, ok := f.CountedLoop(loop); ok && f.IsConst(l.First, 2) {
			got = map[bool]string{true: "signed", false: "unsigned"}[l.IsSigned] + map[bool]string{true: " rotated"}[l.IsRotated]
		}
		trips, known := f.TripCount(loop, 20, f.ConstBits)
		if !known {
			trips = -1
		}
		if got != c.want || trips != c.trips {
			t.Errorf("%s: got %q and %d trips, want %q and %d", c.why, got, trips, c.want, c.trips)
		}
	}
}

func TestGrowth(t *testing.T) {
	for offset, want := range map[string]string{
		"%o = shl i32 %i i32:2":                          "8",
		"%o = sub i32 arg:2 %i":                          "-2",
		"%a = mul i32 arg:2 %i|%o = mul i32 %a i32:4":    "0 and more",
		"%a = mul i32 arg:2 arg:3|%o = add i32 %a %i":    "2",
		"%o = mul i32 %i %i":                             "unknown",
		"%o = shru i32 %i i32:1":                         "unknown",
		"%a = trunc i8 %i|%o = zext i32 %a":              "unknown",
		"%a = load i32 #4 arg:1|%o = add i32 %a %i":      "unknown",
		"%a = mul i32 %i arg:3|%o = sub i32 %a %i":       "-2 and more",
		"%a = xor i32 arg:2 arg:3|%o = mul i32 %a i32:4": "0",
	} {
		f := parse(t, "%l = loop i32:0|%i = param i32|"+offset+"|%p = ptradd global arg:0 %o|%c = load i32 #4 %p|%z = eq bool %c i32:0"+
			leaveIf("%z")+"%n = add i32 %i i32:2|continue %l %n|end")
		growth, known := f.GrowthOf(all(f, ir.OpPtrAdd)[0], all(f, ir.OpLoop)[0])
		got := fmt.Sprint(growth.Constant) + map[bool]string{true: " and more"}[growth.HasUnknown]
		if !known {
			got = "unknown"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", offset, got, want)
		}
	}
}

func TestIDBounds(t *testing.T) {
	const id, work = "%i = trunc i32 global_id:0|", "store #4 arg:0 %i|"
	const below = "%c = lts bool %i arg:2|"
	within := func(cond, body string) string { return "%g = if " + cond + "|" + body + "break %g|else|break %g|end|" }
	for _, c := range []struct{ why, body, want string }{
		{"an enclosing if", below + within("%c", work), "<"},
		{"an early return", "%c = ltu bool arg:2 %i|%g = if %c|return|else|break %g|end|" + work, "<="},
		{"two terms", below + "%e = eq bool arg:3 %i|%b = and bool %c %e|" + within("%b", work), "< =="},
		{"either term", below + "%e = eq bool arg:3 %i|%b = or bool %c %e|" + within("%b", work), ""},
		{"a write before", work + below + within("%c", work), ""},
		{"a write after", below + within("%c", work) + work, ""},
		{"a lower bound", "%c = lts bool arg:2 %i|" + within("%c", work), ""},
		{"a narrow id", "%n = trunc i8 %i|%w = zext i32 %n|%c = lts bool %w arg:2|" + within("%c", work), ""},
	} {
		f := parse(t, id+c.body)
		var got []string
		for _, b := range IDBounds(f.Func, 1, f.Len(), ir.GlobalID) {
			got = append(got, map[[2]bool]string{{}: "<", {true}: "<=", {true, true}: "=="}[[2]bool{b.IsInclusive, b.IsExact}])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
}

// Bytes are few enough that every input can be tried.
func TestRangesAndAlignmentsHoldForEveryInput(t *testing.T) {
	random, informative := rand.New(rand.NewPCG(1, 2)), 0
	operations := []ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpShrU, ir.OpRemU, ir.OpMinU, ir.OpSelect}
	for range 500 {
		b := ir.NewBuilder(&ir.Func{Params: []ir.Type{ir.I8}})
		b.Plain = true
		values := []ir.Value{b.Arg(0), b.Int(ir.I8, random.Int64N(256)), b.Int(ir.I8, random.Int64N(16))}
		pick := func() ir.Value { return values[random.IntN(len(values))] }
		for range 6 {
			if op := operations[random.IntN(len(operations))]; op == ir.OpSelect {
				values = append(values, b.Select(b.Compare(ir.OpLtU, pick(), pick()), pick(), pick()))
			} else {
				values = append(values, b.Binary(op, pick(), pick()))
			}
		}
		f := Of(b.Finish())
		zeros := f.Alignments(func(*ir.Inst) uint8 { return 0 })
		for _, v := range values {
			r := RangeOf(f.Func, v)
			if r.Max < ir.I8.Mask()&^f.KnownZeros(v) {
				informative++
			}
			for input := range uint64(256) {
				if x := evaluate(f.Func, v, input); x < r.Min || x > r.Max || x%(1<<min(zeros[v], 8)) != 0 {
					t.Fatalf("value %d is %d for %d, but has range %v and %d zeros in\n%s", v, x, input, r, zeros[v], new(ir.Module).FuncString(f.Func, false))
				}
			}
		}
	}
	if informative == 0 {
		t.Error("no range says more than the known bits")
	}
}

func evaluate(f *ir.Func, v ir.Value, input uint64) uint64 {
	switch in := f.At(v); in.Op {
	case ir.OpArg:
		return input
	case ir.OpConst:
		return in.Bits()
	default:
		var x [3]uint64
		for i, a := range f.Operands(v) {
			x[i] = evaluate(f, a, input)
		}
		return ir.Eval(in.Op, in.Type, f.TypeOf(in.Args[0]), x[0], x[1], x[2])
	}
}

func TestACounterKeepsItsAlignment(t *testing.T) {
	f := parse(t, "%l = loop arg:2|%i = param i32|%c = lts bool %i arg:3"+leaveUnless("%c")+"%n = add i32 %i i32:8|continue %l %n|end")
	zeros, counter := f.Alignments(func(*ir.Inst) uint8 { return 4 }), all(f, ir.OpParam)[0]
	if !zeros.IsMultiple(counter, 8) || zeros.IsMultiple(counter, 16) {
		t.Errorf("the counter has %d clear bits, want 3", zeros[counter])
	}
}

func TestOverlap(t *testing.T) {
	f := parse(t, "%a = load i32 #4 arg:0|%p = ptradd global arg:0 i64:2|%b = load i32 #2 %p|%q = ptradd global arg:0 i64:4|%c = load i32 #4 %q|"+
		"%d = load i32 #4 arg:1|%r = ptradd global arg:0 arg:2|%e = load i32 #4 %r")
	loads := all(f, ir.OpLoad)
	for distinct, want := range map[bool][]bool{false: {true, true, false, true, true}, true: {true, true, false, false, true}} {
		var got []bool
		for _, other := range loads {
			got = append(got, Aliasing{f.Func, distinct}.AccessesOverlap(loads[0], other))
		}
		if !slices.Equal(got, want) {
			t.Errorf("distinct buffers %v: the first load overlaps %v, want %v", distinct, got, want)
		}
	}
}

func TestExitTests(t *testing.T) {
	f := parse(t, "%l = loop i32:0|%i = param i32|%c = lts bool %i arg:2"+leaveUnless("%c")+
		"%d = eq bool %i arg:3|%u = if %d|store #4 arg:0 %i|break %l|else|break %u|end|"+ // does more than leave
		"%e = eq bool %i i32:7"+leaveIf("%e")+"%n = add i32 %i i32:1|continue %l %n|end")
	ifs := all(f, ir.OpIf)
	want := []ExitTest{{ifs[0], false, true}, {ifs[2], true, true}}
	if got := ExitTests(f.Func, all(f, ir.OpLoop)[0]); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
