// Package clc compiles OpenCL C to IR: it runs preprocess, syntax, types and lower in turn.
//
// Source.Compile takes any bytes and returns a module or an error; it never panics, and is safe for
// concurrent use. The module still only declares the built-ins that it calls: see builtins.Link.
package clc

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/builtins"
	"github.com/trefoil/trefoil/internal/front/clc/lower"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/preprocess"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// Source is a translation unit of OpenCL C. It is a front.Source.
type Source struct {
	// Name is what messages call Text.
	Name, Text string
	// FS holds the files that may be included. If it is nil they come from disk.
	FS fs.FS
}

// Compile returns the IR of the unit. The error is the first of those in the log.
func (s Source) Compile(in front.Request) (*ir.Module, front.Log, error) {
	if in.Options == nil {
		in.Options = &options.Options{Version: options.CL12}
	}
	diagnostics := &source.Diagnostics{
		Files: &source.Set{}, NoWarnings: in.Options.NoWarnings, WarningsAreErrors: in.Options.WarningsAreErrors,
	}
	module := s.runStages(&in, diagnostics)
	log := front.Log{Text: diagnostics.String(), Diagnostics: diagnostics.List()}
	for _, d := range log.Diagnostics {
		if d.Severity != source.Error {
			continue
		}
		if d.Position == (source.Position{}) {
			return nil, log, errors.New(d.Message)
		}
		return nil, log, fmt.Errorf("%s: %s", d.Position, d.Message)
	}
	return module, log, nil
}

// InternalError starts the message that a panic in the compiler becomes.
const InternalError = "internal compiler error"

func (s Source) runStages(in *front.Request, diagnostics *source.Diagnostics) *ir.Module {
	stage := "preprocessor"
	defer func() {
		if cause := recover(); cause != nil {
			diagnostics.Fatalf(source.NoPos, "%s in the %s: %v", InternalError, stage, cause)
		}
	}()
	names := syntax.NewNames()
	text := preprocess.Run(s.Name, s.Text, preprocess.Config{
		Options: in.Options, Target: &in.Target, Headers: in.Headers, FS: s.FS, Names: names, Diagnostics: diagnostics,
		HasBuiltin: func(name string) bool { return types.HasBuiltin(builtins.Overloads(), name) },
		IsKeyword:  syntax.IsKeyword,
	})
	if diagnostics.HasErrors() {
		return nil
	}

	stage = "parser or type checker"
	unit := types.Check(
		syntax.Input{Tokens: text.Tokens, Pragmas: text.Pragmas, Names: names, Diagnostics: diagnostics},
		types.Config{Options: in.Options, Target: &in.Target, Library: builtins.Overloads()})
	if diagnostics.HasErrors() {
		return nil
	}

	stage = "translation to IR"
	return lower.Lower(unit, lower.Config{Options: in.Options, Target: &in.Target, Diagnostics: diagnostics, Separate: in.Separate})
}
