//go:build !linux

package hostmem

// Only Linux has the ICD and generated code. Elsewhere the Go heap will do.

func mapGuarded(size int, _ bool) ([]byte, error) { return make([]byte, size+Align), nil }

func unmap([]byte) {}
