package cpu

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/interp"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// With Config.InterpretVectors, the interpreter takes the place of the machine back end and of the
// processor. All else is as usual: the variants, the threads' workspaces and the way that work is divided.
// So a test that gets a wrong result from machine code can find out which side of the vector IR is at fault.

// decodeVectorIR readies a module from the vectoriser to be called as machine code would be.
func (k *kernel) decodeVectorIR(m *ir.Module) (_ *interp.Vectorised, err error) {
	defer pass.Catch(&err)
	if k.program.opts.FlushDenormals {
		m = flushDenormals(m, k.index)
	}
	return interp.DecodeVectorised(m, k.index)
}
