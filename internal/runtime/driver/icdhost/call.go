// Package icdhost puts the vendors' OpenCL drivers behind the driver
// interface, without cgo or headers. They need OpenCL 1.2 and a 64-bit system.
//
// Go memory that a call is given stays alive until it returns, and that of a
// command until its event is seen to finish. Go's signal handlers are put back
// after any call in which a driver replaces them.
package icdhost

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// library is a driver, or a loader of drivers.
type library struct {
	address func(function) uintptr // zero if it lacks the function
}

// object is a handle of a library's.
type object struct {
	*library
	id uintptr
}

func failure(f function, code int32) error {
	if code == 0 {
		return nil
	}
	return core.Errorf(core.Code(code), "%s: %s", f.name, driver.CodeName(core.Code(code)))
}

//go:uintptrescapes
func (l *library) invoke(f function, args ...uintptr) (uintptr, error) {
	address := l.address(f)
	if address == 0 {
		return 0, core.Errorf(core.InvalidOperation, "the driver lacks %s", f.name)
	}
	result, _, _ := purego.SyscallN(address, args...)
	checkSignals()
	return result, nil
}

// call calls a function that returns an error code.
//
//go:uintptrescapes
func (l *library) call(f function, args ...uintptr) error {
	code, err := l.invoke(f, args...)
	if err != nil {
		return err
	}
	return failure(f, int32(code))
}

// create calls a function whose last parameter, which is left out of args, takes the error code.
//
//go:uintptrescapes
func (l *library) create(f function, args ...uintptr) (object, error) {
	code := heap(int32(0))
	id, err := l.invoke(f, append(args[:len(args):len(args)], address(code))...)
	if err == nil {
		err = failure(f, *code)
	}
	return object{l, id}, err
}

// release gives up a reference; nothing could be done about a failure.
func (o object) release(f function) { _ = o.call(f, o.id) }

// escapes.always is never true, but the compiler cannot know that.
var escapes struct {
	always bool
	value  any
}

// heap returns a copy of a value on the heap, where it never moves.
func heap[T any](value T) *T {
	if escapes.always {
		escapes.value = &value
	}
	return &value
}

// address is for a pointer from heap that is used again after the call.
func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// first returns a slice's address for C, which is nil if it is empty.
func first[T any](s []T) unsafe.Pointer {
	if len(s) == 0 {
		return nil
	}
	return unsafe.Pointer(&s[0])
}

func cString(s string) unsafe.Pointer { return first(append([]byte(s), 0)) }

// query returns a property as a list. keys are the arguments after the object.
func query[T any](o object, f function, keys ...uintptr) ([]T, error) {
	args := func(size, value, sizeOut uintptr) []uintptr {
		return append(append([]uintptr{o.id}, keys...), size, value, sizeOut)
	}
	size := heap(uintptr(0))
	if err := o.call(f, args(0, 0, address(size))...); err != nil || *size == 0 {
		return nil, err
	}
	each := unsafe.Sizeof(*new(T))
	list := *heap(make([]T, (*size+each-1)/each))
	return list, o.call(f, args(*size, address(&list[0]), 0)...)
}

func (o object) text(f function, keys ...uintptr) (string, error) {
	bytes, err := query[byte](o, f, keys...)
	text, _, _ := strings.Cut(string(bytes), "\x00")
	return strings.TrimSpace(text), err
}

// number returns a property of up to 8 bytes.
func (o object) number(f function, keys ...uintptr) (uint64, error) {
	bytes, err := query[byte](o, f, keys...)
	var n uint64
	for i, b := range bytes {
		n |= uint64(b) << (8 * i)
	}
	return n, err
}

// enumerate calls a function that takes a capacity, a list and a count after its keys.
func enumerate[T any](l *library, f function, keys ...uintptr) ([]T, error) {
	count := heap(uint32(0))
	if err := l.call(f, append(slices.Clone(keys), 0, 0, address(count))...); err != nil || *count == 0 {
		return nil, err
	}
	list := *heap(make([]T, *count))
	return list, l.call(f, append(slices.Clone(keys), uintptr(len(list)), address(&list[0]), 0)...)
}
