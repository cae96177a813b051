package lower

import (
	"encoding/binary"
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// lowerer writes the body of one function.
type lowerer struct {
	*unit
	b      *ir.Builder
	source *types.Func

	usage usage
	// locals holds the Automatic variables, by Var.Index.
	locals []local

	breakTo, continueTo ir.Label
	flow                flow
	// current and operand are the leaves of the innermost Update.
	current, operand ir.Value
}

// local is an Automatic variable. One that only names a value has no address.
type local struct{ address, value ir.Value }

func (u *unit) define(d definition) {
	l := &lowerer{unit: u, b: ir.NewBuilder(d.target), source: d.source, locals: make([]local, len(d.source.Locals))}
	l.usage.escapes = make([]int32, len(l.locals))
	l.usage.statement(d.source.Body)
	// A node gives about one instruction.
	d.target.Insts = slices.Grow(d.target.Insts, l.usage.nodes)
	l.b.Math, l.b.Plain = u.mathFlags(), u.plain
	l.at(d.source.Pos)
	first := len(d.target.Params) - len(d.source.Params)
	for i, v := range d.source.Params {
		l.receive(v, l.b.Arg(first+i))
	}
	if d.source.Unstructured && !l.planFlow() {
		return
	}
	l.statement(d.source.Body)
	l.at(d.source.End)
	l.b.Finish()
}

// at gives a source position to the instructions that follow.
func (l *lowerer) at(pos source.Pos) {
	if pos != source.NoPos && !l.Library {
		l.b.Pos = l.position(pos)
	}
}

// receive makes an argument the value of its parameter.
func (l *lowerer) receive(v *types.Var, arg ir.Value) {
	switch {
	case l.namesValue(v):
		l.locals[v.Index].value = l.fromStored(arg, v.Type)
	case v.Type.Kind != types.Record:
		l.write(l.variable(v), arg)
	case v.Align <= v.Type.Align() && (l.b.TypeOf(arg) == ir.PtrPrivate || l.usage.onlyRead(v)):
		l.locals[v.Index].address = arg
	default:
		l.copy(l.variable(v), memory{address: arg, align: v.Type.Align()}, v.Type)
	}
}

// namesValue reports whether v can do without a slot. Most variables can, and
// sparing the optimiser their loads and stores saves a third of the instructions.
func (l *lowerer) namesValue(v *types.Var) bool {
	return !v.Type.IsAggregate() && !v.AddressTaken && accessFlags(v.Type) == 0 && l.usage.onlyRead(v)
}

// variable returns the memory of v.
func (l *lowerer) variable(v *types.Var) memory {
	m := memory{align: v.Align, flags: accessFlags(v.Type)}
	if v.Undefined && !l.b.Reachable() {
		m.address = l.b.Undef(space(v.Type.Space).Ptr())
		return m
	}
	if v.Storage != types.Automatic {
		m.address = l.b.GlobalAddr(l.global(v), space(v.Type.Space))
		return m
	}
	if l.locals[v.Index].address == ir.None {
		l.locals[v.Index].address = l.allocate(v)
	}
	m.address = l.locals[v.Index].address
	return m
}

// minTableItems is the length from which a private array that never changes
// moves to the constant space. Shorter ones tend to dissolve into their uses.
const minTableItems = 5

// maxBytesPerItem keeps arrays that are nearly all zeros from filling the module.
const maxBytesPerItem = 128

// allocate returns the address of an Automatic variable. A table of constants
// is shared, since otherwise every work-item would fill a copy of its own.
func (l *lowerer) allocate(v *types.Var) ir.Value {
	items := int64(len(v.Init))
	isTable := v.Type.Kind == types.Array && items >= minTableItems && v.Type.Size() <= items*maxBytesPerItem
	if isTable && accessFlags(v.Type) == 0 && l.usage.onlyRead(v) {
		if data, ok := constantBytes(v); ok {
			return l.b.GlobalAddr(l.constantData(v.Name, data, v.Align), ir.Constant)
		}
	}
	return l.b.NewSlot(ir.Slot{Name: v.Name, Size: v.Type.Size(), Align: v.Align})
}

// temporary returns a new private object.
func (l *lowerer) temporary(t *types.Type) memory {
	return memory{address: l.b.NewSlot(ir.Slot{Size: t.Size(), Align: t.Align()}), align: t.Align()}
}

// initialise runs the initialiser of an Automatic variable.
func (l *lowerer) initialise(v *types.Var) {
	// A goto could take a use out of the region in which the value is visible.
	if l.namesValue(v) && !l.source.Unstructured {
		l.locals[v.Index].value = l.value(v.Init[0].Value)
		return
	}
	m := l.variable(v)
	if l.b.TypeOf(m.address) == ir.PtrConstant {
		return
	}
	var covered int64
	for _, item := range v.Init {
		if item.Offset == covered {
			covered += item.Value.Type.Size()
		}
	}
	if covered < v.Type.Size() {
		l.zero(m, v.Type)
	}
	for _, item := range v.Init {
		l.evaluateInto(l.offset(m, item.Offset), item.Value)
	}
}

// constantBytes returns v's initial value if that is made of numbers alone.
func constantBytes(v *types.Var) ([]byte, bool) {
	data := make([]byte, v.Type.Size())
	for _, item := range v.Init {
		if !putConstant(data[item.Offset:], item.Value) {
			return nil, false
		}
	}
	return data, true
}

func putConstant(data []byte, e *types.Expr) bool {
	switch size := e.Type.Scalar().Size(); e.Op {
	case types.Const:
		copy(data[:size], binary.LittleEndian.AppendUint64(nil, e.Bits))
		return e.Type.IsArithmetic()
	case types.Splat:
		for i := range e.Type.Len {
			if !putConstant(data[i*size:], e.X) {
				return false
			}
		}
		return true
	case types.Compose:
		for _, part := range e.List {
			if !putConstant(data, part) {
				return false
			}
			data = data[size*int64(valueType(part.Type).Len()):]
		}
		return true
	}
	return false
}
