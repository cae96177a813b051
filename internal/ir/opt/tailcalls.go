package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// loopTailCalls turns a function's calls of itself into a loop, or returns the position of one
// that cannot be. After each such call the function must only return its result, perhaps
// combined with other integers by one associative operation, which an accumulator takes over.
//
//	return n ? n * f(n - 1) : 1   =>   for (product = 1; n; n--) product *= n; return product * 1
func loopTailCalls(f *ir.Func, self int) (out *ir.Func, obstacle ir.Pos, ok bool) {
	t := tailCalls{self: self, onlyReads: true}
	for _, in := range f.Insts {
		isSelf := in.Op == ir.OpCall && int(in.Imm) == self
		t.onlyReads = t.onlyReads && (isSelf || !in.Op.Writes())
		if isSelf && lendsVariables(f) { // each trip would reuse what the last has lent
			return f, in.Pos, false
		}
	}
	// The first copy only finds the operation, whose identity starts the accumulator.
	if t.rewrite(f); t.failed {
		return f, t.obstacle, false
	}
	return t.rewrite(f), 0, true
}

// lendsVariables reports whether the address of a private variable is used for more than an access.
func lendsVariables(f *ir.Func) bool {
	for v := range f.Len() {
		op := f.Op(v)
		for i, a := range f.Operands(v) {
			isAccess := i == 0 && (op == ir.OpLoad || op == ir.OpStore || op == ir.OpPtrAdd || op == ir.OpPtrCast)
			if !isAccess && f.Op(Root(f, a)) == ir.OpSlotAddr {
				return true
			}
		}
	}
	return false
}

type tailCalls struct {
	*ir.Rewriter
	self      int
	onlyReads bool  // so a load gives the same before a call as after it
	combine   ir.Op // OpNop until some result is combined
	failed    bool
	obstacle  ir.Pos
}

func (t *tailCalls) rewrite(f *ir.Func) *ir.Func {
	t.Rewriter = ir.NewRewriter(f)
	var inits []ir.Value
	for i := range f.Params {
		inits = append(inits, t.Arg(i))
	}
	accumulates := t.combine != ir.OpNop
	if accumulates {
		inits = append(inits, t.Int(f.Result, identities[t.combine]))
	}
	loop, accumulator := t.Loop(ir.UnrollNever, inits...), ir.None
	if accumulates {
		accumulator = t.Param(loop, len(f.Params))
	}
	t.Visit = func(v ir.Value) bool {
		switch in := f.At(v); {
		case in.Op == ir.OpArg:
			t.Set(v, t.Param(loop, int(in.Imm)))
		case in.Op == ir.OpReturn && accumulates:
			t.Return(t.Binary(t.combine, accumulator, t.Get(f.Operands(v)[0])))
		case in.Op == ir.OpCall && int(in.Imm) == t.self:
			next := slices.Clone(t.NewOperands(v))
			terms, ok := t.termsAfter(v)
			if !ok && !t.failed {
				t.failed, t.obstacle = true, in.Pos
			}
			if total := accumulator; accumulates {
				for _, term := range terms {
					total = t.Binary(t.combine, total, term)
				}
				next = append(next, total)
			}
			t.Continue(loop, next...)
		default:
			return false
		}
		return true
	}
	t.Range(1, f.Len())
	t.End()
	return t.Finish()
}

var identities = map[ir.Op]int64{ir.OpAdd: 0, ir.OpMul: 1, ir.OpAnd: -1, ir.OpOr: 0, ir.OpXor: 0, ir.OpMinU: -1}

// termsAfter follows the path from a call to its return. It copies what does not depend on
// the call's result, and returns the terms that the result is combined with on the way.
func (t *tailCalls) termsAfter(call ir.Value) (terms []ir.Value, ok bool) {
	f := t.Src
	// Each value that depends on the result maps to the terms that it has gathered.
	gathered := map[ir.Value][]ir.Value{call: nil}
	depends := func(v ir.Value) bool { _, found := gathered[v]; return found }
	for v := call + 1; ; v++ {
		switch in, operands := f.At(v), f.Operands(v); {
		case in.Op == ir.OpReturn:
			if len(operands) == 0 {
				return nil, true
			}
			terms, ok = gathered[operands[0]]
			return terms, ok
		case in.Op == ir.OpBreak:
			for i, a := range operands {
				if depends(a) {
					gathered[f.Receiver(v, i)] = gathered[a]
				} else {
					t.Set(f.Receiver(v, i), t.Get(a))
				}
			}
			v = f.Next(in.Link) - 1
		case in.Op == ir.OpNop || in.Op == ir.OpBlock || in.Op.IsFloating():
		case !in.Op.IsPure() && (in.Op != ir.OpLoad || !t.onlyReads || in.Flags&ir.FlagVolatile != 0):
			return nil, false
		case !slices.ContainsFunc(operands, depends):
			t.Copy(v)
		case isTruthTest(f, v) && depends(operands[0]):
			gathered[v] = gathered[operands[0]] // only an extension may use it: see combination
		default:
			op, from, term := t.combination(v, depends)
			if _, associative := identities[op]; !associative || in.Type != f.Result || t.combine != ir.OpNop && t.combine != op {
				return nil, false
			}
			t.combine, gathered[v] = op, append(slices.Clip(gathered[from]), term)
		}
	}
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
