// Package tune decides when a kernel is compiled, and which of its codes a launch runs.
//
// It is told of each launch and of how long that ran, and returns the code to run. Its Host gives it
// a clock, a compiler and a way to work in the background: it knows nothing of machine code or threads.
// It guarantees that a launch gets code whose assumptions hold for it, and that reporting
// a launch allocates nothing unless a compile starts. No compile holds the lock, so a
// launch that waits for one can be cancelled, and one that has its code never waits for another's.
//
// Launches with the same abi.Variant are of one kind. The code for each kind goes through these stages:
//
//	stage     the kind has                         it moves on when
//	(none)    nothing                              a launch arrives
//	awaited   a compile, which launches wait for   the compile ends
//	first     code for any arguments               it has been compiled for the steady arguments
//	steady    code with those as constants         it has been compiled by its rival strategies
//	onTrial   several codes, which share the work  their timings name a winner: see Trial
//	settled   the winner
//
// The events are the tuner's methods: Choose for a launch that arrives, Ran for time that was spent,
// and Expect for time that a long launch is about to spend.
//
// An argument is steady if it has had the same value in every launch. When one changes, all kinds
// go back to their first code. It is never trusted again, which bounds the recompiling.
//
// One rule pays for the compiles that a kernel could do without: it must have run for runPerCompile times as
// long as they will take, and that running time is then spent. So they add at most a fraction to its cost.
//
// When launches keep changing, a new kind gets no code of its own, but shares general code with others: see
// Generalise. The same rule ends that, with only the time spent in general code to pay for the compile.
package tune

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

const (
	// runPerCompile is the price of compiling, in running time on all cores together.
	runPerCompile = 4
	// exactKinds is how many compiles a kernel's launches wait for before they share general code.
	// It is enough for all the shapes of group in one non-uniform launch.
	exactKinds = 8
	// maxKinds is how many a kernel keeps; the least recently used goes first.
	maxKinds = 64
	// SampleRatio is how many times larger a launch must be than the last that was sampled, to be sampled too.
	// The sample is about that fraction of its launch.
	SampleRatio = 32
)

// Host is all that a Tuner needs from outside. Several goroutines may call it at once.
type Host interface {
	// Now reads a clock.
	Now() time.Duration
	// Compile makes code. If it is optional, the tuner ignores its failure.
	Compile(v abi.Variant, optional bool) (*Code, error)
	// Start begins some work in the background, and returns a way to wait for its end.
	Start(work func()) Wait
}

// Wait returns when some work has ended, or soon after a flag, unless it is nil, has become true.
type Wait func(cancelled *atomic.Bool)

var errCancelled = errors.New("the launch was cancelled while it waited for its code")

// Code is the result of one compile.
type Code struct {
	Body   any            // what the host runs
	Rivals []abi.Strategy // other ways to compile the variant, which may be faster

	variant abi.Variant
	cost    time.Duration // how long the compile took, and so how long another like it will
}

// Tuner holds the code of one kernel. Several goroutines may call it at once.
type Tuner struct {
	host   Host
	isFlat bool

	mu         sync.Mutex
	kinds      []*kind // the most recently used first
	steady     []abi.Known
	hasRun     bool          // so the steady arguments have their values
	compiles   int           // that launches have waited for
	ran        time.Duration // unspent, since an argument last changed
	ranGeneral time.Duration // unspent, by launches that had no code of their own
	improving  []Wait        // for each of the compiles that improve code, which are all for one step of one kind
}

// New returns the tuner of a kernel. It watches the parameters whose values would be worth compiling in.
func New(host Host, isFlat bool, watched []int) *Tuner {
	t := &Tuner{host: host, isFlat: isFlat}
	for _, param := range watched {
		t.steady = append(t.steady, abi.Known{Param: param})
	}
	return t
}

// Choice is what a launch is to run.
type Choice struct {
	Code  *Code  // the best so far
	Trial *Trial // if not nil, the launch runs through it, and not Code alone
	// Sample says that the launch is the first of its kind, or far larger than those before. It may be long,
	// and the only one. So the host should time a slice of it, call Expect, and choose again for the rest.
	Sample bool
	Waited time.Duration // for compiling
	Ended  *Trial        // one that this choice has taken the winner of, for a report

	kind     *kind
	isShared bool // the kind is a general one, and not the launch's own
}

// Choose is told that a launch has arrived, with its size in any unit, and returns its code.
// It fails only if there is no code for the launch, and compiling fails or the launch is cancelled first.
// For a launch that cannot be cancelled, the flag may be nil.
func (t *Tuner) Choose(v abi.Variant, size float64, argument func(param int) uint64, cancelled *atomic.Bool) (c Choice, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.noteArguments(argument)
	k := t.find(v)
	if k == nil {
		k = t.provide(v, cancelled != nil)
	}
	if k.stage == awaited {
		c.Waited = t.await(cancelled, k.wait)
	}
	if k.stage == awaited {
		return c, cmp.Or(k.failure, errCancelled)
	}
	c.isShared = k.Facts != v.Facts
	if i := slices.Index(t.kinds, k); i > 0 { // it may have been dropped while the launch waited
		copy(t.kinds[1:], t.kinds[:i])
		t.kinds[0] = k
	}
	if k.stage == onTrial && k.trial.winner.Load() != nil {
		c.Ended = k.trial
		k.stage, k.best, k.trial = settled, k.trial.winner.Load(), nil
	}
	if size >= SampleRatio*k.sampled {
		c.Sample, k.sampled = true, size
	}
	c.Code, c.Trial, c.kind = k.best, k.trial, k
	return c, nil
}

// Ran is told how long a choice has run, on all cores together. It starts any compiling that is now paid for.
func (t *Tuner) Ran(c *Choice, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c.isShared {
		t.ranGeneral += took
	}
	t.ran += took
	t.improve(c.kind)
}

// Expect is told how much longer a launch will take by the clock, as judged by a sample. It waits for
// any compiling that this pays for, and returns how long it waited. The launch should then choose again.
func (t *Tuner) Expect(c *Choice, rest time.Duration, cancelled *atomic.Bool) (waited time.Duration) {
	rest /= 2 // time to come counts for less, since the gain must be made in this launch alone
	t.mu.Lock()
	defer t.mu.Unlock()
	if c.isShared { // code of its own comes before improving the general code
		t.ranGeneral += rest
		return 0
	}
	t.ran += rest
	t.improve(c.kind)
	for len(t.improving) > 0 && !cancelled.Load() {
		waited += t.await(cancelled, t.improving...)
		t.improve(c.kind) // the compile that has ended may have been another kind's, and so have held this one back
	}
	return waited
}
