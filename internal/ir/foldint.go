package ir

import "math/bits"

// knownBitsDepth bounds KnownZeros, which the builder calls for many instructions.
const knownBitsDepth = 4

// KnownZeros returns bits that are clear in every component of the integer v.
func (f *Func) KnownZeros(v Value) uint64 { return f.knownZeros(v, knownBitsDepth) }

// NonNegative reports whether the integer v is known to have a clear top bit.
func (f *Func) NonNegative(v Value) bool { return f.KnownZeros(v)&f.TypeOf(v).SignBit() != 0 }

func (f *Func) knownZeros(v Value, depth int) uint64 {
	in := f.At(v)
	all := in.Type.Mask()
	if in.Op == OpConst {
		return ^in.bits() & all
	}
	// atMost gives the zeros of a number no greater than limit.
	atMost := func(limit uint64) uint64 { return all &^ (1<<bits.Len64(limit) - 1) }
	if in.Op == OpWorkItem && in.Type == I32 {
		return atMost(in.Limit())
	}
	if in.Op == OpBuild {
		for _, part := range f.Operands(v) {
			all &= f.knownZeros(part, 0)
		}
		return all
	}
	if depth == 0 {
		return 0
	}
	of := func(i int) uint64 { return f.knownZeros(in.Args[i], depth-1) }
	switch in.Op {
	case OpAnd:
		return of(0) | of(1)
	case OpOr, OpXor, OpMinS, OpMaxU:
		return of(0) & of(1)
	case OpMaxS:
		x, y := of(0), of(1)
		return x&y | (x|y)&in.Type.SignBit()
	case OpSelect:
		return of(1) & of(2)
	case OpMinU:
		return atMost(min(all&^of(0), all&^of(1)))
	case OpDivU, OpRemU:
		return atMost(all &^ of(0))
	case OpZExt:
		return of(0) | all&^f.TypeOf(in.Args[0]).Mask()
	case OpTrunc, OpSplat:
		return of(0) & all
	case OpClz, OpCtz, OpPopcount:
		return atMost(64)
	case OpShl, OpShrU:
		n, ok := f.ConstBits(in.Args[1])
		n %= uint64(in.Type.Bits())
		if ok && in.Op == OpShl {
			return all &^ (^of(0) << n)
		} else if ok {
			return all &^ (all &^ of(0) >> n)
		}
	case OpAdd, OpMul:
		x, y := all&^of(0), all&^of(1)
		lowX, lowY := bits.TrailingZeros64(x), bits.TrailingZeros64(y)
		limit, overflow := bits.Add64(x, y, 0)
		low := min(lowX, lowY)
		if in.Op == OpMul {
			overflow, limit = bits.Mul64(x, y)
			low = lowX + lowY
		}
		if overflow != 0 {
			limit = all
		}
		return atMost(limit) | all&(1<<low-1)
	}
	return 0
}

func (b *Builder) foldInt(in *Inst) Value {
	if in.Op.Arity() != 2 {
		return None
	}
	if in.Type == Bool {
		if x, y := b.known(in.Args[0]), b.known(in.Args[1]); x != in.Args[0] || y != in.Args[1] {
			return b.Binary(in.Op, x, y)
		}
	}
	x, y := in.Args[0], in.Args[1]
	if v := b.foldLogicOfTruths(in); v != None {
		return v
	}
	if c, ok := b.ConstBits(y); ok {
		return b.foldIntConst(in.Op, x, c)
	}
	zero := func() Value { return b.Const(in.Type, 0) }
	left := b.Insts[x]
	switch in.Op {
	case OpSub:
		switch {
		case x == y:
			return zero()
		case left.Op == OpAdd && (left.Args[0] == y || left.Args[1] == y):
			return left.Args[0] + left.Args[1] - y
		}
	case OpXor:
		if x == y {
			return zero()
		}
	case OpMinS, OpMinU, OpMaxS, OpMaxU:
		if x == y {
			return x
		}
	case OpAnd, OpOr:
		return b.foldLogic(in.Op, x, y)
	case OpDivS, OpRemS:
		if b.NonNegative(x) && b.NonNegative(y) {
			return b.Binary(in.Op.Unsigned(), x, y)
		}
	}
	return None
}

