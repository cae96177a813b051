package types

import (
	"cmp"
	"strconv"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// declaration checks a Declaration, Definition or StaticAssert. In a function it emits a Declare
// for each automatic variable.
func (c *checker) declaration(n *syntax.Node) {
	if n.Kind == syntax.StaticAssert {
		c.staticAssert(n)
		return
	}
	s := c.specifiers(n)
	for d := range c.each(n.B) {
		t, a := c.declarator(&s, d)
		if t.Kind != Function && t.Kind != Invalid && (s.inline || s.kernel || a.kernel != nil) {
			c.Errorf(d.Pos, "'inline', 'kernel' and kernel attributes apply only to functions")
		}
		if d.C != 0 && (t.Kind == Function || s.storage == syntax.KeyTypedef) {
			c.Errorf(d.Pos, "illegal initializer (only variables can be initialized)")
		}
		switch {
		case s.inferred:
			c.inferredVariable(d, &s, &a)
		case s.storage == syntax.KeyTypedef:
			c.typedef(d, t, &a)
			if n.Kind == syntax.Definition {
				c.Errorf(d.Pos, "function definition declared 'typedef'")
			}
		case t.Kind == Function:
			c.function(n, d, t, &s, &a)
		default:
			c.variable(d, t, s.storage, &a, nil)
		}
	}
}

func (c *checker) staticAssert(n *syntax.Node) {
	switch e := c.integerConstant(c.at(n.A)); {
	case e.isBad() || e.Bits != 0:
	case n.B == 0:
		c.Errorf(n.Pos, "static assertion failed")
	default:
		c.Errorf(n.Pos, "static assertion failed: %s", c.stringValue(c.at(n.B)))
	}
}

func (c *checker) typedef(d *syntax.Node, t *Type, a *attributes) {
	t = c.altered(t, func(altered *Type) {
		if t.plain == nil {
			altered.name = c.text(d.Name)
		}
		if a.align != 0 {
			altered.align = int32(a.align)
		}
	})
	if t.Kind == Record {
		t.Layout.typedefName = cmp.Or(t.Layout.typedefName, c.text(d.Name))
		t.Layout.transparent = t.Layout.transparent || a.transparent && t.Layout.Union
	}
	b := binding{kind: boundTypedef, name: d.Name, pos: d.Pos, typ: t}
	old := c.inScope(c.meanings[d.Name].ordinary)
	if old == nil || old.kind != boundTypedef {
		c.bindOnce(b)
	} else if !sameObjectType(old.typ, t) {
		c.Errorf(d.Pos, "typedef redefinition with different types ('%s' vs '%s')",
			t.spell(forSymbol, ""), old.typ.spell(forSymbol, ""))
		c.Notef(old.pos, "previous definition is here")
	}
}

// sameObjectType is identical with the outermost qualifiers counted, and true after an error.
func sameObjectType(a, b *Type) bool {
	return a.Kind == Invalid || b.Kind == Invalid || identical(a, b) && a.Qualifiers == b.Qualifiers && a.Space == b.Space
}

// inferredVariable declares a variable with __auto_type, which takes the type of its initialiser.
func (c *checker) inferredVariable(d *syntax.Node, s *specifiers, a *attributes) {
	if d.A != 0 || d.C == 0 || c.at(d.C).Kind == syntax.Braces || s.storage == syntax.KeyTypedef {
		c.variable(d, c.badTypef(d.Pos, "'__auto_type' requires a plain name and an expression to initialize it"), s.storage, a, nil)
		return
	}
	value := c.value(c.at(d.C))
	c.variable(d, c.qualified(value.Type, s.base.Qualifiers, s.base.Space), s.storage, a, value)
}

// variable declares a variable. If value is not nil, it is the initialiser, already checked.
func (c *checker) variable(d *syntax.Node, t *Type, class syntax.Keyword, a *attributes, value *Expr) {
	linked := c.level == 0 || class == syntax.KeyExtern
	t = c.variableType(d, t, linked || class == syntax.KeyStatic)
	v := c.vars.add(Var{Name: c.text(d.Name), Pos: d.Pos, Type: t, inFunction: c.fn != nil})
	switch {
	case linked:
		v = c.linkedVariable(d, v, class)
	case t.Space == Local:
		v.Storage = Shared
		c.addStatic(v)
	case t.Space == Global || t.Space == Constant:
		v.Storage = Static
		c.addStatic(v)
	default:
		c.addLocal(v)
	}
	if !linked {
		c.bindOnce(binding{kind: boundVariable, name: d.Name, pos: d.Pos, variable: v})
	}
	v.Align, v.Weak = max(v.Align, t.Align(), a.align), v.Weak || a.weak
	v.Exported = v.Exported && !a.internal
	if a.alias != "" {
		c.Errorf(d.Pos, "only a function can have an alias or an asm label")
	}

	switch {
	case t.Kind == Invalid:
	case c.level == 0 && t.Space == Global && d.C == 0 && t.Kind != Void:
		// This is at most a tentative definition, whose type may be completed later.
	case t.Kind == Void || t.Kind != Array && !t.isComplete() && (d.C != 0 || !v.Undefined):
		v.Type = c.badTypef(d.Pos, "variable has incomplete type '%s'", t.unqualified())
	case d.C != 0 && v.Storage == Shared:
		c.Errorf(d.Pos, "'__local' variable cannot have an initializer")
	case d.C != 0 && linked && c.level > 0:
		c.Errorf(d.Pos, "'extern' variable cannot have an initializer")
	case value != nil:
		c.setInitialValue(v, []Item{{Value: value}}, true)
	case d.C != 0:
		c.initialise(v, c.at(d.C))
	case class == syntax.KeyExtern:
	case t.Space == Constant && !v.initialised:
		c.Errorf(d.Pos, "variable in constant address space must be initialized")
	case !v.Type.isComplete():
		v.Type = c.badTypef(d.Pos, "definition of variable with array type needs an explicit size or an initializer")
	}
	if v.Storage == Automatic && c.fn != nil {
		c.emit(Stmt{Kind: Declare, Pos: d.Pos, Var: v})
	}
}

// variableType checks the type of a variable, and puts it in an address space. Section 6.7 of the
// OpenCL C specification has the rules.
func (c *checker) variableType(d *syntax.Node, t *Type, static bool) *Type {
	inner, space := t.innermost(), t.Space
	if static && space == NoSpace {
		space = t.origin
	}
	switch {
	case t.Kind == Invalid:
		return t
	case t.Kind == Image:
		return c.badTypef(d.Pos, "type '%s' can only be used as a function parameter in OpenCL", t.ArgumentName())
	case inner.Kind == Event && (static || space != NoSpace && space != Private):
		return c.badTypef(d.Pos, "the event_t type can only be used with the __private address space")
	case t.Kind == Sampler && (space == Local || space == Global):
		return c.badTypef(d.Pos, "sampler type cannot be used with the __local and __global address space qualifiers")
	case t.Kind == Sampler && static && space == NoSpace && t.Qualifiers&ConstQualified != 0:
		space = Constant
	case t.Kind == Sampler && static && space != Constant:
		return c.badTypef(d.Pos, "global sampler requires a const or constant address space qualifier")
	case static && space == Constant:
	case static && c.hasGlobals && (space == NoSpace || space == Global):
		space = Global
	case static && c.hasGlobals:
		return c.badTypef(d.Pos, "%s must reside in global or constant address space", c.staticNoun())
	case static:
		return c.badTypef(d.Pos, "%s must reside in constant address space", c.staticNoun())
	case space == NoSpace || space == Private:
		space = Private
	case space == Global || space == Generic:
		return c.badTypef(d.Pos, "function scope variable cannot be declared in %s address space", space)
	case c.inLibrary() || c.fn == nil:
	case !c.fn.Kernel:
		return c.badTypef(d.Pos, "non-kernel function variable cannot be declared in %s address space", space)
	case c.level > 1:
		return c.badTypef(d.Pos, "variables in the %s address space can only be declared in the outermost scope of a kernel function", space)
	}
	return c.qualified(t, 0, space)
}

func (c *checker) staticNoun() string {
	if c.level == 0 {
		return "program scope variable"
	}
	return "static or extern variable"
}

// linkedVariable declares v, which has linkage, and returns it or the variable that it repeats.
func (c *checker) linkedVariable(d *syntax.Node, v *Var, class syntax.Keyword) *Var {
	old := c.externals[d.Name].variable
	switch {
	case old == nil:
		v.Storage, v.inFunction, v.Exported, v.Undefined = Static, false, class != syntax.KeyStatic, true
		c.addStatic(v)
		old = v
	case !sameObjectType(old.Type, v.Type):
		c.Errorf(d.Pos, "redeclaration of '%s' with a different type: '%s' vs '%s'", v.Name, v.Type, old.Type)
		c.Notef(old.Pos, "previous declaration is here")
	case old.initialised && d.C != 0:
		c.Errorf(d.Pos, "redefinition of '%s'", v.Name)
		c.Notef(old.Pos, "previous definition is here")
	case class != syntax.KeyExtern && old.Exported == (class == syntax.KeyStatic):
		c.Errorf(d.Pos, "declarations of '%s' disagree about whether it is static", v.Name)
		c.Notef(old.Pos, "previous declaration is here")
	case !old.Type.isComplete():
		old.Type = v.Type
	}
	old.Undefined = old.Undefined && class == syntax.KeyExtern && d.C == 0
	c.bindExternal(binding{kind: boundVariable, name: d.Name, pos: d.Pos, variable: old})
	return old
}

// completeTentative settles the type of a variable that only tentative definitions define.
func (c *checker) completeTentative(v *Var) {
	switch {
	case v.Undefined || v.initialised || v.Storage != Static:
	case v.Type.isFlexible():
		c.WarnAsf("tentative-definition-array", v.Pos, "tentative array definition assumed to have one element")
		v.Type = c.arrayOf(v.Type.Elem, 1)
	case !v.Type.isComplete():
		c.Errorf(v.Pos, "variable has incomplete type '%s'", v.Type.unqualified())
	default:
		v.Align = max(v.Align, v.Type.Align())
	}
}

// addStatic gives a Static or Shared variable its symbol and its place in the unit.
func (c *checker) addStatic(v *Var) {
	v.Index, v.Symbol = len(c.unit.Vars), v.Name
	if v.inFunction || v.Name[0] == '.' {
		v.Symbol += "." + strconv.Itoa(v.Index)
	}
	if c.inLibrary() && !v.Exported {
		v.Symbol = c.LibraryFile + "." + v.Symbol
	}
	c.unit.Vars = append(c.unit.Vars, v)
}

func (c *checker) addLocal(v *Var) {
	if c.fn != nil {
		v.Index = len(c.fn.Locals)
		c.fn.Locals = append(c.fn.Locals, v)
	}
}

// unnamed returns a variable for a compound literal or an intermediate value.
func (c *checker) unnamed(pos source.Pos, t *Type) *Var {
	v := c.vars.add(Var{Name: literalName, Pos: pos, Type: t, Align: t.Align()})
	if t.Space == Private {
		c.addLocal(v)
	} else {
		v.Storage = Static
		c.addStatic(v)
	}
	return v
}
