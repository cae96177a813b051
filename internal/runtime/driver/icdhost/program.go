package icdhost

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/portable"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

type program struct {
	object
	source     string // as the driver was given it
	names      []string
	signatures signatures

	mu      sync.Mutex
	kernels []*kernel
}

// signatures has the parameters of kernels, by name.
type signatures map[string][]ir.KernelParam

func (c *deviceContext) Build(src driver.Source) (driver.Program, []driver.Log, error) {
	defer restoreSignals()
	create := c.programFromText
	if src.Binaries != nil {
		create = c.programFromBinaries
	}
	p, err := create(src)
	if err != nil {
		return nil, nil, err
	}
	err = p.call(clBuildProgram, p.id, 0, 0, uintptr(cString(strings.TrimSpace(src.Options+" -cl-kernel-arg-info"))), 0, 0)
	logs := p.logs(c.ids)
	if err == nil {
		var names string
		names, err = p.text(clGetProgramInfo, opencl.ProgramKernelNames)
		p.names = strings.FieldsFunc(names, func(r rune) bool { return r == ';' })
	}
	if err != nil {
		p.Release()
		return nil, logs, err
	}
	return p, logs, nil
}

func (c *deviceContext) programFromText(src driver.Source) (*program, error) {
	opts := knownOptions(src.Options)
	text, err := portable.Inline(src.FS, src.Name, src.Text, opts.IncludeDirs)
	if err != nil {
		return nil, &core.Error{Code: core.BuildProgramFailure, Cause: err}
	}
	p := &program{source: text, signatures: signaturesOf(src, opts, c.devices[0])}
	texts := []*byte{(*byte)(cString(text))}
	p.object, err = c.create(clCreateProgramWithSource, c.id, 1, uintptr(first(texts)), 0)
	return p, err
}

// A binary is a line of JSON with the signatures, which drivers need not keep,
// and then the driver's own.

func (c *deviceContext) programFromBinaries(src driver.Source) (p *program, err error) {
	p = &program{}
	var sizes []int
	var starts []*byte
	for _, data := range src.Binaries {
		header, own, _ := bytes.Cut(data, []byte{'\n'})
		if json.Unmarshal(header, &p.signatures) != nil || len(own) == 0 {
			return nil, core.Errorf(core.InvalidBinary, "the binary is damaged")
		}
		own = bytes.Clone(own) // for its alignment
		sizes, starts = append(sizes, len(own)), append(starts, &own[0])
	}
	p.object, err = c.create(clCreateProgramWithBinary, c.id, uintptr(len(c.ids)), uintptr(first(c.ids)), uintptr(first(sizes)), uintptr(first(starts)), 0)
	return p, err
}

func (p *program) Binaries() ([][]byte, error) {
	defer restoreSignals()
	all := signatures{}
	for _, name := range p.names {
		k, err := p.newKernel(name)
		if err != nil {
			return nil, err
		}
		all[name] = k.params
		k.release(clReleaseKernel)
	}
	header, err := json.Marshal(all)
	if err != nil {
		return nil, err
	}
	sizes, err := query[int](p.object, clGetProgramInfo, opencl.ProgramBinarySizes)
	if err != nil {
		return nil, err
	}
	binaries, starts := make([][]byte, len(sizes)), make([]uintptr, len(sizes))
	for i, size := range sizes {
		binaries[i] = make([]byte, size)
		starts[i] = uintptr(first(binaries[i]))
	}
	err = p.call(clGetProgramInfo, p.id, opencl.ProgramBinaries, uintptr(8*len(starts)), uintptr(first(starts)), 0)
	for i, own := range binaries {
		binaries[i] = bytes.Join([][]byte{header, own}, []byte{'\n'})
	}
	return binaries, err
}

func (p *program) logs(devices []uintptr) []driver.Log {
	logs := make([]driver.Log, len(devices))
	for i, id := range devices {
		status, _ := p.number(clGetProgramBuildInfo, id, opencl.ProgramBuildStatus)
		text, _ := p.text(clGetProgramBuildInfo, id, opencl.ProgramBuildLog)
		logs[i] = driver.Log{Failed: core.BuildStatus(status) != core.BuildSuccess, Text: text, Diagnostics: parseLog(text, p.source)}
	}
	return logs
}

// parseLog finds clang's "file:1:2: error: text", and PoCL's "error: file:1:2: text".
func parseLog(log, text string) []source.Diagnostic {
	var list []source.Diagnostic
	for line := range strings.Lines(log) {
		for _, severity := range []source.Severity{source.Error, source.Warning} {
			place, message, found := strings.Cut(strings.Replace(line, "fatal error: ", "error: ", 1), severity.String()+": ")
			if place == "" {
				place, message, _ = strings.Cut(message, ": ")
			}
			place, _, _ = strings.Cut(place, " <Spelling=")
			if position, ok := parsePosition(strings.TrimSuffix(place, ": ")); found && ok {
				if position.File == "<kernel>" { // NVIDIA's compiler ignores #line
					position.File, position.Line = portable.Origin(text, position.File, position.Line)
				}
				list = append(list, source.Diagnostic{Severity: severity, Position: position, Message: strings.TrimSpace(message)})
				break
			}
		}
	}
	return list
}

func parsePosition(text string) (source.Position, bool) {
	parts := strings.Split(text, ":")
	n := len(parts)
	if n < 3 {
		return source.Position{}, false
	}
	line, lineErr := strconv.Atoi(parts[n-2])
	column, columnErr := strconv.Atoi(parts[n-1])
	return source.Position{File: strings.Join(parts[:n-2], ":"), Line: line, Column: column}, lineErr == nil && columnErr == nil
}

func (p *program) Release() {
	for _, k := range p.kernels {
		k.release(clReleaseKernel)
	}
	p.release(clReleaseProgram)
}

func (p *program) KernelNames() []string { return p.names }

func (p *program) Kernel(name string) (driver.Kernel, error) {
	k, err := p.newKernel(name)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels = append(p.kernels, k)
	return k, nil
}
