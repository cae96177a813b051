package core

import (
	"bytes"
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/ir"
)

// Kernel is a kernel function and its arguments.
type Kernel struct {
	Object
	*ir.Kernel
	Program *Program
	Name    string
	Types   []ir.Type // of the parameters

	code []KernelCode // by the program's devices; nil where it is not built

	mu     sync.Mutex
	args   []Arg
	shared bool // a launch or a clone has args too, so a change needs a copy
}

// NewKernel makes a kernel of a built program.
func (p *Program) NewKernel(name string) (k *Kernel, err error) {
	defer contain(&err, OutOfResources, "preparing kernel "+name)
	p.mu.Lock()
	defer p.mu.Unlock()
	k = &Kernel{Program: p, Name: name, code: make([]KernelCode, len(p.records))}
	built, lacking := 0, 0
	for i, r := range p.records {
		if r.executable == nil {
			continue
		}
		built++
		index := slices.IndexFunc(r.linked.Funcs, func(f *ir.Func) bool { return f.Name == name && f.IsKernel() })
		if index < 0 {
			lacking++
			continue
		}
		f := r.linked.Funcs[index]
		if k.Kernel != nil && !slices.Equal(k.Types, f.Params) {
			return nil, Errorf(InvalidKernelDefinition, "kernel %s has different parameters on different devices", name)
		}
		k.Kernel, k.Types = f.Kernel, f.Params
		k.code[i], err = r.executable.Kernel(index)
		if err != nil {
			return nil, Errorf(CodeOf(err), "kernel %s: %w", name, err)
		}
	}
	switch {
	case built == 0:
		return nil, errNotBuilt()
	case lacking == built:
		return nil, Errorf(InvalidKernelName, "the program has no kernel named %q", name)
	case lacking > 0:
		return nil, Errorf(InvalidKernelDefinition, "kernel %s exists on only some of the program's devices", name)
	}
	k.args = make([]Arg, len(k.Params))
	return k, p.attach(k)
}

// attach makes a new kernel live. The caller holds p.mu.
func (p *Program) attach(k *Kernel) error {
	if err := p.hold(); err != nil {
		return err
	}
	p.kernels++
	k.init(k, InvalidKernel)
	return nil
}

func (k *Kernel) destroy() {
	k.Program.mu.Lock()
	k.Program.kernels--
	k.Program.mu.Unlock()
	k.Program.drop()
}

// Clone makes another kernel with the same arguments.
func (k *Kernel) Clone() (*Kernel, error) {
	clone := &Kernel{Kernel: k.Kernel, Program: k.Program, Name: k.Name, Types: k.Types, code: k.code, args: k.Args(), shared: true}
	k.Program.mu.Lock()
	defer k.Program.mu.Unlock()
	return clone, k.Program.attach(clone)
}

// Args returns the arguments as they are now. The slice must not be changed.
func (k *Kernel) Args() []Arg {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.shared = true
	return k.args
}

func (k *Kernel) codeFor(d *Device) (KernelCode, error) {
	i := indexOfDevice(k.Program.Devices, d)
	if i < 0 || k.code[i] == nil {
		return nil, Errorf(InvalidProgramExecutable, "kernel %s has not been built for %s", k.Name, d.Name)
	}
	return k.code[i], nil
}

// Info returns what the kernel needs and allows on a device, which may be nil
// if the program has only one. LocalMemory includes the arguments set so far.
func (k *Kernel) Info(d *Device) (KernelInfo, error) {
	if d == nil && len(k.Program.Devices) == 1 {
		d = k.Program.Devices[0]
	}
	if d == nil || indexOfDevice(k.Program.Devices, d) < 0 {
		return KernelInfo{}, Errorf(InvalidDevice, "name one of the devices of kernel %s", k.Name)
	}
	code, err := k.codeFor(d)
	if err != nil {
		return KernelInfo{}, &Error{InvalidDevice, err}
	}
	info := code.Info()
	info.LocalMemory = k.localMemory(info, k.Args())
	return info, nil
}

func (k *Kernel) localMemory(info KernelInfo, args []Arg) uint64 {
	const saturated = 1 << 48 // so that absurd sizes cannot wrap the sum
	size := info.LocalMemory
	for i := range args {
		if k.Params[i].Kind == ir.ParamLocal {
			size += min(args[i].Word, saturated)
		}
	}
	return size
}

