package safety

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/cl"
)

func identity(i int) int { return i }

func always(n int) func(int) int { return func(int) int { return n } }

// The mistakes here are those that people commonly make, in launches that span many vectors, groups and threads.
func TestCommonMistakes(t *testing.T) {
	const source = `kernel void off_by_one(global int *x, int n) { int i = get_global_id(0); if (i <= n) x[i] = i; }
		kernel void fill(global int *x) { x[get_global_id(0)] = 1; }
		kernel void ahead(global const int *x, global int *out, int by) { int i = get_global_id(0); out[i] = x[i + by]; }
		kernel void pick(global const int *index, global const int *table, global int *out) { int i = get_global_id(0); out[i] = table[index[i]]; }
		kernel void mark(global const int *label, global int *seen) { seen[label[get_global_id(0)]] = 1; }
		kernel void by_fours(global const int *x, global int *out) { int i = get_global_id(0); vstore4(vload4(i, x), i, out); }
		kernel void histogram(global const int *data, global int *bins) { atomic_inc(&bins[(uchar)data[get_global_id(0)]]); }
		typedef struct { int x, y, age; } Body; kernel void grow(global Body *b) { b[get_global_id(0)].age = 1; }
		kernel void route(global int *large, global int *small) { int i = get_global_id(0); (large[i] ? small : large)[i] = 2; }
		__attribute__((noinline)) void wipe(global int *row, int width) { for (int k = 0; k <= width; k++) row[k] = 1; }
		kernel void wipe_rows(global int *m, int width) { wipe(m + get_global_id(0) * width, width); }
		kernel void collect(global int *length) { int i = get_global_id(0), found[40] = {0}; for (int k = 0; k < length[i]; k++) found[k] = i; length[i] = found[i % 40]; }`
	onEachDevice(t, func(f fixture) {
		p := f.build(source)
		x := f.zeros(1000)
		f.expect(p.Call("off_by_one", cl.Global(1024), x, len(x)), "1: write x[1000]")
		f.holds(x, identity)

		x, out := fenced(f, series(600, always(1)), secret), f.zeros(600)
		f.expectAnyIndex(p.Call("ahead", cl.Global(600), x, out, 64), 3, "x")
		f.holds(out, func(i int) int { return min(max(600-64-i, 0), 1) })

		index, out := series(4096, func(i int) int { return i * 37 % 600 }), f.zeros(4096)
		index[3001] = 777
		f.expect(p.Call("pick", cl.Global(4096), index, x, out), "4: read table[777]")
		f.holds(out, func(i int) int { return min(max(i-3001, 3001-i), 1) })

		label, seen := series(256, identity), f.zeros(256)
		label[0] = -1
		f.expect(p.Call("mark", cl.Global(256), label, seen), "5: write seen[-1]")
		f.holds(seen, func(i int) int { return min(i, 1) })

		out = f.zeros(1024)
		f.expect(p.Call("by_fours", cl.Global(256), fenced(f, series(1022, always(1)), secret), out), "6: read x[1020]")
		f.holds(out, func(i int) int { return 1 - i/1020 })

		bins := f.zeros(255)
		f.expect(p.Call("histogram", cl.Global(1<<14), series(1<<14, func(i int) int { return 7 * i }), bins), "7: write bins[255]")
		f.holds(bins, always(1<<14/256))

		type body struct{ X, Y, Age int32 }
		f.expectAnyIndex(p.Call("grow", cl.Global(128).Local(32), fenced(f, make([]body, 100), body{Age: secret})), 8, "b")
		f.expectAnyIndex(p.Call("route", cl.Global(512), series(512, func(i int) int { return i % 3 }), f.zeros(100)), 9, "small")
		f.expect(p.Call("wipe_rows", cl.Global(64), f.zeros(64*50), 50), "10: write m[3200]")

		length := series(256, func(i int) int { return i % 41 })
		length[100] = 41
		f.expect(p.Call("collect", cl.Global(256), length), "12: write found[40]")

		whole := must(cl.NewBufferFrom(f.c, cl.ReadWrite, series(3000, always(2))))
		f.expectAnyIndex(p.Call("fill", cl.Global(1024), must(whole.Sub(1024, 1000))), 2, "x")
		f.holds(f.read(whole), func(i int) int { return map[bool]int{true: 1, false: 2}[i >= 1024 && i < 2024] })
	})
}

