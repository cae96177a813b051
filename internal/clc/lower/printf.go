package lower

import (
	"github.com/trefoil/trefoil/internal/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/printf"
)

// printf reserves a record in the launch's buffer and fills it, as package
// printf lays them out. It gives 0, or -1 if the buffer is full.
func (l *lowerer) printf(e *types.Expr) ir.Value {
	b, args := l.b, l.arguments(nil, e)
	size := int64(printf.RecordHeaderSize)
	for i, arg := range args {
		if b.TypeOf(arg).IsPtr() {
			args[i] = b.Convert(ir.OpPtrToInt, ir.I64, arg)
		}
		size += describe(b.TypeOf(args[i])).Size()
	}
	buffer := memory{address: b.Emit(ir.Inst{Op: ir.OpPrintfBuffer, Type: ir.PtrGlobal}), align: printf.Align}
	done := b.Block()
	record := l.reserve(buffer, size, done)
	l.write(record, b.Int(ir.I32, size))
	l.write(l.offset(record, printf.FormatOffset), b.Convert(ir.OpPtrToInt, ir.I64, b.GlobalAddr(l.format(e.Text), ir.Constant)))
	at := int64(printf.RecordHeaderSize)
	for _, arg := range args {
		argument := describe(b.TypeOf(arg))
		l.write(l.offset(record, at), b.Const(ir.I32, uint64(argument.Word())))
		l.write(l.offset(record, at+printf.ArgumentHeaderSize), arg)
		at += argument.Size()
	}
	b.Break(done, b.Int(ir.I32, 0))
	return b.EndValue(ir.I32)
}

func describe(t ir.Type) printf.Argument {
	return printf.Argument{Float: t.IsFloat(), Bytes: uint8(t.Elem().Size()), Len: uint8(t.Len())}
}

// reserve returns the memory of a new record, or leaves full with the result -1.
func (l *lowerer) reserve(buffer memory, size int64, full ir.Label) memory {
	b := l.b
	capacity := l.read(l.offset(buffer, printf.CapacityOffset), ir.I32)
	// Looking first keeps the count of a full buffer from wrapping round.
	used := b.Atomic(ir.AtomicLoad, buffer.address, b.Undef(ir.I32), ir.None)
	b.BreakIf(b.Compare(ir.OpLtU, capacity, used), full, b.Int(ir.I32, -1))
	start := b.Atomic(ir.AtomicAdd, buffer.address, b.Int(ir.I32, size), ir.None)
	record := l.offset(buffer, printf.HeaderSize)
	record.address = b.PtrAdd(record.address, start)
	b.If(b.Compare(ir.OpLtU, capacity, b.BinaryInt(ir.OpAdd, start, size)))
	b.If(b.Compare(ir.OpLtU, start, capacity))
	l.write(record, b.Int(ir.I32, 0))
	b.End()
	b.Break(full, b.Int(ir.I32, -1))
	b.End()
	return record
}

// format returns the index of the global that holds a format.
func (u *unit) format(text string) int {
	index, seen := u.formats[text]
	if !seen {
		if u.formats == nil {
			u.formats = map[string]int{}
		}
		index = u.constantData("printf", append([]byte(text), 0), 1)
		u.formats[text] = index
	}
	return index
}
