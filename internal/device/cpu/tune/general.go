package tune

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

// Generalise returns the facts of general code for a launch, which hold for many others too. Such code allows
// any offset. Unless the kernel is flat it reads the group's size when it runs, and assumes only a bound:
// the next power of four, so that few codes serve all sizes.
//
//	groups of 100 x 3   =>   groups of up to 256 x 4
func Generalise(facts abi.Facts, isFlat bool) abi.Facts {
	facts.Aligned = [3]bool{}
	if !isFlat {
		facts.LocalIsBound = true
		for dim, size := range facts.Local {
			bound := int32(1)
			for bound < size {
				bound *= 4
			}
			facts.Local[dim] = bound
		}
	}
	return facts
}

// findGeneral returns a kind with general code that is right for a launch, or nil. Its bounds may be larger than they need be.
func (t *Tuner) findGeneral(v abi.Variant) *kind {
	least := Generalise(v.Facts, t.isFlat)
	for _, k := range t.kinds {
		facts := least
		for dim, bound := range k.Local {
			if facts.LocalIsBound {
				facts.Local[dim] = max(facts.Local[dim], bound)
			}
		}
		if k.stage != awaited && k.Facts == facts && slices.Equal(k.Known, v.Known) {
			return k
		}
	}
	return nil
}
