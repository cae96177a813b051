package lower

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file finds how each quartet of subwords.go is computed. The low bits of a sum or a product need only the low
// bits of its operands. An order, a quotient or a right shift needs them whole, so their intervals must fit.

// joiningCost is about how many instructions put four scalars into words.
const joiningCost = 9

// maxQuartetsOfValue keeps the search linear: swizzles can bring a value together with any three others.
// A stencil has it in each of the four places, at each of the two widths.
const maxQuartetsOfValue = 8

// plan sets a quartet's write and gain, and makes the quartets that it is computed from.
func (j *joiner) plan(q *quartet) {
	f, first := j.f, j.f.At(q.members[0])
	isAlike := q.all(func(m ir.Value) bool {
		in := f.At(m)
		return in.Op == first.Op && in.Type == first.Type && f.TypeOf(in.Args[0]) == f.TypeOf(first.Args[0]) && j.tried[m] < maxQuartetsOfValue
	})
	for _, m := range q.members {
		j.tried[m]++
	}
	switch isSame := slices.Min(q.members[:]) == slices.Max(q.members[:]); {
	case isSame || q.all(func(m ir.Value) bool { return f.Op(m).IsFloating() || j.isLoaded(m) }):
	case isAlike && first.Op.IsReceiver() && q.all(func(m ir.Value) bool { return f.At(m).Construct() == first.Construct() }):
		for giver := range f.Givers(q.members[0]) {
			j.givenTo(q, giver)
		}
		return
	case isAlike && first.Op.IsLanewise() && j.planArithmetic(q, first):
		return
	default:
		q.gain = -joiningCost
	}
	q.isLeaf, q.write = true, func() []ir.Value { return j.assemble(q) }
}

func (q *quartet) all(holds func(member ir.Value) bool) bool {
	return !slices.ContainsFunc(q.members[:], func(m ir.Value) bool { return !holds(m) })
}

// each returns a word with the same number in each of its pieces.
func (q *quartet) each(n int64) int64 {
	piece := int64(1)<<q.bits - 1
	return n & piece * ((1<<32 - 1) / piece)
}

func (j *joiner) operands(q *quartet, i int) [4]ir.Value {
	return [4]ir.Value(ir.MapValues(q.members[:], func(m ir.Value) ir.Value { return j.f.At(m).Args[i] }))
}

// compute makes a quartet the result of some instructions on each word of others.
func (j *joiner) compute(q *quartet, cost int, emit func(x ...ir.Value) ir.Value, inputs ...[4]ir.Value) bool {
	var from []*quartet
	for _, members := range inputs {
		from = append(from, j.quartetOf(members, q.bits))
	}
	q.gain, q.write = len(q.members)-cost*q.bits/8, func() (words []ir.Value) {
		for w := range q.bits / 8 {
			var x []ir.Value
			for _, input := range from {
				x = append(x, j.wordsOf(input)[w])
			}
			words = append(words, emit(x...))
		}
		return words
	}
	return true
}

// fit reports whether some integers fit in a quartet's bits, and if so whether as signed ones. It takes them as an operation does.
func (j *joiner) fit(q *quartet, takesSigned bool, values ...[4]ir.Value) (fits, asSigned bool) {
	all := analysis.Nothing
	for _, members := range values {
		for _, m := range members {
			x := j.intervals[m].Unsigned(j.f.TypeOf(m))
			if takesSigned {
				x = x.Signed(j.f.TypeOf(m))
			}
			all = all.Join(x)
		}
	}
	if all.IsWithin(0, 1<<q.bits-1) {
		return true, false
	}
	return all.IsWithin(-1<<(q.bits-1), 1<<(q.bits-1)-1), true
}