// foldLogicOfTruths does (x < w) & (y < h) on the truth values, before extending them.
func (b *Builder) foldLogicOfTruths(in *Inst) Value {
	x := b.Insts[in.Args[0]]
	if ops[in.Op].sig != sigLogic || x.Op != OpZExt && x.Op != OpSExt {
		return None
	}
	truths := b.TypeOf(x.Args[0])
	if !truths.IsBool() || !b.fits(in.Args[1], x.Op, truths) {
		return None
	}
	y := b.Insts[in.Args[1]]
	if y.Op == OpConst {
		y.Args[0] = b.Const(truths, y.bits())
	}
	return b.Convert(x.Op, in.Type, b.Binary(in.Op, x.Args[0], y.Args[0]))
}

// foldLogic simplifies x&y and x|y, in the forms that masks take.
func (b *Builder) foldLogic(op Op, x, y Value) Value {
	if x == y {
		return x
	}
	// Operands are ordered, so only y can be computed from x.
	switch inner := b.Insts[y]; {
	case inner.Op == OpXor && inner.Args[0] == x && b.IsConst(inner.Args[1], -1):
		return b.Int(inner.Type, -int64(truthBits(op == OpOr)))
	case (inner.Op == OpAnd || inner.Op == OpOr) && (inner.Args[0] == x || inner.Args[1] == x):
		if inner.Op == op {
			return y
		}
		return x
	}
	left, right := b.Insts[x], b.Insts[y]
	if op == OpOr && left.Op == OpAnd && right.Op == OpAnd {
		for i := range 4 {
			shared, p, q := left.Args[i/2], left.Args[1-i/2], right.Args[1-i%2]
			if opposite, ok := b.negated(max(p, q)); ok && opposite == min(p, q) && shared == right.Args[i%2] {
				return shared
			}
		}
	}
	if op == OpOr && left.Op == OpShrU {
		left, right = right, left
	}
	if op == OpOr && left.Op == OpShl && right.Op == OpShrU && left.Args[0] == right.Args[0] {
		up, upOK := b.ConstBits(left.Args[1])
		down, downOK := b.ConstBits(right.Args[1])
		if upOK && downOK && up+down == uint64(left.Type.Bits()) {
			return b.Binary(OpRotl, left.Args[0], left.Args[1])
		}
	}
	return None
}

// foldIntConst simplifies x op c.
func (b *Builder) foldIntConst(op Op, x Value, c uint64) Value {
	inner := b.Insts[x]
	t := inner.Type
	all, width := t.Mask(), uint64(t.Bits())
	with := func(op Op, x Value, c uint64) Value { return b.Binary(op, x, b.Const(t, c)) }
	innerConst, nested := uint64(0), false
	if inner.Op == op {
		innerConst, nested = b.ConstBits(inner.Args[1])
	}
	log2, powerOfTwo := uint64(bits.TrailingZeros64(c)), bits.OnesCount64(c) == 1

	switch op {
	case OpAdd, OpMul, OpAnd, OpOr, OpXor, OpMinS, OpMinU, OpMaxS, OpMaxU:
		if nested {
			return with(op, inner.Args[0], Eval(op, t, t, innerConst, c, 0))
		}
	}
	switch op {
	case OpAdd, OpMaxU:
		if c == 0 {
			return x
		}
	case OpSub:
		return with(OpAdd, x, -c)
	case OpMul:
		if c == 0 {
			return b.Const(t, 0)
		} else if powerOfTwo {
			return with(OpShl, x, log2)
		}
	case OpDivU:
		if powerOfTwo {
			return with(OpShrU, x, log2)
		}
	case OpRemU:
		if powerOfTwo {
			return with(OpAnd, x, c-1)
		}
	case OpDivS, OpRemS:
		if c == 1 || t.Signed(c) > 0 && b.NonNegative(x) {
			return with(op.Unsigned(), x, c)
		}
	case OpAnd:
		if zeros := b.KnownZeros(x); c|zeros == all {
			return x
		} else if c&^zeros == 0 {
			return b.Const(t, 0)
		}
	case OpOr:
		switch c {
		case 0:
			return x
		case all:
			return b.Const(t, all)
		}
	case OpXor:
		if c == 0 {
			return x
		} else if t.IsBool() && ops[inner.Op].sig == sigIntCompare {
			return b.oppositeCompare(inner)
		}
	case OpShl, OpShrS, OpShrU, OpRotl:
		switch {
		case c >= width:
			return with(op, x, c%width)
		case c == 0:
			return x
		case op == OpShrS && b.NonNegative(x):
			return with(OpShrU, x, c)
		case nested && innerConst+c < width:
			return with(op, inner.Args[0], innerConst+c)
		}
	}
	return None
}

