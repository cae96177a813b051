// Package compiler compiles OpenCL C to SPIR-V for programs with their own
// Vulkan code. It takes clspv's flags and gives clspv's layout of arguments
// and its reflection, so a host written for clspv's output works with it.
//
// It needs neither Vulkan nor cgo, takes any input without panicking, and is
// safe for concurrent use. See docs/compiler.md.
package compiler

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clspvflags"
	"github.com/trefoil/trefoil/internal/front/link"
	"github.com/trefoil/trefoil/internal/ir"
)

// Source is a file of OpenCL C.
type Source struct {
	Name string // for messages, and for finding the headers beside it
	Text string
	FS   fs.FS // holds the headers; if nil, they come from disk
}

// Diagnostic is an error or a warning about a place in a source.
type Diagnostic struct {
	File         string
	Line, Column int // from 1; zero if the message concerns no place
	Warning      bool
	Message      string
}

// Module is a compiled program, with an entry point for each kernel.
type Module struct {
	Code       []uint32 // for vkCreateShaderModule
	Reflection *Reflection
	Log        string // the warnings, as a person reads them
	Warnings   []Diagnostic
}

// Bytes returns the code as a .spv file holds it.
func (m *Module) Bytes() []byte { return spv.Bytes(m.Code) }

// Error is a program that does not compile.
type Error struct {
	Log         string
	Diagnostics []Diagnostic // the errors and warnings of the log
}

func (e *Error) Error() string { return strings.TrimRight(e.Log, "\n") }

// Compile compiles a source. Each flag is one word of clspv's command line,
// such as "-pod-ubo" or "-DN=4". If the flags are good and the program is not,
// the error is an *Error.
func Compile(src Source, flags ...string) (*Module, error) {
	s, err := clspvflags.Parse(flags)
	if err != nil {
		return nil, err
	}
	m, log, err := clc.Source(src).Compile(front.Request{Options: s.FrontEnd, Target: s.Language()})
	failure := &Error{Log: log.Text}
	for _, d := range log.Diagnostics {
		failure.Diagnostics = append(failure.Diagnostics,
			Diagnostic{d.Position.File, d.Position.Line, d.Position.Column, d.Severity != source.Error, d.Message})
	}
	if err != nil {
		return nil, failure
	}
	code, err := generate(m, &s.Options)
	if err != nil {
		failure.Log += fmt.Sprintf("%s: error: %v\n", src.Name, err)
		failure.Diagnostics = append(failure.Diagnostics, Diagnostic{File: src.Name, Message: err.Error()})
		return nil, failure
	}
	reflection, err := Reflect(spv.Bytes(code))
	if err != nil {
		return nil, err
	}
	return &Module{code, reflection, failure.Log, failure.Diagnostics}, nil
}

func generate(m *ir.Module, options *spirv.Options) (code []uint32, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%s: %v", clc.InternalError, problem)
		}
	}()
	var called []string
	for _, f := range m.Funcs {
		if f.IsDeclaration() {
			called = append(called, f.Name)
		}
	}
	if err := link.Complete(m, options.IsNative); err != nil {
		return nil, err
	}
	return spirv.Compile(m, called, options)
}
