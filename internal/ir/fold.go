package ir

// fold returns a simpler value for a pure instruction, or None after putting
// the instruction in canonical form: constants second, otherwise older
// operands first.
func (b *Builder) fold(in *Inst) Value {
	if in.Op.commutes() {
		x, y := in.Args[0], in.Args[1]
		if xConst, yConst := b.Op(x) == OpConst, b.Op(y) == OpConst; xConst && !yConst || xConst == yConst && x > y {
			in.Args[0], in.Args[1] = y, x
		}
	}
	if in.Op.IsLanewise() && in.Op != OpPtrAdd {
		if v := b.foldConstants(in); v != None {
			return v
		}
	}
	switch ops[in.Op].sig {
	case sigInt, sigLogic:
		return b.foldInt(in)
	case sigFloat:
		return b.foldFloat(in)
	case sigIntCompare:
		return b.foldCompare(in)
	case sigConvert:
		return b.foldConvert(in)
	}
	x := b.Insts[in.Args[0]]
	switch in.Op {
	case OpSelect:
		return b.foldSelect(in)
	case OpPtrAdd:
		return b.foldPtrAdd(in)
	case OpBitcast:
		return b.foldBitcast(in)
	case OpSplat, OpExtract:
		return b.foldVector(in)
	case OpAnyLane, OpAllLanes, OpMaskBits:
		return b.foldMaskTest(in)
	case OpCheck:
		return b.foldCheck(in)
	case OpInSpace:
		if x.Op == OpPtrCast {
			return b.Truth(b.TypeOf(x.Args[0]).Space() == in.TestedSpace())
		}
	case OpSamplerBits:
		if x.Op == OpMakeSampler {
			return x.Args[0]
		}
	}
	return None
}

// ConstLane returns component i of v, if v is a constant or is built from constants.
func (f *Func) ConstLane(v Value, i int) (uint64, bool) {
	if f.Op(v) == OpBuild {
		v = f.Operands(v)[i]
	}
	return f.ConstBits(v)
}

// IsConstVector reports whether all components of v are constants.
func (f *Func) IsConstVector(v Value) bool {
	if f.Op(v) != OpBuild {
		return f.Op(v) == OpConst
	}
	for _, part := range f.Operands(v) {
		if f.Op(part) != OpConst {
			return false
		}
	}
	return true
}

// ConstVector returns the vector of type t whose component i has the bits lane(i).
func (b *Builder) ConstVector(t Type, lane func(i int) uint64) Value {
	var parts [MaxLen]Value
	for i := range t.Len() {
		parts[i] = b.Const(t.Elem(), lane(i))
	}
	return b.Build(parts[:t.Len()]...)
}

func (b *Builder) foldConstants(in *Inst) Value {
	args := in.Args[:ops[in.Op].operands]
	allEqual := true
	for _, a := range args {
		if !b.IsConstVector(a) {
			return None
		}
		allEqual = allEqual && b.Op(a) == OpConst
	}
	op, t, from := in.Op, in.Type, b.TypeOf(args[0])
	var results [MaxLen]uint64
	for i := 0; i == 0 || i < t.Len() && !allEqual; i++ {
		var x [3]uint64
		for j, a := range args {
			x[j], _ = b.ConstLane(a, i)
		}
		result, ok := Predict(op, t, from, x)
		if !ok {
			return None
		}
		results[i] = result
	}
	if allEqual {
		return b.Const(t, results[0])
	}
	return b.ConstVector(t, func(i int) uint64 { return results[i] })
}

// foldEffect simplifies an instruction that is not pure.
func (b *Builder) foldEffect(in *Inst) Value {
	if b.Plain {
		return None
	}
	switch in.Op {
	case OpLoad, OpStore, OpAtomic:
		// An access through a generic pointer of known origin uses the origin.
		if p := b.At(in.Args[0]); p.Op == OpPtrCast && p.Type == PtrGeneric {
			in.Args[0] = p.Args[0]
		}
		if in.IsChecked() {
			return b.foldChecked(in)
		}
	case OpMaskedLoad, OpMaskedStore:
		last := in.Op.Arity() - 1
		switch mask := in.Args[last]; {
		case b.IsConst(mask, 0):
			return b.Undef(in.Type)
		case b.IsConst(mask, 1) && in.Op == OpMaskedLoad:
			in.Op, in.Args[last] = OpLoad, None
		case b.IsConst(mask, 1):
			in.Op, in.Args[last] = OpStore, None
		}
	case OpGather:
		if b.IsConst(in.Args[2], 0) {
			return b.Undef(in.Type)
		}
	case OpFence:
		if b.IsConst(in.Args[0], OrderRelaxed) {
			return b.Undef(Void)
		}
	}
	return None
}

// negated returns x if v is not x.
func (f *Func) negated(v Value) (Value, bool) {
	if in := f.At(v); in.Op == OpXor && f.IsConst(in.Args[1], -1) {
		return in.Args[0], true
	}
	return None, false
}

