// Package builtins holds the built-in functions of OpenCL C, already compiled to IR.
//
// Their source is in lib. The generator turns it into two embedded tables, which are read in place,
// so that a build pays only for the built-ins that it calls. A built-in's symbol is its name and
// parameter types, such as "fmin(float,float)"; stored program binaries rely on that.
package builtins

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"

	"github.com/trefoil/trefoil/internal/front/builtins/table"
	"github.com/trefoil/trefoil/internal/ir"
)

//go:generate go run ./generate

// overloads maps each name to its signatures, as types.Library wants them.
//
//go:embed overloads.bin
var overloads string

// definitions maps the symbol of each function and variable to an encoded module. The symbol's
// definition is the module's first function, or if it has none its first global; the rest only
// declares what that refers to.
//
//go:embed definitions.bin
var definitions string

// Overloads returns the table that calls of built-ins are resolved in.
func Overloads() table.Table { return table.Table(overloads) }

// Link gives m the definitions of the built-ins that it declares, and of all that they reach. It
// leaves as declarations the functions for which skip, unless nil, is true, and those that are no
// built-ins. It changes m's lists, but none of the functions and globals in them.
func Link(m *ir.Module, skip func(symbol string) bool) error {
	l := linker{module: m, funcs: map[string]int{}}
	for i, f := range m.Funcs {
		if f.IsDeclaration() {
			l.funcs[f.Name] = i
		}
	}
	// Each definition may declare more functions, at the end of the list.
	for i := 0; i < len(m.Funcs) && l.err == nil; i++ {
		if f := m.Funcs[i]; f.IsDeclaration() && (skip == nil || !skip(f.Name)) {
			l.defineFunc(i)
		}
	}
	return l.err
}

type linker struct {
	module         *ir.Module
	funcs, globals map[string]int // the library's symbols in the module
	err            error
}

// load returns the module that defines a symbol, or nil.
func (l *linker) load(symbol string) *ir.Module {
	encoded := table.Table(definitions).Lookup(symbol)
	if encoded == "" {
		return nil
	}
	piece, err := ir.Decode([]byte(encoded))
	if err != nil {
		l.err = fmt.Errorf("built-in '%s': %w", symbol, err)
	}
	return piece
}

func (l *linker) defineFunc(index int) {
	declared := l.module.Funcs[index]
	piece := l.load(declared.Name)
	if piece == nil {
		return
	}
	if len(piece.Funcs) == 0 || piece.Funcs[0].Result != declared.Result || !slices.Equal(piece.Funcs[0].Params, declared.Params) {
		l.err = fmt.Errorf("conflicting types for built-in '%s'", declared.Name)
		return
	}
	f := piece.Funcs[0]
	for i := range f.Insts {
		switch in := &f.Insts[i]; in.Op {
		case ir.OpCall:
			in.SetCallee(l.declareFunc(piece.Funcs[in.Callee()]))
		case ir.OpGlobalAddr:
			in.SetGlobalIndex(l.defineGlobal(piece.Globals[in.GlobalIndex()].Name))
		}
	}
	l.module.Funcs[index] = f
}

func (l *linker) declareFunc(f *ir.Func) int {
	index, seen := l.funcs[f.Name]
	if !seen {
		index = len(l.module.Funcs)
		l.funcs[f.Name], l.module.Funcs = index, append(l.module.Funcs, f)
	}
	return index
}

func (l *linker) defineGlobal(symbol string) int {
	if index, seen := l.globals[symbol]; seen {
		return index
	}
	piece := l.load(symbol)
	if piece == nil {
		l.err = cmp.Or(l.err, fmt.Errorf("the built-in library lacks '%s'", symbol))
		return 0
	}
	if l.globals == nil {
		l.globals = map[string]int{}
	}
	g, index := piece.Globals[0], len(l.module.Globals)
	l.globals[symbol], l.module.Globals = index, append(l.module.Globals, g)
	for i, r := range g.Relocs {
		g.Relocs[i].Global = l.defineGlobal(piece.Globals[r.Global].Name)
	}
	return index
}