func (b *Builder) oppositeCompare(in Inst) Value {
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case OpEq:
		return b.Compare(OpNe, x, y)
	case OpNe:
		return b.Compare(OpEq, x, y)
	default:
		return b.Compare(Ordering(in.Op.IsSigned(), !in.Op.IsInclusive()), y, x)
	}
}

func (b *Builder) foldCompare(in *Inst) Value {
	x, y := in.Args[0], in.Args[1]
	t := b.TypeOf(x)
	if x == y {
		return b.Const(in.Type, Eval(in.Op, Bool, t, 0, 0, 0))
	}
	if t.IsBool() && (in.Op == OpEq || in.Op == OpNe) {
		return b.BinaryInt(OpXor, b.Binary(OpXor, x, y), int64(truthBits(in.Op == OpEq)))
	}
	if !t.IsInt() {
		return None
	}
	if v := b.foldCompareOfChoice(in); v != None {
		return v
	}
	if v := b.foldCompareByRange(in); v != None {
		return v
	}
	// Two values extended in the same way compare as they did before.
	for _, extend := range [...]Op{OpZExt, OpSExt} {
		wide := x
		if b.Op(wide) != extend {
			wide = y
		}
		if b.Op(wide) != extend {
			continue
		}
		narrow := b.TypeOf(b.At(wide).Args[0])
		if narrow.IsBool() && in.Op.IsEquality() && b.Op(x) == b.Op(y) && b.fits(x, extend, narrow) && b.fits(y, extend, narrow) {
			return b.Compare(in.Op, b.At(x).Args[0], b.At(y).Args[0])
		}
		if narrow.Bits() < 32 || !b.fits(x, extend, narrow) || !b.fits(y, extend, narrow) {
			continue
		}
		op := in.Op
		if extend == OpZExt {
			op = op.Unsigned()
		}
		return b.Compare(op, b.Convert(OpTrunc, narrow, x), b.Convert(OpTrunc, narrow, y))
	}
	return None
}

// fits reports whether v is plainly the extension of a narrow value.
func (b *Builder) fits(v Value, extend Op, narrow Type) bool {
	in := b.At(v)
	if in.Op == OpConst {
		return Eval(extend, in.Type, narrow, in.bits()&narrow.Mask(), 0, 0) == in.bits()
	}
	return in.Op == extend && b.TypeOf(in.Args[0]) == narrow
}

// foldCompareOfChoice turns a test of a number that stands for a truth value
// back into the truth value.
func (b *Builder) foldCompareOfChoice(in *Inst) Value {
	for side := range 2 {
		choice, other := b.Insts[in.Args[side]], in.Args[1-side]
		if b.Op(other) != OpConst {
			continue
		}
		var yes, no Value
		switch {
		case choice.Op == OpSelect && b.Op(choice.Args[1]) == OpConst && b.Op(choice.Args[2]) == OpConst:
			yes, no = choice.Args[1], choice.Args[2]
		case (choice.Op == OpZExt || choice.Op == OpSExt) && b.TypeOf(choice.Args[0]).IsBool():
			yes, no = b.Const(choice.Type, Eval(choice.Op, choice.Type, Bool, 1, 0, 0)), b.Const(choice.Type, 0)
		default:
			continue
		}
		test := func(v Value) Value {
			if side == 0 {
				return b.Compare(in.Op, v, other)
			}
			return b.Compare(in.Op, other, v)
		}
		return b.Select(choice.Args[0], test(yes), test(no))
	}
	return None
}

// foldCompareByRange decides a comparison with a constant from the other side's known zeros.
func (b *Builder) foldCompareByRange(in *Inst) Value {
	t := b.TypeOf(in.Args[0])
	for side := range 2 {
		c, ok := b.ConstBits(in.Args[1-side])
		if !ok {
			continue
		}
		greatest := t.Mask() &^ b.KnownZeros(in.Args[side])
		if in.Op == OpEq || in.Op == OpNe {
			if c&^greatest != 0 {
				return b.Const(in.Type, truthBits(in.Op == OpNe))
			}
			return None
		}
		if in.Op.IsSigned() && greatest&t.SignBit() != 0 {
			return None
		}
		low, high := [2]uint64{c, c}, [2]uint64{c, c}
		low[side], high[side] = 0, greatest
		if answer := Eval(in.Op, Bool, t, low[0], low[1], 0); answer == Eval(in.Op, Bool, t, high[0], high[1], 0) {
			return b.Const(in.Type, answer)
		}
	}
	return None
}

