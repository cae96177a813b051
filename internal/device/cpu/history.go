package cpu

import (
	"slices"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// hotRatio is how many times its compile time a kernel must have run, on all cores together,
// before it is compiled again. So that costs at most a fraction of the time already spent.
const hotRatio = 4

// history decides when to compile a kernel for the values of its integer
// arguments. Sizes and counts rarely change, and as constants they let loops
// unroll, divisions become multiplications and strides be known. An argument
// that has once changed is never trusted again, which bounds the recompiling.
type history struct {
	steady      []abi.Known
	seen        bool
	compileTime time.Duration
	runTime     time.Duration // since the last change, less what has paid for compiling
}

// watch picks the arguments that a loop or an expensive operation may depend on.
func (h *history) watch(f *ir.Func) {
	matters := make([]bool, f.Len())
	loopEnd := ir.None
	for v := range f.Len() {
		if f.Op(v) == ir.OpLoop {
			loopEnd = max(loopEnd, f.End(v))
		}
		switch op := f.Op(v); {
		case op >= ir.OpMul && op <= ir.OpRemU, op == ir.OpLoop, op.IsCompare() && v < loopEnd:
			matters[v] = true
		}
	}
	for v := f.Len() - 1; v > 0; v-- {
		if in := f.At(v); in.Op == ir.OpArg && matters[v] && in.Type.IsInt() && !in.Type.IsVector() {
			h.steady = append(h.steady, abi.Known{Param: int(in.Imm)})
		}
		for _, a := range f.Operands(v) {
			matters[a] = matters[a] || matters[v] && !f.Op(v).Reads()
		}
	}
}

// note drops the arguments that a launch changes.
func (h *history) note(args []core.Arg) {
	if !h.seen {
		for i := range h.steady {
			h.steady[i].Bits = args[h.steady[i].Param].Word
		}
		h.seen = true
	}
	before := len(h.steady)
	if h.steady = slices.DeleteFunc(h.steady, func(k abi.Known) bool { return args[k.Param].Word != k.Bits }); len(h.steady) < before {
		h.runTime = 0
	}
}

// affords reports whether the kernel has run long enough to pay for more compiling, and takes the payment.
func (h *history) affords(compiles int) bool {
	price := hotRatio * time.Duration(compiles) * h.compileTime
	if h.runTime < price {
		return false
	}
	h.runTime -= price
	return true
}
