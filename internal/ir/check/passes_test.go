package check

import (
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass/passtest"
)

func TestPasses(t *testing.T) {
	passtest.Files(t, func(t *testing.T, m *ir.Module, names []string) string {
		for _, name := range names {
			m = passtest.Apply(t, new(Kernel).passes(newFlattener(m), len(m.Funcs)-1, false), name, m)
		}
		return passtest.Text(m)
	})
}
