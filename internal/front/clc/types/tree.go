// Package types checks a parsed OpenCL C translation unit and returns it as a typed tree.
//
// A Unit that was checked without errors guarantees that:
//   - every conversion is an explicit node, so operands have exactly the types that their operator needs;
//   - scalar constant expressions, sizeof, vec_step and enumerators are folded to Const;
//   - initialisers are flattened to (offset, value) lists, and static ones to bytes;
//   - every call names one Func, and no function reaches itself;
//   - no path from a function's body to a leaf is longer than the limits of package syntax
//     times a small constant, so the tree may be walked recursively.
package types

import "github.com/trefoil/trefoil/internal/front/clc/source"

// Unit is a checked translation unit.
type Unit struct {
	// Funcs holds the unit's own functions in order of first declaration, defined or not.
	// Built-ins are reached only through calls.
	Funcs []*Func
	// Vars holds every variable with Static or Shared storage, those inside functions and string
	// literals too.
	Vars []*Var
	// HasUnsupported is set if some function has an Unsupported expression.
	HasUnsupported bool
}

// Func is a function of the unit, or one overload of a built-in.
type Func struct {
	Name string
	// Symbol is Name, but for overloads and built-ins, whose symbols read like "fmin(float,float)".
	Symbol string
	Pos    source.Pos
	Result *Type
	// Params is complete for every function. Those of a built-in have only a Type.
	Params []*Var
	// Body is a Block, or nil if the function is defined elsewhere.
	Body *Stmt
	// End is the position of the body's closing brace.
	End source.Pos
	// Locals holds the Automatic variables, parameters first; Var.Index indexes it.
	Locals []*Var
	// Labels counts the goto labels, which Stmt.Label numbers from zero.
	Labels int

	Builtin bool // defined by the built-in library, under Symbol
	Kernel  bool
	Static  bool // invisible to other units
	Inline  bool // every declaration says inline and none extern: other units may define it too
	Weak    bool // another unit's definition takes its place
	// Unstructured is set if the body has a goto, or a Case or Default that is not directly in
	// the List of its Switch's Body.
	Unstructured bool
	NoInline     bool
	AlwaysInline bool

	RequiredSize [3]int // reqd_work_group_size, or zeros
	// Attributes is the answer to CL_KERNEL_ATTRIBUTES.
	Attributes string

	elementwise  bool // library mode: the scalar definition stands for the vector overloads too
	overloadable bool
	alias        string // the symbol of the function that it stands for
	nextOverload *Func
}

// Storage says where a variable lives and for how long.
type Storage uint8

const (
	// Automatic variables and parameters are private, and belong to one call of a function.
	Automatic Storage = iota
	// Static variables are in the global or constant space, and last as long as the program.
	Static
	// Shared variables are in the local space: one copy for each work-group, never initialised.
	Shared
)

// Var is a variable, a parameter, or the nameless object behind a string or compound literal.
type Var struct {
	Name string
	// Symbol is unique in the unit among Static and Shared variables.
	Symbol string
	Pos    source.Pos
	// Type carries the variable's qualifiers and address space.
	Type    *Type
	Align   int64
	Storage Storage
	// Index is the place in Func.Locals of an Automatic variable, and in Unit.Vars of any other.
	Index int
	// AddressTaken is set if an AddressOf reaches the variable or a part of it.
	AddressTaken bool
	Exported     bool // other units may refer to it
	Weak         bool // another unit's definition takes its place
	Undefined    bool // declared extern, and defined elsewhere

	// Init initialises an Automatic variable when its Declare or Literal is reached; nil means
	// that it has no initialiser. Items are evaluated and stored in order, and may overlap. Bytes
	// that no item covers are zero. A variable that is no array or record has exactly one item,
	// of its own type, or of ushorts if that is half.
	Init []Item
	// Data holds the first bytes of a Static variable, little-endian. The rest are zero. It is
	// longer than the type if it initialises a flexible array member. An Automatic variable has
	// it only for the checker's own use.
	Data []byte
	// Pointers lists the places in Data that hold addresses.
	Pointers []Relocation

	constant    *Expr // the value of a const variable with a constant initialiser
	initialised bool
	inFunction  bool // it is declared in one, without linkage
}

// Item is one value of an initialiser.
type Item struct {
	Offset int64
	// Value is a scalar, vector or record rvalue of the type that lies at Offset.
	Value *Expr
}

