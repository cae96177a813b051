package tune

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

const (
	compileTime = time.Millisecond
	price       = 4 * compileTime // of one compile
)

// rig is a tuner with a host whose clock moves only when something is compiled or run,
// and whose background work is done only when it is waited for. A code's body is its name.
type rig struct {
	*testing.T
	*Tuner
	now       time.Duration
	pending   []func()
	compiled  []string // since the last look
	rivals    []abi.Strategy
	failing   []string // names of code that does not compile
	args      [2]uint64
	cancelled atomic.Bool
}

// newRig watches the parameters named a and b, or the first of them, or neither.
func newRig(t *testing.T, watched int, rivals ...abi.Strategy) *rig {
	r := &rig{T: t, rivals: rivals, args: [2]uint64{7, 9}}
	r.Tuner = New(r, false, []int{0, 1}[:watched])
	return r
}

// name is like "64", "<=256", "64 a=7" or "64 a=7 half-tiles": the group's size, what is known, and the strategy.
func name(v abi.Variant) string {
	text := fmt.Sprint(v.Local[0])
	if v.LocalIsBound {
		text = "<=" + text
	}
	for _, known := range v.Known {
		text += fmt.Sprintf(" %c=%d", 'a'+known.Param, known.Bits)
	}
	return strings.TrimSuffix(text+" "+v.Strategy.String(), " usual")
}

func (r *rig) Now() time.Duration { return r.now }

var errTooLarge = errors.New("too large")

func (r *rig) Compile(v abi.Variant, _ bool) (*Code, error) {
	r.now += compileTime
	r.compiled = append(r.compiled, name(v))
	if slices.Contains(r.failing, name(v)) {
		return nil, errTooLarge
	}
	return &Code{Body: name(v), Rivals: r.rivals}, nil
}

func (r *rig) Start(work func()) Wait {
	once := sync.OnceFunc(work)
	r.pending = append(r.pending, once)
	return func(cancelled *atomic.Bool) {
		if !cancelled.Load() {
			once()
		}
	}
}

// finish does the background work, and any that it starts.
func (r *rig) finish() {
	for i := 0; i < len(r.pending); i++ {
		r.pending[i]()
	}
	r.pending = nil
}

func groupsOf(size int) abi.Variant {
	return abi.Variant{Facts: abi.Facts{Local: [3]int32{int32(size), 1, 1}}}
}

func (r *rig) argument(param int) uint64 { return r.args[param] }

func (r *rig) choose(v abi.Variant, size float64) *Choice {
	r.Helper()
	c, err := r.Choose(v, size, r.argument, &r.cancelled)
	if err != nil {
		r.Fatal(err)
	}
	return &c
}

// launch runs groups of a size for a time, and checks which code they get.
func (r *rig) launch(group int, took time.Duration, want string) *Choice {
	r.Helper()
	c := r.choose(groupsOf(group), 1)
	if c.Code.Body != want {
		r.Errorf("groups of %d run %q, want %q", group, c.Code.Body, want)
	}
	r.Ran(c, took)
	return c
}

// wantCompiled finishes the background work, and checks what has been compiled since the last call.
func (r *rig) wantCompiled(want ...string) {
	r.Helper()
	r.finish()
	if !slices.Equal(r.compiled, want) {
		r.Errorf("compiled %q, want %q", r.compiled, want)
	}
	r.compiled = nil
}

func (r *rig) wantWait(got, want time.Duration) {
	r.Helper()
	if got != want {
		r.Errorf("the launch waited for %v, want %v", got, want)
	}
}

// runTrial runs units through a trial, in which one code is twice as fast as the others. It checks that each unit runs once.
func (r *rig) runTrial(trial *Trial, fastest string) {
	r.Helper()
	var round Round
	next := uint64(0)
	for piece := uint64(1); piece < 100; piece++ {
		stop := next + piece
		err := trial.Run(&round, next, stop, func(code *Code, first, end uint64) error {
			if first != next || end <= first {
				r.Fatalf("ran units %d to %d, after %d", first, end, next)
			}
			unitTime := 2 * time.Microsecond
			if code.Body == fastest {
				unitTime /= 2
			}
			next, r.now = end, r.now+time.Duration(end-first)*unitTime
			return nil
		})
		if err != nil || next != stop {
			r.Fatalf("stopped at unit %d of %d, with %v", next, stop, err)
		}
	}
}

