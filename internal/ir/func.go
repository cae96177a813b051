package ir

// Value names an instruction of a function, and the value that it computes.
type Value int32

// None is no value. Instruction 0 of every function is a nop.
const None Value = 0

// Pos is a source line: a file of the module and a line in it. Zero is no
// position; inlined code without one takes its call's.
type Pos uint32

const (
	posLineBits = 22
	maxPosLine  = 1<<posLineBits - 1
	maxPosFile  = 1<<(32-posLineBits) - 1
)

// MakePos returns the position of a line, counted from 1, of Module.Files[file].
// What does not fit has no position.
func MakePos(file, line int) Pos {
	if file > maxPosFile || line > maxPosLine || line < 1 {
		return 0
	}
	return Pos(file<<posLineBits | line)
}

// File returns the index into Module.Files.
func (p Pos) File() int { return int(p >> posLineBits) }

// Line returns the line number.
func (p Pos) Line() int { return int(p & maxPosLine) }

// Inst is one instruction. What it has besides operands depends on
// its operation, and is read through the accessors in fields.go.
type Inst struct {
	Op    Op
	Flags Flags
	Type  Type
	Pos   Pos
	Args  [3]Value // or, for a variadic operation, the start and length of a run of Func.Lists

	// imm is a number, and link a construct's other end, or an access's object or site. A constant's
	// bits fill both, and link is also the limit of a work-item query. So an Inst has 32 bytes.
	imm  uint32
	link Value
}

// Slot is a function's private variable. Its content is unspecified at first.
type Slot struct {
	Name        string
	Size, Align int64
}

// Inlining is a function's wish about being inlined.
type Inlining uint8

// The wishes.
const (
	InlineDefault Inlining = iota
	InlineAlways
	InlineNever
)

// Linkage says how a function or global meets others of its name in Link.
type Linkage uint8

// The linkages.
const (
	External  Linkage = iota // one definition in the program
	Internal                 // static: unseen by other modules
	Weak                     // any one definition will do, and an External one wins
	PerModule                // as Weak for other modules, but its own module always uses this definition
)

// Func is a function, or with no instructions a declaration of one.
type Func struct {
	Name     string
	Params   []Type
	Result   Type
	Linkage  Linkage
	Inlining Inlining
	Kernel   *Kernel // nil unless the host can launch it

	// Pointerless marks a function that a back end without pointers has lowered. No value in it is a pointer,
	// an image or a sampler: an access names an [Inst.Object] and takes an integer, and a call
	// passes an i32 for each such parameter. The binary form cannot hold one.
	Pointerless bool

	Slots []Slot
	Insts []Inst
	Lists []Value
}

// IsDeclaration reports whether the body is elsewhere.
func (f *Func) IsDeclaration() bool { return len(f.Insts) == 0 }

// IsKernel reports whether the host can launch it, and its body is here.
func (f *Func) IsKernel() bool { return f.Kernel != nil && !f.IsDeclaration() }

// Len returns one more than the last Value.
func (f *Func) Len() Value { return Value(len(f.Insts)) }

// At returns an instruction. The pointer is good until the function grows.
func (f *Func) At(v Value) *Inst { return &f.Insts[v] }

// Op returns the operation that computes v.
func (f *Func) Op(v Value) Op { return f.Insts[v].Op }

// TypeOf returns the type of v.
func (f *Func) TypeOf(v Value) Type { return f.Insts[v].Type }

// Operands returns the values that an instruction uses.
func (f *Func) Operands(v Value) []Value {
	in := &f.Insts[v]
	if in.Op.isVariadic() {
		return f.Lists[in.Args[0] : in.Args[0]+in.Args[1] : in.Args[0]+in.Args[1]]
	}
	return in.Args[:in.arity()]
}

// ConstBits returns the bits of v if it is a constant.
func (f *Func) ConstBits(v Value) (uint64, bool) {
	in := &f.Insts[v]
	return in.bits(), in.Op == OpConst
}

