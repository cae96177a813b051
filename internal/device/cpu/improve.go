package cpu

import (
	"slices"
	"sync"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

// improve counts time that a variant has run, on all cores together. As that pays for it, the kernel
// is compiled in the background: for its steady arguments, and then by rival
// strategies, for a trial. It returns a channel that closes when that ends, or nil.
func (k *kernel) improve(v *variant, ran time.Duration) <-chan struct{} {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.history.runTime += ran; k.improved != nil {
		return k.improved
	}
	if step := k.nextImprovement(v); step != nil {
		k.improved = make(chan struct{})
		go step.runAll()
	}
	return k.improved
}

// improvement compiles something without the kernel's lock, and returns what to do next, or nil.
type improvement func() improvement

func (step improvement) runAll() {
	for step != nil {
		step = step()
	}
}

// then finishes an improvement, under the lock.
func (k *kernel) then(install func() *variant) improvement {
	k.mu.Lock()
	defer k.mu.Unlock()
	next := k.nextImprovement(install())
	if next == nil {
		close(k.improved)
		k.improved = nil
	}
	return next
}

// nextImprovement follows every launch, so it allocates only if it finds one.
func (k *kernel) nextImprovement(v *variant) improvement {
	if v.hasSteady || len(k.history.steady) == 0 {
		strategies := v.untried
		if len(strategies) == 0 || !k.history.affords(len(strategies)) {
			return nil
		}
		v.untried = nil
		return func() improvement {
			rivals := k.loadStrategies(v.Variant, strategies)
			return k.then(func() *variant {
				v.trial = newTrial(v.code, rivals)
				return v
			})
		}
	}
	if !k.history.affords(1) {
		return nil
	}
	want := v.Variant
	if want.Known = slices.Concat(v.Known, k.history.steady); k.find(want) != nil {
		return nil
	}
	return func() improvement {
		codes := k.loadStrategies(want, []abi.Strategy{want.Strategy})
		return k.then(func() *variant {
			if len(codes) == 0 {
				k.history.steady = nil
				return v
			}
			better := k.add(want, codes[0])
			better.hasSteady = true
			better.sampled.store(v.sampled.load())
			return better
		})
	}
}

// loadStrategies compiles a variant in several ways at once. Since the kernel
// already has code, it leaves out any that fails.
func (k *kernel) loadStrategies(v abi.Variant, strategies []abi.Strategy) []*machineCode {
	codes := make([]*machineCode, len(strategies))
	var compiling sync.WaitGroup
	for i, strategy := range strategies {
		v.Strategy = strategy
		rival := v
		compiling.Go(func() {
			k.program.device.pool.BorrowCore(func() { codes[i] = k.loadOptional(rival) })
		})
	}
	compiling.Wait()
	return slices.DeleteFunc(codes, func(c *machineCode) bool { return c == nil })
}
