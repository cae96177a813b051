// Package link makes a program's module ready for a back end.
package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front/builtins"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/recursion"
)

// Complete defines the built-ins that m calls, but for those that the back end has itself.
// Unless it fails, nothing else is left undefined and no function is recursive.
func Complete(m *ir.Module, isNative func(symbol string) bool) error {
	if err := builtins.Link(m, isNative); err != nil {
		return err
	}
	if missing := slices.DeleteFunc(m.Undefined(), isNative); len(missing) > 0 {
		return fmt.Errorf("undefined reference to '%s'", strings.Join(missing, "', '"))
	}
	return recursion.Remove(m)
}
