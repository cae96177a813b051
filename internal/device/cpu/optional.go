package cpu

import (
	"errors"
	"fmt"

	"github.com/trefoil/trefoil/internal/ir/pass"
)

// optionally runs a compilation that a kernel can do without. Meeting a limit, or running out of memory,
// just ends it with an error. So does a fault of the compiler, except with TREFOIL_DEBUG=strict, as in tests, where it panics.
func optionally(compile func() error) (err error) {
	if !pass.Debugging("strict") {
		defer func() {
			if failure := recover(); failure != nil {
				err = fmt.Errorf("the compiler failed: %v", failure)
			}
		}()
	}
	err = compile()
	if errors.As(err, new(*pass.Fault)) {
		panic(err)
	}
	return err
}
