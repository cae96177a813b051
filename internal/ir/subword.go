package ir

// Subword is what an OpSubword does to each of the bytes, or half words, of an i32.
type Subword uint8

// The operations on bytes. Adding SubwordHalves gives the one on half words, which alone can be multiplied.
const (
	SubwordAdd Subword = 2 * iota
	SubwordSub
	SubwordMinS
	SubwordMinU
	SubwordMaxS
	SubwordMaxU
	SubwordAddSatS // saturates
	SubwordAddSatU
	SubwordSubSatS
	SubwordSubSatU
	SubwordMul
	SubwordMulHiU
	NumSubwords

	SubwordHalves Subword = 1
)

var subwordOps = [NumSubwords]Op{
	SubwordAdd: OpAdd, SubwordSub: OpSub, SubwordMinS: OpMinS, SubwordMinU: OpMinU, SubwordMaxS: OpMaxS, SubwordMaxU: OpMaxU,
	SubwordMul: OpMul, SubwordMulHiU: OpMulHiU,
}

// Subword applies an operation to the pieces of two words, which have 8 or 16 bits.
func (b *Builder) Subword(op Subword, bits int, x, y Value) Value {
	t := b.TypeOf(x)
	return b.Emit(Inst{Op: OpSubword, Type: t, Args: [3]Value{x, y, b.Int(t, int64(op)+int64(bits/16))}})
}

func evalSubword(op Subword, a, b uint64) (result uint64) {
	t := IntType(8 << (op & SubwordHalves))
	op &^= SubwordHalves
	for shift := 0; shift < 32; shift += t.Bits() {
		x, y := a>>shift&t.Mask(), b>>shift&t.Mask()
		clamp := func(n int64) uint64 { return uint64(max(min(n, int64(t.SignBit())-1), -int64(t.SignBit()))) }
		switch op {
		case SubwordAddSatS:
			x = clamp(t.Signed(x) + t.Signed(y))
		case SubwordSubSatS:
			x = clamp(t.Signed(x) - t.Signed(y))
		case SubwordAddSatU:
			x = min(x+y, t.Mask())
		case SubwordSubSatU:
			x = max(x, y) - y
		default:
			x = evalInt(subwordOps[op], t, x, y)
		}
		result |= x & t.Mask() << shift
	}
	return result
}