// planArithmetic is for members that are all like one instruction. It reports whether they can be joined.
func (j *joiner) planArithmetic(q *quartet, in *ir.Inst) bool {
	from := j.f.TypeOf(in.Args[0])
	if !from.IsInt() && !from.IsBool() || from.Bits() > 32 || !in.Type.IsInt() && !in.Type.IsBool() {
		return false
	}
	x, y := j.operands(q, 0), j.operands(q, 1)
	n, isConstant := j.f.ConstInt(y[0])
	isConstant = isConstant && slices.Min(y[:]) == slices.Max(y[:])
	isShort := isConstant && n >= 0 && n < int64(q.bits)
	subword := func(op ir.Subword) bool {
		return j.compute(q, 1, func(w ...ir.Value) ir.Value { return j.Subword(op, q.bits, w[0], w[1]) }, x, y)
	}
	switch op := in.Op; {
	case op.IsResize():
		return j.planResize(q, in, x)
	case op.IsBitwise():
		return j.compute(q, 1, func(w ...ir.Value) ir.Value { return j.Binary(op, w[0], w[1]) }, x, y)
	case op == ir.OpAdd:
		return subword(ir.SubwordAdd)
	case op == ir.OpSub:
		return subword(ir.SubwordSub)
	case op == ir.OpMul && q.bits == 16:
		return subword(ir.SubwordMul)
	case op == ir.OpMul:
		return j.compute(q, 8, func(w ...ir.Value) ir.Value {
			odd := j.Subword(ir.SubwordMul, 16, j.BinaryInt(ir.OpShrU, w[0], 8), j.BinaryInt(ir.OpShrU, w[1], 8))
			return j.lowBytes(j.Subword(ir.SubwordMul, 16, w[0], w[1]), odd)
		}, x, y)
	case op == ir.OpShl && isShort:
		return j.compute(q, 2, func(w ...ir.Value) ir.Value { return j.BinaryInt(ir.OpAnd, j.BinaryInt(op, w[0], n), q.each(-1<<n)) }, x)
	case op == ir.OpSelect:
		return j.compute(q, 2, func(w ...ir.Value) ir.Value {
			return j.Binary(ir.OpXor, w[2], j.Binary(ir.OpAnd, w[0], j.Binary(ir.OpXor, w[1], w[2])))
		}, x, y, j.operands(q, 2))
	case from.IsBool():
		return false
	case from.Bits() < q.bits: // a comparison of bytes, which have no 16 bits to take
		return j.planExtension(q, q.members, true)
	case op.Unsigned() == ir.OpShrU && isShort:
		if fits, asSigned := j.fit(q, op.IsSigned(), x); fits {
			return j.planShift(q, x, n, asSigned)
		}
	case op.Unsigned() == ir.OpDivU && isConstant && q.bits == 16 && j.planQuotient(q, x, n):
		return true
	case op == ir.OpAbs:
		if fits, asSigned := j.fit(q, true, x); fits && asSigned {
			return j.compute(q, 2, func(w ...ir.Value) ir.Value {
				return j.Subword(ir.SubwordMaxS, q.bits, w[0], j.Subword(ir.SubwordSub, q.bits, j.Int(ir.I32, 0), w[0]))
			}, x)
		}
	case isMinOrMax(op) && j.planSaturation(q):
		return true
	case isMinOrMax(op) || op.IsCompare():
		if fits, asSigned := j.fit(q, op.IsSigned() || op.IsEquality() && from.Bits() > q.bits, x, y); fits {
			return j.planOrder(q, op, asSigned, x, y)
		}
	}
	if q.bits == 16 || from.Bits() == 8 {
		return false
	}
	halves := j.quartetOf(q.members, 16)
	q.gain, q.write = -3, func() []ir.Value { return []ir.Value{j.lowBytes(j.wordsOf(halves)[0], j.wordsOf(halves)[1])} }
	return true
}

func isMinOrMax(op ir.Op) bool { return op.Unsigned() == ir.OpMinU || op.Unsigned() == ir.OpMaxU }

// lowBytes makes a word of bytes from a quartet's two of half words.
func (j *joiner) lowBytes(even, odd ir.Value) ir.Value {
	return j.Binary(ir.OpOr, j.BinaryInt(ir.OpAnd, even, 0x00ff00ff), j.BinaryInt(ir.OpAnd, j.BinaryInt(ir.OpShl, odd, 8), 0xff00ff00))
}

// extendSigns takes pieces that have zeros above a sign bit.
func (j *joiner) extendSigns(q *quartet, word ir.Value, sign int64) ir.Value {
	signs := j.Int(ir.I32, q.each(sign))
	return j.Subword(ir.SubwordSub, q.bits, j.Binary(ir.OpXor, word, signs), signs)
}

func (j *joiner) planResize(q *quartet, in *ir.Inst, x [4]ir.Value) bool {
	switch from := j.f.TypeOf(x[0]); {
	case from.IsBool() && in.Op == ir.OpZExt:
		return j.compute(q, 1, func(w ...ir.Value) ir.Value { return j.BinaryInt(ir.OpAnd, w[0], q.each(1)) }, x)
	case from.IsBool() || from.Bits() >= q.bits:
		j.compute(q, 0, func(w ...ir.Value) ir.Value { return w[0] }, x)
		q.gain = 0
		return true
	}
	return j.planExtension(q, x, in.Op == ir.OpSExt)
}

// planExtension makes a quartet of half words from one of bytes.
func (j *joiner) planExtension(q *quartet, x [4]ir.Value, isSigned bool) bool {
	bytes := j.quartetOf(x, 8)
	q.gain, q.write = 3, func() (words []ir.Value) {
		for shift := int64(0); shift <= 8; shift += 8 {
			word := j.BinaryInt(ir.OpAnd, j.BinaryInt(ir.OpShrU, j.wordsOf(bytes)[0], shift), q.each(0xff))
			if isSigned {
				word = j.extendSigns(q, word, 0x80)
			}
			words = append(words, word)
		}
		return words
	}
	return true
}

func (j *joiner) planShift(q *quartet, x [4]ir.Value, n int64, isSigned bool) bool {
	left := int64(q.bits) - n
	return j.compute(q, 2, func(w ...ir.Value) ir.Value {
		word := j.BinaryInt(ir.OpAnd, j.BinaryInt(ir.OpShrU, w[0], n), q.each(1<<left-1))
		if isSigned {
			return j.extendSigns(q, word, 1<<(left-1))
		}
		return word
	}, x)
}

