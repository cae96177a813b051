package ir

// This file has the Builder's methods for accesses that are confined to their objects.

// Check returns whether an index is below a limit, for Inst.WithCheck.
func (b *Builder) Check(index, limit, object Value) Value {
	return b.Emit(Inst{Op: OpCheck, Type: Bool, Args: [3]Value{index, limit, object}})
}

// Holds returns a check as a plain truth value, which any instruction may use.
func (b *Builder) Holds(check Value) Value {
	if in := b.At(check); in.Op == OpCheck {
		return b.Compare(OpLtU, in.Args[0], in.Args[1])
	}
	return check
}

// Stray reports an access that was not made.
func (b *Builder) Stray(site int, index, object Value) {
	b.Emit(Inst{Op: OpStray, Args: [3]Value{index, object}, link: Value(site)})
}

// LoadLike reads a t as another access would: with its flags, and its site under a new check, which may be None.
func (b *Builder) LoadLike(like *Inst, t Type, ptr Value, align int, check Value) Value {
	in := Inst{Op: OpLoad, Flags: like.Flags, Type: t, Args: [3]Value{ptr}, imm: uint32(align)}
	return b.Emit(in.WithCheck(check, int(like.link)))
}

// StoreLike is LoadLike for a store.
func (b *Builder) StoreLike(like *Inst, ptr, x Value, align int, check Value) {
	in := Inst{Op: OpStore, Flags: like.Flags, Args: [3]Value{ptr, x}, imm: uint32(align)}
	b.Emit(in.WithCheck(check, int(like.link)))
}

// IfLikely is If for a condition that nearly always holds.
func (b *Builder) IfLikely(cond Value) Label {
	label := b.If(cond)
	if opener := b.opened[label].opener; b.Op(opener) == OpIf {
		b.Insts[opener].Flags |= FlagLikely
	}
	return label
}

// Guarded makes an access that gives a t, or Void, if a condition holds. Otherwise it calls stray, and gives zero.
func (b *Builder) Guarded(cond Value, t Type, access func() Value, stray func()) Value {
	components := func(x Value) []Value {
		if t == Void {
			return nil
		}
		return b.Components(x)
	}
	label := b.IfLikely(cond)
	b.Break(label, components(access())...)
	b.Else()
	stray()
	b.Break(label, components(b.zero(t))...)
	if results := b.End(); len(results) > 0 {
		return b.Build(results...)
	}
	return b.Undef(t)
}

func (b *Builder) zero(t Type) Value {
	if t == Void {
		return b.Undef(Void)
	}
	return b.Const(t, 0)
}

// foldCheck gives true for a check that must hold. One that must fail stays, since its operands are reported.
func (b *Builder) foldCheck(in *Inst) Value {
	index := in.Args[0]
	if limit, constant := b.ConstBits(in.Args[1]); constant && b.TypeOf(index).Mask()&^b.KnownZeros(index) < limit {
		return b.Truth(true)
	}
	return None
}

// foldChecked drops the check of an access if it must hold, and the access if it must fail.
func (b *Builder) foldChecked(in *Inst) Value {
	check := b.Insts[in.Check()]
	if check.Op != OpCheck {
		*in = in.WithCheck(None, 0)
		return None
	}
	index, isKnown := b.ConstBits(check.Args[0])
	if limit, constant := b.ConstBits(check.Args[1]); !constant || limit != 0 && (!isKnown || index < limit) {
		return None
	}
	b.Stray(in.Site(), check.Args[0], check.Args[2])
	return b.zero(in.Type)
}

// CheckOf returns the copy of an old access's check, or None if it has none.
func (r *Rewriter) CheckOf(access *Inst) Value {
	if !access.IsChecked() {
		return None
	}
	return r.Get(access.Check())
}

// GuardedAccess copies a checked access as a plain one under an if. It needs copies of the check's operands, and none of the check.
func (r *Rewriter) GuardedAccess(access Value, stray func(site int, index, object Value)) Value {
	in := r.Src.At(access)
	check := r.Src.At(in.Check())
	index, limit, object := r.Get(check.Args[0]), r.Get(check.Args[1]), r.Get(check.Args[2])
	return r.Guarded(r.Compare(OpLtU, index, limit), in.Type, func() Value { return r.UncheckedAccess(access) }, func() { stray(in.Site(), index, object) })
}

// UncheckedAccess copies a load or store without its check.
func (r *Rewriter) UncheckedAccess(access Value) Value {
	in := r.Src.At(access).WithCheck(None, 0)
	for i := range in.Op.Arity() {
		in.Args[i] = r.Get(in.Args[i])
	}
	return r.Emit(in)
}
