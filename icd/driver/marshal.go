//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"slices"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/info"
)

// unbounded is the length of host memory whose size the caller does not state:
// more than any allocation, yet too little to wrap an address.
const unbounded = 1 << 46

// hostBytes views the caller's memory; a null pointer gives nil.
func hostBytes(p unsafe.Pointer, size uint64) []byte {
	if p == nil {
		return nil
	}
	return unsafe.Slice((*byte)(p), min(size, unbounded))
}

// maxCopied bounds the caller's memory that goes to the Go heap, where running
// out ends the process. A length past it is a mistake, such as (size_t)-1.
const maxCopied = 1 << 31

// copied returns a copy of the caller's memory.
func copied(bytes []byte) []byte {
	require(len(bytes) < maxCopied, core.OutOfHostMemory, "a length is 2 GiB or more")
	return slices.Clone(bytes)
}

// given returns what a required pointer argument points at.
func given[T any](p *T) T {
	require(p != nil, core.InvalidValue, "a required pointer is null")
	return *p
}

func givenBytes(p unsafe.Pointer, size uint64) []byte {
	require(p != nil, core.InvalidValue, "the pointer to host memory is null")
	return hostBytes(p, size)
}

// store writes an optional result.
func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}

// list views an array that must be null exactly when its length is zero.
func list[T any](n uint32, first *T, invalid core.Code) []T {
	require((n == 0) == (first == nil), invalid, "a list must be null exactly when its length is 0")
	return unsafe.Slice(first, n)
}

func mapped[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i := range from {
		to[i] = convert(from[i])
	}
	return to
}

// storeList answers a call that fills an optional array and reports the full count.
func storeList[T any](items []T, capacity uint32, to *T, count *uint32) {
	if to != nil {
		copy(unsafe.Slice(to, capacity), items)
	}
	store(count, uint32(len(items)))
}

// requireRoom is for lists of new objects, which cannot be cut short.
func requireRoom(n int, capacity uint32, to *handle) {
	require(to == nil || n <= int(capacity), core.InvalidValue, "the array is too short for the new objects")
}

// terminated views words up to the first zero at a multiple of step, without it.
func terminated(first *uint64, step int) []uint64 {
	words := unsafe.Slice(first, unbounded/8)
	n := 0
	for words[n] != 0 {
		n += step
	}
	return words[:n]
}

// readProperties visits the pairs of a property list, which may be null, and
// returns a copy for later queries. accept says whether it knows a pair.
func readProperties(first *uint64, invalid core.Code, accept func(name, value uint64) bool) []uint64 {
	if first == nil {
		return nil
	}
	words := terminated(first, 2)
	var seen []uint64
	for pair := range slices.Chunk(words, 2) {
		require(!slices.Contains(seen, pair[0]), invalid, "a property is given twice")
		require(accept(pair[0], pair[1]), invalid, "a property or its value is unknown")
		seen = append(seen, pair[0])
	}
	return slices.Concat(words, []uint64{0})
}

// callback is a function of the host's that takes an object and the user's data.
type callback struct{ function, data uintptr }

func optionalCallback(function, data uintptr) callback {
	require(function != 0 || data == 0, core.InvalidValue, "user data is given without a callback")
	return callback{function, data}
}

func requiredCallback(function, data uintptr) callback {
	require(function != 0, core.InvalidValue, "the callback is null")
	return callback{function, data}
}

func (c callback) call(h handle) {
	if c.function != 0 {
		C.notify_object(C.uintptr_t(c.function), C.uintptr_t(h), C.uintptr_t(c.data))
	}
}

// answer ends a clGet*Info call with an encoded value.
func answer(encoded []byte, size uint64, value unsafe.Pointer, sizeRet *uint64) {
	require(value == nil || size >= uint64(len(encoded)), core.InvalidValue, "the space for the answer is too small")
	copy(hostBytes(value, size), encoded)
	store(sizeRet, uint64(len(encoded)))
}

func unknownQuery() *core.Error { return refusal(core.InvalidValue, "the query is unknown") }

// encode returns the bytes of values that have the layout of their C types.
func encode[T any](values ...T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(one))
}

type integer interface {
	~int | ~int32 | ~uint32 | ~uint64
}

// word encodes a cl_uint, cl_int or enumeration, and long a cl_ulong, size_t or bit field.
func word[T integer](n T) []byte { return encode(uint32(n)) }
func long[T integer](n T) []byte { return encode(uint64(n)) }

func boolean(b bool) []byte { return word(when(b, 1)) }

func text(s string) []byte { return append([]byte(s), 0) }

// encodeAnswer encodes an answer of package info.
func encodeAnswer(answer any) (encoded []byte) {
	switch answer := answer.(type) {
	case uint32:
		return word(answer)
	case uint64:
		return long(answer)
	case bool:
		return boolean(answer)
	case string:
		return text(answer)
	case []uint64:
		return encode(answer...)
	case []info.Versioned:
		for _, v := range answer {
			var padded [C.CL_NAME_VERSION_MAX_NAME_SIZE]byte
			copy(padded[:len(padded)-1], v.Name)
			encoded = slices.Concat(encoded, word(v.Version), padded[:])
		}
		return encoded
	}
	panic(unknownQuery())
}

// when returns n if the condition holds, and else 0.
func when[T integer](condition bool, n T) T {
	if condition {
		return n
	}
	return 0
}
