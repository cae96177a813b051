//go:build icd && linux

package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// logging is whether TREFOIL_ICD_LOG asks for the reasons behind error codes.
var logging bool

func logf(format string, args ...any) {
	if logging {
		fmt.Fprintf(os.Stderr, "trefoil: "+format+"\n", args...)
	}
}

// guard ends an entry point. It stores the outcome in status, which may be nil. Defer it.
func guard(status *int32) {
	code := core.Success
	if problem := recover(); problem != nil {
		code = codeOf(problem)
	}
	if status != nil {
		*status = int32(code)
	}
}

func codeOf(problem any) core.Code {
	err, refused := problem.(*core.Error)
	if !refused {
		err = &core.Error{Code: core.OutOfResources, Cause: fmt.Errorf("internal error: %v\n%s", problem, debug.Stack())}
	}
	if logging {
		logf("%s returns %d: %v", entryPoint(), err.Code, err)
	}
	return err.Code
}

// entryPoint names the OpenCL function that this goroutine is in.
func entryPoint() string {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for {
		frame, more := frames.Next()
		if name, found := strings.CutPrefix(frame.Function, "main.icd"); found {
			return "cl" + name
		} else if !more {
			return "a call"
		}
	}
}

// refusal is what an entry point panics with to return an error code.
func refusal(code core.Code, reason string) *core.Error {
	return &core.Error{Code: code, Cause: errors.New(reason)}
}

// require gives up with an error code unless a condition holds.
func require(condition bool, code core.Code, reason string) {
	if !condition {
		panic(refusal(code, reason))
	}
}

// check gives up if core has reported an error.
func check(err error) {
	if err != nil {
		panic(&core.Error{Code: core.CodeOf(err), Cause: err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
