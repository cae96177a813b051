package cpu

// Package tune tests when code is compiled. These tests check that real results hold across the changes of code.

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// spyHost is a kernel's tune.Host that remembers what it has compiled, and whose clock a test may stop.
type spyHost struct {
	tuningHost
	background sync.WaitGroup

	mu           sync.Mutex
	now          func() time.Duration
	variants     []abi.Variant
	codes        []*machineCode
	firstCompile time.Duration // by the real clock
}

func (h *spyHost) Now() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.now()
}

// setCompileTime makes each compile seem to take a time. If that is none, every step is paid for at once.
func (h *spyHost) setCompileTime(tick time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := h.now()
	h.now = func() time.Duration {
		now += tick
		return now
	}
}

func (h *spyHost) Compile(v abi.Variant, optional bool) (*tune.Code, error) {
	start := time.Now()
	code, err := h.tuningHost.Compile(v, optional)
	if err == nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		if len(h.codes) == 0 {
			h.firstCompile = time.Since(start)
		}
		h.variants, h.codes = append(h.variants, v), append(h.codes, bodyOf(code))
	}
	return code, err
}

func (h *spyHost) Start(work func()) tune.Wait {
	h.background.Add(1)
	return h.tuningHost.Start(func() {
		defer h.background.Done()
		work()
	})
}

// compiled returns all the code so far, and its variants.
func (h *spyHost) compiled() ([]*machineCode, []abi.Variant) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.codes), slices.Clone(h.variants)
}

func (h *spyHost) wantCompiled(t *testing.T, what string, matches func(abi.Variant) bool) {
	t.Helper()
	if _, variants := h.compiled(); !slices.ContainsFunc(variants, matches) {
		t.Errorf("no code was compiled %s: %+v", what, variants)
	}
}

func needMachineCode(t *testing.T) {
	if BestInstructionSet() == Interpreter {
		t.Skip("nothing is compiled on this machine")
	}
}

// sumOfSquares has an argument that is worth knowing, and a divergent loop, which has rival strategies.
const sumOfSquares = `kernel void k(global int *out, int n) {
	int i = get_global_id(0), squares[8];
	for (int j = 0; j < n; j++) squares[j] = j * j;
	for (int j = 0; j < i % 8; j++) out[i] += squares[(i + j) % n];
}`

// addSquares launches sumOfSquares on zeros, and checks the result.
func (b bench) addSquares(t *testing.T, out *core.Mem, n int) {
	t.Helper()
	clear(out.Host())
	b.start(int(out.Size/4), out, n)
	b.check(t, out, func(i int) (sum int) {
		for j := range i % 8 {
			sum += ((i + j) % n) * ((i + j) % n)
		}
		return sum
	})
}

func isRival(v abi.Variant) bool { return v.Strategy != abi.Usual }

func TestResultsHoldAtEveryStageAndWhenAnArgumentChanges(t *testing.T) {
	needMachineCode(t)
	b := newBench(t, Config{Threads: 1}, sumOfSquares)
	b.host.setCompileTime(0)
	out := b.ints(100)
	for _, n := range []int{7, 3} {
		for range 30 {
			b.addSquares(t, out, n)
			b.host.background.Wait()
		}
	}
	b.host.wantCompiled(t, "as a rival for n = 7", func(v abi.Variant) bool { return isRival(v) && slices.Equal(v.Known, []abi.Known{{Param: 1, Bits: 7}}) })
	b.host.wantCompiled(t, "as a rival for any n", func(v abi.Variant) bool { return isRival(v) && len(v.Known) == 0 })
}

func TestResultsHoldWhenALongLaunchChangesItsCodeOnTheWay(t *testing.T) {
	needMachineCode(t)
	b := newBench(t, Config{Threads: 1}, sumOfSquares)
	b.host.setCompileTime(0)
	b.addSquares(t, b.ints(1<<16+5), 7)
	codes, variants := b.host.compiled()
	if i := slices.IndexFunc(variants, func(v abi.Variant) bool { return len(v.Known) > 0 }); i < 0 || codes[i].itemTime.load() == 0 {
		t.Errorf("the launch ran no code for its argument: %+v", variants)
	}
}