// Relocation is a pointer in static data, to the byte at Addend in Target.
type Relocation struct {
	Offset int64
	Target *Var
	Addend int64
}

// Op is the kind of an expression.
type Op uint8

// Lvalues designate objects; their Type has qualifiers and an address space. An lvalue appears
// only as the X of Load, AddressOf, Assign, Update, PostUpdate, Member, Lanes and LaneAt.
const (
	// Bad stands for an expression with an error; a checked unit has none.
	Bad Op = iota
	// Variable is Var.
	Variable
	// Literal is the Automatic variable Var, which it first initialises from Var.Init.
	Literal
	// Temporary is a private object that holds the record rvalue X.
	Temporary
	// Deref is the object that the pointer X points at.
	Deref
	// Member is the part at byte offset Bits of the record lvalue X.
	Member
	// Lanes is the components Lanes of the vector lvalue X, which is never itself Lanes. With one
	// component it is a scalar. A number that is the vector's length, as in .hi of a 3-vector,
	// reads as anything and ignores writes.
	Lanes
	// LaneAt is component Y (an int, not constant) of the vector lvalue X, which is never Lanes.
	LaneAt

	// Const is a scalar, held in Bits: an integer extended to 64 bits by its signedness, the IEEE
	// bits of a float or double, a pointer's address, a sampler's CLK_ bits, or the null event.
	// It and all below are rvalues, whose types have no qualifiers. Operands are evaluated in the
	// order X, Y, Z, List, unless said otherwise.
	Const
	// Load is the value of the lvalue X: a scalar, vector, record or opaque type, never an array.
	Load
	// AddressOf points at the lvalue X, which is not Lanes or LaneAt. For an array it may have
	// the type of a pointer to the first element.
	AddressOf
	// Convert converts X as a C cast does: between scalar arithmetic types (to bool is X != 0),
	// between pointers of any spaces, between pointers and integers or bool, from an integer to a
	// sampler, or from anything to void. Between vectors of one length it converts each component.
	Convert
	// Reinterpret has the bits of X, which has the same size (a 3-vector has that of a 4-vector).
	Reinterpret
	// Splat is a vector with the scalar X, of its element type, in each component.
	Splat
	// Compose is the vector made of List: scalars and vectors of its element type.
	Compose
	// Swizzle is the components Lanes of the vector X, as for Lanes.
	Swizzle
	// Extract is component Y (an int, not constant) of the vector X.
	Extract

	// Negate and Complement are -X and ~X; X has the result's type.
	Negate
	Complement
	// Not negates the bool X, and is a bool.
	Not

	// Add to ShiftRight take X and Y of the result's type, scalar or vector, which gives the
	// signedness. A shift's count is still to be reduced modulo the width of an element.
	Add
	Subtract
	Multiply
	Divide
	Remainder
	And
	Or
	Xor
	ShiftLeft
	ShiftRight

	// Equal to GreaterEqual compare X and Y of one arithmetic, pointer or vector type. The result
	// is a bool, or for vectors a vector of signed integers as wide as X's, -1 for true.
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual

	// LogicalAnd and LogicalOr take and give bool, and evaluate Y only if need be.
	LogicalAnd
	LogicalOr
	// Conditional evaluates the bool X, then only one of Y and Z, which have the result's type.
	// That may be void or a record.
	Conditional
	// Select takes from the vector Y where the top bit of the integer vector X is set, and from Z
	// elsewhere. All three are evaluated, and have the same length and element width.
	Select
	// Comma evaluates and drops the rvalue X, then is Y.
	Comma

	// PointerAdd and PointerSubtract move the pointer X by Y times Bits bytes. Y keeps its own
	// type: int, uint, long or ulong.
	PointerAdd
	PointerSubtract
	// PointerDifference is the distance from the pointer Y to the pointer X, in units of Bits bytes.
	PointerDifference

	// Assign evaluates Y, then stores it in the lvalue X, and is that value.
	Assign
	// Update is a compound assignment, or a prefix ++ or --. It evaluates the Operand Z unless that
	// is nil, loads the Current value of the lvalue X, then evaluates Y, stores it in X, and is
	// that value. Y's leaves are only Current, Operand and Const.
	Update
	// PostUpdate is like Update, but is the Current value.
	PostUpdate
	Current
	Operand

	// Call calls Func with List, which has exactly the types of its parameters.
	Call
	// CallEach calls the scalar built-in Func once for each component, and composes the results
	// (if not void). Every item of List is a vector of one length, or a pointer, which has the
	// parameter's type and moves on by one element with each component.
	CallEach
	// Intrinsic is __ir_NAME(List) in library mode, with NAME in Text. Arguments that must be
	// literal are Const, and those that must agree in type do.
	Intrinsic
	// Printf prints List by its first, the format, and is an int. Scalar arguments have had the default
	// promotions (a float stays one without cl_khr_fp64); vectors have had none.
	Printf
	// ToSpace is to_global, to_local or to_private: the generic pointer X if it points into the
	// result's space, or else null.
	ToSpace
	// Unsupported is void, and an error with the message Text if a kernel reaches it.
	Unsupported
	// Statements runs the Block Body, then is X, or void if X is nil.
	Statements
)

