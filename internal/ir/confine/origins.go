package confine

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// This file follows each pointer back to where it came from, through arithmetic and branches but not through memory.

// origin is an index into survey.objects, or one of these.
type origin int32

const (
	null    origin = -1 - iota
	unknown        // from memory, an integer or a call, so only its address can tell
	trusted        // printf's buffer, an image or a Tracer's memory, which only our own code reaches, with tests of its own
	// firstParam is a called function's parameter 0. The others count down from it.
	firstParam
)

func paramOrigin(index int) origin { return firstParam - origin(index) }

func (o origin) isObject() bool { return o >= 0 }
func (o origin) isParam() bool  { return o <= firstParam }
func (o origin) param() int     { return int(firstParam - o) }

// survey is all that is found about a kernel before any launch.
type survey struct {
	module    *ir.Module
	kernel    int
	functions []*function // that the kernel reaches, callees first
	byIndex   map[int]*function
	objects   []*object
	numbers   map[address]origin
	sites     []site
	// hasUnknowns says that some access may be through a pointer of unknown origin.
	hasUnknowns bool
	traced      *Traced // what has added tests to the kernel already, or nil
}

// function is the part of a survey that is about one.
type function struct {
	*analysis.Func
	index   int
	origins [][]origin // by pointer, sorted
	calls   []ir.Value
	// Its sites are these of survey.sites, in the order of their instructions.
	firstSite, endSite int
	// takesUnknown marks the parameters that may be given a pointer of unknown origin.
	takesUnknown []bool
}

// newSurvey takes some functions in the order of Module.Reach, which ends with the kernel.
func newSurvey(m *ir.Module, order []int, traced *Traced) *survey {
	s := &survey{module: m, kernel: order[len(order)-1], byIndex: map[int]*function{}, numbers: map[address]origin{}, traced: traced}
	for _, index := range order {
		if body := m.Funcs[index]; !body.IsDeclaration() {
			f := &function{Func: analysis.Of(body), index: index, takesUnknown: make([]bool, len(body.Params))}
			s.functions, s.byIndex[index] = append(s.functions, f), f
			s.findOrigins(f)
		}
	}
	for _, f := range slices.Backward(s.functions) {
		s.eachPointerPassed(f, func(callee *function, param int, ptr ir.Value) {
			callee.takesUnknown[param] = callee.takesUnknown[param] || f.mayBeUnknown(ptr)
		})
		s.hasUnknowns = s.hasUnknowns || slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return isAccess(in.Op) && f.mayBeUnknown(in.Address()) })
	}
	for _, f := range s.functions {
		s.findSites(f)
	}
	if s.hasUnknowns {
		s.addLastingObjects()
	}
	return s
}

func isAccess(op ir.Op) bool { return op.IsLoadOrStore() || op == ir.OpAtomic }

func (f *function) mayBeUnknown(ptr ir.Value) bool {
	return slices.ContainsFunc(f.origins[ptr], func(o origin) bool { return o == unknown || o.isParam() && f.takesUnknown[o.param()] })
}

// eachPointerPassed visits the pointers among the arguments of a function's calls.
func (s *survey) eachPointerPassed(f *function, visit func(callee *function, param int, ptr ir.Value)) {
	for _, call := range f.calls {
		for i, a := range f.Operands(call) {
			if f.TypeOf(a).IsPtr() {
				visit(s.byIndex[f.At(call).Callee()], i, a)
			}
		}
	}
}

func (s *survey) findOrigins(f *function) {
	f.origins = make([][]origin, f.Len())
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpCall && s.byIndex[in.Callee()] != nil {
			f.calls = append(f.calls, v)
		}
	}
	// Only a loop carries a pointer backward, so without one a single walk will do.
	for isCarried, changed := true, true; isCarried && changed; {
		isCarried, changed = false, false
		for v := range f.Len() {
			if in := f.At(v); in.Type.IsPtr() {
				found := s.originsOf(f, v)
				changed, f.origins[v] = changed || len(found) != len(f.origins[v]), found
				isCarried = isCarried || in.Op == ir.OpParam
			}
		}
	}
}

