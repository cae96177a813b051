package cpu

import (
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/spmd"
)

const xorOfCounts = "kernel void k(global int *out, int n) { for (int i = 0; i < n; i++) out[get_global_id(0)] ^= i; }"

// divisionAfter launches a kernel whose code seems to cost compileTime and to run in no time.
// It returns the division of the code that ended the launch.
func (b bench) divisionAfter(t *testing.T, compileTime time.Duration, items int, args ...any) spmd.Division {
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
	if got := b.divisionAfter(t, time.Hour, 1000, out, 3); got != spmd.FewItems {
		t.Errorf("costly code was compiled again, for division %d", got)
	}
	b.check(t, out, func(int) int { return 3 })
	if got := b.divisionAfter(t, 0, 1000, out, 2); got != spmd.Fine {
		t.Errorf("code that costs nothing stayed that of division %d", got)
	}
	b.check(t, out, func(int) int { return 2 })
}

func TestALaunchThatProvesLongGivesUpBorrowedCode(t *testing.T) {
	b := newBench(t, Config{}, xorOfCounts)
	out := b.ints(1000)
	b.start(2, out, 4)
	b.check(t, out, func(int) int { return 0 })
	if got := b.divisionAfter(t, time.Nanosecond, 1000, out, 3); got != spmd.Fine {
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
