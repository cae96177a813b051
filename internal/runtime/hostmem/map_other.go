//go:build !linux

package hostmem

import "math"

// Only Linux has the ICD and generated code. Elsewhere the Go heap will do.

// Limit returns math.MaxUint64: no limit on the process's memory is known.
func Limit() uint64 { return math.MaxUint64 }

func leavesRoom(int, uint64) bool { return true }

func hasSpareMappings() bool { return true }

func spendReserveIfShort() {}

func mapGuarded(size int, _ bool) ([]byte, error) { return make([]byte, size+Align), nil }

func unmap([]byte) {}

func discard(pages []byte) { clear(pages) }
