package icdhost

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
	"github.com/trefoil/trefoil/internal/runtime/signature"
)

type kernel struct {
	object
	name   string
	params []ir.KernelParam

	mu sync.Mutex // held from setting the arguments to enqueueing
}

// knownOptions parses the options, leaving out those of a vendor's own.
func knownOptions(text string) *options.Options {
	words := slices.DeleteFunc(strings.Split(text, " "), func(word string) bool {
		_, err := options.Parse(word)
		return err != nil && strings.HasPrefix(word, "-") && !strings.ContainsAny(word[1:min(2, len(word))], "DUI")
	})
	if opts, err := options.Parse(strings.Join(words, " ")); err == nil {
		return opts
	}
	return &options.Options{Version: options.CL12}
}

// signaturesOf runs our own front end, since no driver tells the layout of a
// struct. It returns nothing for a source in a vendor's dialect.
func signaturesOf(src driver.Source, opts *options.Options, d device) signatures {
	target := options.Target{
		AddressBits: int(d.Number(opencl.DeviceAddressBits)),
		Extensions:  strings.Fields(d.Text(opencl.DeviceExtensions)),
		Images:      d.Number(opencl.DeviceImageSupport) != 0,
		Features:    d.Features(),
	}
	m, _, err := clc.Source{Name: src.Name, Text: src.Text, FS: src.FS}.Compile(front.Request{Options: opts, Target: target})
	if err != nil {
		return nil
	}
	all := signatures{}
	for _, f := range m.Funcs {
		if f.Kernel != nil {
			all[f.Name] = f.Kernel.Params
		}
	}
	return all
}

func (p *program) newKernel(name string) (*kernel, error) {
	o, err := p.create(clCreateKernel, p.id, uintptr(cString(name)))
	if err != nil {
		return nil, err
	}
	k := &kernel{object: o, name: name}
	k.params, err = k.describe(p.signatures[name])
	if err != nil {
		k.release(clReleaseKernel)
		return nil, fmt.Errorf("the parameters of kernel %s are unknown: %w", name, err)
	}
	return k, nil
}

// describe prefers our front end's parameters, unless the driver saw others,
// as it may when a source tests a vendor's macros.
func (k *kernel) describe(ours []ir.KernelParam) ([]ir.KernelParam, error) {
	n, err := k.number(clGetKernelInfo, opencl.KernelNumArgs)
	if err != nil {
		return nil, err
	}
	params := make([]ir.KernelParam, n)
	for i := range params {
		params[i], err = k.askParam(uintptr(i))
		if theirs := &params[i]; len(ours) == len(params) && (err != nil || agree(theirs, &ours[i])) {
			params[i] = ours[i]
		} else if err != nil {
			return nil, err
		}
	}
	return params, nil
}

func agree(theirs, ours *ir.KernelParam) bool {
	if theirs.Layout == nil || ours.Layout == nil {
		return theirs.Name == ours.Name
	}
	return theirs.Name == ours.Name && theirs.Layout.Scalar == ours.Layout.Scalar && theirs.Layout.Len == ours.Layout.Len
}

var imageKinds = map[string]ir.ImageKind{
	"image1d_t": ir.Image1D, "image1d_buffer_t": ir.Image1DBuffer, "image1d_array_t": ir.Image1DArray,
	"image2d_t": ir.Image2D, "image2d_array_t": ir.Image2DArray, "image3d_t": ir.Image3D,
}

func (k *kernel) askParam(index uintptr) (p ir.KernelParam, err error) {
	number := func(key uintptr) uint64 {
		n, failure := k.number(clGetKernelArgInfo, index, key)
		err = cmp.Or(err, failure)
		return n
	}
	p.Name, _ = k.text(clGetKernelArgInfo, index, opencl.KernelArgName)
	p.TypeName, err = k.text(clGetKernelArgInfo, index, opencl.KernelArgTypeName)
	p.Layout = signature.Builtin(strings.TrimRight(p.TypeName, " *"))
	switch space, access := number(opencl.KernelArgAddressQualifier), number(opencl.KernelArgAccessQualifier)-opencl.KernelArgAccessReadOnly; {
	case p.TypeName == "sampler_t":
		p.Kind = ir.ParamSampler
	case access < 3: // read-only, write-only or read-write
		p.Kind, p.Access = ir.ParamImage, [...]ir.Access{ir.ReadOnly, ir.WriteOnly, ir.ReadWrite}[access]
		p.Image = imageKinds[p.TypeName]
	case space == opencl.KernelArgAddressLocal:
		p.Kind = ir.ParamLocal
	case space != opencl.KernelArgAddressPrivate:
		p.Kind, p.Const = ir.ParamBuffer, space == opencl.KernelArgAddressConstant || number(opencl.KernelArgTypeQualifier)&opencl.KernelArgTypeConst != 0
	}
	return p, err
}

func (k *kernel) Params() []ir.KernelParam { return k.params }

func (k *kernel) Info(d driver.Device) (info core.KernelInfo, err error) {
	number := func(key uintptr) uint64 {
		n, failure := k.number(clGetKernelWorkGroupInfo, d.(device).id, key)
		err = cmp.Or(err, failure)
		return n
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	info = core.KernelInfo{
		MaxGroupSize: number(opencl.KernelWorkGroupSize), GroupMultiple: number(opencl.KernelPreferredWorkGroupSizeMultiple),
		LocalMemory: number(opencl.KernelLocalMemSize), PrivateMemory: number(opencl.KernelPrivateMemSize),
	}
	return info, err
}

// requiredSize returns reqd_work_group_size, or zeros. Some drivers refuse to apply it themselves.
func (k *kernel) requiredSize(d device) []uint64 {
	size, _ := query[uint64](k.object, clGetKernelWorkGroupInfo, d.id, opencl.KernelCompileWorkGroupSize)
	return append(size, 0, 0, 0)
}

func (*kernel) Arg(_ int, o driver.Object) (driver.Arg, error) {
	return driver.Arg{Word: uint64(idOf(o))}, nil
}

// localArgs returns the bytes of local memory that the arguments ask for.
func (k *kernel) localArgs(args []driver.Arg) (size uint64) {
	for i := range args {
		if k.params[i].Kind == ir.ParamLocal {
			size += min(args[i].Word, 1<<48) // so that the sum cannot wrap
		}
	}
	return size
}

func (k *kernel) setArgs(args []driver.Arg) error {
	for i := range args {
		p, arg := &k.params[i], &args[i]
		value, size := unsafe.Pointer(&arg.Word), unsafe.Sizeof(arg.Word)
		switch {
		case p.Kind == ir.ParamLocal:
			value, size = nil, uintptr(arg.Word)
		case arg.Bytes != nil:
			value, size = first(arg.Bytes), uintptr(len(arg.Bytes))
		case p.Kind == ir.ParamValue || p.Kind == ir.ParamStruct:
			size = uintptr(p.Layout.Size)
		}
		if err := k.call(clSetKernelArg, k.id, uintptr(i), size, uintptr(value)); err != nil {
			return fmt.Errorf("kernel %s, argument %s: %w", k.name, p.Name, err)
		}
	}
	return nil
}
