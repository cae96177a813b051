package recursion

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// loopTailCalls turns a function's calls of itself into a loop, or returns the position of one
// that cannot be. After each such call the function must only return. It may first combine
// the result with other numbers by one associative operation, which an accumulator takes over.
//
//	return n ? n * f(n - 1) : 1   =>   for (product = 1; n; n--) product *= n; return product * 1
func loopTailCalls(f *ir.Func, self int) (out *ir.Func, obstacle ir.Pos, ok bool) {
	lent, safe := lentSlots(f, self)
	t := tailCalls{self: self, lent: lent, onlyReads: true}
	for _, in := range f.Insts {
		isSelf := in.Op == ir.OpCall && in.Callee() == self
		if isSelf && !safe {
			return nil, in.Pos, false
		}
		t.onlyReads = t.onlyReads && (isSelf || !in.Op.Writes())
	}
	// The first copy only finds the operation, whose identity starts the accumulator.
	t.rewrite(f)
	if t.failed {
		return nil, t.obstacle, false
	}
	return t.rewrite(f), 0, true
}

// lentSlots returns the private variables whose addresses a function passes to itself, as it does a
// struct's copy. That is safe if no address can outlive the next call: it is used only for accesses there.
func lentSlots(f *ir.Func, self int) (lent map[int]bool, safe bool) {
	lent = map[int]bool{}
	borrows, escapes := make([]bool, len(f.Params)), make([]bool, len(f.Params))
	for v := range f.Len() {
		op := f.Op(v)
		for i, a := range f.Operands(v) {
			switch root := f.At(analysis.Root(f, a)); {
			case i == 0 && (op == ir.OpLoad || op == ir.OpStore || op == ir.OpPtrAdd || op == ir.OpPtrCast):
			case root.Op == ir.OpArg:
				escapes[root.ArgIndex()] = true
			case root.Op != ir.OpSlotAddr:
			case op == ir.OpCall && f.At(v).Callee() == self:
				lent[root.SlotIndex()], borrows[i] = true, true
			default:
				return nil, false
			}
		}
	}
	for i := range borrows {
		if borrows[i] && escapes[i] {
			return nil, false
		}
	}
	return lent, true
}

type tailCalls struct {
	*ir.Rewriter
	self      int
	lent      map[int]bool // by slot
	onlyReads bool         // so a load gives the same before a call as after it
	combine   ir.Op        // OpNop until some result is combined
	failed    bool
	obstacle  ir.Pos
}

// trip is what the loop carries besides the arguments. What a function has no use for is dead code.
type trip struct {
	parity ir.Value // see alternateLentSlots
	// total is the accumulator. It is settled once a caller is known to ignore what its callee returns.
	total, isSettled ir.Value
}

func (t *tailCalls) rewrite(f *ir.Func) *ir.Func {
	t.Rewriter = ir.NewRewriter(f)
	var inits []ir.Value
	for i := range f.Params {
		inits = append(inits, t.Arg(i))
	}
	start := t.Int(ir.I32, 0)
	if t.combine != ir.OpNop {
		start = t.identity()
	} else if f.Result != ir.Void {
		start = t.Undef(f.Result)
	}
	loop, n := t.Loop(ir.UnrollNever, append(inits, t.Int(ir.I32, 0), start, t.Truth(false))...), len(f.Params)
	now := trip{t.Param(loop, n), t.Param(loop, n+1), t.Param(loop, n+2)}
	t.alternateLentSlots(now.parity)
	t.Visit = func(v ir.Value) bool {
		switch in := f.At(v); {
		case in.Op == ir.OpArg:
			t.Set(v, t.Param(loop, in.ArgIndex()))
		case in.Op == ir.OpSlotAddr:
			return t.lent[in.SlotIndex()]
		case in.Op == ir.OpReturn && f.Result != ir.Void:
			t.Return(t.accumulate(now, t.Get(f.Operands(v)[0])))
		case in.Op == ir.OpCall && in.Callee() == t.self:
			args := slices.Clone(t.NewOperands(v))
			terms, ignores, ok := t.termsAfter(v)
			if !ok && !t.failed {
				t.failed, t.obstacle = true, in.Pos
			}
			next := now
			for _, term := range terms {
				next.total = t.accumulate(next, term)
			}
			t.Continue(loop, append(args, t.BinaryInt(ir.OpXor, now.parity, 1), next.total, t.Binary(ir.OpOr, now.isSettled, t.Truth(ignores)))...)
		default:
			return false
		}
		return true
	}
	t.Range(1, f.Len())
	t.End()
	return t.Finish()
}

func (t *tailCalls) accumulate(now trip, term ir.Value) ir.Value {
	if t.combine != ir.OpNop {
		term = t.Binary(t.combine, now.total, term)
	}
	return t.Select(now.isSettled, now.total, term)
}

