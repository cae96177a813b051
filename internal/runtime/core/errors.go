package core

import (
	"errors"
	"fmt"
)

// Code is an OpenCL error code.
type Code int32

// The codes that core reports.
const (
	Success                            Code = 0
	DeviceNotFound                     Code = -1
	DeviceNotAvailable                 Code = -2
	MemObjectAllocationFailure         Code = -4
	OutOfResources                     Code = -5
	OutOfHostMemory                    Code = -6
	ProfilingInfoNotAvailable          Code = -7
	MemCopyOverlap                     Code = -8
	ImageFormatMismatch                Code = -9
	ImageFormatNotSupported            Code = -10
	BuildProgramFailure                Code = -11
	MisalignedSubBufferOffset          Code = -13
	ExecStatusErrorForEventsInWaitList Code = -14
	CompileProgramFailure              Code = -15
	LinkProgramFailure                 Code = -17
	DevicePartitionFailed              Code = -18
	InvalidValue                       Code = -30
	InvalidDevice                      Code = -33
	InvalidContext                     Code = -34
	InvalidQueueProperties             Code = -35
	InvalidCommandQueue                Code = -36
	InvalidHostPtr                     Code = -37
	InvalidMemObject                   Code = -38
	InvalidImageFormatDescriptor       Code = -39
	InvalidImageSize                   Code = -40
	InvalidSampler                     Code = -41
	InvalidBinary                      Code = -42
	InvalidBuildOptions                Code = -43
	InvalidProgram                     Code = -44
	InvalidProgramExecutable           Code = -45
	InvalidKernelName                  Code = -46
	InvalidKernelDefinition            Code = -47
	InvalidKernel                      Code = -48
	InvalidArgIndex                    Code = -49
	InvalidArgValue                    Code = -50
	InvalidArgSize                     Code = -51
	InvalidKernelArgs                  Code = -52
	InvalidWorkDimension               Code = -53
	InvalidWorkGroupSize               Code = -54
	InvalidWorkItemSize                Code = -55
	InvalidGlobalOffset                Code = -56
	InvalidEventWaitList               Code = -57
	InvalidEvent                       Code = -58
	InvalidOperation                   Code = -59
	InvalidBufferSize                  Code = -61
	InvalidGlobalWorkSize              Code = -63
	InvalidImageDescriptor             Code = -65
	InvalidCompilerOptions             Code = -66
	InvalidLinkerOptions               Code = -67
	InvalidDevicePartitionCount        Code = -68
)

// Error is a failure with its OpenCL code.
type Error struct {
	Code  Code
	Cause error
}

func (e *Error) Error() string { return e.Cause.Error() }

func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an *Error with a message made as by fmt.Errorf.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Errorf(format, args...)}
}

// CodeOf returns the code of an error: Success for nil, and OutOfResources for
// an error that has none.
func CodeOf(err error) Code {
	if err == nil {
		return Success
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return OutOfResources
}

// contain turns a panic into an error, so that a fault of ours fails one call
// and not the host program. Defer it.
func contain(err *error, code Code, doing string) {
	if problem := recover(); problem != nil {
		*err = Errorf(code, "internal error while %s: %v", doing, problem)
	}
}
