package types

import (
	"path"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// The __builtin_ functions of GCC and clang that have fixed signatures are in the library. Those
// that take types, or arguments of any type, are "forms" that the checker rewrites into plain expressions.

const gnuPrefix = "__builtin_"

// isGNUName reports whether a name in the library is one of GCC's built-ins.
func isGNUName(name string) bool {
	return strings.HasPrefix(name, gnuPrefix) || isGNUAtomic(name)
}

// HasBuiltin is the answer of __has_builtin.
func HasBuiltin(library Library, name string) bool {
	short, ok := strings.CutPrefix(name, gnuPrefix)
	return ok && gnuForm(short) != nil || isGNUName(name) && library.Lookup(name) != "" || openCLAtomic(library, name) != ""
}

// gnuCall is a call of a form.
type gnuCall struct {
	*checker
	pos   source.Pos
	short string     // the name after gnuPrefix
	first syntax.Ref // of the arguments
}

// gnuBuiltin checks a call of __builtin_ followed by short, or returns nil if there is no such form.
func (c *checker) gnuBuiltin(pos source.Pos, short string, first syntax.Ref) *Expr {
	g := gnuCall{c, pos, short, first}
	if form := gnuForm(short); form != nil {
		return form(g)
	}
	// Any of OpenCL's own functions may have the prefix too, and a final f.
	for _, name := range [...]string{short, strings.TrimSuffix(short, "f")} {
		if c.builtinOverloads(name) != "" {
			return g.with(g.count(), func(a []*Expr) *Expr { return c.callLibrary(pos, name, a...) })
		}
	}
	return nil
}

func gnuForm(short string) func(gnuCall) *Expr {
	switch short {
	case "expect", "expect_with_probability", "unpredictable", "assume_aligned", "nontemporal_load", "nontemporal_store",
		"assume", "assume_separate_storage", "launder", "annotation", "prefetch", "unreachable", "trap", "debugtrap":
		return gnuCall.hint
	case "constant_p", "object_size", "dynamic_object_size", "classify_type", "vectorelements", "nondeterministic_value",
		"flt_rounds", "LINE", "COLUMN", "FILE", "FILE_NAME", "FUNCTION":
		return gnuCall.question
	case "choose_expr":
		return gnuCall.chooseExpression
	case "offsetof", "types_compatible_p", "astype", "bit_cast", "convertvector":
		return gnuCall.withType
	case "addressof":
		return gnuCall.addressOfObject
	case "alloca":
		return func(g gnuCall) *Expr { return g.with(1, g.allocate) }
	case "alloca_with_align":
		return func(g gnuCall) *Expr { return g.with(2, g.allocate) }
	case "printf":
		return func(g gnuCall) *Expr { return g.printf(g.pos, g.first) }
	case "add_overflow", "sub_overflow", "mul_overflow":
		return gnuCall.checkedArithmetic
	case "align_up", "align_down", "is_aligned":
		return gnuCall.aligned
	}
	if form := vectorForm(short); form != nil {
		return form
	}
	return mathsForm(short)
}

func (g gnuCall) count() int { return g.length(g.first) }

// with checks count arguments, and passes them on if all is well.
func (g gnuCall) with(count int, build func([]*Expr) *Expr) *Expr {
	return g.withArguments(g.pos, gnuPrefix+g.short, g.first, count, build)
}

// operands returns count arguments unchecked, or nil after an error.
func (g gnuCall) operands(count int) []*syntax.Node {
	if !g.countArguments(g.pos, gnuPrefix+g.short, g.count(), count) {
		return nil
	}
	var nodes []*syntax.Node
	for n := range g.each(g.first) {
		nodes = append(nodes, n)
	}
	return nodes
}

func (g gnuCall) refuse(e *Expr, wanted string) *Expr {
	return g.badf(e.Pos, "%s%s takes %s, not '%s'", gnuPrefix, g.short, wanted, e.Type)
}

// hint checks the forms that only advise an optimiser or a debugger.
func (g gnuCall) hint() *Expr {
	asLong := func(a []*Expr) *Expr { return g.firstOf(g.assignable(a[0], basic(Long), passing), a[1:]) }
	nothing := func([]*Expr) *Expr { return g.nothing(g.pos) }
	switch g.short {
	case "unpredictable":
		return g.with(1, asLong)
	case "expect":
		return g.with(2, asLong)
	case "expect_with_probability":
		return g.with(3, asLong)
	case "assume_aligned":
		return g.with(min(max(g.count(), 2), 3), func(a []*Expr) *Expr { return g.firstOf(g.untyped(a[0]), a[1:]) })
	case "nontemporal_load":
		return g.with(1, func(a []*Expr) *Expr { return g.rvalue(g.dereference(g.pos, a[0])) })
	case "nontemporal_store":
		return g.with(2, func(a []*Expr) *Expr { return g.convert(g.assign(g.pos, g.dereference(g.pos, a[1]), a[0]), voidType) })
	case "prefetch":
		return g.with(min(max(g.count(), 1), 3), func(a []*Expr) *Expr { return g.convert(a[0], voidType) })
	case "assume":
		return g.with(1, nothing)
	case "assume_separate_storage":
		return g.with(2, nothing)
	case "launder":
		return g.with(1, func(a []*Expr) *Expr { return a[0] })
	case "annotation":
		return g.with(2, func(a []*Expr) *Expr { return a[0] })
	}
	g.returns = true
	return g.with(0, nothing)
}

// firstOf returns result, having evaluated those of the other arguments that are not constant.
func (g gnuCall) firstOf(result *Expr, others []*Expr) *Expr {
	for _, other := range others {
		if other.Op != Const {
			result = g.pair(Comma, g.pos, result.Type, other, result)
		}
	}
	return result
}

// untyped converts a pointer to one to void in the same space.
func (g gnuCall) untyped(pointer *Expr) *Expr {
	if pointer.Type.Kind != Pointer {
		return g.refuse(pointer, "a pointer")
	}
	return g.convert(pointer, g.voidPointer(pointer.Type.Elem.Space))
}

func (c *checker) voidPointer(space Space) *Type { return c.pointerTo(c.qualified(voidType, 0, space)) }

func (c *checker) nothing(pos source.Pos) *Expr {
	return c.convert(c.constant(pos, intType, 0), voidType)
}

// question checks the forms that ask about the source, and evaluate nothing.
func (g gnuCall) question() *Expr {
	g.unevaluated++
	defer func() { g.unevaluated-- }()
	switch g.short {
	case "constant_p":
		return g.with(1, func(a []*Expr) *Expr {
			x := a[0].X
			isString := a[0].Op == AddressOf && x.Op == Variable && x.Var.Name == stringName
			isConstant := isString || a[0].Type.Kind != Pointer && g.asConstant(a[0]) != nil
			return g.constant(g.pos, intType, boolBits(isConstant))
		})
	case "classify_type":
		return g.with(1, func(a []*Expr) *Expr { return g.constant(g.pos, intType, typeClass(a[0].Type)) })
	case "vectorelements":
		operands := g.operands(1)
		if operands == nil {
			return g.bad(g.pos)
		}
		return g.constant(g.pos, g.sizeType, uint64(g.typeOf(operands[0]).components()))
	case "nondeterministic_value":
		return g.with(1, func(a []*Expr) *Expr { return g.assignable(g.constant(g.pos, intType, 0), a[0].Type, initialising) })
	case "flt_rounds":
		const toNearest = 1
		return g.with(0, func([]*Expr) *Expr { return g.constant(g.pos, intType, toNearest) })
	case "object_size", "dynamic_object_size":
		return g.with(2, g.objectSize)
	}
	return g.with(0, func([]*Expr) *Expr {
		switch position := g.Files.Position(g.pos); g.short {
		case "LINE":
			return g.constant(g.pos, uintType, uint64(position.Line))
		case "COLUMN":
			return g.constant(g.pos, uintType, uint64(position.Column))
		case "FILE":
			return g.rvalue(g.stringLiteral(g.pos, position.File))
		case "FILE_NAME":
			return g.rvalue(g.stringLiteral(g.pos, path.Base(position.File)))
		}
		return g.rvalue(g.functionName(g.pos))
	})
}

// objectSize checks __builtin_object_size(pointer, kind). Bit 0 of the kind asks about the nearest member, not the
// whole variable. Bit 1 makes the answer for an unknown object 0, not the greatest size.
func (g gnuCall) objectSize(arguments []*Expr) *Expr {
	kind := arguments[1].Bits
	size := kind>>1&1 - 1
	if object, offset := enclosingObject(arguments[0], kind&1 != 0); object != nil {
		size = 0
		if offset >= 0 && offset < object.Size() {
			size = uint64(object.Size() - offset)
		}
	}
	return g.constant(g.pos, g.sizeType, wrap(size, g.sizeType))
}

// enclosingObject returns the type of the variable, or of the nearest member, that a pointer or lvalue lies in at a
// constant offset, or nil.
func enclosingObject(e *Expr, nearest bool) (object *Type, offset int64) {
	for ; ; e = e.X {
		switch {
		case e.Op == Variable || e.Op == Member && nearest && e.root().Op == Variable:
			if !e.Type.isComplete() {
				return nil, 0
			}
			return e.Type, offset
		case e.Op == Member:
			offset += int64(e.Bits)
		case (e.Op == PointerAdd || e.Op == PointerSubtract) && e.Y.Op == Const:
			offset = int64(foldPointer(e, uint64(offset), e.Y.Bits))
		case e.Op != AddressOf && e.Op != Deref && (e.Op != Convert || e.X.Type.Kind != Pointer):
			return nil, 0
		}
	}
}

// typeClass returns GCC's number for the kind of an rvalue's type.
func typeClass(t *Type) uint64 {
	switch {
	case t.Kind == Bool:
		return 4
	case t.IsInteger():
		return 1
	case t.Kind == Pointer:
		return 5
	case t.IsFloating():
		return 8
	case t.Kind == Record:
		return 12 + boolBits(t.Layout.Union)
	case t.Kind == Vector:
		return 19
	}
	return 0
}

func (g gnuCall) chooseExpression() *Expr {
	switch operands := g.operands(3); {
	case operands == nil:
		return g.bad(g.pos)
	case g.integerConstant(operands[0]).Bits != 0:
		return g.object(operands[1])
	default:
		return g.object(operands[2])
	}
}

func (g gnuCall) addressOfObject() *Expr {
	operands := g.operands(1)
	if operands == nil {
		return g.bad(g.pos)
	}
	return g.takeAddress(g.pos, g.object(operands[0]))
}

// allocate checks __builtin_alloca where it can be a private array: one of a constant size, made once.
// A second argument is its alignment in bits.
func (g gnuCall) allocate(arguments []*Expr) *Expr {
	size := arguments[0]
	mayRepeat := g.inLoop || len(g.labels) > 0
	if size.Op != Const || !size.Type.IsInteger() || size.Bits > uint64(g.maxSize()) || g.fn == nil || mayRepeat {
		return g.badf(g.pos, "__builtin_alloca is supported only with a constant size, in a function, outside loops and before any label")
	}
	v := g.unnamed(g.pos, g.qualified(g.arrayOf(basic(UChar), int64(size.Bits)), 0, Private))
	v.Align = defaultAlignment
	if len(arguments) > 1 {
		bits := arguments[1].Bits
		if arguments[1].Op != Const || !arguments[1].Type.IsInteger() || bits < 8 || bits > 8*maxAlignment || bits&(bits-1) != 0 {
			return g.badf(arguments[1].Pos, "the alignment must be a constant power of 2, from 8 to %d bits", 8*maxAlignment)
		}
		v.Align = int64(bits / 8)
	}
	return g.untyped(g.rvalue(g.reference(g.pos, v)))
}

func (g gnuCall) typeOperand(n *syntax.Node) *Type {
	if n.Kind != syntax.TypeName {
		return g.badTypef(n.Pos, "expected a type")
	}
	return g.typeName(n).unqualified()
}

// withType checks the forms that take a type and one more argument.
func (g gnuCall) withType() *Expr {
	operands := g.operands(2)
	if operands == nil {
		return g.bad(g.pos)
	}
	a, b := operands[0], operands[1]
	switch g.short {
	case "types_compatible_p":
		s, t := g.typeOperand(a), g.typeOperand(b)
		if s.Kind == Invalid || t.Kind == Invalid {
			return g.bad(g.pos)
		}
		return g.constant(g.pos, intType, boolBits(compatible(s, t)))
	case "offsetof":
		t, offset := g.offsetOf(g.typeOperand(a), b)
		if t.Kind == Invalid {
			return g.bad(g.pos)
		}
		return offset
	case "bit_cast":
		return g.bitCast(g.typeOperand(a), g.value(b))
	case "astype":
		return g.reinterpret(g.pos, g.value(a), g.typeOperand(b))
	}
	return g.convertVector(g.value(a), g.typeOperand(b))
}

// bitCast is like as_type, but takes records and pointers too, which it reads from memory.
func (g gnuCall) bitCast(t *Type, x *Expr) *Expr {
	if x.Type.Kind != Record && t.Kind != Record && t.Kind != Pointer || x.isBad() || x.Type.Size() != t.Size() {
		return g.reinterpret(g.pos, x, t)
	}
	object := g.holder(x.Type, x)
	object.Var.Align = max(object.Var.Align, t.Align())
	return g.rvalue(g.dereference(g.pos, g.addressOf(g.pos, object, g.qualified(t, 0, Private))))
}

// offsetOf follows a member designator, such as a.b[i], from the start of whole.
func (g gnuCall) offsetOf(whole *Type, n *syntax.Node) (t *Type, offset *Expr) {
	size := func(bytes int64) *Expr { return g.constant(g.pos, g.sizeType, uint64(bytes)) }
	switch {
	case n.Kind == syntax.Index || n.Kind == syntax.Member && n.Op == token.Dot:
		whole, offset = g.offsetOf(whole, g.at(n.A))
	case n.Kind == syntax.Ident:
		offset = size(0)
	default:
		return g.badTypef(n.Pos, "expected a member designator"), nil
	}
	switch {
	case whole.Kind == Invalid:
		return whole, nil
	case n.Kind == syntax.Index && whole.Kind == Array:
		index := g.assignable(g.value(g.at(n.B)), g.sizeType, passing)
		return whole.Elem, g.apply(Add, offset, g.apply(Multiply, index, size(whole.Elem.Size())))
	case n.Kind != syntax.Index && whole.Kind == Record && whole.isComplete():
		f := g.member(whole, n)
		return f.Type, g.apply(Add, offset, size(f.Offset))
	}
	return g.badTypef(n.Pos, "offsetof cannot select that from type '%s'", whole), nil
}

// apply applies a binary operator to two scalars, in the type of the first. A comparison gives a bool.
func (g gnuCall) apply(op Op, x, y *Expr) *Expr {
	t := x.Type
	if op >= Equal {
		t = boolType
	}
	return g.operation(op, g.pos, t, x, g.convert(y, x.Type))
}

// saved holds arguments that a form uses more than once.
type saved struct {
	*checker
	effects []*Expr // what evaluates them
}

// save returns a function that gives a new expression for the value of x each time.
func (s *saved) save(x *Expr) func() *Expr {
	again := s.asConstant(x)
	if again == nil {
		var first *Expr
		first, again = s.twice(x)
		s.effects = append(s.effects, first)
	}
	return func() *Expr { return s.exprs.add(*again) }
}

// before returns result, with the saved arguments evaluated ahead of it.
func (s *saved) before(result *Expr) *Expr { return s.sequence(s.effects, result) }
