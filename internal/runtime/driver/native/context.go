package native

import (
	"sync"

	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// release gives up the one reference that the driver holds, which cannot fail.
func release(o *core.Object) { _ = o.Release() }

type deviceContext struct{ core *core.Context }

func (c deviceContext) Release() { release(c.core.Header()) }

func (c deviceContext) NewQueue(d driver.Device, properties core.QueueProperties) (driver.Queue, error) {
	q, err := c.core.NewQueue(d.(device).core, properties)
	return &queue{core: q}, err
}

func (c deviceContext) NewBuffer(flags core.MemFlags, size uint64, host []byte) (driver.Mem, error) {
	m, err := c.core.NewBuffer(flags, size, host)
	return mem{m}, err
}

func (c deviceContext) Borrow(access core.MemFlags, host []byte) (driver.Mem, error) {
	m, err := c.core.Borrow(access, host)
	return mem{m}, err
}

func (c deviceContext) NewImage(flags core.MemFlags, format core.ImageFormat, desc core.ImageDesc, buffer driver.Mem, host []byte) (driver.Mem, error) {
	desc.Buffer = coreMem(buffer)
	m, err := c.core.NewImage(flags, format, desc, host)
	return mem{m}, err
}

func (c deviceContext) ImageFormats() ([]core.ImageFormat, error) { return core.ImageFormats(), nil }

func (c deviceContext) NewSampler(normalized bool, addressing core.Addressing, filter core.Filter) (driver.Object, error) {
	s, err := c.core.NewSampler(normalized, addressing, filter)
	return sampler{s}, err
}

func (c deviceContext) NewUserEvent() (driver.UserEvent, error) {
	e, err := c.core.NewUserEvent()
	return userEvent{e}, err
}

func (c deviceContext) Build(src driver.Source) (driver.Program, []driver.Log, error) {
	var p *core.Program
	var err error
	if src.Binaries != nil {
		p, _, err = c.core.NewProgramFromBinaries(c.core.Devices, src.Binaries)
	} else {
		p, err = c.core.NewProgram(clc.Source{Name: src.Name, Text: src.Text, FS: src.FS})
	}
	if err != nil {
		return nil, nil, err
	}
	built := &program{core: p}
	if src.Unchecked {
		src.Options = "-trefoil-check=off " + src.Options
	}
	err = p.Build(nil, src.Options)
	if err == nil {
		built.names, err = p.KernelNames()
	}
	var logs []driver.Log
	for _, r := range built.records() {
		logs = append(logs, driver.Log{Failed: r.Status == core.BuildError, Text: r.Log, Diagnostics: r.Diagnostics})
	}
	if err != nil {
		built.Release()
		return nil, logs, err
	}
	return built, logs, nil
}

type mem struct{ core *core.Mem }

func coreMem(o driver.Object) *core.Mem {
	m, _ := o.(mem)
	return m.core
}

func (m mem) Release() { release(m.core.Header()) }

func (m mem) Sub(offset, size uint64) (driver.Mem, error) {
	sub, err := m.core.NewSubBuffer(0, offset, size)
	return mem{sub}, err
}

type sampler struct{ core *core.Sampler }

func (s sampler) Release() { release(s.core.Header()) }

type program struct {
	core  *core.Program
	names []string

	mu      sync.Mutex
	kernels []*core.Kernel
}

func (p *program) Release() {
	for _, k := range p.kernels {
		release(k.Header())
	}
	release(p.core.Header())
}

func (p *program) records() []*core.BuildRecord {
	var records []*core.BuildRecord
	for _, d := range p.core.Devices {
		r, _ := p.core.Record(d) // fails only for a device that is not the program's
		records = append(records, r)
	}
	return records
}

func (p *program) KernelNames() []string { return p.names }

func (p *program) Binaries() ([][]byte, error) {
	var binaries [][]byte
	for _, r := range p.records() {
		binaries = append(binaries, r.Binary())
	}
	return binaries, nil
}

func (p *program) Kernel(name string) (driver.Kernel, error) {
	k, err := p.core.NewKernel(name)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels = append(p.kernels, k)
	return kernel{k}, nil
}

type kernel struct{ core *core.Kernel }

func (k kernel) Params() []ir.KernelParam { return k.core.Params }

func (k kernel) Info(d driver.Device) (core.KernelInfo, error) { return k.core.Info(d.(device).core) }

func (k kernel) Arg(index int, o driver.Object) (driver.Arg, error) {
	switch p := &k.core.Params[index]; p.Kind {
	case ir.ParamValue, ir.ParamStruct:
		return k.core.ValueArg(index, make([]byte, p.Layout.Size))
	case ir.ParamLocal:
		return k.core.LocalArg(index, 1)
	case ir.ParamSampler:
		return k.core.SamplerArg(index, o.(sampler).core)
	}
	return k.core.MemArg(index, coreMem(o))
}
