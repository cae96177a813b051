package cl

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/signature"
)

// Local is the argument for a local pointer: that many elements of type T for
// each work-group, as in cl.Local[float32](256).
type Local[T any] int

func (Local[T]) localElement() reflect.Type { return reflect.TypeFor[T]() }

// Raw is a byte that is exempt from type checks. A buffer, slice or [Local] of
// Raw suits any pointer, and a []Raw of the right length any value.
type Raw byte

// wordSize is the size of the longest value that lies in a driver.Arg itself.
const wordSize = 8

// binding is how values of one Go type become arguments for one parameter.
type binding struct {
	goType reflect.Type
	kind   bindingKind
	size   int // of the value, or of an element
}

type bindingKind uint8

const (
	bindNull bindingKind = iota
	bindValue
	bindRawValue
	bindInt
	bindFloat
	bindLocal
	bindSlice
	bindObject // a pointer to a struct that starts with a *handle
)

func byValue(p *ir.KernelParam) bool { return p.Kind == ir.ParamValue || p.Kind == ir.ParamStruct }

// chooseBinding checks a Go type, which is nil for an untyped nil, against a parameter.
func chooseBinding(p *ir.KernelParam, t reflect.Type) (*binding, error) {
	if byValue(p) && t != nil {
		return valueBinding(p, t)
	}
	var sample any
	if t != nil {
		sample = reflect.Zero(t).Interface()
	}
	wanted := "a value"
	switch p.Kind {
	case ir.ParamBuffer:
		wanted = "a *cl.Buffer or a slice"
		if t == nil {
			return &binding{kind: bindNull}, nil
		} else if b, ok := sample.(AnyBuffer); ok && startsWithMemory(t) {
			return elementBinding(p, t, bindObject, b.element())
		} else if t.Kind() == reflect.Slice {
			return elementBinding(p, t, bindSlice, t.Elem())
		}
	case ir.ParamLocal:
		wanted = "a cl.Local"
		if l, ok := sample.(interface{ localElement() reflect.Type }); ok && t.Kind() == reflect.Int {
			return elementBinding(p, t, bindLocal, l.localElement())
		}
	case ir.ParamImage:
		wanted = "a *cl.Image"
		if t == reflect.TypeFor[*Image]() {
			return &binding{goType: t, kind: bindObject}, nil
		}
	case ir.ParamSampler:
		wanted = "a *cl.Sampler"
		if t == reflect.TypeFor[*Sampler]() {
			return &binding{goType: t, kind: bindObject}, nil
		}
	}
	return nil, fmt.Errorf("it needs %s, not %v", wanted, t)
}

// startsWithMemory tells a *Buffer from a type that has its methods by embedding one.
func startsWithMemory(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct && t.Elem().Field(0).Type == reflect.TypeFor[memory]()
}

func valueBinding(p *ir.KernelParam, t reflect.Type) (*binding, error) {
	b := &binding{t, bindValue, int(t.Size())}
	number := p.Layout != nil && p.Layout.Len == 1 && p.Layout.Scalar != "half" && p.Layout.Scalar != ""
	switch {
	case t == reflect.TypeFor[[]Raw]():
		b.kind = bindRawValue
	case t == reflect.TypeFor[int]() && number:
		b.kind = bindInt
	case t == reflect.TypeFor[float64]() && number && p.Layout.Scalar == "float":
		b.kind = bindFloat
	default:
		return b, signature.CheckValue(t, p.Layout)
	}
	return b, nil
}

func elementBinding(p *ir.KernelParam, t reflect.Type, kind bindingKind, element reflect.Type) (*binding, error) {
	b := &binding{t, kind, int(element.Size())}
	if element == reflect.TypeFor[Raw]() {
		return b, nil
	}
	return b, signature.CheckElement(element, p.Layout)
}

// dataOf returns an interface's data word: the pointer that it holds, or else
// the address of its value. Package reflect would move the value to the heap,
// at the cost of an allocation for each argument.
func dataOf(value any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&value))[1] }