// Expr is a typed expression. Op says which fields matter.
type Expr struct {
	Op Op
	// NoContract is set on floating-point Add, Subtract and Multiply under FP_CONTRACT OFF.
	NoContract bool
	Pos        source.Pos
	Type       *Type
	X, Y, Z    *Expr
	Bits       uint64
	Var        *Var
	Func       *Func
	Body       *Stmt
	List       []*Expr
	// Text is the operand of Intrinsic, and holds one byte a component for Lanes and Swizzle.
	Text string
}

// isLvalue reports whether e designates an object.
func (e *Expr) isLvalue() bool { return e.Op >= Variable && e.Op <= LaneAt }

// Lanes returns the component numbers of a Lanes or Swizzle expression, one to a byte.
func (e *Expr) Lanes() string { return e.Text }

// Alignment returns the alignment in bytes that the object of an lvalue is known to have. It is
// below that of the type inside a packed record. For Lanes and LaneAt it is the whole vector's.
func (e *Expr) Alignment() int64 {
	switch e.Op {
	case Variable, Literal:
		return e.Var.Align
	case Member:
		whole := e.X.Alignment()
		if offset := int64(e.Bits); offset != 0 {
			return min(whole, offset&-offset)
		}
		return whole
	case Lanes, LaneAt:
		return e.X.Alignment()
	case Deref:
		return min(e.Type.Align(), e.X.pointeeAlignment())
	}
	return e.Type.Align()
}

// pointeeAlignment follows a pointer back to an array in a packed record, as in s.array[i].
func (e *Expr) pointeeAlignment() int64 {
	switch e.Op {
	case AddressOf:
		return e.X.Alignment()
	case PointerAdd, PointerSubtract:
		return e.X.pointeeAlignment()
	}
	return e.Type.Elem.Align()
}

// The names of the variables behind string and compound literals.
const (
	stringName  = ".string"
	literalName = ".literal"
)

// StmtKind is the kind of a statement.
type StmtKind uint8

// Every condition is a bool. Body and Else are always of kind Block.
const (
	// Block runs List.
	Block StmtKind = iota
	// Evaluate evaluates and drops the rvalue X.
	Evaluate
	// Declare starts the life of the Automatic variable Var, and runs its Init if it has one.
	Declare
	// If runs Body if X holds, and otherwise Else, which may be nil.
	If
	// While runs Body and then evaluates Step (nil for none) as long as X (nil for ever) holds.
	// A for statement is a Block of its first clause and a While.
	While
	// DoWhile runs Body until X fails.
	DoWhile
	// Switch jumps to the one of Cases, in Body, that matches the int, uint, long or ulong X.
	Switch
	// Case and Default mark a place in a List. A Case is for Low to High, extended to 64 bits as in a Const.
	Case
	Default
	// Label marks a place in a List, and Goto jumps to the one with the same Label.
	Label
	Goto
	Break
	Continue
	// Return has an X of the function's result type, or nil. A function with a result may also
	// run off its end.
	Return
)

// Unroll values other than a count.
const (
	UnrollDefault = 0
	UnrollFully   = -1
)

// Stmt is a checked statement. Kind says which fields matter.
type Stmt struct {
	Kind StmtKind
	Pos  source.Pos
	// Unroll is a loop's hint: a count (1 forbids unrolling), UnrollDefault or UnrollFully.
	Unroll     int32
	Label      int
	Low, High  uint64
	X, Step    *Expr
	Body, Else *Stmt
	Var        *Var
	List       []*Stmt
	// Cases lists a Switch's Case and Default statements in source order.
	Cases []*Stmt
}
