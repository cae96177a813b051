package ir

// Label names a construct that a Builder has open.
type Label int32

type openConstruct struct {
	opener   Value // None if the construct is unreachable
	outer    scopeID
	cond     Value // of an if
	needElse bool  // an if that is still in its first arm
	runsElse bool  // the second arm is reachable
	lastExit int32 // index into Builder.exits plus one; a chain of this construct's breaks
	inThen   bool  // some break comes from the first arm
	inElse   bool
}

type exitNote struct {
	inst Value
	prev int32
}

func (b *Builder) enterScope() {
	b.scope = scopeID(len(b.scopes))
	b.scopes = append(b.scopes, scopeState{merged: b.scope})
}

func (b *Builder) open(in Inst, operands []Value) (*openConstruct, Label) {
	c := openConstruct{outer: b.scope}
	if !b.dead {
		if in.Op == OpLoop {
			c.opener = b.pushList(in, operands)
		} else {
			c.opener = b.push(in)
		}
	}
	b.enterScope()
	b.opened = append(b.opened, c)
	return &b.opened[len(b.opened)-1], Label(len(b.opened) - 1)
}

// Block opens a block.
func (b *Builder) Block() Label {
	_, label := b.open(Inst{Op: OpBlock}, nil)
	return label
}

// If opens an if, and its first arm. Calling Else is optional.
func (b *Builder) If(cond Value) Label {
	live := !b.dead
	cond = b.known(cond)
	bits, constant := b.ConstBits(cond)
	if b.Op(cond) == OpUndef {
		bits, constant = 0, true
	}
	if constant && !b.Plain {
		c, label := b.open(Inst{Op: OpBlock}, nil)
		c.needElse, c.runsElse = true, live && bits == 0
		b.dead = b.dead || bits == 0
		return label
	}
	c, label := b.open(Inst{Op: OpIf, Args: [3]Value{cond}}, nil)
	c.cond, c.needElse, c.runsElse = cond, true, live
	b.assume(cond, true)
	return label
}

// Else ends the first arm of the innermost construct, an if.
func (b *Builder) Else() {
	b.Break(Label(len(b.opened) - 1))
	c := &b.opened[len(b.opened)-1]
	c.needElse = false
	b.dead = !c.runsElse
	if c.opener != None && b.Op(c.opener) == OpIf {
		b.scopes[b.scope].closed = true
		b.enterScope()
		at := b.push(Inst{Op: OpElse, link: c.opener})
		b.Insts[c.opener].imm = uint32(at)
		b.assume(c.cond, false)
	}
}

// Loop opens a loop whose parameters start as inits. Control that reaches its
// End leaves the loop, so end the body with Continue.
func (b *Builder) Loop(unrollHint int, inits ...Value) Label {
	c, label := b.open(Inst{Op: OpLoop, imm: uint32(unrollHint)}, inits)
	if c.opener != None {
		for i, v := range inits {
			b.push(Inst{Op: OpParam, Type: b.TypeOf(v), link: c.opener, imm: uint32(i)})
		}
	}
	return label
}

// SetUnrollHint changes the hint of an open loop that control reaches.
func (b *Builder) SetUnrollHint(loop Label, hint int) {
	b.Insts[b.opened[loop].opener].imm = uint32(hint)
}

// Param returns parameter i of an open loop that control reaches.
func (b *Builder) Param(loop Label, i int) Value { return b.opened[loop].opener + 1 + Value(i) }

// Break leaves a construct. All of its breaks must give results of the same types.
func (b *Builder) Break(target Label, results ...Value) {
	if b.dead {
		return
	}
	c := &b.opened[target]
	v := b.pushList(Inst{Op: OpBreak, link: c.opener}, results)
	b.exits = append(b.exits, exitNote{v, c.lastExit})
	c.lastExit = int32(len(b.exits))
	if c.needElse {
		c.inThen = true
	} else {
		c.inElse = true
	}
	b.dead = true
}

// BreakIf leaves a construct if cond holds.
func (b *Builder) BreakIf(cond Value, target Label, results ...Value) {
	b.If(cond)
	b.Break(target, results...)
	b.End()
}

// Continue restarts a loop.
func (b *Builder) Continue(loop Label, params ...Value) {
	b.terminate(Inst{Op: OpContinue, link: b.opened[loop].opener}, params)
}

