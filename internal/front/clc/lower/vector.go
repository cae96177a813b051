package lower

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// components appends the components of a vector, or a scalar, to parts.
func (l *lowerer) components(parts []ir.Value, vector ir.Value) []ir.Value {
	for i := range l.b.TypeOf(vector).Len() {
		parts = append(parts, l.b.Extract(vector, i))
	}
	return parts
}

func (l *lowerer) compose(list []*types.Expr) ir.Value {
	parts := make([]ir.Value, 0, ir.MaxLen)
	for _, e := range list {
		parts = l.components(parts, l.value(e))
	}
	return l.b.Build(parts...)
}

// swizzle picks components. One in the padding, such as the fourth of a 3-vector, is zero.
func (l *lowerer) swizzle(vector ir.Value, lanes string) ir.Value {
	t, parts := l.b.TypeOf(vector), make([]ir.Value, 0, ir.MaxLen)
	for _, lane := range []byte(lanes) {
		if int(lane) < t.Len() {
			parts = append(parts, l.b.Extract(vector, int(lane)))
		} else {
			parts = append(parts, l.b.Const(t.Elem(), 0))
		}
	}
	return l.b.Build(parts...)
}

// extract picks the component whose number is known only at run time.
func (l *lowerer) extract(vector, index ir.Value) ir.Value {
	result := l.b.Extract(vector, 0)
	for i := 1; i < l.b.TypeOf(vector).Len(); i++ {
		result = l.b.Select(l.b.CompareInt(ir.OpEq, index, int64(i)), l.b.Extract(vector, i), result)
	}
	return result
}

// firstLanes holds the byte i at index i.
const firstLanes = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f"

// paddedLen returns the number of components that a vector has room for: a power of two.
func paddedLen(t ir.Type) int { return 1 << bits.Len(uint(t.Len()-1)) }

// reinterpret gives x's bits the type to. Padding counts, so a 3-vector is like a 4-vector.
func (l *lowerer) reinterpret(x ir.Value, to ir.Type) ir.Value {
	switch from := l.b.TypeOf(x); {
	case from == to:
		return x
	case from.Len() == to.Len():
	case from.Len() != paddedLen(from):
		return l.reinterpret(l.swizzle(x, firstLanes[:paddedLen(from)]), to)
	case to.Len() != paddedLen(to):
		return l.swizzle(l.reinterpret(x, to.Vec(paddedLen(to))), firstLanes[:to.Len()])
	}
	return l.b.Convert(ir.OpBitcast, to, x)
}
