package types

import (
	"cmp"
	"slices"
)

// MaxStaticData bounds the bytes of a unit's static variables, up to the last initialised one of each.
const MaxStaticData = 128 << 20

// staticValue is the value of a constant expression: components, or an address.
type staticValue struct {
	lanes  [16]uint64
	target *Var // if not nil, lanes[0] is an offset into it
}

// writeStatic stores the items of an initialiser in the Static variable v.
func (c *checker) writeStatic(v *Var, items []Item, valid bool) {
	if !valid {
		return
	}
	c.staticBytes += extent(items)
	if c.staticBytes > MaxStaticData {
		c.Fatalf(v.Pos, "initialised program data is larger than the limit of %d MiB", MaxStaticData>>20)
		return
	}
	if failed := c.writeItems(v, items); failed != nil {
		c.Errorf(failed.Pos, "initializer element is not a compile-time constant")
	}
}

func extent(items []Item) (end int64) {
	for _, item := range items {
		end = max(end, item.Offset+item.Value.Type.Size())
	}
	return end
}

// writeItems sets the Data and Pointers of v. It returns the first value that is not constant, or nil.
func (c *checker) writeItems(v *Var, items []Item) (failed *Expr) {
	v.Data, c.beingWritten = make([]byte, extent(items)), v
	defer func() { c.beingWritten = nil }()
	// A later item replaces the pointers that it covers. They are looked up only if one goes back.
	var written int64
	pointerAt, filed := map[int64]int{}, 0
	for _, item := range items {
		size := item.Value.Type.Size()
		if item.Offset < written && len(v.Pointers) > 0 && c.spend(v.Pos, int(size), repeatedParts) {
			for ; filed < len(v.Pointers); filed++ {
				pointerAt[v.Pointers[filed].Offset] = filed
			}
			for offset := item.Offset; offset < item.Offset+size; offset++ {
				if i, ok := pointerAt[offset]; ok {
					v.Pointers[i].Target = nil
				}
			}
		}
		written = max(written, item.Offset+size)
		if !c.writeValue(v, item.Offset, item.Value) {
			failed = item.Value
			break
		}
	}
	v.Pointers = slices.DeleteFunc(v.Pointers, func(r Relocation) bool { return r.Target == nil })
	return failed
}

func (c *checker) writeValue(v *Var, offset int64, e *Expr) bool {
	if e.isBad() {
		return true
	}
	if e.Type.Kind == Record {
		return e.Op == Load && c.copyRecord(v, offset, e.X)
	}
	var value staticValue
	if !c.evaluate(e, &value) {
		return false
	}
	if value.target != nil {
		v.Pointers = append(v.Pointers, Relocation{offset, value.target, int64(value.lanes[0])})
		value.lanes[0] = 0
	}
	encode(v.Data[offset:], e.Type, &value)
	return true
}

// copyRecord stores the contents of the lvalue from, if they are known.
func (c *checker) copyRecord(v *Var, offset int64, from *Expr) bool {
	size := from.Type.Size()
	clear(v.Data[offset : offset+size])
	if from.Op == Literal {
		for _, item := range from.Var.Init {
			if !c.writeValue(v, offset+item.Offset, item.Value) {
				return false
			}
		}
		return true
	}
	source, start, ok := c.knownObject(from)
	if !ok || !c.spend(v.Pos, len(source.Pointers), "copies of static pointers") {
		return false
	}
	copy(v.Data[offset:offset+size], source.Data[min(start, int64(len(source.Data))):])
	for _, r := range source.Pointers {
		if r.Offset >= start && r.Offset < start+size {
			v.Pointers = append(v.Pointers, Relocation{offset + r.Offset - start, r.Target, r.Addend})
		}
	}
	return true
}

func encode(data []byte, t *Type, value *staticValue) {
	size := t.Scalar().size
	for i := range t.components() * size {
		data[i] = byte(value.lanes[i/size] >> (i % size * 8))
	}
}

// decode is the reverse of encode. Bytes past the end of data are zero.
func decode(data []byte, t *Type, value *staticValue) {
	*value = staticValue{}
	elem := t.Scalar()
	for i := range min(t.components()*elem.size, int64(len(data))) {
		value.lanes[i/elem.size] |= uint64(data[i]) << (i % elem.size * 8)
	}
	for i := range t.components() {
		value.lanes[i] = wrap(value.lanes[i], elem)
	}
}

