package cpu

import (
	"errors"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// optionally runs a compilation that a kernel can do without. Meeting a limit, or
// running out of memory, just ends it. So does a fault of the compiler, except
// with TREFOIL_DEBUG=strict, as in tests, where it panics.
func optionally(compile func() error) {
	if !pass.Debugging("strict") {
		defer func() { _ = recover() }()
	}
	if err := compile(); errors.As(err, new(*pass.Fault)) {
		panic(err)
	}
}

// loadOptional returns nil if it fails.
func (k *kernel) loadOptional(v abi.Variant) (code *machineCode) {
	optionally(func() (err error) {
		code, err = k.load(v)
		return err
	})
	return code
}
