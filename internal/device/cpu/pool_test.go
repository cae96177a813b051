package cpu

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// counter is a task that counts how often each unit is run.
type counter []atomic.Int32

func (counter) enter(*thread) error { return nil }

func (counter) leave(*thread) {}

func (c counter) run(_ *thread, first, stop uint64) error {
	for i := first; i < stop; i++ {
		c[i].Add(1)
	}
	return nil
}

func TestEachUnitRunsOnce(t *testing.T) {
	const threads = 5
	p := newPool(threads)
	for _, units := range []uint64{1, 2, 4, 5, 6, 1003} {
		for _, inOrder := range []bool{false, true} {
			runs := make(counter, units)
			j := &job{task: runs, units: units, threads: threads, unitTime: 1e5, cancelled: &atomic.Bool{}, inOrder: inOrder}
			must(p.run(j, &thread{}))
			for i := range runs {
				if n := runs[i].Load(); n != 1 {
					t.Fatalf("unit %d of %d ran %d times", i, units, n)
				}
			}
		}
	}
}

func TestThreadsOfABurstGiveTheirMemoryBack(t *testing.T) {
	const cores = 2
	p := newPool(cores)
	burst := make([]*thread, 100)
	for i := range burst {
		burst[i] = p.takeThread()
		if err := reserve(&burst[i].stack, 1); err != nil {
			t.Fatal(err)
		}
	}
	for _, used := range burst {
		p.returnThread(used)
	}
	kept := slices.DeleteFunc(burst, func(used *thread) bool { return used.stack.Bytes == nil })
	if len(kept) != cores+spareThreads || !slices.Equal(kept, p.threads) {
		t.Errorf("%d threads have a stack, and %d are idle", len(kept), len(p.threads))
	}
}

func TestAGroupMayWaitForAnEarlierOne(t *testing.T) {
	b := newBench(t, Config{}, `kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(global volatile int *out, int launch) {
		int i = get_group_id(0);
		while (i > 0 && out[i - 1] != launch * i) {}
		out[i] = launch * (i + 1);
	}`)
	out := b.ints(200)
	for launch := 1; launch <= 3; launch++ {
		b.start(200, out, launch)
		b.check(t, out, func(i int) int { return launch * (i + 1) })
	}
}

// Time steps over grids of several sizes, back to back or with a pause in which the workers fall asleep.
func BenchmarkTimeSteps(b *testing.B) {
	on := newBench(b, Config{Threads: Cores}, `kernel void k(global float *from, global float *to) {
		int i = get_global_id(0) + 512;
		to[i] = 0.25f * (from[i - 512] + from[i - 1] + from[i + 1] + from[i + 512]);
	}`)
	for _, pause := range []time.Duration{0, 10 * minLinger} {
		for _, cells := range []int{1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24} {
			b.Run(fmt.Sprintf("pause=%v/cells=%d", pause, cells), func(b *testing.B) {
				from, to := on.ints(cells+1024), on.ints(cells+1024)
				var times []time.Duration
				for b.Loop() {
					start := time.Now()
					if err := on.start(cells, from, to).Wait(); err != nil {
						b.Fatal(err)
					}
					times, from, to = append(times, time.Since(start)), to, from
					for end := time.Now().Add(pause); time.Now().Before(end); {
						continue
					}
				}
				slices.Sort(times)
				b.ReportMetric(float64(times[len(times)/2])/1000, "µs/step")
			})
		}
	}
}

// Groups of one work-item share vectors, unless one may spin on another.
func TestOnlyKernelsThatSpinKeepTheirGroupsApart(t *testing.T) {
	called := `#define CALLED __attribute__((noinline))
		CALLED void put(int *to, int x) { *to = x; }
		CALLED int get(int *from) { return *from; }
		CALLED void unlock(global int *p) { atomic_xchg(p, 0); }
		CALLED int poll(global int *p`
	for i := range 40 {
		called += fmt.Sprint(", int unused", i)
	}
	called += ") { return atomic_or(p, 0); }\n"
	for body, spins := range map[string]bool{
		"while (atomic_or(p, 0) != i) {}":                                                       true,
		"while (atomic_cmpxchg(p, 0, 1)) {} p[1]++; atomic_xchg(p, 0);":                         true,
		"for (;;) { if (atomic_add(p, 0) < i) continue; break; }":                               true,
		"bool seen = false; while (!seen) if (*(volatile global int *)p == i) seen = true;":     true,
		"int seen[4] = {0}; for (int j = 0; !seen[n]; j++) seen[j & 3] = atomic_max(p, 0) > i;": true,
		"while (atomic_inc(p)) atomic_dec(p); p[1]++; atomic_dec(p);":                           true,
		"while (atomic_add(p, -1) < 0) atomic_add(p, 1); p[1]++; atomic_add(p, 1);":             true,
		"while (atomic_inc(p)) {} p[1]++; *(volatile global int *)p = 0;":                       true,
		"while (atomic_inc(p)) {} p[1]++; unlock(p);":                                           true,
		"int seen = 0; while (!seen) put(&seen, atomic_or(p, 0));":                              true,
		"int seen = 0; while (!get(&seen)) seen = atomic_or(p, 0);":                             true,
		"while (!poll(p" + strings.Repeat(", 0", 40) + ")) {}":                                  true,
		"do { p[i] = atomic_or(p + n, 0); mem_fence(CLK_GLOBAL_MEM_FENCE); } while (!p[i]);":    true,
		"while (p[n] != i) mem_fence(CLK_GLOBAL_MEM_FENCE);":                                    true,
		"for (int j = 0; j < n; j++) if (p[j] == i && atomic_xchg(p + n, 1) == 0) p[i] = j;":    false,
		"for (int j; (j = atomic_inc(p)) < n;) p[j + 1] = i;":                                   false,
		"for (int j = atomic_xchg(p, i); j < n; j++) p[j + 1] = i;":                             false,
	} {
		b := newBench(t, Config{}, called+"kernel void k(global int *p, int n) { int i = get_global_id(0); "+body+" }")
		if k := b.loadedKernel(); k.Flat == spins {
			t.Errorf("%s: flat is %v", body, k.Flat)
		}
	}
}

func TestGroupsOfOneStayApartIfTheyMayWaitOrAreLarge(t *testing.T) {
	for body, apart := range map[string]bool{
		"while (g && !p[g]) barrier(CLK_GLOBAL_MEM_FENCE);":                         true,
		"while (g && !p[g]) atomic_or(p + n, 0);":                                   true,
		"int t[100000]; for (int i = 0; i < n; i++) t[i] = i * g; p[g] = t[p[0]];":  true,
		"int t[100]; for (int i = 0; i < n; i++) t[i] = p[i]; atomic_add(p, t[g]);": false,
	} {
		k := newBench(t, Config{}, "kernel void k(global int *p, int n) { int g = get_group_id(0); "+body+" p[g + 1] = 1; }").loadedKernel()
		if got := k.ungrouped() == nil; got != apart {
			t.Errorf("%s: apart is %v", body, got)
		}
	}
}