// asConstant returns e as a Const, or as a constant expression of a vector or an address, or else nil.
func (c *checker) asConstant(e *Expr) *Expr {
	var value staticValue
	switch {
	case e.Op == Const:
		return e
	case e.isBad() || !c.evaluate(e, &value) || value.target != nil && e.Type.Kind != Pointer:
		return nil
	case value.target != nil || e.Type.Kind == Vector:
		return c.frozen(e, value)
	}
	return c.constant(e.Pos, e.Type, value.lanes[0])
}

// frozen returns an expression for a value that takes no further evaluation of e's operands.
func (c *checker) frozen(e *Expr, value staticValue) *Expr {
	if value.target != nil {
		variable := c.node(Variable, e.Pos, value.target.Type, nil)
		variable.Var = value.target
		sum := c.pair(PointerAdd, e.Pos, e.Type, c.node(AddressOf, e.Pos, e.Type, variable), c.constant(e.Pos, basic(Long), value.lanes[0]))
		sum.Bits = 1
		return sum
	}
	vector := c.node(Compose, e.Pos, e.Type, nil)
	vector.List = c.exprLists.take(int(e.Type.Len))
	for i := range vector.List {
		vector.List[i] = c.constant(e.Pos, e.Type.Elem, value.lanes[i])
	}
	return vector
}

// evaluate works out the scalar, vector or pointer rvalue e, and reports whether it is constant.
func (c *checker) evaluate(e *Expr, out *staticValue) bool {
	switch {
	case e.Op == Const:
		out.lanes[0], out.target = e.Bits, nil
		return true
	case e.Op == AddressOf:
		return c.staticAddress(e.X, out)
	case e.Op == Load:
		return c.staticLoad(e.X, out)
	case e.Op == Compose:
		return c.evaluateParts(e.List, out)
	case e.Op < Convert || e.Op > PointerDifference || e.Type.Kind == Record:
		return false
	case !c.evaluate(e.X, out):
		return false
	case e.Type.Kind == Void:
		return e.Op == Convert
	case e.Op == LogicalAnd && out.lanes[0] == 0 || e.Op == LogicalOr && out.lanes[0] != 0:
		return true
	case e.Op == Comma || e.Op == Conditional && out.lanes[0] != 0:
		return c.evaluate(e.Y, out)
	case e.Op == Conditional:
		return c.evaluate(e.Z, out)
	case e.Y == nil:
		return evaluateUnary(e, out)
	}
	return c.evaluateBinary(e, out)
}

func (c *checker) evaluateParts(parts []*Expr, out *staticValue) bool {
	*out = staticValue{}
	at := 0
	for _, part := range parts {
		var value staticValue
		if !c.evaluate(part, &value) || value.target != nil {
			return false
		}
		at += copy(out.lanes[at:], value.lanes[:part.Type.components()])
	}
	return true
}

// evaluateUnary applies e to the value of e.X, which is in out.
func evaluateUnary(e *Expr, out *staticValue) bool {
	if out.target != nil && e.Type.Kind == Bool {
		out.lanes[0], out.target = 1, nil // no variable is at the null address
		return true
	}
	if out.target != nil {
		// An address stays one in any integer of its size.
		return e.Op == Convert && !e.Type.IsFloating() && e.Type.size == e.X.Type.size
	}
	x := out.lanes
	if e.Op == Reinterpret {
		var data [len(x) * 8]byte
		encode(data[:], e.X.Type, out)
		decode(data[:], e.Type, out)
		return true
	}
	for i := range e.Type.components() {
		switch e.Op {
		case Splat:
			out.lanes[i] = x[0]
		case Swizzle:
			out.lanes[i] = x[e.Text[i]%16]
		case Convert:
			out.lanes[i] = foldConvert(x[i], e.X.Type.Scalar(), e.Type.Scalar())
		default:
			out.lanes[i] = foldUnary(e.Op, e.Type.Scalar(), x[i])
		}
	}
	return true
}