func TestAKindGoesThroughEveryStageAsRunningPaysForIt(t *testing.T) {
	r := newRig(t, 1, abi.HalfTiles, abi.SerialPhases)
	r.wantWait(r.launch(64, price-1, "64").Waited, compileTime)
	r.wantCompiled("64")

	r.launch(64, 1, "64")
	r.wantWait(r.launch(64, 0, "64").Waited, 0) // the compile has not ended
	r.wantCompiled("64 a=7")

	r.launch(64, 2*price-1, "64 a=7")
	r.wantCompiled()
	r.launch(64, 1, "64 a=7")
	r.wantCompiled("64 a=7 half-tiles", "64 a=7 serial-phases")

	r.runTrial(r.launch(64, time.Hour, "64 a=7").Trial, "64 a=7 serial-phases")
	c := r.launch(64, time.Hour, "64 a=7 serial-phases")
	if want := "serial-phases wins; half-tiles 1.00 serial-phases 0.50"; c.Trial != nil || c.Ended.Verdict() != want {
		t.Errorf("the trial is %v and the verdict %q, want none and %q", c.Trial, c.Ended.Verdict(), want)
	}
	r.wantCompiled()
}

func TestOneLongLaunchPaysForSeveralSteps(t *testing.T) {
	r := newRig(t, 1, abi.HalfTiles)
	r.launch(64, 2*price, "64")
	r.wantCompiled("64", "64 a=7", "64 a=7 half-tiles")
}

func TestStagesWithNothingToCompileAreSkipped(t *testing.T) {
	r := newRig(t, 0, abi.HalfTiles)
	r.launch(64, price, "64")
	r.wantCompiled("64", "64 half-tiles")
	r = newRig(t, 0)
	r.launch(64, time.Hour, "64")
	r.wantCompiled("64")
}

func TestAnArgumentThatChangesIsNeverTrustedAgain(t *testing.T) {
	r := newRig(t, 2)
	r.launch(32, price, "32")
	r.wantCompiled("32", "32 a=7 b=9")
	r.launch(64, time.Hour, "64")
	r.wantCompiled("64", "64 a=7 b=9")

	r.args[0] = 8
	r.launch(64, price-1, "64") // the hour no longer counts
	r.args[0] = 7
	r.launch(32, 0, "32")
	r.wantCompiled()
	r.launch(32, 1, "32")
	r.wantCompiled("32 b=9")
	r.launch(32, 0, "32 b=9")
}

func TestCodeIsDroppedIfItsArgumentChangesWhileItIsCompiledOrTried(t *testing.T) {
	r := newRig(t, 2, abi.HalfTiles)
	r.launch(64, price, "64")
	r.args[0]++
	r.launch(64, 0, "64")
	r.wantCompiled("64", "64 a=7 b=9")
	r.launch(64, 2*price, "64")
	r.wantCompiled("64 b=9", "64 b=9 half-tiles")
	r.args[1]++
	if r.launch(64, 0, "64").Trial != nil {
		t.Error("the trial goes on")
	}
}

func TestOnlyTheCompileThatALaunchNeedsMayFailIt(t *testing.T) {
	r := newRig(t, 1, abi.HalfTiles, abi.SerialPhases)
	r.failing = []string{"32", "64 a=7", "64 half-tiles", "16 a=7 half-tiles", "16 a=7 serial-phases"}
	if _, err := r.Choose(groupsOf(32), 1, r.argument, &r.cancelled); err != errTooLarge {
		t.Errorf("a launch with no code gave the error %v", err)
	}
	r.launch(64, time.Hour, "64")
	r.wantCompiled("32", "64", "64 a=7", "64 half-tiles", "64 serial-phases")
	if codes := r.launch(64, 0, "64").Trial.Codes; len(codes) != 2 {
		t.Errorf("%d codes are on trial, want 2", len(codes))
	}
	r.launch(16, 0, "16")
	r.wantCompiled("16", "16 a=7", "16 a=7 half-tiles", "16 a=7 serial-phases")
	if r.launch(16, time.Hour, "16 a=7").Trial != nil {
		t.Error("there is a trial with no rivals")
	}
	r.wantCompiled()
}

func TestACancelledLaunchLeavesItsCompileToTheNext(t *testing.T) {
	r := newRig(t, 1)
	r.launch(32, 0, "32")
	r.cancelled.Store(true)
	if _, err := r.Choose(groupsOf(64), 1, r.argument, &r.cancelled); !errors.Is(err, errCancelled) {
		t.Errorf("a cancelled launch with no code gave the error %v", err)
	}
	c := r.launch(32, 0, "32") // while the other kind's compile goes on
	r.wantWait(c.Waited+r.Expect(c, time.Hour, &r.cancelled), 0)
	r.cancelled.Store(false)
	r.wantWait(r.launch(64, 0, "64").Waited, compileTime)
	r.wantCompiled("32", "64", "32 a=7")
}

func TestALaunchThatCannotBeCancelledCompilesForItself(t *testing.T) {
	r := newRig(t, 0)
	c, err := r.Choose(groupsOf(64), 1, r.argument, nil)
	if err != nil || c.Code.Body != "64" || len(r.pending) > 0 {
		t.Errorf("got %+v and the error %v, with %d compiles in the background", c, err, len(r.pending))
	}
	r.wantWait(c.Waited, compileTime)
}

