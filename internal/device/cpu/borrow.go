package cpu

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

// A launch that has no variant of its own may borrow one that is right for it, though slower:
// one made for smaller launches, or a general one, which serves many sizes of work-groups and
// any offset. Once the loans have taken long enough to pay for compiling, the next launch gets its own.

// exactVariants is how many variants a kernel's launches wait for before general ones are made.
// It is enough for all the shapes of group in one non-uniform launch.
const exactVariants = 8

// borrow returns nil if there is no variant to lend, or it is time to compile.
func (l *launch) borrow(want abi.Variant) *variant {
	k, size := l.kernel, l.header.NumGroups
	if k.Flat {
		size = l.Global
	}
	for i, v := range k.variants {
		itemTime, credit := v.itemTime.load(), float64(v.code.compileTime)
		switch {
		case !slices.Equal(v.Known, want.Known):
			continue
		case k.servesGenerally(v.Facts, want.Facts) && k.compiles >= exactVariants: // the next launch is unlikely to be like this one
			credit *= hotRatio
		case !servesLarger(v.Facts, want.Facts), v.Division != want.Division && (itemTime == 0 || l.staysInStep()):
			continue
		}
		expected := itemTime * float64(size[0]) * float64(size[1]) * float64(size[2])
		if float64(k.borrowed.Load())+expected <= credit {
			return k.use(i)
		}
	}
	return nil
}

// servesLarger reports whether code that assumes some facts is right for a launch that differs only in being larger.
func servesLarger(assumed, launch abi.Facts) bool {
	launch.Streaming = launch.Streaming && assumed.Streaming
	if assumed.Division > launch.Division {
		launch.Division, launch.Local = assumed.Division, assumed.Local // which only steers a flat kernel's tiles
		for dim, aligned := range assumed.Aligned {
			launch.Aligned[dim] = launch.Aligned[dim] && aligned
		}
	}
	return assumed == launch
}

// generalise returns facts that hold for many more launches.
func (k *kernel) generalise(facts abi.Facts) abi.Facts {
	facts.Aligned = [3]bool{}
	if !k.Flat {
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

// servesGenerally reports whether some facts are general, and hold for a launch.
func (k *kernel) servesGenerally(assumed, launch abi.Facts) bool {
	general := k.generalise(launch)
	for dim, bound := range assumed.Local {
		if general.LocalIsBound {
			general.Local[dim] = max(general.Local[dim], bound)
		}
	}
	return assumed == general
}

// compileFor gives a launch code that it must wait for, and reports whether that is its own and not general.
func (l *launch) compileFor(want abi.Variant) (v *variant, isOwn bool, err error) {
	k := l.kernel
	want.Known = slices.Clone(want.Known)
	general := abi.Variant{Facts: k.generalise(want.Facts), Known: want.Known}
	hasGeneral := slices.ContainsFunc(k.variants, func(v *variant) bool {
		return k.servesGenerally(v.Facts, want.Facts) && slices.Equal(v.Known, want.Known)
	})
	var code *machineCode
	if k.compiles >= exactVariants && !hasGeneral {
		code = k.loadOptional(general)
	}
	if code == nil {
		if code, err = k.load(want); err != nil {
			return nil, false, err
		}
		v = k.add(want, code)
	} else {
		v = k.add(general, code)
	}
	l.Compiling += uint64(code.compileTime)
	k.compiles++
	k.borrowed.Store(0)
	return v, v.Facts == want.Facts, nil
}