func (t *tailCalls) identity() ir.Value {
	switch result := t.Src.Result; t.combine {
	case ir.OpMul:
		return t.Int(result, 1)
	case ir.OpAnd, ir.OpMinU:
		return t.Int(result, -1)
	case ir.OpMinS:
		return t.Const(result, result.SignBit()-1)
	case ir.OpMaxS, ir.OpFAdd:
		return t.Const(result, result.SignBit())
	case ir.OpFMul:
		return t.Float(result, 1)
	default:
		return t.Int(result, 0)
	}
}

// alternateLentSlots doubles each lent variable, so that a trip does not overwrite what the last has lent it.
func (t *tailCalls) alternateLentSlots(parity ir.Value) {
	f := t.Src
	t.Slots = slices.Clone(f.Slots)
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpSlotAddr && t.lent[in.SlotIndex()] {
			index := in.SlotIndex()
			size := ir.AlignUp(f.Slots[index].Size, f.Slots[index].Align)
			t.Slots[index].Size = 2 * size
			t.Set(v, t.PtrAdd(t.SlotAddr(index), t.BinaryInt(ir.OpMul, parity, size)))
		}
	}
}

// termsAfter follows the path from a call to its return. It copies what does not depend on
// the call's result, and returns the terms that the result is combined with on the way.
// If the function ignores the result, the one term is what it returns instead.
func (t *tailCalls) termsAfter(call ir.Value) (terms []ir.Value, ignores, ok bool) {
	f := t.Src
	// Each value that depends on the result maps to the terms that it has gathered.
	gathered := map[ir.Value][]ir.Value{call: nil}
	depends := func(v ir.Value) bool { _, found := gathered[v]; return found }
	for v := call + 1; ; v++ {
		switch in, operands := f.At(v), f.Operands(v); {
		case in.Op == ir.OpReturn:
			if len(operands) == 0 {
				return nil, false, true
			}
			if !depends(operands[0]) {
				return []ir.Value{t.Get(operands[0])}, true, true
			}
			return gathered[operands[0]], false, true
		case in.Op == ir.OpBreak:
			for i, a := range operands {
				if depends(a) {
					gathered[f.Receiver(v, i)] = gathered[a]
				} else {
					t.Set(f.Receiver(v, i), t.Get(a))
				}
			}
			v = f.Next(in.Target()) - 1
		case in.Op == ir.OpNop || in.Op == ir.OpBlock || in.Op.IsFloating():
		case !in.Op.IsPure() && (in.Op != ir.OpLoad || !t.onlyReads || in.IsVolatile()):
			return nil, false, false
		case !slices.ContainsFunc(operands, depends):
			t.Copy(v)
		case isTruthTest(f, v) && depends(operands[0]):
			gathered[v] = gathered[operands[0]] // only an extension may use it: see combination
		case isResize(f, v):
			gathered[v] = gathered[operands[0]]
		default:
			op, from, term := t.combination(v, depends)
			if !canAccumulate(op, in, f.Result) || t.combine != ir.OpNop && t.combine != op {
				return nil, false, false
			}
			if in.Type != f.Result {
				term = t.Resize(term, f.Result, false)
			}
			t.combine, gathered[v] = op, append(slices.Clip(gathered[from]), term)
		}
	}
}

// canAccumulate reports whether an instruction, taken as op, may be done in another order and in the result's type.
func canAccumulate(op ir.Op, in *ir.Inst, result ir.Type) bool {
	switch op {
	case ir.OpAdd, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		return holds(in.Type, result)
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		return in.Type == result || in.Op == ir.OpZExt && holds(in.Type, result)
	case ir.OpFAdd, ir.OpFMul:
		return in.Flags&ir.FlagReassociate != 0
	}
	return false
}

func holds(wide, result ir.Type) bool {
	return wide.IsInt() && result.IsInt() && wide.Bits() >= result.Bits()
}

// isResize reports whether v changes an integer's width and keeps a result's bits, as C does around narrow arithmetic.
func isResize(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	return in.Op.IsResize() && f.TypeOf(in.Args[0]).IsInt() && holds(in.Type, f.Result)
}

// isTruthTest reports whether v compares an integer result with zero, as && and || do.
func isTruthTest(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.OpNe && f.IsConst(f.At(v).Args[1], 0) && f.Result.IsInt()
}

// combination returns an instruction as an operation on the one operand that depends on a call, and a new term.
func (t *tailCalls) combination(v ir.Value, depends func(ir.Value) bool) (op ir.Op, from, term ir.Value) {
	f, in := t.Src, t.Src.At(v)
	x, y := in.Args[0], in.Args[1]
	switch {
	case in.Op == ir.OpZExt && f.TypeOf(x).IsBool():
		return ir.OpMinU, x, t.Int(in.Type, 1)
	case in.Op.Arity() != 2 || depends(x) == depends(y):
		return ir.OpNop, ir.None, ir.None
	case depends(y):
		return in.Op, y, t.Get(x)
	case in.Op == ir.OpSub:
		return ir.OpAdd, x, t.Neg(t.Get(y))
	case in.Op == ir.OpShl:
		return ir.OpMul, x, t.Binary(ir.OpShl, t.Int(in.Type, 1), t.Get(y))
	}
	return in.Op, x, t.Get(y)
}
