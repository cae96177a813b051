package cpu

import (
	"errors"
	"fmt"

	"github.com/trefoil/trefoil/internal/ir/pass"
)

// optionally runs a compilation that a kernel can do without. Meeting a limit, or running out of memory,
// just ends it with an error. So does a fault of the compiler, except with TREFOIL_DEBUG=strict, as in tests, where it panics.
func optionally(compile func() error) error {
	if !pass.Debugging("strict") {
		return contained(compile)
	}
	err := compile()
	if errors.As(err, new(*pass.Fault)) {
		panic(err)
	}
	return err
}

// contained turns a panic into an error. Most compiles have goroutines of their own, where it would end the host's process.
func contained(compile func() error) (err error) {
	if !pass.Debugging("panic") {
		defer func() {
			if failure := recover(); failure != nil {
				err = fmt.Errorf("the compiler failed: %v", failure)
			}
		}()
	}
	return compile()
}
