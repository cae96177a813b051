package cpu

import (
	"fmt"
	"strings"
	"testing"
)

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
