package driver

import (
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/ir"
)

// Package cl sets these, for the module's other packages to reach what its API does not show.
var (
	// ParamsOf returns the parameters of a *cl.Kernel, with their layouts.
	ParamsOf func(kernel any) []ir.KernelParam

	// WithGL returns the flag of a *cl.Buffer or *cl.Image that makes commands refuse it.
	WithGL func(shared any) *atomic.Bool
)