// evaluateBinary applies e to the value of e.X, which is in out, and its other operands.
func (c *checker) evaluateBinary(e *Expr, out *staticValue) bool {
	var y, z staticValue
	if !c.evaluate(e.Y, &y) || e.Op == Select && !c.evaluate(e.Z, &z) {
		return false
	}
	if e.Op >= PointerAdd {
		if e.Op == PointerDifference && out.target != y.target || e.Op != PointerDifference && y.target != nil {
			return false
		}
		out.lanes[0] = foldPointer(e, out.lanes[0], y.lanes[0])
		if e.Op == PointerDifference {
			out.target = nil
		}
		return true
	}
	if out.target != nil || y.target != nil {
		return evaluateAddresses(e.Op, out, &y)
	}
	if e.Op == Extract {
		lane := y.lanes[0]
		out.lanes[0] = out.lanes[lane%uint64(len(out.lanes))]
		return lane < uint64(e.X.Type.Len)
	}
	operands := e.X.Type.Scalar()
	for i := range e.Type.components() {
		ok := true
		switch {
		case e.Op == Select && out.lanes[i]>>(8*operands.size-1)&1 != 0:
			out.lanes[i] = y.lanes[i]
		case e.Op == Select:
			out.lanes[i] = z.lanes[i]
		case e.Op >= Equal && e.Op <= GreaterEqual && e.Type.Kind == Vector:
			out.lanes[i] = -foldCompare(e.Op, operands, out.lanes[i], y.lanes[i])
		default:
			out.lanes[i], ok = foldBinary(e.Op, operands, out.lanes[i], y.lanes[i])
		}
		if !ok {
			return false
		}
	}
	return true
}

// evaluateAddresses applies op to x and y, of which one or both are addresses, and leaves the result in x.
func evaluateAddresses(op Op, x, y *staticValue) bool {
	isNull := func(v *staticValue) bool { return v.target == nil && v.lanes[0] == 0 }
	switch {
	case op == Add && (x.target == nil || y.target == nil):
		x.lanes[0], x.target = x.lanes[0]+y.lanes[0], cmp.Or(x.target, y.target)
	case op == Subtract && y.target == nil:
		x.lanes[0] -= y.lanes[0]
	case op == Subtract && x.target == y.target:
		x.lanes[0], x.target = x.lanes[0]-y.lanes[0], nil
	case op >= Equal && op <= GreaterEqual && x.target == y.target:
		x.lanes[0], x.target = foldCompare(op, basic(Long), x.lanes[0], y.lanes[0]), nil
	case (op == Equal || op == NotEqual) && (isNull(x) || isNull(y)):
		x.lanes[0], x.target = boolBits(op == NotEqual), nil
	default:
		return false
	}
	return true
}

func (c *checker) staticAddress(lvalue *Expr, out *staticValue) bool {
	switch lvalue.Op {
	case Variable:
		out.lanes[0], out.target = 0, lvalue.Var
		return lvalue.Var.Storage == Static || c.reading > 0 && lvalue.Var.Data != nil
	case Deref:
		return c.evaluate(lvalue.X, out)
	case Member:
		ok := c.staticAddress(lvalue.X, out)
		out.lanes[0] += lvalue.Bits
		return ok
	}
	return false
}

// knownObject finds the static data that an lvalue lies in, if that never changes.
func (c *checker) knownObject(lvalue *Expr) (v *Var, offset int64, ok bool) {
	var address staticValue
	c.reading++
	found := c.staticAddress(lvalue, &address)
	c.reading--
	if !found || address.target == nil {
		return nil, 0, false
	}
	v, offset = address.target, int64(address.lanes[0])
	fixed := v.Type.Space == Constant || v.Type.Qualifiers&ConstQualified != 0 || v.Name == literalName
	inside := offset >= 0 && offset <= v.Type.Size()-lvalue.Type.Size()
	return v, offset, v.initialised && v != c.beingWritten && fixed && inside && lvalue.Type.Qualifiers&Volatile == 0
}

func (c *checker) staticLoad(lvalue *Expr, out *staticValue) bool {
	switch {
	case lvalue.Type.IsAggregate():
		return false
	case lvalue.Op == Variable && lvalue.Var.constant != nil:
		return c.evaluate(lvalue.Var.constant, out)
	case lvalue.Op == Literal:
		return len(lvalue.Var.Init) == 1 && c.evaluate(lvalue.Var.Init[0].Value, out)
	case lvalue.Op == Lanes:
		return c.staticLoad(lvalue.X, out) && evaluateUnary(&Expr{Op: Swizzle, Type: lvalue.Type, Text: lvalue.Text}, out)
	}
	v, offset, ok := c.knownObject(lvalue)
	if !ok || !c.spend(lvalue.Pos, len(v.Pointers), "copies of static pointers") {
		return false
	}
	decode(v.Data[min(offset, int64(len(v.Data))):], lvalue.Type, out)
	for _, r := range v.Pointers {
		if r.Offset < offset+lvalue.Type.Size() && offset < r.Offset+c.sizeType.size {
			out.lanes[0], out.target = uint64(r.Addend), r.Target
			return r.Offset == offset && lvalue.Type.Kind == Pointer
		}
	}
	return true
}
