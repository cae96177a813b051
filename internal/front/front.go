// Package front says what a front end is: anything that yields an ir.Module.
//
// Package clc is the front end for OpenCL C. The runtime holds a program as a Source, and does not
// know its language. What follows is the same for every module: package link adds the built-in
// functions that it calls, and a device compiles it.
package front

import (
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/ir"
)

// Source is one translation unit, in any language.
type Source interface {
	// Compile returns a module that passes ir.Verify, and that only declares the built-ins that it
	// calls. The module is the caller's to change. Compile is called once for each device and each
	// build, and must be safe for concurrent use.
	//
	// After an error the log either includes that error or is empty.
	Compile(Request) (*ir.Module, Log, error)
}

// Request is all that a front end is told besides the source itself.
type Request struct {
	// Options is nil for the defaults.
	Options *options.Options
	Target  options.Target
	// Separate is for clCompileProgram: it allows undefined externs, and keeps all that is exported.
	Separate bool
	// Headers has clCompileProgram's embedded headers, by the names that include them. They are found before any file.
	Headers map[string]string
}

// Log is what a compilation has to say, whether or not it succeeded.
type Log struct {
	Text        string
	Diagnostics []source.Diagnostic
}
