package ir

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var expressions = flag.Uint64("expressions", 40000, "how many random expressions to fold")

// edgeValue returns a component at which some rule of arithmetic is likely to break.
func edgeValue(r *rand.Rand, t Type) uint64 {
	if t.IsFloat() {
		edges := []float64{0, 1, 2, 0.5, 3, 0x1p-149, 0x1p-126, 0x1p127, 0x1p31, 1e300, math.Inf(1), math.NaN(), r.NormFloat64()}
		return t.floatBits(edges[r.IntN(len(edges))]) ^ t.SignBit()*r.Uint64N(2)
	}
	bit, width := uint64(1)<<r.IntN(t.Bits()), uint64(t.Bits())
	edges := []uint64{0, 1, t.Mask(), bit, bit - 1, -bit, t.SignBit(), t.SignBit() - 1, width - 1, width / 2, r.Uint64N(width + 2), r.Uint64()}
	return edges[r.IntN(len(edges))] & t.Mask()
}

// expressionMaker appends random instructions, reusing values often, since most rules need that.
type expressionMaker struct {
	*Builder
	*rand.Rand
	values []Value
}

func (m *expressionMaker) oneOf(ops ...Op) Op { return ops[m.IntN(len(ops))] }

// opsWith returns the operations with one of the signatures that a program can have before it is vectorised.
func opsWith(signatures ...signature) (found []Op) {
	for op := range numOps {
		if slices.Contains(signatures, ops[op].sig) && !op.IsVectorised() {
			found = append(found, op)
		}
	}
	return found
}

func (m *expressionMaker) value(t Type, depth int) Value {
	var candidates []Value
	for _, v := range m.values {
		if m.TypeOf(v) == t {
			candidates = append(candidates, v)
		}
	}
	var v Value
	switch kind := m.IntN(10); {
	case kind < 3 && depth < 3 && len(candidates) > 0:
		return candidates[m.IntN(len(candidates))]
	case kind < 5 && depth < 3:
		v = m.Const(t, edgeValue(m.Rand, t))
	case depth <= 0:
		m.Params = append(m.Params, t)
		v = m.Arg(len(m.Params) - 1)
	default:
		v = m.operation(t, depth-1)
	}
	m.values = append(m.values, v)
	return v
}

func (m *expressionMaker) operation(t Type, depth int) Value {
	same := func() Value { return m.value(t, depth) }
	other := t.With(Bool + Type(m.IntN(int(F64))))
	switch kind := m.IntN(12); {
	case kind == 0:
		cond := m.value(t.With(Bool), depth+1)
		return m.Select(cond, same(), same())
	case kind == 1 && t.IsVector():
		return m.Build(m.value(t.Elem(), depth), m.value(t.Elem(), depth))
	case kind == 1:
		return m.Extract(m.value(t.Vec(2), depth), m.IntN(2))
	case kind == 2 && t.IsVector():
		return m.Splat(m.value(t.Elem(), depth), 2)
	case kind < 6 && t.IsBool() && other.IsFloat():
		return m.Compare(m.oneOf(opsWith(sigFloatCompare)...), m.value(other, depth), m.value(other, depth))
	case kind < 8 && t.IsBool() && other.IsInt():
		return m.Compare(m.oneOf(opsWith(sigIntCompare)...), m.value(other, depth), m.value(other, depth))
	case kind < 6 && t.IsBool():
		return m.Compare(m.oneOf(OpEq, OpNe), same(), same())
	case kind < 6:
		conversions := []Op{OpTrunc, OpZExt, OpSExt, OpFConvert, OpSToF, OpUToF, OpFToS, OpFToU}
		for _, i := range m.Perm(len(conversions)) {
			if op := conversions[i]; convertible(op, t, other) {
				return m.Convert(op, t, m.value(other, depth))
			}
		}
	case kind == 6 && t.IsFloat():
		return m.Convert(OpBitcast, t, m.value(t.AsInt(), depth))
	case kind == 6 && !t.IsFloat():
		return m.Not(same())
	}
	op := m.oneOf(opsWith(sigLogic)...)
	switch likely := m.IntN(2) == 0; {
	case t.IsFloat() && likely:
		op = m.oneOf(OpFAdd, OpFSub, OpFMul, OpFDiv, OpFNeg, OpFAbs)
	case t.IsFloat():
		op = m.oneOf(opsWith(sigFloat)...)
	case t.IsInt() && likely:
		op = []Op{OpAdd, OpSub, OpMul, OpAnd, OpAnd, OpOr, OpOr, OpShl, OpShrU}[m.IntN(9)]
	case t.IsInt():
		op = m.oneOf(opsWith(sigInt, sigLogic)...)
	}
	in := Inst{Op: op, Type: t}
	for i := range op.Arity() {
		in.Args[i] = same()
	}
	return m.Emit(in)
}