func (b *Builder) foldSelect(in *Inst) Value {
	cond, yes, no := b.known(in.Args[0]), in.Args[1], in.Args[2]
	switch {
	case b.IsConst(cond, 1), yes == no, b.Op(no) == OpUndef:
		return yes
	case b.IsConst(cond, 0), b.Op(yes) == OpUndef:
		return no
	}
	if opposite, ok := b.negated(cond); ok {
		return b.Select(opposite, no, yes)
	}
	if y := b.At(yes); y.Op == OpSelect && y.Args[0] == cond {
		return b.Select(cond, y.Args[1], no)
	}
	if n := b.At(no); n.Op == OpSelect && n.Args[0] == cond {
		return b.Select(cond, yes, n.Args[2])
	}
	switch {
	case in.Type.IsBool():
		return b.foldTruthSelect(cond, yes, no)
	case !in.Type.IsInt():
		return None
	case b.IsConst(yes, 1) && b.IsConst(no, 0):
		return b.Convert(OpZExt, in.Type, cond)
	case b.IsConst(yes, -1) && b.IsConst(no, 0):
		return b.Convert(OpSExt, in.Type, cond)
	}
	c := b.Insts[cond]
	if !c.Op.IsOrdering() {
		return None
	}
	least, greatest := OpMinS, OpMaxS
	if !c.Op.IsSigned() {
		least, greatest = OpMinU, OpMaxU
	}
	switch [2]Value{c.Args[0], c.Args[1]} {
	case [2]Value{yes, no}:
		return b.Binary(least, yes, no)
	case [2]Value{no, yes}:
		return b.Binary(greatest, yes, no)
	}
	return None
}

func (b *Builder) foldTruthSelect(cond, yes, no Value) Value {
	switch {
	case b.IsConst(yes, 1), yes == cond:
		return b.Binary(OpOr, cond, no)
	case b.IsConst(no, 0), no == cond:
		return b.Binary(OpAnd, cond, yes)
	case b.IsConst(no, 1):
		return b.Binary(OpOr, b.Not(cond), yes)
	}
	return b.Binary(OpOr, b.Binary(OpAnd, cond, yes), b.Binary(OpAnd, b.Not(cond), no))
}

func (b *Builder) foldPtrAdd(in *Inst) Value {
	p, offset := b.Insts[in.Args[0]], in.Args[1]
	if b.IsConst(offset, 0) {
		return in.Args[0]
	}
	// Casts to generic go outermost, where accesses can drop them.
	if p.Op == OpPtrCast && p.Type.Elem() == PtrGeneric {
		return b.Convert(OpPtrCast, p.Type, b.PtrAdd(p.Args[0], offset))
	}
	if n, ok := b.ConstInt(offset); ok && p.Op == OpPtrAdd {
		if m, ok := b.ConstInt(p.Args[1]); ok {
			return b.PtrOffset(p.Args[0], m+n)
		}
	}
	return None
}

func (b *Builder) foldBitcast(in *Inst) Value {
	switch x := b.Insts[in.Args[0]]; {
	case x.Op == OpBitcast:
		return b.Convert(OpBitcast, in.Type, x.Args[0])
	case x.Op == OpUndef:
		return b.Undef(in.Type)
	case x.Op == OpConst && (x.Type.Len() == in.Type.Len() || x.bits() == 0):
		return b.Const(in.Type, x.bits())
	}
	return None
}

func (b *Builder) foldVector(in *Inst) Value {
	switch x := b.Insts[in.Args[0]]; x.Op {
	case OpConst:
		return b.Const(in.Type, x.bits())
	case OpUndef:
		return b.Undef(in.Type)
	case OpSplat:
		return x.Args[0]
	case OpBuild:
		return b.Operands(in.Args[0])[in.bits()]
	}
	return None
}

func (b *Builder) foldBuild(t Type, parts []Value) Value {
	whole := b.At(parts[0]).Args[0]
	allEqual, allInPlace := true, true
	for i, v := range parts {
		in := b.At(v)
		allEqual = allEqual && v == parts[0]
		allInPlace = allInPlace && in.Op == OpExtract && in.Args[0] == whole && in.bits() == uint64(i)
	}
	switch {
	case allEqual:
		return b.Splat(parts[0], len(parts))
	case allInPlace && b.TypeOf(whole) == t:
		return whole
	}
	return None
}

func (b *Builder) foldMaskTest(in *Inst) Value {
	mask := in.Args[0]
	if b.IsConstVector(mask) {
		n := b.TypeOf(mask).Len()
		var set uint64
		for i := range n {
			bit, _ := b.ConstLane(mask, i)
			set |= bit << i
		}
		switch in.Op {
		case OpAnyLane:
			return b.Truth(set != 0)
		case OpAllLanes:
			return b.Truth(set == 1<<n-1)
		}
		return b.Const(I32, set)
	}
	if in.Op == OpMaskBits {
		return None
	}
	if b.Op(mask) == OpSplat {
		return b.At(mask).Args[0]
	}
	if opposite, ok := b.negated(mask); ok {
		dual := OpAnyLane
		if in.Op == OpAnyLane {
			dual = OpAllLanes
		}
		return b.Not(b.Convert(dual, Bool, opposite))
	}
	return None
}