// ConstInt returns the signed value of v if it is a constant.
func (f *Func) ConstInt(v Value) (int64, bool) {
	in := &f.Insts[v]
	if in.Op != OpConst {
		return 0, false
	}
	return in.Type.Signed(in.bits()), true
}

// IsConst reports whether v is the constant n, cut to v's width.
func (f *Func) IsConst(v Value, n int64) bool {
	in := &f.Insts[v]
	return in.Op == OpConst && in.bits() == uint64(n)&in.Type.Mask()
}

// End returns the end of the construct c.
func (f *Func) End(c Value) Value { return f.Insts[c].link }

// Else returns the else of the if c.
func (f *Func) Else(c Value) Value { return Value(f.Insts[c].imm) }

// NumParams returns the number of parameters of the construct c. Parameter i
// is the value c+1+i.
func (f *Func) NumParams(c Value) int {
	if in := &f.Insts[c]; in.Op == OpLoop {
		return int(in.Args[1])
	}
	return 0
}

// Body returns the first instruction inside the construct c, after its parameters.
func (f *Func) Body(c Value) Value { return c + 1 + Value(f.NumParams(c)) }

// ResultOf returns result i of the construct c.
func (f *Func) ResultOf(c Value, i int) Value { return f.End(c) + 1 + Value(i) }

// NumResults returns the number of results of the construct c.
func (f *Func) NumResults(c Value) int { return int(f.Next(c) - f.End(c) - 1) }

// Next returns the instruction after v in v's region, stepping over a whole
// construct with its results.
func (f *Func) Next(v Value) Value {
	if !f.Insts[v].Op.Opens() {
		return v + 1
	}
	v = f.End(v) + 1
	for v < f.Len() && f.Insts[v].Op == OpResult {
		v++
	}
	return v
}

// Terminator returns the last instruction of the region that stops at the
// else or end given, or at Len for the function's own region.
func (f *Func) Terminator(stop Value) Value {
	for stop--; !f.Insts[stop].Op.IsTerminator(); {
		stop--
	}
	return stop
}

// Receiver returns the parameter or result that operand i of an exit, or of a
// loop, gives its value to.
func (f *Func) Receiver(v Value, i int) Value {
	switch in := &f.Insts[v]; in.Op {
	case OpLoop:
		return v + 1 + Value(i)
	case OpContinue:
		return in.link + 1 + Value(i)
	default:
		return f.ResultOf(in.link, i)
	}
}

// AccessType returns the type that a load or store moves.
func (f *Func) AccessType(v Value) Type {
	if in := f.At(v); in.Op == OpStore {
		return f.TypeOf(in.Stored())
	}
	return f.TypeOf(v)
}

// UseCounts returns how often each value is an operand.
func (f *Func) UseCounts() []int32 {
	uses := make([]int32, f.Len())
	for v := range f.Len() {
		for _, a := range f.Operands(v) {
			uses[a]++
		}
	}
	return uses
}

// Parents returns the innermost construct around each instruction, None at
// the top. Brackets and results belong to the region around their construct,
// parameters to their loop.
func (f *Func) Parents() []Value {
	parents := make([]Value, f.Len())
	inside := None
	for v := range f.Len() {
		in := &f.Insts[v]
		if in.Op == OpEnd {
			inside = parents[in.link]
		}
		if !in.Op.IsFloating() {
			parents[v] = inside
		}
		if in.Op.Opens() {
			inside = v
		}
	}
	return parents
}

// Shell returns a function with f's name, signature and slots, but no body.
func (f *Func) Shell() *Func {
	shell := *f
	shell.Slots = f.Slots[:len(f.Slots):len(f.Slots)]
	shell.Insts, shell.Lists = nil, nil
	return &shell
}

// MapValues returns a new list, with what a function makes of each value.
func MapValues(values []Value, to func(Value) Value) []Value {
	out := make([]Value, len(values))
	for i, v := range values {
		out[i] = to(v)
	}
	return out
}
