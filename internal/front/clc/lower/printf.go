package lower

import (
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/printf"
)

// printed is a format or an argument on its way into a record.
type printed struct {
	printf.Argument
	value   ir.Value // a number; for a pointer, its address
	pointer ir.Value // of a Copied argument
	length  ir.Value // the bytes to copy from pointer
}

// printf reserves a record in the launch's buffer and fills it, as package
// printf lays them out. It gives 0, or -1 if the buffer is full.
//
// The host formats the record later. By then it can still read the program's
// constants, but any other string may be gone, so the call copies it.
func (l *lowerer) printf(e *types.Expr) ir.Value {
	b, values := l.b, l.arguments(nil, e)
	if !b.Reachable() {
		return b.Undef(ir.I32)
	}
	args := l.measure(values)
	format := b.Int(ir.I64, printf.FormatIsArgument)
	if !args[0].Copied {
		format, args = args[0].value, args[1:]
	}
	size := b.Int(ir.I64, printf.RecordHeaderSize)
	for _, arg := range args {
		size = b.Binary(ir.OpAdd, size, b.Resize(l.sizeInRecord(arg), ir.I64, false))
	}
	size = b.Resize(b.Binary(ir.OpMinU, size, b.Int(ir.I64, printf.Overflowed)), ir.I32, false)

	buffer := memory{address: b.Emit(ir.Inst{Op: ir.OpPrintfBuffer, Type: ir.PtrGlobal}), align: printf.Align}
	done := b.Block()
	record := l.reserve(buffer, size, done)
	l.write(record, size)
	l.write(l.offset(record, printf.FormatOffset), format)
	at := l.offset(record, printf.RecordHeaderSize)
	for _, arg := range args {
		l.write(at, b.Const(ir.I32, uint64(arg.Word())))
		l.write(l.offset(at, printf.ArgumentHeaderSize), arg.value)
		if arg.Copied {
			l.write(l.offset(at, printf.LengthOffset), arg.length)
		}
		if arg.Copied && !b.IsConst(arg.length, 0) {
			l.copyString(l.offset(at, arg.Size()).address, arg.pointer, arg.length)
		}
		at.address = b.PtrAdd(at.address, l.sizeInRecord(arg))
	}
	b.Break(done, b.Int(ir.I32, 0))
	return b.EndValue(ir.I32)
}

// measure describes the format and the arguments, and finds the lengths of the strings that must be copied.
func (l *lowerer) measure(values []ir.Value) []printed {
	b, args := l.b, make([]printed, len(values))
	for i, v := range values {
		arg := printed{value: v}
		if b.TypeOf(v).IsPtr() {
			arg.value, arg.pointer, arg.Copied = b.Convert(ir.OpPtrToInt, ir.I64, v), v, !l.isProgramConstant(v)
		}
		t := b.TypeOf(arg.value)
		arg.Float, arg.Bytes, arg.Len = t.IsFloat(), uint8(t.Elem().Size()), uint8(t.Len())
		if arg.Copied {
			limit := b.Int(ir.I32, printf.MaxCapacity)
			if i > 0 {
				limit = l.stringLimit(values[0], i-1, args[i-1].value)
			}
			arg.length = limit
			if !b.IsConst(limit, 0) {
				arg.length = l.stringLength(v, limit)
			}
		}
		args[i] = arg
	}
	return args
}

// isProgramConstant reports whether a pointer plainly points at a string that ends within a literal or a
// constant variable. Any other is read by the kernel, whose accesses are confined.
func (l *lowerer) isProgramConstant(pointer ir.Value) bool {
	in := l.b.At(pointer)
	if in.Op != ir.OpGlobalAddr || in.Type != ir.PtrConstant {
		return false
	}
	g := l.module.Globals[in.GlobalIndex()]
	return !g.Declaration && (int64(len(g.Init)) < g.Size || slices.Contains(g.Init, 0))
}

func (l *lowerer) sizeInRecord(arg printed) ir.Value {
	b := l.b
	if !arg.Copied {
		return b.Int(ir.I32, arg.Size())
	}
	return b.BinaryInt(ir.OpAnd, b.BinaryInt(ir.OpAdd, arg.length, arg.Size()+printf.Align-1), -printf.Align)
}

// reserve returns the memory of a new record, or leaves full with the result -1.
func (l *lowerer) reserve(buffer memory, size ir.Value, full ir.Label) memory {
	b := l.b
	capacity := l.read(l.offset(buffer, printf.CapacityOffset), ir.I32)
	// Looking first spares a full buffer the contention.
	used := b.Atomic(ir.AtomicLoad, buffer.address, b.Undef(ir.I32), ir.None)
	b.BreakIf(b.Compare(ir.OpLtU, capacity, used), full, b.Int(ir.I32, -1))
	start := b.Atomic(ir.AtomicAdd, buffer.address, size, ir.None)
	record := l.offset(buffer, printf.HeaderSize)
	record.address = b.PtrAdd(record.address, start)
	b.If(b.Compare(ir.OpLtU, b.Binary(ir.OpSub, capacity, b.Binary(ir.OpMinU, start, capacity)), size))
	b.If(b.Compare(ir.OpLtU, start, capacity))
	l.write(record, b.Int(ir.I32, 0))
	b.End()
	// Many long records at once could carry the count round to a small one, which would hide the loss.
	b.Atomic(ir.AtomicExchange, buffer.address, b.Int(ir.I32, printf.Overflowed), ir.None)
	b.Break(full, b.Int(ir.I32, -1))
	b.End()
	return record
}
