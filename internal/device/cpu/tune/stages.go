package tune

// This file moves kinds from stage to stage. Unless a comment says otherwise, the caller holds the lock.

import (
	"slices"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

type stage uint8

// The stages: see the package comment.
const (
	first stage = iota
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
		k.stage, k.best, k.trial = first, k.first, nil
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

// provide returns a kind for a launch that has none: a general one, or a new one that it waits for.
func (t *Tuner) provide(v abi.Variant, waited *time.Duration) (*kind, error) {
	general := t.findGeneral(v)
	keepsChanging := t.compiles >= exactKinds
	if keepsChanging && general != nil {
		if t.ranGeneral < general.best.price(1) {
			return general, nil
		}
		t.ranGeneral = 0 // or one long launch would pay for a compile in each of many tiny ones
	}
	v.Known = slices.Clone(v.Known) // the caller may use its slice again
	var code *Code
	var err error
	if keepsChanging && general == nil {
		code, _ = t.compile(abi.Variant{Facts: Generalise(v.Facts, t.isFlat), Known: v.Known}, true)
	}
	if code == nil {
		code, err = t.compile(v, false)
		if err != nil {
			return nil, err
		}
	}
	t.compiles++
	*waited += code.cost
	k := &kind{Variant: code.variant, first: code, best: code}
	t.kinds = slices.Insert(t.kinds[:min(len(t.kinds), maxKinds-1)], 0, k)
	return k, nil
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
	if k.stage >= onTrial || len(t.background) > 0 || t.ran < k.best.price(compiles) {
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
		t.background = append(t.background, t.host.Start(func() {
			rival := v
			rival.Strategy = strategy
			codes[i], _ = t.compile(rival, true)
			t.mu.Lock()
			defer t.mu.Unlock()
			left--
			if left == 0 {
				t.background = nil
				done(slices.DeleteFunc(codes, func(c *Code) bool { return c == nil }))
			}
		}))
	}
}

// await lets go of the lock until the compiles that are now in the background have ended. It returns how long that took.
func (t *Tuner) await() time.Duration {
	start, waits := t.host.Now(), t.background
	t.mu.Unlock()
	defer t.mu.Lock()
	for _, wait := range waits {
		wait()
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
