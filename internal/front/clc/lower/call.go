package lower

import (
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// usualArguments sizes the lists of arguments that stay on the stack.
const usualArguments = 8

// arguments evaluates a call's arguments and appends them to args.
func (l *lowerer) arguments(args []ir.Value, e *types.Expr) []ir.Value {
	for _, arg := range e.List {
		if arg.Type.Kind != types.Record {
			args = append(args, l.toStored(l.value(arg)))
			continue
		}
		copied := l.temporary(arg.Type)
		l.evaluateInto(copied, arg)
		args = append(args, copied.address)
	}
	l.at(e.Pos)
	return args
}

// call evaluates a Call. If that gives a record, result says where it goes.
func (l *lowerer) call(e *types.Expr, result ir.Value) ir.Value {
	args := make([]ir.Value, 0, usualArguments)
	if result != ir.None {
		args = append(args, result)
	}
	return l.invoke(e, l.arguments(args, e))
}

func (l *lowerer) invoke(call *types.Expr, args []ir.Value) ir.Value {
	f := call.Func
	if !l.b.Reachable() {
		if f.Result.Kind == types.Void || f.Result.Kind == types.Record {
			return ir.None
		}
		return l.b.Undef(valueType(f.Result))
	}
	count := len(l.module.Funcs)
	index := l.function(f, false)
	if isFirstCall := index == count; isFirstCall && f.Body == nil && !f.Builtin && (f.Static || !l.Separate) {
		l.Diagnostics.Errorf(call.Pos, "function '%s' is called but never defined", f.Name)
		l.Diagnostics.Notef(f.Pos, "declared here")
	}
	return l.fromStored(l.b.Call(index, l.module.Funcs[index].Result, args...), f.Result)
}

// callEach calls a scalar built-in on each component of its arguments.
func (l *lowerer) callEach(e *types.Expr) ir.Value {
	whole := l.arguments(make([]ir.Value, 0, usualArguments), e)
	length := valueType(e.Type).Len()
	for _, arg := range whole {
		length = max(length, l.b.TypeOf(arg).Len())
	}
	results := make([]ir.Value, 0, ir.MaxLen)
	for lane := range length {
		args := make([]ir.Value, 0, usualArguments)
		for i, arg := range whole {
			if t := e.List[i].Type; t.Kind == types.Pointer {
				args = append(args, l.advance(arg, l.b.Int(l.offsetType(), int64(lane)), t.Elem.Scalar().Size()))
			} else {
				args = append(args, l.b.Extract(arg, lane))
			}
		}
		results = append(results, l.invoke(e, args))
	}
	if e.Type.Kind == types.Void {
		return ir.None
	}
	return l.b.Build(results...)
}

// intrinsic evaluates one of the library's __ir_NAME forms. Most are simply the
// operation of that name.
func (l *lowerer) intrinsic(e *types.Expr) ir.Value {
	b, args := l.b, l.arguments(make([]ir.Value, 0, usualArguments), e)
	if !b.Reachable() {
		return l.value(e)
	}
	switch e.Text {
	case "workitem":
		return b.WorkItem(ir.StoredQuery(e.List[0].Bits), int(e.List[1].Bits))
	case "atomic":
		kind, value, expected := ir.StoredAtomicKind(e.List[0].Bits), args[2], args[3]
		if kind == ir.AtomicLoad {
			value = b.Undef(b.TypeOf(value))
		}
		if kind != ir.AtomicCompareExchange {
			expected = ir.None
		}
		return b.Atomic(kind, args[1], value, expected)
	case "mad":
		return l.emit(ir.OpFAdd, ir.FlagContract, l.emit(ir.OpFMul, ir.FlagContract, args[0], args[1]), args[2])
	}
	name, approximate := strings.CutSuffix(e.Text, "_approx")
	op, known := ir.OpNamed(name)
	in := ir.Inst{Op: op, Type: valueType(e.Type)}
	if approximate {
		in.Flags = ir.FlagApprox
	}
	if !known || op.Arity() != len(args) {
		l.Diagnostics.Errorf(e.Pos, "no intrinsic '__ir_%s' takes %d arguments", e.Text, len(args))
		return b.Undef(in.Type)
	}
	return b.EmitList(in, args...)
}
