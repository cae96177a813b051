package cl

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// ErrClosed is the error for using something after Close.
var ErrClosed = errors.New("closed")

// errCancelled is the outcome of a command that a context.Context stopped.
var errCancelled = fmt.Errorf("cl: %v: %w", core.ErrCancelled, context.Canceled)

// Code is an OpenCL error code. A failure that has one matches it in
// [errors.Is], and yields it in [errors.As].
type Code int32

// The codes that a program is most likely to act on.
const (
	ErrDeviceNotFound          Code = -1  // CL_DEVICE_NOT_FOUND
	ErrAllocation              Code = -4  // CL_MEM_OBJECT_ALLOCATION_FAILURE
	ErrOutOfResources          Code = -5  // CL_OUT_OF_RESOURCES
	ErrOutOfHostMemory         Code = -6  // CL_OUT_OF_HOST_MEMORY
	ErrNoProfile               Code = -7  // CL_PROFILING_INFO_NOT_AVAILABLE
	ErrOverlap                 Code = -8  // CL_MEM_COPY_OVERLAP
	ErrImageFormatNotSupported Code = -10 // CL_IMAGE_FORMAT_NOT_SUPPORTED
	ErrMisaligned              Code = -13 // CL_MISALIGNED_SUB_BUFFER_OFFSET
	ErrDependencyFailed        Code = -14 // CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
	ErrInvalidValue            Code = -30 // CL_INVALID_VALUE
	ErrInvalidDevice           Code = -33 // CL_INVALID_DEVICE
	ErrInvalidContext          Code = -34 // CL_INVALID_CONTEXT
	ErrInvalidBinary           Code = -42 // CL_INVALID_BINARY
	ErrInvalidKernelName       Code = -46 // CL_INVALID_KERNEL_NAME
	ErrInvalidWorkGroupSize    Code = -54 // CL_INVALID_WORK_GROUP_SIZE
	ErrInvalidOperation        Code = -59 // CL_INVALID_OPERATION
	ErrInvalidBufferSize       Code = -61 // CL_INVALID_BUFFER_SIZE
)

// Error returns the code's name in the C API.
func (c Code) Error() string { return driver.CodeName(core.Code(c)) }

// codedError has the message of its cause, and matches its code too.
type codedError struct {
	code  Code
	cause error
}

func (e *codedError) Error() string { return "cl: " + e.cause.Error() }

func (e *codedError) Unwrap() []error { return []error{e.code, e.cause} }

func errorf(code Code, format string, args ...any) error {
	return &codedError{code, fmt.Errorf(format, args...)}
}

// strayedError is the failure of a launch with strays, or of a command that waited for it.
type strayedError struct {
	codedError
	report *StrayError
}

func (e *strayedError) Unwrap() []error { return []error{e.code, e.report} }

// fromDriver gives a driver's error its public form.
func fromDriver(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, core.ErrCancelled) {
		return errCancelled
	}
	coded := codedError{Code(core.CodeOf(err)), err}
	if own, ok := errors.AsType[*core.StrayError](err); ok {
		return &strayedError{coded, publicStrays(own.Strays)}
	}
	return &coded
}

// ArgError is a kernel argument that is missing or does not suit its parameter.
type ArgError struct {
	Kernel string // the kernel's signature
	Param  string // the parameter's name; empty for a surplus argument
	Err    error
}

func (e *ArgError) Error() string {
	if e.Param == "" {
		return fmt.Sprintf("cl: %v, in a call of %s", e.Err, e.Kernel)
	}
	return fmt.Sprintf("cl: argument %s: %v, in a call of %s", e.Param, e.Err, e.Kernel)
}

func (e *ArgError) Unwrap() error { return e.Err }

// BuildError is a program that a device's compiler refused. If several refuse
// it, the error of the build joins one for each.
type BuildError struct {
	Device      *Device
	Log         string
	Diagnostics []Diagnostic // the errors and warnings of the log
	err         error
}

func (e *BuildError) Error() string {
	if strings.TrimSpace(e.Log) == "" {
		return e.err.Error()
	}
	return fmt.Sprintf("cl: the build for %s failed:\n%s", e.Device.Name, strings.TrimRight(e.Log, "\n"))
}

func (e *BuildError) Unwrap() error { return e.err }

// Diagnostic is an error or a warning about a place in a source.
type Diagnostic struct {
	File         string
	Line, Column int // from 1; zero if the message concerns no place
	Warning      bool
	Message      string
}

func publicDiagnostics(list []source.Diagnostic) []Diagnostic {
	var public []Diagnostic
	for _, d := range list {
		public = append(public, Diagnostic{d.Position.File, d.Position.Line, d.Position.Column, d.Severity != source.Error, d.Message})
	}
	return public
}
