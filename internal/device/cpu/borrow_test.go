package cpu

import (
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

const xorOfCounts = "kernel void k(global int *out, int n) { for (int i = 0; i < n; i++) out[get_global_id(0)] ^= i; }"

// divisionAfter launches a kernel whose code seems to cost compileTime and to run in no time.
// It returns the division of the code that ended the launch.
func (b bench) divisionAfter(t *testing.T, compileTime time.Duration, items int, args ...any) abi.Division {
	k := b.loadedKernel()
	k.mu.Lock()
	k.guess = nil // there is one if the first launch came late
	for _, v := range k.variants {
		v.code.compileTime = compileTime
		v.itemTime.store(1e-9)
		v.sampled.store(float64(items))
	}
	k.mu.Unlock()
	if err := b.start(items, args...).Wait(); err != nil {
		t.Fatal(err)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.variants[0].Division
}

func TestCodeForFewWorkItemsServesMoreUntilTheirOwnWouldPay(t *testing.T) {
	b := newBench(t, Config{}, xorOfCounts)
	out := b.ints(1000)
	b.start(2, out, 4)
	b.check(t, out, func(int) int { return 0 })
	if got := b.divisionAfter(t, time.Hour, 1000, out, 3); got != abi.FewItems {
		t.Errorf("costly code was compiled again, for division %d", got)
	}
	b.check(t, out, func(int) int { return 3 })
	if got := b.divisionAfter(t, 0, 1000, out, 2); got != abi.Fine {
		t.Errorf("code that costs nothing stayed that of division %d", got)
	}
	b.check(t, out, func(int) int { return 2 })
}

func TestALaunchThatProvesLongGivesUpBorrowedCode(t *testing.T) {
	b := newBench(t, Config{}, xorOfCounts)
	out := b.ints(1000)
	b.start(2, out, 4)
	b.check(t, out, func(int) int { return 0 })
	if got := b.divisionAfter(t, time.Nanosecond, 1000, out, 3); got != abi.Fine {
		t.Errorf("the whole launch ran code of division %d", got)
	}
	b.check(t, out, func(int) int { return 3 })
}

func TestWorkItemsThatStayInStepBorrowNoSerialCode(t *testing.T) {
	const items = 8
	b := newBench(t, Config{}, `kernel void k(volatile global int *sums, int n) {
		int i = get_global_id(0);
		sums[i] = 1;
		for (int s = 1; s < n; s *= 2) sums[i] += sums[i ^ s]; }`)
	sums := b.ints(items)
	if err := b.start(1, sums, 1).Wait(); err != nil {
		t.Fatal(err)
	}
	b.divisionAfter(t, time.Hour, items, sums, items)
	b.check(t, sums, func(int) int { return items })
}

const reverseGroups = `kernel void k(global int *out) {
	local int ids[256];
	ids[get_local_id(0)] = get_global_id(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = ids[get_local_size(0) - 1 - get_local_id(0)];
}`

// reverseOneGroup launches a kernel like reverseGroups as if any code had taken compileTime, and returns how often it has been compiled.
func (b bench) reverseOneGroup(t *testing.T, shape [3]uint64, compileTime time.Duration) (compiles int) {
	size := int(shape[0] * shape[1] * shape[2])
	k, out := b.loadedKernel(), b.ints(size)
	k.mu.Lock()
	for _, v := range k.variants {
		v.code.compileTime = compileTime
	}
	k.mu.Unlock()
	args := []core.Arg{must(b.kernel.MemArg(0, out))}
	must(b.queue.Launch(b.kernel, args, core.NDRange{Dims: 3, Global: shape, Local: shape}, core.Enqueue{}))
	b.check(t, out, func(i int) int { return size - 1 - i })
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.compiles
}

func TestEverChangingGroupsShareGeneralCodeUntilTheirOwnWouldPay(t *testing.T) {
	b := newBench(t, Config{}, reverseGroups)
	compiles := 0
	for size := uint64(2); size <= 256; size++ {
		compiles = b.reverseOneGroup(t, [3]uint64{size, 1, 1}, time.Hour)
	}
	if want := exactVariants + 3; compiles != want { // for groups of up to 16, 64 and 256
		t.Errorf("255 sizes took %d compiles, want %d", compiles, want)
	}
	if got := b.reverseOneGroup(t, [3]uint64{100, 1, 1}, 0); got != compiles+1 || b.loadedKernel().variants[0].LocalIsBound {
		t.Errorf("code that costs nothing was not made for the size itself: %d compiles", got)
	}
}

func TestGroupsOfEveryShapeSettleOnGeneralCode(t *testing.T) {
	b := newBench(t, Config{}, `kernel void k(global int *out) {
		local int ids[1024];
		int row = get_local_size(0), plane = row * get_local_size(1);
		int i = get_local_id(0) + get_local_id(1) * row + get_local_id(2) * plane;
		ids[i] = i;
		barrier(CLK_LOCAL_MEM_FENCE);
		out[i] = ids[plane * get_local_size(2) - 1 - i];
	}`)
	launchEach := func() (compiles int) {
		for shape := range 11 * 11 * 11 {
			size := [3]uint64{1 << (10 - shape%11), 1 << (10 - shape/11%11), 1 << (shape / 121)}
			if size[0]*size[1]*size[2] <= 1024 {
				compiles = b.reverseOneGroup(t, size, time.Hour)
			}
		}
		return compiles
	}
	if first, second := launchEach(), launchEach(); first > maxVariants || second != first {
		t.Errorf("%d compiles after launching each shape once, and %d after twice", first, second)
	}
}
