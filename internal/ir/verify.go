package ir

import (
	"fmt"
	"math/bits"
)

// Verify checks that a module keeps the rules of the IR: brackets, scopes and
// types. It is safe on any input, such as a decoded binary.
func Verify(m *Module) error {
	for _, g := range m.Globals {
		if err := verifyGlobal(m, g); err != nil {
			return fmt.Errorf("ir: global %s: %w", g.Name, err)
		}
	}
	for _, f := range m.Funcs {
		if err := VerifyFunc(m, f); err != nil {
			return err
		}
	}
	return nil
}

func validAlign(align int64) bool { return bits.OnesCount64(uint64(align)) == 1 }

func verifyGlobal(m *Module, g *Global) error {
	if g.Space < GlobalSpace || g.Space > Local || g.Linkage > PerModule {
		return fmt.Errorf("space %d or linkage %d is invalid", g.Space, g.Linkage)
	}
	if !g.Declaration && (g.Size < int64(len(g.Init)) || !validAlign(g.Align)) {
		return fmt.Errorf("size %d or alignment %d is invalid", g.Size, g.Align)
	}
	for _, r := range g.Relocs {
		if r.Offset < 0 || r.Offset > g.Size-4 || r.Global < 0 || r.Global >= len(m.Globals) {
			return fmt.Errorf("relocation %v is out of range", r)
		}
	}
	return nil
}

// VerifyFunc checks one function, which refers to m's functions and globals.
func VerifyFunc(m *Module, f *Func) (err error) {
	c := verifier{m: m, Func: f, region: make([]Value, f.Len()), closed: make([]bool, f.Len())}
	defer func() {
		// An index out of range is as much a broken rule as a failed require.
		if problem := recover(); problem != nil {
			err = fmt.Errorf("ir: function %s, instruction %d (%s): %v", f.Name, c.at, c.opName, problem)
		}
	}()
	c.signature()
	if !f.IsDeclaration() {
		c.body()
	}
	return nil
}

type verifier struct {
	*Func
	m      *Module
	at     Value
	opName string
	region []Value // the opener or else that began each value's region
	closed []bool  // by region
	open   []Value // regions
}

func require(holds bool, rule string) {
	if !holds {
		panic(rule)
	}
}

func refersToMemory(t Type) bool { return t.IsPtr() || t == Image || t == Sampler }

func (c *verifier) signature() {
	require(c.Result.valid() && c.Linkage <= PerModule && c.Inlining <= InlineNever, "invalid signature")
	for _, t := range c.Params {
		require(t.valid() && t != Void, "invalid parameter type")
	}
	for _, s := range c.Slots {
		require(s.Size >= 0 && validAlign(s.Align), "invalid slot")
	}
	if c.Kernel == nil {
		return
	}
	require(len(c.Kernel.Params) == len(c.Params), "the kernel's parameters are not the function's")
	for i, p := range c.Kernel.Params {
		t := c.Params[i]
		require([...]bool{
			ParamValue:   p.Layout != nil && p.Layout.Size >= int64(t.Size()) && (t.IsInt() || t.IsFloat()),
			ParamStruct:  p.Layout != nil && t == PtrConstant,
			ParamBuffer:  t == PtrGlobal || t == PtrConstant,
			ParamLocal:   t == PtrLocal,
			ParamImage:   t == Image,
			ParamSampler: t == Sampler,
		}[p.Kind], "a kernel's parameter has a type that the host cannot pass as described")
	}
}

func (c *verifier) body() {
	require(c.Op(None) == OpNop, "instruction 0 must be a nop")
	c.open = []Value{None}
	terminated := false
	for v := Value(1); v < c.Len(); v++ {
		in := c.At(v)
		c.at, c.opName = v, in.Op.String()
		require(in.Type.valid(), "invalid type")
		require(!c.Pointerless || !refersToMemory(in.Type), "a pointerless function has a pointer, an image or a sampler")
		if in.Op == OpNop {
			continue
		}
		for _, a := range c.Operands(v) {
			require(a < v && c.TypeOf(a) != Void, "an operand is no earlier value")
			require(!c.closed[c.region[a]], "an operand is out of scope")
		}
		c.types(v)
		if in.Op.IsFloating() {
			continue
		}
		closes := in.Op == OpElse || in.Op == OpEnd
		require(terminated == closes, "a region must end in exactly one terminator")
		terminated = in.Op.IsTerminator()
		c.structure(v)
	}
	require(terminated && len(c.open) == 1, "the function is not ended")
}