// SetArg sets an argument made by one of the methods below.
func (k *Kernel) SetArg(index int, arg Arg) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if old := &k.args[index]; old.set && old.Word == arg.Word && old.Mem == arg.Mem && bytes.Equal(old.Bytes, arg.Bytes) {
		return
	}
	if k.shared {
		k.args, k.shared = slices.Clone(k.args), false
	}
	k.args[index] = arg
}

// Param returns the parameter of an index.
func (k *Kernel) Param(index int) (*ir.KernelParam, error) {
	if index < 0 || index >= len(k.Params) {
		return nil, Errorf(InvalidArgIndex, "kernel %s has %d parameters, so none of index %d", k.Name, len(k.Params), index)
	}
	return &k.Params[index], nil
}

func (k *Kernel) argError(code Code, index int, format string, args ...any) error {
	p := &k.Params[index]
	return Errorf(code, "kernel %s, argument %s (%s): "+format, append([]any{k.Name, p.Name, p.TypeName}, args...)...)
}

func (k *Kernel) paramOfKind(index int, what string, kind, otherKind ir.ParamKind) (*ir.KernelParam, error) {
	p, err := k.Param(index)
	if err == nil && p.Kind != kind && p.Kind != otherKind {
		return nil, k.argError(InvalidArgValue, index, "%s does not suit it", what)
	}
	return p, err
}

// ValueArg makes the argument for a number, vector or struct, copying its bytes.
func (k *Kernel) ValueArg(index int, value []byte) (Arg, error) {
	p, err := k.paramOfKind(index, "a value", ir.ParamValue, ir.ParamStruct)
	if err != nil {
		return Arg{}, err
	}
	if int64(len(value)) != p.Layout.Size {
		return Arg{}, k.argError(InvalidArgSize, index, "it has %d bytes, not %d", p.Layout.Size, len(value))
	}
	arg := Arg{set: true}
	if len(value) > 8 {
		arg.Bytes = slices.Clone(value)
		return arg, nil
	}
	for i, b := range value {
		arg.Word |= uint64(b) << (8 * i)
	}
	return arg, nil
}

// MemArg makes the argument for an image or a buffer; a nil buffer is a null pointer.
func (k *Kernel) MemArg(index int, m *Mem) (Arg, error) {
	p, err := k.paramOfKind(index, "a memory object", ir.ParamBuffer, ir.ParamImage)
	switch {
	case err != nil:
	case m == nil && p.Kind == ir.ParamImage:
		err = k.argError(InvalidMemObject, index, "an image cannot be null")
	case m == nil:
	case !m.Alive() || m.Context != k.Program.Context:
		err = k.argError(InvalidMemObject, index, "the memory object has been released, or belongs to another context")
	case p.Kind == ir.ParamBuffer && m.Image != nil:
		err = k.argError(InvalidMemObject, index, "an image is not a buffer")
	case p.Kind == ir.ParamImage && (m.Image == nil || m.Image.Kind != p.Image):
		err = k.argError(InvalidMemObject, index, "the memory object is not an image of that kind")
	case p.Kind == ir.ParamImage && (p.Access == ir.ReadOnly && m.Flags&MemWriteOnly != 0 || p.Access == ir.WriteOnly && m.Flags&MemReadOnly != 0):
		err = k.argError(InvalidArgValue, index, "the image's flags forbid the kernel's access")
	}
	return Arg{Mem: m, set: true}, err
}

// LocalArg makes the argument for a local pointer to size bytes.
func (k *Kernel) LocalArg(index int, size uint64) (Arg, error) {
	_, err := k.paramOfKind(index, "local memory", ir.ParamLocal, ir.ParamLocal)
	if err == nil && size == 0 {
		err = k.argError(InvalidArgSize, index, "local memory cannot be empty")
	}
	return Arg{Word: size, set: true}, err
}

// SamplerArg makes the argument for a sampler.
func (k *Kernel) SamplerArg(index int, s *Sampler) (Arg, error) {
	_, err := k.paramOfKind(index, "a sampler", ir.ParamSampler, ir.ParamSampler)
	if err == nil && (!s.Alive() || s.Context != k.Program.Context) {
		err = k.argError(InvalidSampler, index, "the sampler has been released, or belongs to another context")
	}
	return Arg{Word: s.bits(), set: true}, err
}