func TestAFirstLaunchIsSampledAndSoIsAFarLargerOne(t *testing.T) {
	r := newRig(t, 0)
	var sampled []float64
	for _, size := range []float64{10, 10, 319, 320, 320, 10, 10239, 10240} {
		if r.choose(groupsOf(64), size).Sample {
			sampled = append(sampled, size)
		}
	}
	if want := []float64{10, 320, 10240}; !slices.Equal(sampled, want) {
		t.Errorf("sampled %v, want %v", sampled, want)
	}
}

func TestALaunchWaitsForWhatHalfOfItsRemainingTimePaysFor(t *testing.T) {
	for rest, compiles := range map[time.Duration]int{2*price - 2: 0, 2 * price: 1, 4 * price: 2} {
		r := newRig(t, 1, abi.HalfTiles)
		r.wantWait(r.Expect(r.choose(groupsOf(64), 1), rest, &r.cancelled), time.Duration(compiles)*compileTime)
		r.wantCompiled([]string{"64", "64 a=7", "64 a=7 half-tiles"}[:1+compiles]...)
	}
}

func TestALongLaunchGetsItsCodeAfterAnotherKindsCompile(t *testing.T) {
	r := newRig(t, 1)
	r.launch(32, price, "32")
	r.Expect(r.choose(groupsOf(64), 1), 2*price, &r.cancelled)
	r.launch(64, 0, "64 a=7")
}

// keepChanging launches enough kinds for the next to get general code.
func (r *rig) keepChanging() {
	for group := 1; group <= exactKinds; group++ {
		r.launch(group, 0, fmt.Sprint(group))
	}
	r.compiled = nil
}

func TestChangingGroupsShareGeneralCodeUntilThatHasPaidForTheirOwn(t *testing.T) {
	r := newRig(t, 0)
	r.keepChanging()
	for group := exactKinds + 1; group <= 256; group++ {
		r.choose(groupsOf(group), 1)
	}
	r.wantCompiled("<=16", "<=64", "<=256")

	r.launch(5, time.Hour, "5") // a kind's own code pays nothing toward another's
	r.launch(100, price-1, "<=256")
	r.launch(101, 1, "<=256")
	r.wantWait(r.launch(102, 0, "102").Waited, compileTime)
	r.launch(103, 0, "<=256")

	r.wantWait(r.Expect(r.choose(groupsOf(104), 1), 2*price, &r.cancelled), 0)
	r.launch(104, 0, "104")
}

func TestGeneralCodeIsImprovedLikeAnyOther(t *testing.T) {
	r := newRig(t, 1)
	r.keepChanging()
	r.launch(1, price/2, "1")
	r.launch(100, price/2, "<=256")
	r.wantCompiled("<=256", "<=256 a=7")
	r.launch(102, 0, "<=256 a=7")
}

func TestGeneralCodeServesOnlyWhatItIsRightFor(t *testing.T) {
	r := newRig(t, 0)
	r.keepChanging()
	r.failing = []string{"<=1024"}
	r.launch(100, 0, "<=256")
	r.launch(20, 0, "<=256")
	r.launch(257, 0, "257")
	otherFormat := groupsOf(100)
	otherFormat.Known = []abi.Known{{Param: 2, Bits: 1}}
	r.choose(otherFormat, 1)
	r.wantCompiled("<=256", "<=1024", "257", "<=256 c=1")
}

func TestGroupsOfEveryShapeStopCompiling(t *testing.T) {
	r := newRig(t, 0)
	launchEach := func() {
		for shape := range 11 * 11 * 11 {
			local := [3]int32{1 << (10 - shape%11), 1 << (10 - shape/11%11), 1 << (shape / 121)}
			if local[0]*local[1]*local[2] <= 1024 {
				r.choose(abi.Variant{Facts: abi.Facts{Local: local}}, 1)
			}
		}
	}
	launchEach()
	r.compiled = nil
	launchEach()
	r.wantCompiled()
}

func TestTheLeastRecentlyUsedKindGoesFirst(t *testing.T) {
	r := newRig(t, 0)
	r.compiles = -1000 // so that none gets general code
	for group := 1; group <= maxKinds; group++ {
		r.choose(groupsOf(group), 1)
	}
	r.compiled = nil
	for _, group := range []int{1, 100, 1, 3, 2} {
		r.choose(groupsOf(group), 1)
	}
	r.wantCompiled("100", "2")
}

func TestALaunchThatStartsNoCompileAllocatesNothing(t *testing.T) {
	r := newRig(t, 2, abi.HalfTiles)
	r.keepChanging()
	allocations := testing.AllocsPerRun(10, func() {
		for _, group := range [...]int{1, 2, 100} {
			c, _ := r.Choose(groupsOf(group), 1, r.argument, &r.cancelled)
			r.Ran(&c, time.Nanosecond)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
