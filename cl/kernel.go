package cl

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/signature"
)

func init() {
	driver.ParamsOf = func(kernel any) []ir.KernelParam { return kernel.(*Kernel).params }
}

// Kernel is a kernel function. It keeps no arguments, so any number of
// goroutines may call it at once. It lasts until its program is closed.
type Kernel struct {
	program *handle
	name    string
	driver  driver.Kernel
	params  []ir.KernelParam
	slots   []slot

	// block is a struct of all that a call's Command points at, so that making
	// one allocates once.
	block                                        reflect.Type
	usesStart, loansStart, takenStart, dataStart uintptr
	pointers                                     int // parameters that may take a slice
}

// slot is what a kernel knows of one parameter.
type slot struct {
	blank      driver.Arg
	dataOffset int                     // of a long value, within the block's data
	recent     atomic.Pointer[binding] // the Go type that was checked last
}

func newKernel(p *Program, name string) (*Kernel, error) {
	own, err := p.build.program.Kernel(name)
	if err != nil {
		return nil, err
	}
	k := &Kernel{program: p.handle, name: name, driver: own, params: own.Params()}
	k.slots = make([]slot, len(k.params))
	dataSize := 0
	for i := range k.params {
		param, s := &k.params[i], &k.slots[i]
		if param.Kind != ir.ParamImage && param.Kind != ir.ParamSampler {
			s.blank, err = own.Arg(i, nil)
			if err != nil {
				return nil, err
			}
		}
		if param.Kind == ir.ParamBuffer {
			k.pointers++
		}
		if byValue(param) && param.Layout != nil && param.Layout.Size > wordSize {
			s.dataOffset, dataSize = dataSize, dataSize+int(param.Layout.Size)
		}
	}
	k.block = reflect.StructOf([]reflect.StructField{
		{Name: "Args", Type: reflect.ArrayOf(len(k.params), reflect.TypeFor[driver.Arg]())},
		{Name: "Uses", Type: reflect.ArrayOf(len(k.params)+1, reflect.TypeFor[*handle]())},
		{Name: "Loans", Type: reflect.ArrayOf(k.pointers, reflect.TypeFor[loan]())},
		{Name: "Taken", Type: reflect.TypeFor[atomic.Bool]()},
		{Name: "Data", Type: reflect.ArrayOf(dataSize, reflect.TypeFor[byte]())},
	})
	start := func(field int) uintptr { return k.block.Field(field).Offset }
	k.usesStart, k.loansStart, k.takenStart, k.dataStart = start(1), start(2), start(3), start(4)
	return k, nil
}

// Name returns the kernel's name.
func (k *Kernel) Name() string { return k.name }

// String returns the kernel's signature, such as "scale(float a, global float* x)".
func (k *Kernel) String() string { return signature.Of(k.name, k.params) }

// Param is a parameter of a kernel.
type Param struct {
	Name string
	Type string // in OpenCL C, such as "global const float*"
}

// Params returns the kernel's parameters.
func (k *Kernel) Params() []Param {
	params := make([]Param, len(k.params))
	for i := range params {
		params[i] = Param{k.params[i].Name, signature.TypeOf(&k.params[i])}
	}
	return params
}

// KernelInfo is what a kernel allows and needs on one device.
type KernelInfo struct {
	MaxGroupSize  int
	GroupMultiple int   // work-groups are best a multiple of this
	LocalMemory   int64 // bytes for each work-group; a vendor counts the last launch's Local arguments too
	PrivateMemory int64 // bytes for each work-item
}

// Info returns what the kernel allows and needs on a device of its context.
func (k *Kernel) Info(d *Device) (KernelInfo, error) {
	if _, err := k.program.context.deviceIndex(d); err != nil {
		return KernelInfo{}, err
	}
	if err := k.program.use(); err != nil {
		return KernelInfo{}, err
	}
	defer k.program.done()
	info, err := k.driver.Info(d.driver)
	return KernelInfo{int(info.MaxGroupSize), int(info.GroupMultiple), int64(info.LocalMemory), int64(info.PrivateMemory)}, fromDriver(err)
}