// originsOf works out the origins of a pointer from what is known so far of those that it is made from.
func (s *survey) originsOf(f *function, v ir.Value) []origin {
	in, found := f.At(v), f.origins[v]
	switch {
	case in.Op == ir.OpPtrAdd || in.Op == ir.OpPtrCast:
		return f.origins[in.Args[0]]
	case in.Op == ir.OpSelect:
		return union(f.origins[in.Args[1]], f.origins[in.Args[2]])
	case in.Op.IsReceiver():
		f.EachSource(v, func(source ir.Value) { found = union(found, f.origins[source]) })
		return found
	case in.Op == ir.OpIntToPtr:
		if source := pointerIn(f.Func.Func, in.Args[0]); source != ir.None {
			return f.origins[source]
		}
	}
	if found != nil {
		return found
	}
	return []origin{s.ownOrigin(f, in)}
}

// ownOrigin is for a pointer that is not made from another.
func (s *survey) ownOrigin(f *function, in *ir.Inst) origin {
	switch in.Op {
	case ir.OpArg:
		if f.index != s.kernel {
			return paramOrigin(in.ArgIndex())
		}
		return s.objectAt(address{in.Op, f.index, in.ArgIndex()})
	case ir.OpSlotAddr:
		return s.objectAt(address{in.Op, f.index, in.SlotIndex()})
	case ir.OpGlobalAddr:
		return s.objectAt(address{in.Op, -1, in.GlobalIndex()})
	case ir.OpUndef:
		return null
	case ir.OpConst:
		if in.Bits() == 0 {
			return null
		}
	case ir.OpPrintfBuffer, ir.OpImageData:
		return trusted
	case ir.OpIntToPtr:
		if from := f.At(in.Args[0]); s.traced != nil && f.index == s.kernel && from.Op == ir.OpArg && slices.Contains(s.traced.OwnMemory, from.ArgIndex()) {
			return trusted
		}
	case ir.OpLoad:
		if f.Op(analysis.Root(f.Func.Func, in.Address())) == ir.OpImageData { // of the pixels
			return trusted
		}
	}
	return unknown
}

func union(a, b []origin) []origin {
	if len(a) < len(b) {
		a, b = b, a
	}
	isNew := func(o origin) bool {
		_, found := slices.BinarySearch(a, o)
		return !found
	}
	if !slices.ContainsFunc(b, isNew) {
		return a
	}
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// maxAddressDepth bounds the integer arithmetic that a pointer is followed through.
const maxAddressDepth = 5

// pointerIn returns the pointer that an integer is the address of, moved or rounded, or None if there is not just one.
//
//	((ulong)p + 15) & ~15   =>   p
func pointerIn(f *ir.Func, number ir.Value) ir.Value {
	found, count := ir.None, 0
	var search func(v ir.Value, depth int, isAdded bool)
	search = func(v ir.Value, depth int, isAdded bool) {
		in := f.At(v)
		if in.Op == ir.OpPtrToInt {
			count++
			if isAdded && in.Type == ir.I64 {
				found = in.Args[0]
			}
		} else if depth > 0 && in.Op.IsLanewise() {
			for i, a := range f.Operands(v) {
				// A mask that clears the high bits does not round: it takes the low ones, or strips a tag from a pointer that lay in no object.
				mask, isMask := f.ConstInt(in.Args[1])
				keeps := in.Op == ir.OpAdd || in.Op == ir.OpSub && i == 0 || isMask && (in.Op == ir.OpOr || in.Op == ir.OpAnd && mask < 0)
				search(a, depth-1, isAdded && keeps)
			}
		}
	}
	search(number, maxAddressDepth, true)
	if count > 1 {
		return ir.None
	}
	return found
}

// addLastingObjects adds those that an earlier launch, the host or an initial value may have left a pointer to.
func (s *survey) addLastingObjects() {
	for i, p := range s.module.Funcs[s.kernel].Kernel.Params {
		if p.Kind == ir.ParamBuffer {
			s.objectAt(address{ir.OpArg, s.kernel, i})
		}
	}
	for i, g := range s.module.Globals {
		if g.Space != ir.Local && !g.Declaration {
			s.objectAt(address{ir.OpGlobalAddr, -1, i})
		}
	}
}