func (b *Builder) foldConvert(in *Inst) Value {
	x, t := in.Args[0], in.Type
	inner := b.Insts[x]
	if inner.Op == OpUndef && (in.Op == OpTrunc || in.Op == OpPtrCast) {
		return b.Undef(t)
	}
	source := inner.Args[0]
	extended := inner.Op == OpZExt || inner.Op == OpSExt
	switch in.Op {
	case OpTrunc:
		switch {
		case extended || inner.Op == OpTrunc:
			return b.Resize(source, t, inner.Op == OpSExt)
		case inner.Type.Elem() == I64 && t.Elem() == I32 && (inner.Op == OpShrU || inner.Op == OpShrS):
			return b.highProduct(inner, t)
		case inner.Type.Elem() == I64 && t.Elem() == I32:
			if known := b.notes[x].lowHalf; known != None && b.Visible(known) {
				return known
			}
			low := b.truncOperands(inner, t)
			b.notes[x].lowHalf = low
			return low
		}
	case OpZExt:
		switch {
		case inner.Op == OpZExt:
			return b.Convert(OpZExt, t, source)
		case inner.Op == OpTrunc && b.TypeOf(source) == t && t.Bits() <= 32:
			return b.Binary(OpAnd, source, b.Const(t, inner.Type.Mask()))
		}
	case OpSExt:
		if extended {
			return b.Convert(inner.Op, t, source)
		} else if inner.Op == OpWorkItem {
			return b.Convert(OpZExt, t, x)
		}
	case OpSToF, OpUToF:
		return b.foldIntToFloat(in)
	case OpPtrCast:
		if inner.Op == OpPtrCast {
			return b.Convert(OpPtrCast, t, source)
		}
	case OpIntToPtr:
		if inner.Op == OpPtrToInt && b.TypeOf(source) == t && inner.Type.Bits() == 64 {
			return source
		}
	}
	return None
}

// truncOperands does 64-bit arithmetic whose top half is not wanted in 32
// bits, when that needs no new truncation but the one that it replaces.
func (b *Builder) truncOperands(wide Inst, t Type) Value {
	switch wide.Op {
	case OpAdd, OpSub, OpMul, OpAnd, OpOr, OpXor:
	case OpShl:
		if n, ok := b.ConstBits(wide.Args[1]); !ok || n >= 32 {
			return None
		}
	default:
		return None
	}
	for _, a := range wide.Args[:2] {
		if op := b.Op(a); op == OpZExt || op == OpSExt || op == OpConst {
			return b.Binary(wide.Op, b.Convert(OpTrunc, t, wide.Args[0]), b.Convert(OpTrunc, t, wide.Args[1]))
		}
	}
	return None
}

// highProduct finds the top half of a product of two 32-bit numbers, as random number generators write it.
func (b *Builder) highProduct(shift Inst, t Type) Value {
	product := b.Insts[shift.Args[0]]
	if product.Op != OpMul || !b.IsConst(shift.Args[1], 32) {
		return None
	}
	for _, kind := range [...][2]Op{{OpZExt, OpMulHiU}, {OpSExt, OpMulHiS}} {
		if x, y := product.Args[0], product.Args[1]; b.fits(x, kind[0], t) && b.fits(y, kind[0], t) {
			return b.Binary(kind[1], b.Convert(OpTrunc, t, x), b.Convert(OpTrunc, t, y))
		}
	}
	return None
}

// foldIntToFloat prefers the signed 32-bit conversion, which all processors have.
func (b *Builder) foldIntToFloat(in *Inst) Value {
	x := in.Args[0]
	inner := b.Insts[x]
	if inner.Type.Elem() == I64 {
		switch {
		case ^b.KnownZeros(x) < 1<<32:
			return b.Convert(OpUToF, in.Type, b.Resize(x, I32, false))
		case inner.Op == OpSExt && in.Op == OpSToF:
			return b.Convert(OpSToF, in.Type, b.Resize(x, I32, true))
		}
	}
	if in.Op == OpUToF && b.NonNegative(x) {
		return b.Convert(OpSToF, in.Type, x)
	}
	return None
}
