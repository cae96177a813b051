package lower

import (
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// memory is an address, with what an access to it needs to say.
type memory struct {
	address ir.Value
	align   int64
	flags   ir.Flags
}

func accessFlags(t *types.Type) ir.Flags {
	if t.Qualifiers&types.Volatile != 0 {
		return ir.FlagVolatile
	}
	return 0
}

// alignedAt returns the alignment of any multiple of offset in an object aligned to align.
func alignedAt(align, offset int64) int64 {
	if offset == 0 {
		return align
	}
	return min(align, offset&-offset)
}

// offset returns the memory some bytes into m.
func (l *lowerer) offset(m memory, bytes int64) memory {
	return memory{l.advance(m.address, l.b.Int(l.offsetType(), bytes), 1), alignedAt(m.align, bytes), m.flags}
}

// element returns the memory of element index, of the given size, of an array at m.
func (l *lowerer) element(m memory, index ir.Value, size int64) memory {
	return memory{l.advance(m.address, l.b.Resize(index, l.offsetType(), true), size), alignedAt(m.align, size), m.flags}
}

func (l *lowerer) offsetType() ir.Type { return ir.IntType(l.Target.AddressBits) }

// advance moves a pointer by count, of offsetType, times size bytes.
func (l *lowerer) advance(pointer, count ir.Value, size int64) ir.Value {
	if l.b.IsConst(count, 0) {
		return pointer
	}
	if size != 1 {
		count = l.b.BinaryInt(ir.OpMul, count, size)
	}
	return l.b.PtrAdd(pointer, count)
}

func (l *lowerer) read(m memory, t ir.Type) ir.Value {
	if t == ir.Sampler && l.b.TypeOf(m.address) != ir.PtrPrivate {
		// A sampler at program scope is only its bits.
		return l.b.Convert(ir.OpMakeSampler, t, l.read(m, ir.I32))
	}
	return l.b.Load(t, m.address, int(m.align), m.flags)
}

func (l *lowerer) write(m memory, value ir.Value) {
	l.b.Store(m.address, l.toStored(value), int(m.align), m.flags)
}

// toStored and fromStored convert between valueType and storedType.
func (l *lowerer) toStored(value ir.Value) ir.Value {
	if l.b.TypeOf(value) == ir.Bool {
		return l.b.Convert(ir.OpZExt, ir.I8, value)
	}
	return value
}

func (l *lowerer) fromStored(value ir.Value, t *types.Type) ir.Value {
	if t.Kind == types.Bool {
		return l.b.CompareInt(ir.OpNe, value, 0)
	}
	return value
}

// object evaluates an lvalue. For Lanes it gives the memory of the whole vector.
func (l *lowerer) object(e *types.Expr) memory {
	var m memory
	switch e.Op {
	case types.Variable:
		return l.variable(e.Var)
	case types.Literal:
		l.initialise(e.Var)
		return l.variable(e.Var)
	case types.Temporary:
		m = l.temporary(e.Type)
		l.evaluateInto(m, e.X)
	case types.Deref:
		m = memory{address: l.value(e.X), align: e.Alignment()}
	case types.Member:
		m = l.offset(l.object(e.X), int64(e.Bits))
	case types.Lanes:
		m = l.object(e.X)
	case types.LaneAt:
		m = l.object(e.X)
		size := e.Type.Size()
		m = l.element(m, l.b.BinaryInt(ir.OpAnd, l.value(e.Y), e.X.Type.Size()/size-1), size)
	default:
		panic("lower: not an lvalue")
	}
	m.flags |= accessFlags(e.Type)
	return m
}

// isWholeVariable reports whether m is a vector variable, whose components are
// best reached through the whole, as no other work-item can see them.
func (l *lowerer) isWholeVariable(m memory, vector *types.Expr) bool {
	return vector.Op == types.Variable && m.flags == 0 && l.b.Op(m.address) == ir.OpSlotAddr
}

// contents evaluates the lvalue e and reads it.
func (l *lowerer) contents(e *types.Expr) ir.Value {
	whole := e
	if e.Op == types.Lanes || e.Op == types.LaneAt {
		whole = e.X
	}
	if whole.Op != types.Variable || whole.Var.Storage != types.Automatic || l.locals[whole.Var.Index].value == ir.None {
		return l.load(l.object(e), e)
	}
	switch value := l.locals[whole.Var.Index].value; e.Op {
	case types.Lanes:
		return l.swizzle(value, e.Lanes())
	case types.LaneAt:
		return l.extract(value, l.value(e.Y))
	default:
		return value
	}
}

// load reads the lvalue e, whose object is m.
func (l *lowerer) load(m memory, e *types.Expr) ir.Value {
	l.at(e.Pos)
	if e.Op != types.Lanes {
		return l.fromStored(l.read(m, storedType(e.Type)), e.Type)
	}
	lanes := e.Lanes()
	if len(lanes) == 1 && int64(lanes[0]) < e.X.Type.Len && !l.isWholeVariable(m, e.X) {
		return l.read(l.offset(m, int64(lanes[0])*e.Type.Size()), storedType(e.Type))
	}
	return l.swizzle(l.read(m, storedType(e.X.Type)), lanes)
}

// store writes the lvalue e, whose object is m.
func (l *lowerer) store(m memory, e *types.Expr, value ir.Value) {
	l.at(e.Pos)
	if e.Op != types.Lanes {
		l.write(m, value)
		return
	}
	lanes, vector := e.Lanes(), storedType(e.X.Type)
	if l.isWholeVariable(m, e.X) {
		var buffer [ir.MaxLen]ir.Value
		parts := l.components(buffer[:0], l.read(m, vector))
		for i, lane := range []byte(lanes) {
			if int(lane) < len(parts) {
				parts[lane] = l.b.Extract(value, i)
			}
		}
		l.write(m, l.b.Build(parts...))
		return
	}
	// Other work-items may be writing the other components.
	size := int64(vector.Elem().Size())
	if isRun(lanes) && int(lanes[len(lanes)-1]) < vector.Len() {
		l.write(l.offset(m, int64(lanes[0])*size), value)
		return
	}
	for i, lane := range []byte(lanes) {
		if int(lane) < vector.Len() {
			l.write(l.offset(m, int64(lane)*size), l.b.Extract(value, i))
		}
	}
}

// isRun reports whether lanes are consecutive and rising.
func isRun(lanes string) bool {
	for i := 1; i < len(lanes); i++ {
		if lanes[i] != lanes[i-1]+1 {
			return false
		}
	}
	return true
}