func TestResultsHoldWhileStrategiesShareTheFirstLaunch(t *testing.T) {
	needMachineCode(t)
	for _, items := range []int{100, 1<<16 + 5} {
		b := newBench(t, Config{Steady: true, Trials: true}, sumOfSquares)
		b.addSquares(t, b.ints(items), 7)
		b.host.wantCompiled(t, "as a rival", isRival)
	}
}

func TestATrialsLayoutSuitsAllItsCodes(t *testing.T) {
	got := layout{scratch: 200, stackSize: 1, grain: 1, step: [3]uint64{8, 4, 1}, order: [3]int{1, 0, 2}}
	got.accommodate(&layout{scratch: 100, stackSize: 2, grain: 8, step: [3]uint64{32, 1, 1}})
	if want := (layout{scratch: 200, stackSize: 2, grain: 8, step: [3]uint64{32, 4, 1}, order: [3]int{1, 0, 2}}); got != want {
		t.Errorf("the layout is %v, want %v", got, want)
	}
}

func TestWorkItemsThatStayInStepGetNoSerialCode(t *testing.T) {
	const items = 8
	b := newBench(t, Config{}, `kernel void k(volatile global int *sums, int n) {
		int i = get_global_id(0);
		sums[i] = 1;
		for (int s = 1; s < n; s *= 2) sums[i] += sums[i ^ s]; }`)
	sums := b.ints(items)
	b.start(1, sums, 1)
	b.start(items, sums, items)
	b.check(t, sums, func(int) int { return items })
}

const reverseGroups = `kernel void k(global int *out) {
	local int ids[1024];
	int row = get_local_size(0), plane = row * get_local_size(1), size = plane * get_local_size(2);
	int i = get_local_id(0) + get_local_id(1) * row + get_local_id(2) * plane;
	ids[i] = i;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_group_id(0) * row + i] = ids[size - 1 - i];
}`

func TestEverChangingGroupsShareGeneralCode(t *testing.T) {
	needMachineCode(t)
	b := newBench(t, Config{}, reverseGroups)
	b.host.setCompileTime(time.Hour)
	reverse := func(shape [3]uint64) {
		size := int(shape[0] * shape[1] * shape[2])
		out := b.ints(size)
		args := []core.Arg{must(b.kernel.MemArg(0, out))}
		must(b.queue.Launch(b.kernel, args, core.NDRange{Dims: 3, Global: shape, Local: shape}, core.Enqueue{}))
		b.check(t, out, func(i int) int { return size - 1 - i })
	}
	for size := uint64(2); size <= 256; size++ {
		reverse([3]uint64{size, 1, 1})
	}
	if codes, _ := b.host.compiled(); len(codes) != 8+3 { // the first sizes, and groups of up to 16, 64 and 256
		t.Errorf("255 sizes took %d compiles, want 11", len(codes))
	}
	for shape := range 11 * 11 * 11 {
		if size := [3]uint64{1 << (10 - shape%11), 1 << (10 - shape/11%11), 1 << (shape / 121)}; size[0]*size[1]*size[2] <= 1024 {
			reverse(size)
		}
	}
}

func TestOnlyArgumentsThatLoopsOrProductsDependOnAreWorthKnowing(t *testing.T) {
	b := newBench(t, Config{}, `kernel void k(global int *out, int added, int bound, int divisor, int tested, float factor) {
		int x = out[0] + added, sum = 0;
		if (x < tested) for (int i = 0; i < bound; i++) sum = sum / divisor + out[i] * factor;
		out[1] = sum + x; }`)
	got := worthKnowing(b.loadedKernel().Func)
	slices.Sort(got)
	if want := []int{2, 3}; !slices.Equal(got, want) {
		t.Errorf("the parameters are %v, want %v", got, want)
	}
}