func (c *verifier) structure(v Value) {
	in := c.At(v)
	current := c.open[len(c.open)-1]
	c.region[v] = current
	switch in.Op {
	case OpBlock, OpIf, OpLoop:
		require(c.Op(in.link) == OpEnd && c.At(in.link).link == v, "the construct has no end")
		c.open = append(c.open, v)
		for i := range c.NumParams(v) {
			require(c.Op(v+1+Value(i)) == OpParam, "a parameter is missing")
		}
	case OpElse:
		require(in.link == current && c.Op(current) == OpIf && c.Else(current) == v, "stray else")
		c.closed[current], c.open[len(c.open)-1] = true, v
	case OpEnd:
		opener := current
		if c.Op(current) == OpElse {
			opener = c.At(current).link
		}
		require(in.link == opener && c.End(opener) == v && c.Op(current) != OpIf, "stray end")
		c.closed[current], c.open = true, c.open[:len(c.open)-1]
	case OpParam:
		require(in.link == current && int(in.imm) < c.NumParams(current) && v == current+1+Value(in.imm), "stray param")
		require(c.TypeOf(c.Operands(current)[in.imm]) == in.Type, "the first value has another type")
	case OpResult:
		require(c.Op(in.link).Opens() && v == c.ResultOf(in.link, int(in.imm)) && v < c.Next(in.link), "stray result")
	case OpBreak, OpContinue:
		require(c.Op(in.link).Opens() && in.link < v && v < c.End(in.link), "the target does not enclose the exit")
		want := c.NumResults(in.link)
		if in.Op == OpContinue {
			require(c.Op(in.link) == OpLoop, "the target is no loop")
			want = c.NumParams(in.link)
		}
		require(len(c.Operands(v)) == want, "wrong number of values")
		for i, a := range c.Operands(v) {
			require(c.TypeOf(a) == c.TypeOf(c.Receiver(v, i)), "a value has the wrong type")
		}
	}
}

func (c *verifier) types(v Value) {
	in := c.At(v)
	t, args := in.Type, c.Operands(v)
	all := func(want Type) bool {
		for _, a := range args {
			if c.TypeOf(a) != want {
				return false
			}
		}
		return true
	}
	var first Type
	if len(args) > 0 {
		first = c.TypeOf(args[0])
	}
	ok := false
	switch ops[in.Op].sig {
	case sigInt:
		ok = t.IsInt() && all(t)
	case sigLogic:
		ok = (t.IsInt() || t.IsBool()) && all(t)
	case sigFloat:
		ok = t.IsFloat() && all(t)
	case sigIntCompare:
		ok = t == first.With(Bool) && all(first) && (first.IsInt() || first.IsPtr() || first.IsBool() && in.Op.IsEquality())
	case sigFloatCompare:
		ok = t == first.With(Bool) && all(first) && first.IsFloat()
	case sigConvert:
		ok = t.Len() == first.Len() && convertible(in.Op, t, first)
	case sigSpecial:
		ok = in.Op != OpBuild && c.specialTypes(v) || in.Op == OpBuild && len(args) == t.Len() && all(t.Elem())
	}
	if !ok {
		problem := "type " + t.String() + " does not suit operands"
		for _, a := range args {
			problem += " " + c.TypeOf(a).String()
		}
		panic(problem)
	}
}

func convertible(op Op, to, from Type) bool {
	switch op {
	case OpTrunc:
		return to.IsInt() && from.IsInt() && to.Bits() < from.Bits()
	case OpZExt, OpSExt:
		return to.IsInt() && (from.IsInt() || from.IsBool()) && to.Bits() > from.Bits()
	case OpFConvert:
		return to.IsFloat() && from.IsFloat() && to != from
	case OpSToF, OpUToF:
		return to.IsFloat() && from.IsInt()
	case OpFToS, OpFToU:
		return to.IsInt() && from.IsFloat()
	case OpHalfToFloat:
		return to.Elem() == F32 && from.Elem() == I16
	case OpFloatToHalf:
		return to.Elem() == I16 && from.Elem() == F32
	case OpPtrCast:
		return to.IsPtr() && from.IsPtr()
	case OpPtrToInt:
		return to.IsInt() && from.IsPtr()
	default:
		return to.IsPtr() && from.IsInt()
	}
}

