package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front/builtins/table"
	"github.com/trefoil/trefoil/internal/front/clc/lower"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/preprocess"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// The library is compiled once, for a device that has everything.
var (
	libraryOptions = &options.Options{Version: options.CL30, IncludeDirs: []string{"."}}
	libraryTarget  = &options.Target{
		AddressBits: 64,
		Images:      true,
		Extensions:  []string{"cl_khr_fp64"},
		Features: []string{
			"__opencl_c_fp64", "__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables",
			"__opencl_c_read_write_images",
		},
	}
)

// file is one source file of the library.
type file struct {
	stem string
	text syntax.Input
}

// generate returns the content of each output by name.
func generate(lib fs.FS) (map[string]string, error) {
	paths, err := fs.Glob(lib, "*.cl")
	if err != nil || len(paths) == 0 {
		return nil, errors.Join(errors.New("no lib/*.cl here"), err)
	}
	files, signatures := make([]*file, len(paths)), map[string]string{}
	for i, path := range paths {
		files[i], err = read(lib, path)
		if err == nil {
			err = files[i].declare(signatures)
		}
		if err != nil {
			return nil, err
		}
	}
	overloads := table.Build(signatures)

	modules := make([]*ir.Module, len(files))
	for i, f := range files {
		modules[i], err = f.compile(overloads)
		if err != nil {
			return nil, err
		}
	}
	whole, err := ir.Link(modules...)
	if err != nil {
		return nil, err
	}
	if f := whole.Recursive(); f != nil {
		return nil, fmt.Errorf("'%s' is recursive", f.Name)
	}
	definitions, err := split(whole)
	if err != nil {
		return nil, err
	}
	return map[string]string{"overloads.bin": string(overloads), "definitions.bin": string(table.Build(definitions))}, nil
}

func read(lib fs.FS, path string) (*file, error) {
	content, err := fs.ReadFile(lib, path)
	if err != nil {
		return nil, err
	}
	names, diagnostics := syntax.NewNames(), &source.Diagnostics{Files: &source.Set{}, WarningsAreErrors: true}
	text := preprocess.Run(path, string(content), preprocess.Config{
		Options: libraryOptions, Target: libraryTarget, FS: lib, Names: names, Diagnostics: diagnostics,
	})
	f := &file{
		stem: strings.TrimSuffix(path, ".cl"),
		text: syntax.Input{Tokens: text.Tokens, Pragmas: text.Pragmas, Names: names, Diagnostics: diagnostics},
	}
	return f, f.err()
}

func (f *file) err() error {
	if f.text.Diagnostics.HasErrors() {
		return errors.New(f.text.Diagnostics.String())
	}
	return nil
}

func (f *file) check(overloads table.Table, skipBodies bool) (*types.Unit, error) {
	unit := types.Check(f.text, types.Config{
		Options: libraryOptions, Target: libraryTarget, Library: overloads,
		LibraryFile: f.stem, SkipBodies: skipBodies,
	})
	return unit, f.err()
}

// declare adds the signatures of the built-ins that f defines.
func (f *file) declare(signatures map[string]string) error {
	unit, err := f.check("", true)
	if err != nil {
		return err
	}
	for _, function := range unit.Funcs {
		if function.Static || function.Body == nil {
			continue
		}
		signature, err := types.Signature(function)
		if err != nil {
			return fmt.Errorf("%s.cl: %w", f.stem, err)
		}
		signatures[function.Name] += signature
	}
	return nil
}

func (f *file) compile(overloads table.Table) (*ir.Module, error) {
	unit, err := f.check(overloads, false)
	if err != nil {
		return nil, err
	}
	m := lower.Lower(unit, lower.Config{Options: libraryOptions, Target: libraryTarget, Diagnostics: f.text.Diagnostics, Library: true})
	if m == nil {
		return nil, f.err()
	}
	for _, g := range m.Globals {
		if g.Linkage == ir.Internal && !strings.HasPrefix(g.Name, f.stem+".") {
			g.Name = f.stem + "." + g.Name
		}
	}
	if err := ir.Verify(m); err != nil {
		return nil, fmt.Errorf("%s.cl: %w", f.stem, err)
	}
	return m, nil
}

// split returns, by symbol, an encoded module for each definition.
func split(whole *ir.Module) (map[string]string, error) {
	definitions := map[string]string{}
	var missing []string
	for _, f := range whole.Funcs {
		if f.IsDeclaration() {
			missing = append(missing, f.Name)
		} else {
			definitions[f.Name] = string(ir.Encode(funcPiece(whole, f)))
		}
	}
	for _, g := range whole.Globals {
		if g.Declaration {
			missing = append(missing, g.Name)
		} else {
			definitions[g.Name] = string(ir.Encode(globalPiece(whole, g)))
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%d symbols are used but not defined, such as '%s'", len(missing), missing[0])
	}
	return definitions, nil
}

func funcPiece(whole *ir.Module, f *ir.Func) *ir.Module {
	own := *f
	own.Linkage, own.Insts = ir.Internal, slices.Clone(f.Insts)
	piece := &ir.Module{Funcs: []*ir.Func{&own}}
	for i := range own.Insts {
		switch in := &own.Insts[i]; in.Op {
		case ir.OpCall:
			in.SetCallee(declareFunc(piece, whole.Funcs[in.Callee()]))
		case ir.OpGlobalAddr:
			in.SetGlobalIndex(declareGlobal(piece, whole.Globals[in.GlobalIndex()]))
		}
	}
	return piece
}

func globalPiece(whole *ir.Module, g *ir.Global) *ir.Module {
	own := *g
	own.Linkage, own.Relocs = ir.Internal, slices.Clone(g.Relocs)
	piece := &ir.Module{Globals: []*ir.Global{&own}}
	for i, r := range own.Relocs {
		own.Relocs[i].Global = declareGlobal(piece, whole.Globals[r.Global])
	}
	return piece
}

func declareFunc(piece *ir.Module, f *ir.Func) int {
	if index := piece.FuncNamed(f.Name); index >= 0 {
		return index
	}
	piece.Funcs = append(piece.Funcs, &ir.Func{Name: f.Name, Params: f.Params, Result: f.Result})
	return len(piece.Funcs) - 1
}

func declareGlobal(piece *ir.Module, g *ir.Global) int {
	if index := slices.IndexFunc(piece.Globals, func(other *ir.Global) bool { return other.Name == g.Name }); index >= 0 {
		return index
	}
	piece.Globals = append(piece.Globals, &ir.Global{Name: g.Name, Declaration: true})
	return len(piece.Globals) - 1
}