// unspecified reports whether the IR leaves an operation's result open.
func unspecified(op Op, t, from Type, a, b uint64) bool {
	switch op {
	case OpDivS, OpRemS:
		return b == 0 || a == t.SignBit() && b == t.Mask()
	case OpDivU, OpRemU:
		return b == 0
	case OpFToS:
		return !(math.Abs(from.Float(a)) < float64(t.SignBit()))
	case OpFToU:
		return !(from.Float(a) > -1 && from.Float(a) < 2*float64(t.SignBit()))
	}
	return false
}

// evaluate returns the result of a function without control flow, unless it is unspecified.
func evaluate(t *testing.T, f *Func, args [][2]uint64) (result [2]uint64, specified bool) {
	values := make([][2]uint64, f.Len())
	for v := Value(1); ; v++ {
		in, operands := f.At(v), f.Operands(v)
		if in.Op == OpReturn {
			return values[operands[0]], true
		}
		for lane := range in.Type.Len() {
			var x [3]uint64
			for i, a := range operands {
				x[i] = values[a][min(lane, f.TypeOf(a).Len()-1)]
			}
			bits := x[0]
			switch in.Op {
			case OpConst:
				bits = in.bits()
			case OpArg:
				bits = args[in.bits()][lane]
			case OpBuild:
				bits = x[lane]
			case OpExtract:
				bits = values[operands[0]][in.bits()]
			case OpSplat, OpBitcast:
			default:
				from := f.TypeOf(operands[0])
				if unspecified(in.Op, in.Type, from, x[0], x[1]) {
					return result, false
				}
				bits = Eval(in.Op, in.Type, from, x[0], x[1], x[2])
			}
			if in.Type.IsInt() && bits&f.KnownZeros(v) != 0 {
				t.Fatalf("%s is %#x, but its known zeros are %#x in\n%s", in.Op, bits, f.KnownZeros(v), new(Module).FuncString(f, false))
			}
			if in.Type.IsFloat() && math.IsNaN(in.Type.Float(bits)) {
				bits = in.Type.floatBits(math.NaN())
			}
			values[v][lane] = bits
		}
	}
}

func TestFoldingKeepsTheValue(t *testing.T) {
	module, shorter := &Module{}, uint64(0)
	for seed := range *expressions {
		r := rand.New(rand.NewPCG(seed, 0))
		result := (Bool + Type(r.IntN(int(F64)))).Vec(1 + r.IntN(4)/3)
		m := expressionMaker{Builder: NewBuilder(&Func{Name: "f", Result: result}), Rand: r}
		m.Plain = true
		m.Return(m.value(result, 3+r.IntN(2)))
		plain := m.Finish()
		folded := NewRewriter(plain).Run()
		texts := func() string { return module.FuncString(plain, false) + module.FuncString(folded, false) }
		for _, f := range []*Func{plain, folded} {
			if err := VerifyFunc(module, f); err != nil {
				t.Fatalf("%v\n%s", err, texts())
			}
		}
		if folded.Len() < plain.Len() {
			shorter++
		}
		args := make([][2]uint64, len(plain.Params))
		for range 12 {
			for i, p := range plain.Params {
				args[i] = [2]uint64{edgeValue(r, p), edgeValue(r, p)}
			}
			want, specified := evaluate(t, plain, args)
			if !specified {
				continue
			}
			if got, specified := evaluate(t, folded, args); got != want || !specified {
				t.Fatalf("seed %d: of %#x, got %#x, want %#x\n%s", seed, args, got, want, texts())
			}
		}
	}
	if shorter < *expressions/10 {
		t.Errorf("only %d of %d expressions got shorter", shorter, *expressions)
	}
}

func TestBuilderNumbersOnlyVisibleValues(t *testing.T) {
	b := NewBuilder(&Func{Name: "f", Params: []Type{I32, I32, Bool}})
	x, y := b.Arg(0), b.Arg(1)
	sum := b.Binary(OpAdd, x, y)
	b.If(b.Arg(2))
	inside := []Value{b.Binary(OpAdd, y, x), b.Select(b.Arg(2), x, y)}
	product := b.Binary(OpMul, x, y)
	b.Else()
	inside = append(inside, b.Select(b.Arg(2), x, y))
	b.End()
	if want := []Value{sum, x, y}; !slices.Equal(inside, want) {
		t.Errorf("inside the if, got values %d, want %d", inside, want)
	}
	if b.Binary(OpMul, x, y) == product || b.Op(b.Select(b.Arg(2), x, y)) != OpSelect {
		t.Error("a value or a fact has outlived its region")
	}
	if err := VerifyFunc(&Module{}, b.Finish()); err != nil {
		t.Error(err)
	}
}