// NamedArg is an argument for the parameter of a name.
type NamedArg struct {
	name  string
	value any
}

// Named returns an argument for the parameter of a name.
func Named(name string, value any) NamedArg { return NamedArg{name, value} }

// Call returns the command that runs the kernel over a range. The arguments
// are in the order of the parameters, and may be followed by [Named] ones:
//
//   - For a number, vector or struct: the Go type of the same layout, which is
//     copied now. An int or a float64 also suits any number that can hold it.
//   - For a global or constant pointer: a [*Buffer], a slice, or nil. The CPU
//     device works in the slice itself. Other devices copy it in for each
//     launch, and all of it back unless the pointer is to const. The kernel can
//     reach a slice's length and not its capacity, and cannot write to one that
//     it takes only as const. An empty slice is a null pointer.
//   - For a local pointer: a [Local].
//   - For an image or a sampler: an [*Image] or a [*Sampler].
//
// Elements may be numbers where the pointer is to vectors of them, and the
// reverse. A wrong argument makes the command fail with an [*ArgError], and
// an access outside an argument or a variable with a [*StrayError].
func (k *Kernel) Call(items Range, args ...any) Command {
	c := Command{kernel: k}
	c.items, c.err = items.resolve()
	if c.err == nil {
		c.err = k.bindAll(&c, args)
	}
	if slices.Contains(c.items.Global[:min(c.items.Dims, 3)], 0) {
		c.kernel = nil // OpenCL 1.2 refuses an empty range
	}
	return c
}

func (k *Kernel) bindAll(c *Command, args []any) error {
	if err := k.program.use(); err != nil {
		return err
	}
	defer k.program.done()
	n := len(k.params)
	block := reflect.New(k.block).UnsafePointer()
	c.uses = unsafe.Slice((**handle)(unsafe.Add(block, k.usesStart)), n+1)
	c.uses[n] = k.program
	if n > 0 {
		c.args = unsafe.Slice((*driver.Arg)(block), n)
	}
	if k.pointers > 0 {
		c.loans = unsafe.Slice((*loan)(unsafe.Add(block, k.loansStart)), k.pointers)[:0]
		c.taken = (*atomic.Bool)(unsafe.Add(block, k.takenStart))
	}

	inOrder := slices.IndexFunc(args, func(arg any) bool {
		_, named := arg.(NamedArg)
		return named
	})
	if inOrder < 0 {
		inOrder = len(args)
	}
	if err := k.checkNames(args, inOrder); err != nil {
		return err
	}
	for i := range k.params {
		var err error
		if i < inOrder {
			err = k.bind(c, block, i, args[i])
		} else if j := indexOfName(args[inOrder:], k.params[i].Name); j >= 0 {
			err = k.bind(c, block, i, args[inOrder+j].(NamedArg).value)
		} else {
			err = errors.New("it is missing")
		}
		if err != nil {
			return k.argError(i, err)
		}
	}
	return nil
}

func indexOfName(named []any, name string) int {
	return slices.IndexFunc(named, func(arg any) bool { return arg.(NamedArg).name == name })
}

// checkNames checks that each argument has a parameter of its own.
func (k *Kernel) checkNames(args []any, inOrder int) error {
	if inOrder > len(k.params) {
		return &ArgError{Kernel: k.String(), Err: fmt.Errorf("%d arguments are too many", len(args))}
	}
	for j := inOrder; j < len(args); j++ {
		arg, ok := args[j].(NamedArg)
		if !ok {
			return &ArgError{Kernel: k.String(), Err: fmt.Errorf("argument %d follows a named one, and so needs a name", j+1)}
		}
		i := slices.IndexFunc(k.params, func(p ir.KernelParam) bool { return p.Name == arg.name })
		if i < 0 {
			return &ArgError{k.String(), arg.name, errors.New("there is no such parameter")}
		}
		if i < inOrder || indexOfName(args[inOrder:j], arg.name) >= 0 {
			return k.argError(i, errors.New("it is given twice"))
		}
	}
	return nil
}

func (k *Kernel) argError(index int, err error) error {
	return &ArgError{k.String(), k.params[index].Name, err}
}
