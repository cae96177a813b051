package ir

// Rewriter copies instructions from one function into a Builder, keeping track
// of what each old value has become. A range may be copied many times, as in
// unrolling; each copy replaces the last in the map.
type Rewriter struct {
	*Builder
	Src *Func

	// Visit, if set, sees each instruction and construct before it is copied,
	// floating ones only when first used. It returns true if it has dealt with
	// it, having called Set for whatever it defines. It sees no else, end, parameter or result.
	Visit func(v Value) bool

	// Drop, if set, marks instructions, constructs, parameters and results to leave out.
	Drop []bool

	values   []Value // for a construct, its label
	operands []Value
}

// NewRewriter starts a new body for src.
func NewRewriter(src *Func) *Rewriter {
	return RewriteInto(NewSizedBuilder(src.Shell(), len(src.Insts)), src)
}

// RewriteInto copies from src into a function that is already being built.
func RewriteInto(b *Builder, src *Func) *Rewriter {
	return &Rewriter{Builder: b, Src: src, values: make([]Value, src.Len())}
}

// Run copies the whole function and returns the copy.
func (r *Rewriter) Run() *Func {
	r.Range(1, r.Src.Len())
	return r.Finish()
}

// Set records what an old value has become.
func (r *Rewriter) Set(old, v Value) { r.values[old] = v }

// Get returns what an old value has become.
func (r *Rewriter) Get(old Value) Value {
	if r.values[old] == None {
		if !r.Src.Op(old).IsFloating() {
			panic("ir: use of a value that was not copied: " + r.Src.Op(old).String())
		}
		if r.Visit == nil || !r.Visit(old) {
			r.values[old] = r.Emit(r.Src.Insts[old])
		}
	}
	return r.values[old]
}

// SetLabel records which new construct the exits of an old one now name.
func (r *Rewriter) SetLabel(old Value, label Label) { r.values[old] = Value(label) }

// Label returns the new construct that stands for an old one.
func (r *Rewriter) Label(old Value) Label { return Label(r.values[old]) }

func (r *Rewriter) dropped(v Value) bool { return r.Drop != nil && r.Drop[v] }

// Range copies the part of a region from one instruction up to another,
// stopping early where control cannot reach.
func (r *Rewriter) Range(from, to Value) {
	for v := from; v < to && !r.dead; v = r.Src.Next(v) {
		in := &r.Src.Insts[v]
		if in.Op == OpNop || in.Op.IsFloating() || r.dropped(v) {
			continue
		}
		if in.Pos != 0 {
			r.Pos = in.Pos
		}
		if r.Visit == nil || !r.Visit(v) {
			r.Copy(v)
		}
	}
}

// NewOperands returns the new operands of an old instruction, less those for
// dropped parameters and results. The slice is good until the next call.
func (r *Rewriter) NewOperands(v Value) []Value {
	op := r.Src.Op(v)
	passes := r.Drop != nil && (op.IsExit() || op == OpLoop)
	r.operands = r.operands[:0]
	for i, a := range r.Src.Operands(v) {
		if !passes || !r.Drop[r.Src.Receiver(v, i)] {
			a = r.Get(a)
			r.operands = append(r.operands, a)
		}
	}
	return r.operands
}

// Copy copies one instruction, or a whole construct.
func (r *Rewriter) Copy(v Value) {
	src := r.Src
	switch in := src.Insts[v]; in.Op {
	case OpBlock, OpIf, OpLoop:
		r.Open(v)
		r.Regions(v)
		r.SetResults(v, r.End())
	case OpBreak:
		r.Break(r.Label(in.link), r.NewOperands(v)...)
	case OpContinue:
		r.Continue(r.Label(in.link), r.NewOperands(v)...)
	case OpReturn:
		r.Return(r.NewOperands(v)...)
	case OpUnreachable:
		r.Unreachable()
	default:
		if in.Op.isVariadic() {
			r.values[v] = r.EmitList(in, r.NewOperands(v)...)
			return
		}
		for i := range in.arity() {
			in.Args[i] = r.Get(in.Args[i])
		}
		r.values[v] = r.Emit(in)
	}
}

// Open opens the copy of a construct.
func (r *Rewriter) Open(c Value) {
	switch in := r.Src.At(c); in.Op {
	case OpBlock:
		r.SetLabel(c, r.Block())
	case OpIf:
		open := r.If
		if in.IsLikely() {
			open = r.IfLikely
		}
		r.SetLabel(c, open(r.Get(in.Cond())))
	default:
		r.OpenLoop(c, r.NewOperands(c))
	}
}

// Regions copies the inside of a construct whose copy is open.
func (r *Rewriter) Regions(c Value) {
	from := r.Src.Body(c)
	if r.Src.Op(c) == OpIf {
		r.Range(from, r.Src.Else(c))
		r.Else()
		from = r.Src.Else(c) + 1
	}
	r.Range(from, r.Src.End(c))
}

// OpenLoop opens the copy of a loop. inits starts with the values for the old
// loop's parameters, and may go on with those for new ones.
func (r *Rewriter) OpenLoop(loop Value, inits []Value) Label {
	label := r.Loop(int(r.Src.Insts[loop].imm), inits...)
	r.SetLabel(loop, label)
	next := 0
	for p := loop + 1; p < r.Src.Body(loop); p++ {
		if !r.dropped(p) {
			r.values[p] = r.Param(label, next)
			next++
		}
	}
	return label
}

// SetParams gives the parameters of an old loop the values of one trip, for a copy of its body that is no loop.
func (r *Rewriter) SetParams(loop Value, params []Value) { copy(r.values[loop+1:], params) }

// SetResults maps the results of an old construct to the first of results,
// and returns the others.
func (r *Rewriter) SetResults(c Value, results []Value) []Value {
	if r.dead {
		return nil
	}
	for v, next := r.Src.End(c)+1, r.Src.Next(c); v < next; v++ {
		if !r.dropped(v) {
			r.values[v], results = results[0], results[1:]
		}
	}
	return results
}
