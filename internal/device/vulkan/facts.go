package vulkan

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

const (
	// maxPatterns bounds the compiling that changing strides can cause.
	maxPatterns = 3
	// Loops of up to this many trips gain from being unrolled: k-means in 16 dimensions runs 4 times
	// as fast on an H200. With a limit of 64, one workload is 5 times as slow and takes 7 s to compile.
	maxFewTrips = 16
)

// history is what a kernel's integer arguments have been.
type history struct {
	patterns []uint64 // for each launch that differed, a bit for each of the Strides that was a multiple of four
	// few has, by parameter, the facts of those Bounds that were small at the first launch. The guess is that they
	// will stay as they are. When one changes all are forgotten, so a wrong guess costs only one shader.
	few []uint64
}

// facts returns what a shader may take for granted about some arguments.
func (k *kernel) facts(args []core.Arg) []uint64 {
	facts, pattern := make([]uint64, len(args)), uint64(0)
	for i := range args {
		switch arg := &args[i]; k.params[i].Kind {
		case ir.ParamLocal, ir.ParamSampler:
			facts[i] = arg.Word
		case ir.ParamImage:
			facts[i] = spirv.ImageFact(uint32(arg.Mem.Image.Format.Order), uint32(arg.Mem.Image.Format.Type))
		case ir.ParamValue:
			if k.Strides[i] && arg.Word%4 == 0 {
				pattern |= 1 << i
			}
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	pattern = k.admit(pattern)
	k.noteBounds(k.Bounds, args)
	for i := range facts {
		if k.few[i] != 0 {
			facts[i] = k.few[i]
		} else if pattern>>i&1 != 0 {
			facts[i] = spirv.FourTimes
		}
	}
	return facts
}

// admit returns a pattern, or none if there have been too many.
func (h *history) admit(pattern uint64) uint64 {
	if !slices.Contains(h.patterns, pattern) {
		if len(h.patterns) == maxPatterns {
			return 0
		}
		h.patterns = append(h.patterns, pattern)
	}
	return pattern
}

func (h *history) noteBounds(bounds []bool, args []core.Arg) {
	first := h.few == nil
	if first {
		h.few = make([]uint64, len(args))
	}
	for i := range args {
		fact := uint64(0)
		if bounds[i] && args[i].Word <= maxFewTrips {
			fact = spirv.Exactly(args[i].Word)
		}
		if first {
			h.few[i] = fact
		} else if h.few[i] != 0 && h.few[i] != fact {
			clear(h.few)
		}
	}
}
