// Package vk binds the system's Vulkan loader, without cgo. Names are Vulkan's
// less their prefix, and commands take no allocation callbacks. Call Load first.
//
// Pointers given to a command may point into Go's heap: they stay alive and in
// place until it returns, and Vulkan keeps none of them.
package vk

//go:generate go run ../../../tools/bindgen vk

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

type command struct {
	name    string
	address uintptr
}

// ErrNoLoader is Load's error on a system without Vulkan 1.2.
var ErrNoLoader = errors.New("no Vulkan 1.2 loader is installed")

// Load finds the commands, the first time that it is called.
var Load = sync.OnceValue(func() error {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		return ErrNoLoader
	}
	lookUp, err := openLoader()
	for i := 0; err == nil && i < len(commands); i++ {
		commands[i].address, err = lookUp(commands[i].name)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoLoader, err)
	}
	return nil
})

// Version returns an API version as Vulkan numbers it.
func Version(major, minor uint32) uint32 { return major<<22 | minor<<12 }

// Result is a command's status.
type Result int32

func (r Result) Error() string {
	switch r {
	case ErrorOutOfHostMemory:
		return "Vulkan is out of host memory"
	case ErrorOutOfDeviceMemory, ErrorTooManyObjects:
		return "the Vulkan device is out of memory"
	case ErrorDeviceLost:
		return "the Vulkan device is lost, as happens when a kernel runs for too long, or an unchecked one accesses memory out of bounds"
	}
	return fmt.Sprintf("Vulkan error %d", int32(r))
}

// Err returns r if it is a failure, and else nil.
func (r Result) Err() error {
	if r < 0 {
		return r
	}
	return nil
}

// CString returns s with a NUL after it.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString returns the text before the first NUL.
func GoString(text []byte) string {
	for i, c := range text {
		if c == 0 {
			return string(text[:i])
		}
	}
	return string(text)
}

// List calls a command twice, for the length of its answer and for the answer.
func List[T any](query func(count *uint32, items *T) Result) ([]T, error) {
	var count uint32
	if err := query(&count, nil).Err(); err != nil || count == 0 {
		return nil, err
	}
	items := make([]T, count)
	err := query(&count, &items[0]).Err()
	return items[:count], err
}