// Return leaves the function, with its result if it has one.
func (b *Builder) Return(result ...Value) { b.terminate(Inst{Op: OpReturn}, result) }

// Unreachable promises that control never gets here.
func (b *Builder) Unreachable() {
	if !b.dead {
		b.push(Inst{Op: OpUnreachable})
		b.dead = true
	}
}

func (b *Builder) terminate(in Inst, operands []Value) {
	if !b.dead {
		b.pushList(in, operands)
		b.dead = true
	}
}

// End closes the innermost construct, and returns its results. Control that
// reaches End breaks with none. If no break is reachable there are no results,
// and what follows is unreachable.
func (b *Builder) End() []Value {
	top := len(b.opened) - 1
	if b.opened[top].needElse {
		b.Else()
	}
	b.Break(Label(top))
	c := b.opened[top]
	b.opened = b.opened[:top]
	inner := b.scope
	b.scope = c.outer
	if c.opener == None {
		return nil
	}
	if results, ok := b.dissolve(&c, inner); ok {
		return results
	}

	b.scopes[inner].closed = true
	end := b.push(Inst{Op: OpEnd, link: c.opener})
	b.Insts[c.opener].link = end
	b.dead = false
	if c.lastExit == 0 {
		b.Unreachable()
		return nil
	}
	results := append([]Value(nil), b.Operands(b.exits[c.lastExit-1].inst)...)
	for i, v := range results {
		results[i] = b.push(Inst{Op: OpResult, Type: b.TypeOf(v), link: c.opener, imm: uint32(i)})
	}
	if b.Plain {
		return results
	}
	for i := range results {
		if v := b.soleResult(&c, i); v != None {
			results[i] = v
		}
	}
	if c.cond != None && c.inThen != c.inElse {
		b.assume(c.cond, c.inThen)
	}
	return results
}

// EndValue is End for a construct with one result, of type t.
func (b *Builder) EndValue(t Type) Value {
	if results := b.End(); len(results) > 0 {
		return results[0]
	}
	return b.Undef(t)
}

// dissolve removes the brackets of a block that is left only at its very end,
// or not at all.
func (b *Builder) dissolve(c *openConstruct, inner scopeID) ([]Value, bool) {
	if b.Plain || b.Op(c.opener) != OpBlock {
		return nil, false
	}
	var results []Value
	if c.lastExit != 0 {
		exit := b.exits[c.lastExit-1]
		if exit.prev != 0 || b.resolve(b.notes[exit.inst].scope) != inner {
			return nil, false
		}
		results = b.Operands(exit.inst)
		b.Insts[exit.inst] = Inst{}
		b.dead = false
	}
	b.Insts[c.opener] = Inst{}
	b.scopes[inner].merged = c.outer
	return results, true
}

// soleResult returns the value from outside the construct that all its breaks
// give as result i, if there is one.
func (b *Builder) soleResult(c *openConstruct, i int) Value {
	sole := None
	for at := c.lastExit; at != 0; at = b.exits[at-1].prev {
		switch v := b.Operands(b.exits[at-1].inst)[i]; {
		case sole == None || b.Op(sole) == OpUndef:
			sole = v
		case v != sole && b.Op(v) != OpUndef:
			return None
		}
	}
	if !b.Visible(sole) {
		return None
	}
	return sole
}

// assume records a condition's value for the rest of the current region.
func (b *Builder) assume(cond Value, truth bool) {
	if b.dead || b.Plain || b.known(cond) != cond {
		return
	}
	b.notes[cond].factScope = b.scope + 1
	if !truth {
		b.notes[cond].factScope *= -1
	}
	switch in := b.Insts[cond]; {
	case in.Op == OpAnd && truth, in.Op == OpOr && !truth:
		b.assume(in.Args[0], truth)
		b.assume(in.Args[1], truth)
	case in.Op == OpXor && b.IsConst(in.Args[1], 1):
		b.assume(in.Args[0], !truth)
	}
}

// known returns a constant for a condition whose value is known here.
func (b *Builder) known(cond Value) Value {
	if fact := b.notes[cond].factScope; fact != 0 && b.isOpen(max(fact, -fact)-1) {
		return b.Truth(fact > 0)
	}
	return cond
}