// planQuotient multiplies by a reciprocal of 16 bits, if that is exact for every dividend that there can be.
func (j *joiner) planQuotient(q *quartet, x [4]ir.Value, divisor int64) bool {
	greatest := int64(0)
	for _, m := range x {
		t := j.f.TypeOf(m)
		greatest = max(greatest, j.intervals[m].Unsigned(t).Max)
		if greatest >= 1<<16 || greatest >= int64(t.SignBit()) && j.f.Op(q.members[0]).IsSigned() {
			return false
		}
	}
	for shift := int64(0); divisor > 1<<shift && shift < 16; shift++ {
		scale := int64(1) << (16 + shift)
		if reciprocal := (scale + divisor - 1) / divisor; (reciprocal*divisor-scale)*greatest < scale {
			return j.compute(q, 2, func(w ...ir.Value) ir.Value {
				high := j.Subword(ir.SubwordMulHiU, 16, w[0], j.Int(ir.I32, q.each(reciprocal)))
				return j.BinaryInt(ir.OpAnd, j.BinaryInt(ir.OpShrU, high, shift), q.each(0xffff>>shift))
			}, x)
		}
	}
	return false
}

// planOrder is for a minimum, a maximum or a comparison. The last needs no instruction of its own: x < y if max(x, y) differs from x.
func (j *joiner) planOrder(q *quartet, op ir.Op, isSigned bool, x, y [4]ir.Value) bool {
	least, extreme := ir.SubwordMinU, ir.SubwordMaxU
	if isSigned {
		least, extreme = ir.SubwordMinS, ir.SubwordMaxS
	}
	if op.Unsigned() == ir.OpMinU {
		extreme = least
	}
	if !op.IsCompare() {
		return j.compute(q, 1, func(w ...ir.Value) ir.Value { return j.Subword(extreme, q.bits, w[0], w[1]) }, x, y)
	}
	if op.IsInclusive() {
		x, y = y, x
	}
	return j.compute(q, 4, func(w ...ir.Value) ir.Value {
		other := w[1]
		if op.IsOrdering() {
			other = j.Subword(extreme, q.bits, w[0], w[1])
		}
		ones := j.Int(ir.I32, q.each(1))
		differs := j.Subword(ir.SubwordMinU, q.bits, j.Binary(ir.OpXor, w[0], other), ones)
		if op == ir.OpEq || op.IsInclusive() {
			return j.Subword(ir.SubwordSub, q.bits, differs, ones)
		}
		return j.Subword(ir.SubwordSub, q.bits, j.Int(ir.I32, 0), differs)
	}, x, y)
}

// planSaturation is for a sum or a difference that is clamped to all that its operands' bits can hold.
func (j *joiner) planSaturation(q *quartet) bool {
	f, sums := j.f, &quartet{quartetKey: q.quartetKey}
	low, high := int64(-1<<31), int64(1<<31-1)
	for range 2 {
		in, limits := f.At(sums.members[0]), j.operands(sums, 1)
		limit, isConstant := f.ConstInt(limits[0])
		if !isConstant || slices.Min(limits[:]) != slices.Max(limits[:]) || !sums.all(func(m ir.Value) bool { return f.Op(m) == in.Op }) {
			break
		}
		if in.Op != ir.OpMinS && in.Op != ir.OpMaxS {
			break
		}
		if in.Op == ir.OpMinS {
			high = min(high, limit)
		} else {
			low = max(low, limit)
		}
		sums.members = j.operands(sums, 0)
	}
	op, t := f.Op(sums.members[0]), f.TypeOf(sums.members[0])
	if op != ir.OpAdd && op != ir.OpSub || t.Bits() <= q.bits || !sums.all(func(m ir.Value) bool { return f.Op(m) == op }) {
		return false
	}
	x, y := j.operands(sums, 0), j.operands(sums, 1)
	fits, isSigned := j.fit(q, true, x, y)
	least, kind := int64(0), map[ir.Op]ir.Subword{ir.OpAdd: ir.SubwordAddSatU, ir.OpSub: ir.SubwordSubSatU}[op]
	if isSigned {
		least, kind = -1<<(q.bits-1), map[ir.Op]ir.Subword{ir.OpAdd: ir.SubwordAddSatS, ir.OpSub: ir.SubwordSubSatS}[op]
	}
	// A limit that the sum cannot pass may be missing.
	clampsAlike := func(m ir.Value) bool {
		sum, greatest := j.intervals[m].Signed(t), least+1<<q.bits-1
		return (low == least || max(low, least) <= sum.Min) && (high == greatest || min(high, greatest) >= sum.Max)
	}
	return fits && low <= high && sums.all(clampsAlike) && j.compute(q, 1, func(w ...ir.Value) ir.Value { return j.Subword(kind, q.bits, w[0], w[1]) }, x, y)
}