// expectAnyIndex is expect for a command that strays at many indices of one object.
func (f fixture) expectAnyIndex(command cl.Command, line int, name string) {
	f.Helper()
	strays := f.strays(command)
	if len(strays) != 1 || strays[0].Line != line || strays[0].Name != name || strays[0].Index < strays[0].Length {
		f.Errorf("got strays %v, want one past the end of %s on line %d", strays, name, line)
	}
}

const fill = `kernel void fill(global int *x) { x[get_global_id(0)] = 1; }`

func TestOtherContextsAreUnharmed(t *testing.T) {
	const size = 256
	table := fmt.Sprintf(`constant int table[] = {%s};
		kernel void look_up(global int *out) { out[get_global_id(0)] = table[get_global_id(0)]; }`, strings.Repeat("2,", size))
	onEachDevice(t, func(f fixture) {
		p, other := f.build(fill), newFixture(f.T, f.device)
		var mine, theirs []*cl.Buffer[int32]
		var tables []*cl.Program
		for range 4 { // so that they lie side by side
			mine = append(mine, must(cl.NewBuffer[int32](f.c, cl.ReadWrite, size)))
			theirs = append(theirs, must(cl.NewBufferFrom(other.c, cl.ReadWrite, series(size, always(2)))))
			tables = append(tables, other.build(table))
		}
		for _, x := range mine {
			f.expectAnyIndex(p.Call("fill", cl.Global(8*size), x), 1, "x")
		}
		for i := range theirs {
			out := f.zeros(size)
			other.expect(tables[i].Call("look_up", cl.Global(size), out))
			f.holds(slices.Concat(out, other.read(theirs[i])), always(2))
		}
	})
}

func TestTheGoHeapIsUnharmed(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		var rows [][]int32
		for range 512 {
			rows = append(rows, make([]int32, 256))
		}
		f.expectAnyIndex(f.build(fill).Call("fill", cl.Global(256*256), rows[256]), 1, "x")
		runtime.GC()
		f.holds(rows[256], always(1))
		f.holds(slices.Concat(slices.Delete(rows, 256, 257)...), always(0))
	})
}

func TestCorrectKernelsAreLeftAlone(t *testing.T) {
	const source = `kernel void smooth(global const int *x, global int *out, int n) {
			int i = get_global_id(0);
			if (i >= n) return;
			out[i] = (i > 0 ? x[i - 1] : 0) + x[i] + (i + 1 < n ? x[i + 1] : 0);
		}
		kernel void from_one(global const int *x, global int *out, int n) {
			int i = get_global_id(0);
			global const int *before = x - 1, *end = x + n, *far = x + i * 1000;
			out[i] = before[i + 1] + end[-1] + (i * 1000 < n ? *far : 0);
		}
		kernel void weigh(global int *x, global const int *weight, global int *copy) {
			int i = get_global_id(0);
			x[i] = i * (weight ? weight[i] : 1);
			if (copy) copy[i] = x[i];
		}`
	onEachDevice(t, func(f fixture) {
		p := f.build(source)
		for _, n := range []int{1, 7, 1001, 1024, 70001} {
			out := f.zeros(n)
			f.expect(p.Call("smooth", cl.Global((n+127)/64*64).Local(64), series(n, always(1)), out, n))
			f.holds(out, func(i int) int { return 1 + min(i, 1) + min(n-1-i, 1) })
		}
		out := f.zeros(3000)
		f.expect(p.Call("from_one", cl.Global(3000), series(3000, always(1)), out, 3000))
		f.holds(out, func(i int) int { return 3 - min(i/3, 1) })
		f.expect(p.Call("weigh", cl.Global(3000), out, nil, nil))
		f.holds(out, identity)
		f.expect(p.Call("weigh", cl.Global(3000), out, series(3000, always(2)), nil))
		f.holds(out, func(i int) int { return 2 * i })
	})
}

