package glshare

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

// function is the address of a C function that takes integers and pointers.
type function uintptr

//go:uintptrescapes
func (f function) call(args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(f), args...)
	return result
}

// holds calls a function that returns a GLboolean.
func (f function) holds(arg uintptr) bool { return uint8(f.call(arg)) != 0 }

// integer calls a function that stores one integer of up to 64 bits through a last argument.
func (f function) integer(args ...uintptr) uintptr {
	var value uint64
	switch len(args) {
	case 1:
		f.call(args[0], uintptr(unsafe.Pointer(&value)))
	case 2:
		f.call(args[0], args[1], uintptr(unsafe.Pointer(&value)))
	default:
		f.call(args[0], args[1], args[2], uintptr(unsafe.Pointer(&value)))
	}
	return uintptr(value)
}

// discard calls one of the glDelete functions for one name.
func (f function) discard(name uintptr) {
	names := [1]uint32{uint32(name)}
	f.call(1, uintptr(unsafe.Pointer(&names)))
}

// text calls a function that returns a C string, or null.
func (f function) text(args ...uintptr) string {
	address := f.call(args...)
	var text []byte
	for p := *(**byte)(unsafe.Pointer(&address)); p != nil && *p != 0; p = (*byte)(unsafe.Add(unsafe.Pointer(p), 1)) {
		text = append(text, *p)
	}
	return string(text)
}
