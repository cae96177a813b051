package tune

// This file moves kinds from stage to stage. Unless a comment says otherwise, the caller holds the lock.

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

type stage uint8

// The stages: see the package comment.
const (
	awaited stage = iota
	first
	steady
	onTrial
	settled
)

// kind is the code for one kind of launch.
type kind struct {
	abi.Variant
	stage       stage
	first, best *Code
	trial       *Trial  // at the stage onTrial
	sampled     float64 // the size of the last launch that was to be sampled

	wait    Wait  // for its first code
	failure error // of that compile, which leaves it awaited for good
}

// price returns the running time that pays for a number of compiles like this one.
func (c *Code) price(compiles int) time.Duration {
	return runPerCompile * time.Duration(compiles) * c.cost
}

// noteArguments drops from the steady arguments those that a launch changes, and with them the code that assumes them.
func (t *Tuner) noteArguments(argument func(param int) uint64) {
	if !t.hasRun {
		for i, known := range t.steady {
			t.steady[i].Bits = argument(known.Param)
		}
		t.hasRun = true
	}
	before := len(t.steady)
	t.steady = slices.DeleteFunc(t.steady, func(known abi.Known) bool { return argument(known.Param) != known.Bits })
	if len(t.steady) == before {
		return
	}
	t.ran = 0
	for _, k := range t.kinds {
		if k.stage != awaited {
			k.stage, k.best, k.trial = first, k.first, nil
		}
	}
}

func (t *Tuner) find(v abi.Variant) *kind {
	for _, k := range t.kinds {
		if k.Facts == v.Facts && slices.Equal(k.Known, v.Known) {
			return k
		}
	}
	return nil
}

// begin adds a kind, and starts the compile of its first code. If that fails, the kind is dropped again.
func (t *Tuner) begin(v abi.Variant, inBackground bool, compile func() (*Code, error)) *kind {
	k := &kind{Variant: v}
	t.kinds = slices.Insert(t.kinds[:min(len(t.kinds), maxKinds-1)], 0, k)
	work := sync.OnceFunc(func() {
		code, err := compile()
		t.mu.Lock()
		defer t.mu.Unlock()
		if err != nil {
			k.failure, t.kinds = err, slices.DeleteFunc(t.kinds, func(other *kind) bool { return other == k })
			return
		}
		k.Variant, k.stage, k.first, k.best = code.variant, first, code, code
	})
	// The launch does the work itself if it can. Passing it from a C program's thread to another slows a small compile.
	k.wait = func(*atomic.Bool) { work() }
	if inBackground {
		k.wait = t.host.Start(work)
	}
	return k
}

// provide returns a kind for a launch that has none: a general one, or a new one that it must wait for.
func (t *Tuner) provide(v abi.Variant, mayBeCancelled bool) *kind {
	general := t.findGeneral(v)
	keepsChanging := t.compiles >= exactKinds
	if keepsChanging && general != nil {
		if t.ranGeneral < general.best.price(1) {
			return general
		}
		t.ranGeneral = 0 // or one long launch would pay for a compile in each of many tiny ones
	}
	own := abi.Variant{Facts: v.Facts, Known: slices.Clone(v.Known)} // the caller may use its slice again
	t.compiles++
	return t.begin(own, mayBeCancelled, func() (*Code, error) {
		if keepsChanging && general == nil {
			if code, err := t.compile(abi.Variant{Facts: Generalise(own.Facts, t.isFlat), Known: own.Known}, true); err == nil {
				return code, nil
			}
		}
		return t.compile(own, false)
	})
}

// improve takes a kind from first to steady, or from steady to onTrial, if the compiling is paid for.
func (t *Tuner) improve(k *kind) {
	if k.stage == first && len(t.steady) == 0 {
		k.stage = steady
	}
	if k.stage == steady && len(k.best.Rivals) == 0 {
		k.stage = settled
	}
	compiles := 1
	if k.stage == steady {
		compiles = len(k.best.Rivals)
	}
	if k.stage >= onTrial || len(t.improving) > 0 || t.ran < k.best.price(compiles) {
		return
	}
	t.ran -= k.best.price(compiles)
	v, strategies := k.best.variant, k.best.Rivals
	if k.stage == first {
		v.Known, strategies = slices.Concat(v.Known, t.steady), []abi.Strategy{v.Strategy}
	}
	assumed := len(t.steady)
	t.compileInBackground(v, strategies, func(codes []*Code) {
		switch {
		case len(t.steady) != assumed: // an argument has changed meanwhile, so the codes are of no use
		case k.stage == first && len(codes) > 0:
			k.stage, k.best = steady, codes[0]
		case k.stage == first: // the compile failed, so the kind goes on with the code that it has
			k.stage = steady
		case len(codes) > 0:
			k.stage, k.trial = onTrial, newTrial(t.host, k.best, codes)
		default:
			k.stage = settled
		}
		t.improve(k)
	})
}

// compileInBackground compiles a variant by several strategies at once. When the
// last has ended it calls done, under the lock, with the codes of those that succeeded.
func (t *Tuner) compileInBackground(v abi.Variant, strategies []abi.Strategy, done func([]*Code)) {
	codes, left := make([]*Code, len(strategies)), len(strategies)
	for i, strategy := range strategies {
		t.improving = append(t.improving, t.host.Start(func() {
			rival := v
			rival.Strategy = strategy
			codes[i], _ = t.compile(rival, true)
			t.mu.Lock()
			defer t.mu.Unlock()
			left--
			if left == 0 {
				t.improving = nil
				done(slices.DeleteFunc(codes, func(c *Code) bool { return c == nil }))
			}
		}))
	}
}

// await lets go of the lock until some compiles have ended, or the launch is cancelled. It returns how long that took.
func (t *Tuner) await(cancelled *atomic.Bool, waits ...Wait) time.Duration {
	start := t.host.Now()
	t.mu.Unlock()
	defer t.mu.Lock()
	for _, wait := range waits {
		wait(cancelled)
	}
	return t.host.Now() - start
}

// compile needs no lock.
func (t *Tuner) compile(v abi.Variant, optional bool) (*Code, error) {
	start := t.host.Now()
	code, err := t.host.Compile(v, optional)
	if err != nil {
		return nil, err
	}
	code.variant, code.cost = v, t.host.Now()-start
	return code, nil
}