func (c *verifier) specialTypes(v Value) bool {
	in := c.At(v)
	t, args := in.Type, c.Operands(v)
	var arg [4]Type
	for i := range min(len(args), len(arg)) {
		arg[i] = c.TypeOf(args[i])
	}
	address := arg[0].IsPtr() && !arg[0].IsVector()
	isAligned := validAlign(int64(in.imm))
	if c.Pointerless {
		address, isAligned = (arg[0] == I32 || arg[0] == I64) && in.link >= 0, in.imm == 0
	}
	isNumber := func(t Type) bool { return t.IsInt() || t.IsFloat() }
	isOffset := func(t Type) bool { return t.Elem() == I32 || t.Elem() == I64 }
	switch in.Op {
	case OpConst:
		return t != Void && in.bits()&^t.Mask() == 0
	case OpUndef, OpParam, OpResult:
		return true
	case OpArg:
		return t == c.Params[in.imm]
	case OpSlotAddr:
		return t == PtrPrivate && in.imm < uint32(len(c.Slots))
	case OpGlobalAddr:
		return t == c.m.Globals[in.imm].Space.Ptr()
	case OpWorkItem:
		q, dim := in.Query()
		return q < numQueries && (t == I32 || t == I64 && dim < 3)
	case OpPrintfBuffer:
		return t == PtrGlobal
	case OpIf:
		return t == Void && arg[0] == Bool
	case OpReturn:
		return t == Void && len(args) <= 1 && arg[0] == c.Result
	case OpCall:
		callee := c.m.Funcs[in.imm]
		for i, a := range args {
			want := callee.Params[i]
			if c.Pointerless && refersToMemory(want) {
				want = I32
			}
			require(c.TypeOf(a) == want, "an argument has the wrong type for "+callee.Name)
		}
		return t == callee.Result && len(args) == len(callee.Params)
	case OpSelect:
		return arg[0] == t.With(Bool) && arg[1] == t && arg[2] == t
	case OpBitcast:
		return isNumber(t) && isNumber(arg[0]) && t.Size() == arg[0].Size()
	case OpSplat:
		return t.IsVector() && arg[0] == t.Elem()
	case OpExtract:
		return t == arg[0].Elem() && arg[0].IsVector() && in.imm < uint32(arg[0].Len())
	case OpPtrAdd:
		return t.IsPtr() && arg[0] == t && isOffset(arg[1]) && arg[1].Len() == t.Len()
	case OpInSpace:
		return t == Bool && arg[0] == PtrGeneric && in.imm < uint32(Generic)
	case OpLoad, OpStore:
		return address && (t == Void) == (in.Op == OpStore) && isAligned && (!in.IsChecked() || c.Op(in.Check()) == OpCheck && !c.Pointerless)
	case OpCheck:
		return t == Bool && (arg[0] == I32 || arg[0] == I64) && arg[1] == arg[0] && arg[2] == I32
	case OpStray:
		return t == Void && (arg[0] == I32 || arg[0] == I64) && arg[1] == I32
	case OpUseCoordinate:
		axis, constant := c.ConstBits(args[2])
		return t == Void && arg[0] == Image && arg[1] == I32 && constant && axis < 2*uint64(AxisWrites)
	case OpAtomic:
		return address && (t == I32 || t == I64) && arg[1] == t && arg[2] == t && in.imm < uint32(numAtomicKinds)
	case OpFence, OpBarrier:
		return t == Void && arg[0] == I32
	case OpSubgroupShuffle:
		return t == arg[0] && !t.IsVector() && arg[1] == I32
	case OpImageData:
		return t == PtrGlobal && arg[0] == Image
	case OpSamplerBits:
		return t == I32 && arg[0] == Sampler
	case OpMakeSampler:
		return t == Sampler && arg[0] == I32
	case OpMaskedLoad:
		return address && arg[1] == t.With(Bool)
	case OpMaskedStore:
		return address && arg[2] == arg[1].With(Bool)
	case OpGather:
		return address && isOffset(arg[1]) && arg[2] == t.With(Bool)
	case OpScatter:
		return address && len(args) == 4 && isOffset(arg[1]) && arg[3] == arg[2].With(Bool)
	case OpLoadQuads:
		return address && t.Size() == 16*len(args)
	case OpPrefetch:
		return address && t == Void
	case OpLookUp:
		return address && t == arg[1] && t.Elem() == I32 && int(in.imm) >= t.Len() && in.imm&(in.imm-1) == 0
	case OpStoreQuad:
		return address && in.imm < uint32(arg[1].Size()/16)
	case OpShuffle:
		return arg[0] == t && arg[1] == t && arg[2] == t.With(I32) && c.IsConstVector(args[2])
	case OpPermute:
		return arg[0] == t && arg[1] == t.With(I32)
	case OpAnyLane, OpAllLanes:
		return t == Bool && arg[0].IsBool()
	case OpMaskBits:
		return t == I32 && arg[0].IsBool()
	}
	return t == Void
}
