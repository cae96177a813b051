package types

import (
	"cmp"
	"slices"

	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// function checks the declarator d of a function, and its body if n is a Definition.
func (c *checker) function(n, d *syntax.Node, t *Type, s *specifiers, a *attributes) {
	f := &Func{
		Name: c.text(d.Name), Pos: d.Pos, Result: t.Elem, Params: t.signature.params,
		Kernel: s.kernel, Static: s.storage == syntax.KeyStatic, Inline: s.inline && s.storage != syntax.KeyExtern,
		overloadable: a.overloadable && !s.kernel || c.inLibrary(),
	}
	switch {
	case t.signature.variadic && f.Name == "printf" && n.Kind != syntax.Definition:
		return
	case t.signature.variadic:
		c.Errorf(d.Pos, "invalid prototype, variadic arguments are not allowed in OpenCL")
	case f.Name == "main":
		c.Errorf(d.Pos, "function cannot be called 'main'")
	case f.Static && c.level > 0:
		c.Errorf(d.Pos, "function declared in block scope cannot have 'static' storage class")
	}
	f.Symbol = f.Name
	if f.overloadable {
		f.Symbol += spellParams(f.Params, forSymbol)
	}
	if f.overloadable && !c.inLibrary() && c.builtinOverloads(f.Name) != "" {
		f.Symbol += ".own" // the built-in of the same signature may be called too
	}
	if c.inLibrary() && !f.Static {
		f = c.libraryFunction(f)
	} else {
		f = c.mergeFunction(d, f)
	}
	c.applyFunctionAttributes(d.Pos, f, a)
	if f.Kernel {
		c.checkKernel(d.Pos, f, t.signature.params)
	}
	if n.Kind == syntax.Definition {
		c.defineFunction(f, d, t.signature.params, c.at(n.C))
	}
}

// mergeFunction declares f, and returns it or the function that it repeats.
func (c *checker) mergeFunction(d *syntax.Node, f *Func) *Func {
	first := c.externals[d.Name].function
	old := first
	for old != nil && (old.overloadable || f.overloadable) && !sameOverload(old.Params, f.Params) && c.compareOverload(d.Pos, old) {
		old = old.nextOverload
	}
	switch {
	case old == nil:
		if c.inLibrary() {
			f.Symbol = c.LibraryFile + "." + f.Symbol
		}
		f.nextOverload, first, old = first, f, f
		c.unit.Funcs = append(c.unit.Funcs, f)
	case !sameParams(old.Params, f.Params) || !identical(old.Result, f.Result):
		if !old.hasBadType() && !f.hasBadType() {
			c.Errorf(f.Pos, "conflicting types for '%s'", f.Name)
			c.Notef(old.Pos, "previous declaration is here")
		}
		return f
	case f.Static && !old.Static:
		c.Errorf(f.Pos, "static declaration of '%s' follows non-static declaration", f.Name)
		c.Notef(old.Pos, "previous declaration is here")
	}
	old.Kernel, old.Inline = old.Kernel || f.Kernel, old.Inline && f.Inline
	c.bindExternal(binding{kind: boundFunction, name: d.Name, pos: d.Pos, function: first})
	return old
}

// compareOverload pays for a look at the parameters of f.
func (c *checker) compareOverload(pos source.Pos, f *Func) bool {
	return c.spend(pos, 4*(1+len(f.Params)), "searches among overloads")
}

func (f *Func) hasBadType() bool {
	return f.Result.Kind == Invalid || slices.ContainsFunc(f.Params, func(p *Var) bool { return p.Type.Kind == Invalid })
}

// libraryFunction declares a built-in in library mode. Its name stays unbound, so that every call
// is resolved among all the library's overloads.
func (c *checker) libraryFunction(f *Func) *Func {
	f = c.libraryEntry(f)
	if f.Builtin {
		f.Builtin = false
		c.unit.Funcs = append(c.unit.Funcs, f)
	}
	return f
}

// libraryEntry returns the one Func that stands for f's symbol in library mode.
func (c *checker) libraryEntry(f *Func) *Func {
	if old := c.librarySymbols[f.Symbol]; old != nil {
		if !identical(old.Result, f.Result) {
			c.Errorf(f.Pos, "conflicting types for '%s'", f.Symbol)
		}
		return old
	}
	if c.librarySymbols == nil {
		c.librarySymbols = map[string]*Func{}
	}
	f.Builtin, c.librarySymbols[f.Symbol] = true, f
	return f
}

func (c *checker) applyFunctionAttributes(pos source.Pos, f *Func, a *attributes) {
	f.NoInline, f.AlwaysInline = f.NoInline || a.noInline, f.AlwaysInline || a.alwaysInline
	f.elementwise, f.Weak = f.elementwise || a.elementwise, f.Weak || a.weak
	f.Static = f.Static || a.internal
	f.alias = cmp.Or(a.alias, f.alias)
	if a.kernel == nil {
		return
	}
	if !f.Kernel {
		c.Errorf(pos, "attribute '%s' can only be applied to an OpenCL kernel function", a.kernel.text)
	}
	if a.kernel.requiredSize != [3]int{} {
		f.RequiredSize = a.kernel.requiredSize
	}
	f.Attributes = a.kernel.text
}

// checkKernel applies the restrictions of section 6.11 of the OpenCL C specification.
func (c *checker) checkKernel(pos source.Pos, f *Func, params []*Var) {
	if f.Result.Kind != Void && f.Result.Kind != Invalid {
		c.Errorf(pos, "kernel must have void return type")
	}
	if f.Static {
		c.Errorf(pos, "kernel functions cannot be declared static")
	}
	for _, p := range params {
		switch t := p.Type.unqualified(); {
		case t.Kind == Pointer && (t.Elem.Space == Private || t.Elem.Space == Generic):
			c.Errorf(p.Pos, "pointer arguments to kernel functions must reside in '__global', '__constant' or '__local' address space")
		case t.Kind == Pointer && t.Elem.Kind == Pointer && c.Options.Version < options.CL20:
			c.Errorf(p.Pos, "kernel parameter cannot be declared as a pointer to a pointer")
		case t.Kind == Bool || t.Kind == Event || t.Kind == Atomic || t.addressSized:
			c.Errorf(p.Pos, "'%s' cannot be used as the type of a kernel parameter", t)
		case t.Kind == Record && t.Layout.unfitArgument != nil:
			c.Errorf(p.Pos, "'%s' cannot be used as the type of a kernel parameter", t)
			c.Notef(t.Layout.unfitArgument.Pos, "field of illegal type '%s' declared here", t.Layout.unfitArgument.Type)
		}
	}
}

func (c *checker) defineFunction(f *Func, d *syntax.Node, params []*Var, block *syntax.Node) {
	if f.Body != nil {
		c.Errorf(d.Pos, "redefinition of '%s'", f.Symbol)
		c.Notef(f.Pos, "previous definition is here")
		f = &Func{Name: f.Name, Result: f.Result, Kernel: f.Kernel}
	}
	f.Pos, f.Params, f.End = d.Pos, params, c.at(block.B).Pos
	f.Body = c.stmts.add(Stmt{Kind: Block, Pos: block.Pos})
	if c.SkipBodies {
		return
	}
	if f.Result.Kind == Record && !f.Result.isComplete() {
		f.Result = c.badTypef(d.Pos, "incomplete result type '%s' in function definition", f.Result)
	}
	c.body = body{fn: f}
	outer := c.openScope()
	c.bindParameters(d, params)
	f.Body.List = c.statementList(block.A)
	c.closeScope(outer)
	c.checkGotos()
	if f.Result.Kind > Void && !c.returns && !c.parser.Skipped() {
		c.WarnAsf("return-type", f.End, "non-void function does not return a value")
	}
	c.body = body{}
}

func (c *checker) bindParameters(d *syntax.Node, params []*Var) {
	var r syntax.Ref
	for derivation := range c.each(d.A) {
		r = derivation.A
	}
	for _, p := range params {
		if !p.Type.isComplete() {
			p.Type = c.badTypef(p.Pos, "variable has incomplete type '%s'", p.Type.unqualified())
		}
		c.addLocal(p)
		if name := c.at(c.at(r).B).Name; name != 0 {
			c.bind(binding{kind: boundVariable, name: name, pos: p.Pos, variable: p})
		}
		r = c.at(r).Next
	}
}

// resolveAliases gives each function that is only another's alias a copy of the other's definition.
func (c *checker) resolveAliases() {
	if !slices.ContainsFunc(c.unit.Funcs, func(f *Func) bool { return f.alias != "" }) {
		return
	}
	defined := map[string]*Func{}
	for _, f := range c.unit.Funcs {
		if f.Body != nil {
			defined[cmp.Or(f.alias, f.Symbol)] = f
		}
	}
	for _, f := range c.unit.Funcs {
		switch target := defined[f.alias]; {
		case target == nil || f.Body != nil:
		case !sameParams(f.Params, target.Params) || !identical(f.Result, target.Result):
			c.Errorf(f.Pos, "'%s' is an alias of '%s', which has another type", f.Name, target.Name)
		default:
			f.Params, f.Locals, f.Body, f.End = target.Params, target.Locals, target.Body, target.End
			f.Labels, f.Unstructured = target.Labels, target.Unstructured
		}
	}
}

// finish applies the rules that need the whole unit.
func (c *checker) finish() {
	if c.HasErrors() {
		return
	}
	for _, v := range c.unit.Vars {
		c.completeTentative(v)
	}
	c.resolveAliases()
	for _, f := range c.unit.Funcs {
		if f.Body == nil {
			c.adoptBuiltin(f)
		}
	}
	c.unit.Funcs = slices.DeleteFunc(c.unit.Funcs, func(f *Func) bool { return f.Builtin })
}