// bind makes a value the argument for a parameter.
func (k *Kernel) bind(c *Command, block unsafe.Pointer, index int, value any) (err error) {
	p, s, arg := &k.params[index], &k.slots[index], &c.args[index]
	b := s.recent.Load()
	if t := reflect.TypeOf(value); b == nil || b.goType != t {
		b, err = chooseBinding(p, t)
		if err != nil {
			return err
		}
		s.recent.Store(b)
	}
	*arg = s.blank
	data := dataOf(value)
	switch b.kind {
	case bindValue:
		return k.setValue(c, block, index, unsafe.Slice((*byte)(data), b.size))
	case bindRawValue:
		return k.setValue(c, block, index, *(*[]byte)(data))
	case bindInt:
		arg.Word, err = convertInt(*(*int)(data), p.Layout)
	case bindFloat:
		x := *(*float64)(data)
		arg.Word = uint64(math.Float32bits(float32(x)))
		if math.IsInf(float64(float32(x)), 0) && !math.IsInf(x, 0) {
			err = fmt.Errorf("%g does not fit in float", x)
		}
	case bindLocal:
		n := *(*int)(data)
		arg.Word = uint64(n * b.size)
		if n < 1 || n > math.MaxInt/b.size {
			err = fmt.Errorf("local memory cannot have %d elements", n)
		}
	case bindSlice:
		if elements := *(*[]byte)(data); len(elements) > 0 { // its length counts elements
			c.loans = append(c.loans, loan{index, unsafe.Slice(&elements[0], len(elements)*b.size)})
		}
	case bindObject:
		if data == nil || *(**handle)(data) == nil {
			return fmt.Errorf("the %v is nil, or was not made by a context", b.goType)
		}
		if p.Kind == ir.ParamImage {
			if err := (*Image)(data).suits(p); err != nil {
				return err
			}
		}
		return k.setObject(c, index, *(**handle)(data))
	}
	return err
}

func (k *Kernel) setValue(c *Command, block unsafe.Pointer, index int, value []byte) error {
	arg, layout := &c.args[index], k.params[index].Layout
	switch {
	case layout == nil: // only the driver knows the size
		arg.Bytes = append([]byte{}, value...)
	case int64(len(value)) != layout.Size:
		return fmt.Errorf("it has %d bytes, not %d", layout.Size, len(value))
	case len(value) > wordSize:
		arg.Bytes = unsafe.Slice((*byte)(unsafe.Add(block, int(k.dataStart)+k.slots[index].dataOffset)), len(value))
		copy(arg.Bytes, value)
	default:
		for i, b := range value {
			arg.Word |= uint64(b) << (8 * i)
		}
	}
	return nil
}

func (k *Kernel) setObject(c *Command, index int, h *handle) (err error) {
	if err := h.useIn(k.program.context); err != nil {
		return unprefixed{err}
	}
	defer h.done()
	c.uses[index] = h
	c.args[index], err = k.driver.Arg(index, h.object)
	if err != nil {
		return unprefixed{fromDriver(err)}
	}
	return nil
}

// unprefixed is an error of this package, within the message of another.
type unprefixed struct{ error }

func (e unprefixed) Error() string { return strings.TrimPrefix(e.error.Error(), "cl: ") }

func (e unprefixed) Unwrap() error { return e.error }

// convertInt returns the bits of n as a number of another type.
func convertInt(n int, to *ir.Layout) (uint64, error) {
	unused := 64 - 8*to.Size
	bits := uint64(n) << unused >> unused
	var fits bool
	switch to.Scalar {
	case "float":
		bits, fits = uint64(math.Float32bits(float32(n))), true
	case "double":
		bits, fits = math.Float64bits(float64(n)), true
	case "char", "short", "int", "long":
		fits = int64(bits)<<unused>>unused == int64(n)
	default:
		fits = n >= 0 && bits == uint64(n)
	}
	if !fits {
		return 0, fmt.Errorf("%d does not fit in %s", n, to.Scalar)
	}
	return bits, nil
}