func TestStructArguments(t *testing.T) {
	const source = `typedef struct { int n, a[3]; } Options;
		kernel void bounded(global int *x, Options o) { for (int k = 0; k < o.n; k++) x[k] = 1; }
		kernel void indexed(global int *x, Options o) { x[0] = o.a[o.n]; }
		kernel void changed(global int *x, Options o) { o.a[o.n] = 100; x[o.a[0]] = 1; }
		kernel void vector(global int *x, short4 at) { x[at.x] = x[at.w]; }`
	type options struct {
		N int32
		A [3]int32
	}
	onEachDevice(t, func(f fixture) {
		p, x, one := f.build(source), f.zeros(4), cl.Global(1)
		f.expect(p.Call("bounded", one, x, options{N: 4}))
		f.expect(p.Call("bounded", one, x, options{N: 5}), "2: write x[4]")
		f.expect(p.Call("indexed", one, x, options{N: 2}))
		f.expect(p.Call("indexed", one, x, options{N: 3}), "3: read o[4]")
		f.holds(x, func(i int) int { return min(i, 1) })
		f.expect(p.Call("changed", one, x, options{N: 1}))
		f.expect(p.Call("changed", one, x, options{N: 0}), "4: write x[100]")
		f.expect(p.Call("changed", one, x, options{N: 3}), "4: write o[4]")
		f.expect(p.Call("vector", one, x, [4]int16{3, 9, 9, 3}))
		f.expect(p.Call("vector", one, x, [4]int16{3, 9, 9, -1}), "5: read x[-1]")
	})
}

func TestIDsOver32Bits(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		x := f.zeros(64)
		f.expectAnyIndex(f.build(fill).Call("fill", cl.Global(64).Offset(1<<32), x), 1, "x")
		f.holds(x, always(0))
	})
}

// Only a few of the buffer's pages are ever touched.
func TestBuffersOver2GiB(t *testing.T) {
	const size = 1<<31 + 4096
	const source = `kernel void by_long(global char *x, long at) { x[at + get_global_id(0)] = 1; }
		kernel void by_int(global char *x, int at) { x[at] = 1; }
		kernel void by_uint(global char *x, global const uint *at) { x[at[get_global_id(0)]] += 2; }`
	onEachDevice(t, func(f fixture) {
		if f.device.Type != cl.CPU {
			f.Skip("it would take that much of the device's memory")
		}
		p, x := f.build(source), must(cl.NewBuffer[int8](f.c, cl.ReadWrite, size))
		f.expect(p.Call("by_long", cl.Global(64), x, size-64))
		f.expect(p.Call("by_long", cl.Global(64), x, size-63), fmt.Sprintf("1: write x[%d]", size))
		f.expect(p.Call("by_int", cl.Global(1), x, -1<<31), "2: write x[-2147483648]")
		f.expect(p.Call("by_uint", cl.Global(2), x, []uint32{size - 1, size}), fmt.Sprintf("3: read x[%d]", size), fmt.Sprintf("3: write x[%d]", size))
		last := make([]int8, 2)
		f.expect(x.Read(last, size-2))
		if last[0] != 1 || last[1] != 3 {
			f.Errorf("the buffer ends with %d, want 1 and 3", last)
		}
	})
}

// For the work-items that stray, these loops never end. A device may drop such a loop, but then it has proved nothing.
func TestEndlessLoopsProveNothing(t *testing.T) {
	const source = `kernel void reduce(global int *x) { uint k = get_global_id(0); while (k >= 64) k /= get_local_size(1); x[k] = 1; }
		kernel void retry(global int *x) { uint k; do k = get_global_id(0) * get_local_size(1); while (k >= 64); x[k] = 1; }`
	onEachDevice(t, func(f fixture) {
		if f.device.Type != cl.CPU {
			f.Skip("it cannot stop a launch")
		}
		p := f.build(source)
		for _, kernel := range must(p.KernelNames()) {
			for _, offset := range []int{100, 32} {
				ctx, cancel := context.WithTimeout(f.Context(), 30*time.Millisecond)
				if err := f.c.Queue().Run(ctx, p.Call(kernel, cl.Global(64).Offset(offset), f.zeros(64))); err == nil {
					f.Errorf("%s from %d neither strayed nor had to be stopped", kernel, offset)
				}
				cancel()
			}
		}
	})
}
