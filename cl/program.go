package cl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// Program is OpenCL C that has been built for all the devices of a context.
type Program struct {
	handle *handle
	build  *build

	mu      sync.RWMutex
	kernels map[string]*Kernel
}

// build is a compiler's work. The other fields may be read once done is closed.
type build struct {
	done    chan struct{}
	program driver.Program
	logs    []driver.Log
	err     error
}

func (b *build) Release() {
	if b.program != nil {
		b.program.Release()
	}
}

// Build compiles a source. A compiler's refusal is a [*BuildError].
func (c *Context) Build(source string, options ...BuildOption) (*Program, error) {
	return c.build(driver.Source{Name: "program.cl", Text: source}, options)
}

// BuildFS compiles the named file of fsys, in which it also finds the headers.
func (c *Context) BuildFS(fsys fs.FS, name string, options ...BuildOption) (*Program, error) {
	text, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, fmt.Errorf("cl: %w", err)
	}
	return c.build(driver.Source{Name: name, Text: string(text), FS: fsys}, options)
}

// BuildBinary loads what [Program.MarshalBinary] saved. It fails with
// [ErrInvalidBinary] if that is damaged, or was for other devices or drivers.
func (c *Context) BuildBinary(data []byte, options ...BuildOption) (*Program, error) {
	binaries, err := unpackBinaries(data, c.devices)
	if err != nil {
		return nil, err
	}
	return c.build(driver.Source{Binaries: binaries}, options)
}

func (c *Context) build(src driver.Source, options []BuildOption) (*Program, error) {
	background := false
	for _, o := range options {
		src.Options, background = strings.TrimSpace(src.Options+" "+o.text), background || o.background
		src.Unchecked = src.Unchecked || o.unchecked
	}
	b := &build{done: make(chan struct{})}
	p := &Program{handle: c.newHandle(&resource{kind: "program", object: b}), build: b, kernels: map[string]*Kernel{}}
	uses := []*handle{&c.self, p.handle}
	if err := useAll(c, uses); err != nil {
		return nil, err
	}
	compile := func() {
		defer close(b.done)
		defer doneAll(uses)
		b.program, b.logs, b.err = c.self.object.(driver.Context).Build(src)
		b.err = c.buildError(b.logs, fromDriver(b.err))
	}
	if background {
		go compile()
		return p, nil
	}
	compile()
	if b.err != nil {
		p.handle.close()
		return nil, b.err
	}
	return p, nil
}

func (c *Context) buildError(logs []driver.Log, cause error) error {
	var refusals []error
	for i, log := range logs {
		if log.Failed && cause != nil {
			refusals = append(refusals, &BuildError{c.devices[i], log.Text, publicDiagnostics(log.Diagnostics), cause})
		}
	}
	switch len(refusals) {
	case 0:
		return cause
	case 1:
		return refusals[0]
	}
	return errors.Join(refusals...)
}

// Close releases the program and its kernels.
func (p *Program) Close() error {
	p.handle.close()
	return nil
}

// Wait returns the outcome of a build made [InBackground]. If ctx ends first,
// it returns [context.Cause], and the build goes on.
func (p *Program) Wait(ctx context.Context) error {
	select {
	case <-p.build.done:
		return p.build.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// use is the handle's, once the program has been built.
func (p *Program) use() error {
	<-p.build.done
	if p.build.err != nil {
		return p.build.err
	}
	return p.handle.use()
}

// Log returns what a device's compiler said, such as warnings.
func (p *Program) Log(d *Device) string {
	<-p.build.done
	if i, err := p.handle.context.deviceIndex(d); err == nil && i < len(p.build.logs) {
		return p.build.logs[i].Text
	}
	return ""
}

// KernelNames returns the names of the kernels.
func (p *Program) KernelNames() ([]string, error) {
	if err := p.use(); err != nil {
		return nil, err
	}
	defer p.handle.done()
	return slices.Clone(p.build.program.KernelNames()), nil
}

// Kernel returns the kernel of that name.
func (p *Program) Kernel(name string) (*Kernel, error) {
	p.mu.RLock()
	k := p.kernels[name]
	p.mu.RUnlock()
	if k != nil && !p.handle.closed.Load() {
		return k, nil
	}
	if err := p.use(); err != nil {
		return nil, err
	}
	defer p.handle.done()
	if names := p.build.program.KernelNames(); !slices.Contains(names, name) {
		return nil, errorf(ErrInvalidKernelName, "there is no kernel named %q; the program has %s", name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kernels[name] == nil {
		k, err := newKernel(p, name)
		if err != nil {
			return nil, fromDriver(err)
		}
		p.kernels[name] = k
	}
	return p.kernels[name], nil
}

// Call is [Kernel.Call] for the kernel of that name.
func (p *Program) Call(kernel string, items Range, args ...any) Command {
	k, err := p.Kernel(kernel)
	if err != nil {
		return Command{err: err}
	}
	return k.Call(items, args...)
}

// MarshalBinary saves the built program, for [Context.BuildBinary].
func (p *Program) MarshalBinary() ([]byte, error) {
	if err := p.use(); err != nil {
		return nil, err
	}
	defer p.handle.done()
	binaries, err := p.build.program.Binaries()
	if err != nil {
		return nil, fromDriver(err)
	}
	return packBinaries(binaries, p.handle.context.devices), nil
}
