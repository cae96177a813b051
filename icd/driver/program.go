//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"strings"
	"unsafe"

	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// sourceName is what diagnostics call a program's own text.
const sourceName = "<source>"

func givenString(s *C.char) string {
	require(s != nil, core.InvalidValue, "a required string is null")
	return C.GoString(s)
}

//export icdCreateProgramWithSource
func icdCreateProgramWithSource(context handle, n uint32, pieces **C.char, lengths *uint64, status *int32) handle {
	defer guard(status)
	c := context.context()
	require(n != 0, core.InvalidValue, "there is no source")
	var source strings.Builder
	for i, piece := range list(n, pieces, core.InvalidValue) {
		if lengths == nil || unsafe.Slice(lengths, n)[i] == 0 {
			source.WriteString(givenString(piece))
		} else {
			source.Write(copied(givenBytes(unsafe.Pointer(piece), unsafe.Slice(lengths, n)[i])))
		}
	}
	return publish(c.NewProgram(clc.Source{Name: sourceName, Text: source.String()}))
}

//export icdCreateProgramWithBinary
func icdCreateProgramWithBinary(context handle, n uint32, devices *handle, lengths *uint64, binaries *unsafe.Pointer,
	statuses, status *int32) handle {
	defer guard(status)
	c, targets, sizes := context.context(), deviceList(n, devices), list(n, lengths, core.InvalidValue)
	var copies [][]byte // core may keep parts of them
	for i, binary := range list(n, binaries, core.InvalidValue) {
		copies = append(copies, copied(hostBytes(binary, sizes[i])))
	}
	p, outcomes, err := c.NewProgramFromBinaries(targets, copies)
	storeList(mapped(outcomes, func(err error) int32 { return int32(core.CodeOf(err)) }), n, statuses, nil)
	return publish(p, err)
}

//export icdCreateProgramWithBuiltInKernels
func icdCreateProgramWithBuiltInKernels(context handle, n uint32, devices *handle, names *C.char, status *int32) handle {
	defer guard(status)
	context.context()
	deviceList(n, devices)
	panic(refusal(core.InvalidValue, "no device has built-in kernels"))
}

// Builds end before their calls return, as the specification allows, so the
// callback runs on the calling thread. It is not told of a call that was refused.
func (c callback) afterBuild(program handle, err error) {
	switch core.CodeOf(err) {
	case core.Success, core.BuildProgramFailure, core.CompileProgramFailure, core.LinkProgramFailure:
		c.call(program)
	}
}

//export icdBuildProgram
func icdBuildProgram(program handle, n uint32, devices *handle, options *C.char, notify, data uintptr) (status int32) {
	defer guard(&status)
	p, targets, done := program.program(), deviceList(n, devices), optionalCallback(notify, data)
	beforeDeepCalls()
	err := p.Build(targets, C.GoString(options))
	done.afterBuild(program, err)
	check(err)
	return
}

//export icdCompileProgram
func icdCompileProgram(program handle, n uint32, devices *handle, options *C.char,
	headerCount uint32, headerPrograms *handle, headerNames **C.char, notify, data uintptr) (status int32) {
	defer guard(&status)
	p, targets, done := program.program(), deviceList(n, devices), optionalCallback(notify, data)
	names, headers := list(headerCount, headerNames, core.InvalidValue), map[string]string{}
	for i, h := range list(headerCount, headerPrograms, core.InvalidValue) {
		source, isText := h.program().Source.(clc.Source)
		name := givenString(names[i])
		require(isText, core.InvalidOperation, "a header is not made from source")
		if _, repeated := headers[name]; !repeated { // the first of a name counts
			headers[name] = source.Text
		}
	}
	beforeDeepCalls()
	err := p.Compile(targets, C.GoString(options), headers)
	done.afterBuild(program, err)
	check(err)
	return
}

// icdLinkProgram returns the program of a failed link too, for the sake of its log.
//
//export icdLinkProgram
func icdLinkProgram(context handle, n uint32, devices *handle, options *C.char,
	inputCount uint32, inputs *handle, notify, data uintptr, status *int32) (program handle) {
	defer guard(status)
	c, targets, done := context.context(), deviceList(n, devices), optionalCallback(notify, data)
	beforeDeepCalls()
	p, err := c.Link(targets, C.GoString(options), mapped(list(inputCount, inputs, core.InvalidValue), handle.program))
	if p != nil {
		program = handles.add(p, nil)
		done.afterBuild(program, err)
	}
	check(err)
	return program
}

//export icdGetProgramInfo
func icdGetProgramInfo(program handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	p := program.program()
	if name == C.CL_PROGRAM_BINARIES {
		storeBinaries(p, size, value, sizeRet)
	} else {
		answer(programInfo(p, name), size, value, sizeRet)
	}
	return
}

// storeBinaries answers the one query whose space holds pointers for us to write through.
func storeBinaries(p *core.Program, size uint64, value unsafe.Pointer, sizeRet *uint64) {
	needed := uint64(len(p.Devices)) * uint64(unsafe.Sizeof(value))
	if value != nil {
		require(size >= needed, core.InvalidValue, "a pointer is needed for each device")
		for i, to := range unsafe.Slice((*unsafe.Pointer)(value), len(p.Devices)) {
			copy(hostBytes(to, unbounded), must(p.Record(p.Devices[i])).Binary())
		}
	}
	store(sizeRet, needed)
}

func programInfo(p *core.Program, name uint32) []byte {
	switch name {
	case C.CL_PROGRAM_REFERENCE_COUNT:
		return word(p.RefCount())
	case C.CL_PROGRAM_CONTEXT:
		return encode(handleOf(p.Context))
	case C.CL_PROGRAM_NUM_DEVICES:
		return word(len(p.Devices))
	case C.CL_PROGRAM_DEVICES:
		return encode(deviceHandles(p.Devices)...)
	case C.CL_PROGRAM_SOURCE:
		source, _ := p.Source.(clc.Source) // empty unless the program was made from OpenCL C
		return text(source.Text)
	case C.CL_PROGRAM_IL:
		return nil
	case C.CL_PROGRAM_BINARY_SIZES:
		return encode(mapped(p.Devices, func(d *core.Device) uint64 { return uint64(len(must(p.Record(d)).Binary())) })...)
	case C.CL_PROGRAM_NUM_KERNELS:
		return long(len(must(p.KernelNames())))
	case C.CL_PROGRAM_KERNEL_NAMES:
		return text(strings.Join(must(p.KernelNames()), ";"))
	case C.CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, C.CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
		return boolean(false)
	}
	panic(unknownQuery())
}

//export icdGetProgramBuildInfo
func icdGetProgramBuildInfo(program, device handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(buildInfo(must(program.program().Record(device.device())), name), size, value, sizeRet)
	return
}

func buildInfo(r *core.BuildRecord, name uint32) []byte {
	switch name {
	case C.CL_PROGRAM_BUILD_STATUS:
		return word(r.Status)
	case C.CL_PROGRAM_BUILD_OPTIONS:
		return text(r.Options)
	case C.CL_PROGRAM_BUILD_LOG:
		return text(r.Log)
	case C.CL_PROGRAM_BINARY_TYPE:
		return word(r.BinaryType())
	case C.CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
		return long(r.GlobalVariableSize())
	}
	panic(unknownQuery())
}
