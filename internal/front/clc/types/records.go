package types

import "github.com/trefoil/trefoil/internal/front/clc/syntax"

// visibleTag returns the binding that a Tagged refers to, or nil if it declares a new type.
func (c *checker) visibleTag(n *syntax.Node, declares bool) *binding {
	index := c.meanings[n.Name].tag
	if index == 0 || declares && c.inScope(index) == nil {
		return nil
	}
	b, keyword := &c.bindings[index], syntax.Keyword(n.Value)
	if (b.kind == boundEnumTag) != (keyword == syntax.KeyEnum) ||
		b.kind == boundRecordTag && b.typ.Layout.Union != (keyword == syntax.KeyUnion) {
		c.Errorf(n.Pos, "use of '%s' with tag type that does not match previous declaration", c.text(n.Name))
		c.Notef(b.pos, "previous use is here")
		return nil
	}
	if n.A != 0 && (b.defined || b.kind == boundRecordTag && (b.typ.Layout.complete || b.typ.Layout.defining)) {
		c.redefinition(binding{kind: b.kind, name: n.Name, pos: n.Pos}, b)
		return nil
	}
	return b
}

func (c *checker) record(n *syntax.Node, alone bool) *Type {
	var t *Type
	if b := c.visibleTag(n, alone || n.A != 0); b != nil {
		t = b.typ
	} else {
		t = c.types.add(Type{Kind: Record, Layout: &Layout{Tag: c.text(n.Name), Union: syntax.Keyword(n.Value) == syntax.KeyUnion}})
		if n.Name != 0 {
			c.bind(binding{kind: boundRecordTag, name: n.Name, pos: n.Pos, typ: t})
		}
	}
	c.attributeList(n.B, &t.Layout.declared)
	if n.A != 0 {
		c.defineRecord(t.Layout, c.at(n.A), t.Layout.declared)
	}
	return t
}

func (c *checker) defineRecord(l *Layout, body *syntax.Node, whole attributes) {
	l.defining, l.align, l.depth, l.byName = true, 1, 1, map[string]int{}
	l.Fields = make([]Field, 0, c.length(body.A))
	add := func(f Field, a attributes) {
		align := f.Type.Align()
		if a.packed || whole.packed {
			align = 1
		}
		align = max(align, a.align)
		if body.Value != 0 {
			align = min(align, int64(body.Value))
		}
		c.addField(l, f, align)
	}
	for n := range c.each(body.A) {
		if n.Kind == syntax.StaticAssert {
			c.staticAssert(n)
			continue
		}
		s := c.specifiers(n)
		if s.storage != syntax.NotKeyword || s.inline || s.kernel || s.inferred {
			c.Errorf(n.Pos, "a member cannot have a storage class or function specifier")
		}
		if n.B == 0 && s.base.Kind == Record && s.base.Layout.Tag == "" && s.base.name == "" {
			add(Field{Pos: n.Pos, Type: c.fieldType(n, s.base)}, s.attributes)
		}
		for d := range c.each(n.B) {
			t, a := c.declarator(&s, d)
			add(Field{Name: c.text(d.Name), Pos: d.Pos, Type: c.fieldType(d, t)}, a)
		}
	}
	l.align = max(l.align, whole.align)
	l.size = roundUp(l.size, l.align)
	l.defining, l.complete, l.transparent = false, true, whole.transparent && l.Union
}

func roundUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// fieldType returns t if a member may have it.
func (c *checker) fieldType(d *syntax.Node, t *Type) *Type {
	switch inner := t.innermost(); {
	case d.D != 0:
		return c.badTypef(d.Pos, "bit-fields are not supported in OpenCL")
	case !t.isComplete() && t.Kind != Array:
		return c.badTypef(d.Pos, "field has incomplete type '%s'", t)
	case inner.isOpaque():
		return c.badTypef(d.Pos, "the '%s' type cannot be used to declare a structure or union field", inner)
	case t.Space != NoSpace:
		return c.badTypef(d.Pos, "field may not be qualified with an address space")
	case t.nesting() >= MaxTypeNesting:
		return c.tooDeep(d.Pos)
	}
	return t
}

func (c *checker) addField(l *Layout, f Field, align int64) {
	if last := len(l.Fields) - 1; last >= 0 && !l.Union && l.Fields[last].Type.isFlexible() {
		c.Errorf(l.Fields[last].Pos, "flexible array member '%s' is not at the end of the struct", l.Fields[last].Name)
	}
	f.align = align
	if !l.Union {
		f.Offset = roundUp(l.size, align)
	}
	if f.Offset+f.Type.Size() > c.maxSize() {
		f.Type = c.badTypef(f.Pos, "'%s' is too large", l)
	}
	l.size, l.align = max(l.size, f.Offset+f.Type.Size()), max(l.align, align)
	l.depth = max(l.depth, f.Type.nesting()+1)
	l.Overlaps = l.Overlaps || l.Union || f.Name == "" && f.Type.Kind == Record && f.Type.Layout.Overlaps
	inner := f.Type.innermost()
	l.hasConst = l.hasConst || inner.Qualifiers&ConstQualified != 0 || inner.Kind == Record && inner.Layout.hasConst
	switch {
	case l.unfitArgument != nil:
	case inner.Kind == Record:
		l.unfitArgument = inner.Layout.unfitArgument
	case inner.Kind == Bool || inner.addressSized:
		l.unfitArgument = new(f)
	}
	c.nameField(l, &f)
	l.Fields = append(l.Fields, f)
}

// nameField enters the name of f, or those inside it if it has none, for the next field of l.
func (c *checker) nameField(l *Layout, f *Field) {
	if f.Name == "" {
		if f.Type.Kind == Record {
			for i := range f.Type.Layout.Fields {
				c.nameField(l, &f.Type.Layout.Fields[i])
			}
		}
		return
	}
	if _, taken := l.byName[f.Name]; taken {
		c.Errorf(f.Pos, "duplicate member '%s'", f.Name)
		return
	}
	l.byName[f.Name] = len(l.Fields)
}

// member finds a member, in anonymous members too, and gives it its offset in the whole. Its type
// lacks the whole's qualifiers.
func (c *checker) member(whole *Type, n *syntax.Node) Field {
	name := c.text(n.Name)
	var qualifiers Qualifiers
	var offset int64
	for l := whole.Layout; ; {
		i, ok := l.byName[name]
		if !ok {
			c.unknownMember(whole, n)
			return Field{Type: invalidType}
		}
		f := l.Fields[i]
		offset += f.Offset
		if f.Name != "" {
			f.Type, f.Offset = c.qualified(f.Type, qualifiers, NoSpace), offset
			return f
		}
		l, qualifiers = f.Type.Layout, qualifiers|f.Type.Qualifiers
	}
}

// toUnion returns a union of type t whose first member of the type of e holds e, or nil if it has
// no such member. GNU C makes one by a cast, or by passing e to a transparent union.
func (c *checker) toUnion(e *Expr, t *Type) *Expr {
	if t.Kind != Record || !t.Layout.Union {
		return nil
	}
	for _, f := range t.Layout.Fields {
		if identical(f.Type, e.Type) || f.Type.Kind == Pointer && fitOf(e, f.Type) <= byConversion {
			return c.rvalue(c.holder(t, c.convert(e, f.Type.unqualified())))
		}
	}
	return nil
}
