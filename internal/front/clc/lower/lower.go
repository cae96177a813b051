// Package lower translates a checked translation unit into IR.
//
// It takes a types.Unit that has no errors, and returns a module that passes
// ir.Verify and holds only what the unit's roots reach, past conditions that are
// constant. Only that must be defined. Built-ins, and what a separate unit may
// define, are left as declarations for ir.Link. The cost is linear in the size of the tree.
//
// The conventions that the module follows:
//   - a private variable that is assigned is a slot, which the optimiser may promote;
//   - a bool is an i8 in memory, in arguments and in results, and an event an i64;
//   - a record argument is a private pointer to a copy that the callee owns, but a
//     kernel's is a constant pointer to the host's bytes;
//   - a record result is written through a private pointer, the first parameter, to memory that
//     the callee does not otherwise read.
package lower

import (
	"slices"
	"strconv"

	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// Config says how to lower a unit.
type Config struct {
	Options *options.Options
	Target  *options.Target
	// Diagnostics resolves positions, and takes any error.
	Diagnostics *source.Diagnostics
	// Separate keeps all that another unit could refer to, not the kernels alone,
	// and allows functions and variables that are defined elsewhere.
	Separate bool
	// Library is for the built-in library. It implies Separate, and leaves out
	// source positions and the liberty to contract.
	Library bool
}

// unit is the state that a module's functions share.
type unit struct {
	Config
	module *ir.Module
	plain  bool // nothing is folded

	funcs map[string]int // by symbol
	queue []definition
	// globals holds, by Var.Index, one more than an index into module.Globals.
	globals     []int
	unrelocated []*types.Var

	fileIndex map[string]int
	lastFile  int
	records   map[*types.Layout]recordShape
	layouts   map[layoutKey]*ir.Layout
}

// definition is a function whose body is still to be lowered.
type definition struct {
	source *types.Func
	target *ir.Func
}

// Lower returns the IR of a unit, or nil if it reports an error.
func Lower(checked *types.Unit, config Config) *ir.Module {
	u := &unit{Config: config, module: &ir.Module{}, funcs: map[string]int{}, globals: make([]int, len(checked.Vars))}
	u.Separate = u.Separate || u.Library
	// Folding decides what must be defined, and that may not depend on an option.
	u.plain = u.Options.OptDisable && definesAll(checked) && !checked.HasUnsupported
	for _, f := range checked.Funcs {
		if f.Body != nil && f.Kernel {
			u.function(f, true)
		}
		if f.Body != nil && u.Separate && !f.Static {
			u.function(f, false)
		}
	}
	for _, v := range checked.Vars {
		if u.Separate && v.Exported && !v.Undefined {
			u.global(v)
		}
	}
	for i := 0; i < len(u.queue); i++ {
		u.define(u.queue[i])
	}
	for i := 0; i < len(u.unrelocated); i++ {
		u.relocate(u.unrelocated[i])
	}
	if u.Diagnostics.HasErrors() {
		return nil
	}
	return u.module
}

func definesAll(checked *types.Unit) bool {
	return !slices.ContainsFunc(checked.Funcs, func(f *types.Func) bool { return f.Body == nil }) &&
		!slices.ContainsFunc(checked.Vars, func(v *types.Var) bool { return v.Undefined })
}

// function returns the index of f in the module, as the host launches it or as
// other functions call it. The two differ only for a kernel with a record
// parameter, which is then lowered twice.
func (u *unit) function(f *types.Func, launched bool) int {
	symbol := f.Symbol
	if f.Kernel && !launched {
		if hasRecordParam(f) {
			symbol += ".called"
		} else {
			launched = true
		}
	}
	index, seen := u.funcs[symbol]
	if seen {
		return index
	}
	target := &ir.Func{Name: symbol, Params: make([]ir.Type, 0, len(f.Params)+1)}
	if f.Result.Kind == types.Record {
		target.Params = append(target.Params, ir.PtrPrivate)
	} else {
		target.Result = storedType(f.Result)
	}
	for _, p := range f.Params {
		switch {
		case p.Type.Kind != types.Record:
			target.Params = append(target.Params, storedType(p.Type))
		case launched:
			target.Params = append(target.Params, ir.PtrConstant)
		default:
			target.Params = append(target.Params, ir.PtrPrivate)
		}
	}
	if f.Body != nil {
		target.Linkage, target.Inlining = linkage(f), inlining(f)
		if launched {
			target.Kernel = u.kernel(f)
		}
		u.queue = append(u.queue, definition{f, target})
	}
	index = len(u.module.Funcs)
	u.funcs[symbol], u.module.Funcs = index, append(u.module.Funcs, target)
	return index
}

func hasRecordParam(f *types.Func) bool {
	for _, p := range f.Params {
		if p.Type.Kind == types.Record {
			return true
		}
	}
	return false
}

func linkage(f *types.Func) ir.Linkage {
	switch {
	case f.Static:
		return ir.Internal
	case f.Weak || f.Inline && f.Kernel:
		return ir.Weak
	case f.Inline:
		return ir.PerModule
	}
	return ir.External
}

func inlining(f *types.Func) ir.Inlining {
	switch {
	case f.NoInline:
		return ir.InlineNever
	case f.AlwaysInline:
		return ir.InlineAlways
	}
	return ir.InlineDefault
}

// global returns the index of a Static or Shared variable in the module.
func (u *unit) global(v *types.Var) int {
	if u.globals[v.Index] == 0 {
		if v.Undefined && !u.Separate {
			u.Diagnostics.Errorf(v.Pos, "variable '%s' is used but never defined", v.Name)
		}
		g := &ir.Global{
			Name: v.Symbol, Space: space(v.Type.Space), Declaration: v.Undefined,
			Size: max(v.Type.Size(), int64(len(v.Data))), Align: v.Align, Init: v.Data,
		}
		switch {
		case v.Undefined:
		case !v.Exported:
			g.Linkage = ir.Internal
		case v.Weak:
			g.Linkage = ir.Weak
		case v.Type.Kind == types.Sampler:
			// clang emits no symbol for one, so shared headers define samplers without "static".
			g.Linkage = ir.PerModule
		}
		u.module.Globals = append(u.module.Globals, g)
		u.globals[v.Index] = len(u.module.Globals)
		if len(v.Pointers) > 0 {
			u.unrelocated = append(u.unrelocated, v)
		}
	}
	return u.globals[v.Index] - 1
}

func (u *unit) relocate(v *types.Var) {
	g := u.module.Globals[u.global(v)]
	for _, p := range v.Pointers {
		g.Relocs = append(g.Relocs, ir.Reloc{Offset: p.Offset, Global: u.global(p.Target), Addend: p.Addend})
	}
}

// constantData adds a constant that is no static variable of the source, and
// returns its index.
func (u *unit) constantData(name string, data []byte, align int64) int {
	index := len(u.module.Globals)
	u.module.Globals = append(u.module.Globals, &ir.Global{
		Name: name + ".data" + strconv.Itoa(index), Space: ir.Constant, Linkage: ir.Internal,
		Size: int64(len(data)), Align: align, Init: data,
	})
	return index
}

// position returns the line on which pos, or the macro behind it, was written.
func (u *unit) position(pos source.Pos) ir.Pos {
	p, files := u.Diagnostics.Files.Position(pos), u.module.Files
	if len(files) == 0 || files[u.lastFile] != p.File {
		index, seen := u.fileIndex[p.File]
		if !seen {
			if u.fileIndex == nil {
				u.fileIndex = map[string]int{}
			}
			index = len(files)
			u.fileIndex[p.File], u.module.Files = index, append(files, p.File)
		}
		u.lastFile = index
	}
	return ir.MakePos(u.lastFile, p.Line)
}

// mathFlags returns the liberties that the build options give all arithmetic.
func (u *unit) mathFlags() ir.Flags {
	var flags ir.Flags
	if u.Options.UnsafeMath {
		flags |= ir.FlagReassociate
	}
	if u.Options.FiniteMathOnly {
		flags |= ir.FlagFinite
	}
	if u.Options.NoSignedZeros {
		flags |= ir.FlagNoSignedZero
	}
	return flags
}
