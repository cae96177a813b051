package cpu

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"testing"

	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

type bench struct {
	*core.Context
	queue  *core.Queue
	kernel *core.Kernel
	device *watchedDevice
	host   *spyHost
}

// watchedDevice remembers the last program that it loaded.
type watchedDevice struct {
	core.Backend
	loaded *program
}

func (d *watchedDevice) Load(m *ir.Module, opts core.LoadOptions) (core.Executable, error) {
	e, err := d.Backend.Load(m, opts)
	d.loaded, _ = e.(*program)
	return e, err
}

func newBench(t testing.TB, config Config, source string) bench {
	config.InstructionSet, config.Threads = BestInstructionSet(), cmp.Or(config.Threads, 3)
	return newBenchOn(t, config, source, "")
}

func newBenchOn(t testing.TB, config Config, source, options string) bench {
	watched := &watchedDevice{Backend: New(config)}
	device := core.NewDevice(watched)
	context := must(core.NewContext([]*core.Device{device}, core.ContextOptions{}))
	program := must(context.NewProgram(clc.Source{Name: "k.cl", Text: source}))
	if err := program.Build(nil, options); err != nil {
		t.Fatal(err)
	}
	b := bench{Context: context, queue: must(context.NewQueue(device, 0)), device: watched}
	k := b.loadedKernel()
	b.host = &spyHost{tuningHost: tuningHost{k}, now: tuningHost{}.Now}
	k.newTuner(b.host)
	b.kernel = must(program.NewKernel("k"))
	return b
}

func (b bench) loadedKernel() *kernel {
	return b.device.loaded.kernels[b.device.loaded.module.FuncNamed("k")]
}

func (b bench) ints(count int) *core.Mem { return must(b.NewBuffer(0, uint64(4*count), nil)) }

func (b bench) start(items int, args ...any) *core.Event {
	var list []core.Arg
	for i, arg := range args {
		if m, ok := arg.(*core.Mem); ok {
			list = append(list, must(b.kernel.MemArg(i, m)))
		} else {
			list = append(list, must(b.kernel.ValueArg(i, binary.LittleEndian.AppendUint32(nil, uint32(arg.(int))))))
		}
	}
	return must(b.queue.Launch(b.kernel, list, core.NDRange{Dims: 1, Global: [3]uint64{uint64(items)}}, core.Enqueue{Event: true}))
}

func (b bench) check(t *testing.T, m *core.Mem, want func(i int) int) {
	t.Helper()
	if err := b.queue.Finish(); err != nil {
		t.Fatal(err)
	}
	for i := range int(m.Size / 4) {
		if got := int(binary.LittleEndian.Uint32(m.Host()[4*i:])); got != want(i) {
			t.Fatalf("element %d is %d, want %d", i, got, want(i))
		}
	}
}

func TestAnArgumentThatWasCompiledInMayChange(t *testing.T) {
	b := newBench(t, Config{Steady: true}, "kernel void k(global int *out, int n) { out[get_global_id(0)] = (int)get_global_id(0) / n; }")
	out := b.ints(1000)
	for _, n := range []int{7, 7, 16, 7, 3} {
		b.start(1000, out, n)
		b.check(t, out, func(i int) int { return i / n })
	}
}

func TestOneBufferMayBeTwoArguments(t *testing.T) {
	b := newBench(t, Config{}, "kernel void k(global int *a, global int *b) { int i = get_global_id(0); a[i] = 1; b[i] = 2; a[i] += 10; }")
	first, second := b.ints(100), b.ints(100)
	b.start(100, first, second)
	b.check(t, first, func(int) int { return 11 })
	b.start(100, first, first)
	b.check(t, first, func(int) int { return 12 })
}

func TestTalliesAddToWhatWasThere(t *testing.T) {
	const items, bins = 1 << 18, 64
	b := newBench(t, Config{}, "kernel void k(global int *tally) { int i = get_global_id(0); atomic_add(&tally[i % 64], 2); atomic_dec(tally + 1); }")
	tally := b.ints(bins)
	for launches := 1; launches <= 3; launches++ {
		b.start(items, tally)
		b.check(t, tally, func(i int) int {
			if i == 1 {
				return int(uint32(launches * (2*items/bins - items)))
			}
			return launches * 2 * items / bins
		})
	}
}

func TestGroupsThatTheDeviceChoosesMayKeepChanging(t *testing.T) {
	b := newBench(t, Config{}, "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0) * 1000 + get_local_id(0); }")
	for size := 1; size <= 72; size++ {
		out := b.ints(size)
		b.start(size, out)
		b.check(t, out, func(i int) int { return size*1000 + i })
	}
}

func TestSettings(t *testing.T) {
	for _, test := range []struct{ cpu, threads, problem string }{
		{"interp", "5", ""},
		{"sse", "", `TREFOIL_CPU is "sse", and must be avx512, avx2 or interp`},
		{"", "0", `TREFOIL_THREADS is "0", and must be a number from 1 to 4096`},
	} {
		t.Setenv("TREFOIL_CPU", test.cpu)
		t.Setenv("TREFOIL_THREADS", test.threads)
		config, err := ConfigFromEnvironment()
		if test.problem == "" && (err != nil || config.InstructionSet != Interpreter || config.Threads != 5) ||
			test.problem != "" && (err == nil || err.Error() != test.problem) {
			t.Errorf("%+v: got %+v, %v", test, config, err)
		}
	}
}

func TestContendedAtomicsLoseNothing(t *testing.T) {
	const items = 1 << 14
	b := newBench(t, Config{}, `kernel void k(global int *out) {
		int i = get_global_id(0), seen;
		int mine = atomic_xchg(out, i + 1), wide = atom_xchg((global long *)(out + 4), (long)(i + 1) << 32) >> 32;
		do seen = ((volatile global int *)out)[1]; while (atomic_cmpxchg(out + 1, seen, seen + mine) != seen);
		atomic_add(out + 3, wide);
	}`)
	out := b.ints(6)
	if err := b.start(items, out).Wait(); err != nil {
		t.Fatal(err)
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(out.Host()[4*i:]) }
	// Every value that went in has come out, but for the last.
	if want := uint32(items * (items + 1) / 2); word(0)+word(1) != want || word(5)+word(3) != want {
		t.Errorf("the sums are %d and %d, want %d", word(0)+word(1), word(5)+word(3), want)
	}
}

func TestCombinedLongAtomicsGiveEachADifferentResult(t *testing.T) {
	const items = 1000
	b := newBench(t, Config{}, `kernel void k(global long *shared, global int *out) {
		int i = get_global_id(0);
		if (i % 3 == 0) out[atom_add(shared, 0x180000000L) / 0x180000000L] += 1;
		atom_min(shared + 1, -((long)i << 33));
		atom_xor(shared + 2, 1L << i % 64);
	}`)
	shared, out := b.ints(6), b.ints(items)
	clear(shared.Host())
	clear(out.Host())
	b.start(items, shared, out)
	b.check(t, out, func(i int) int { return min(max((items+2)/3-i, 0), 1) })
	for i, want := range []int64{(items + 2) / 3 * 0x180000000, -(items - 1) << 33, -1 << (items % 64)} {
		if got := int64(binary.LittleEndian.Uint64(shared.Host()[8*i:])); got != want {
			t.Errorf("counter %d is %#x, want %#x", i, got, want)
		}
	}
}

func TestProfilingLeavesOutCompiling(t *testing.T) {
	needMachineCode(t)
	b := newBench(t, Config{Threads: 1}, "kernel void k(global int *out) { out[get_global_id(0)] = 1; }")
	b.queue = must(b.NewQueue(b.queue.Device, core.QueueProfiling))
	event := b.start(8, b.ints(8))
	if err := event.Wait(); err != nil {
		t.Fatal(err)
	}
	compiling := uint64(b.host.firstCompile)
	_, submitted, started, ended, err := event.Times()
	if err != nil || started < submitted+compiling || ended < started {
		t.Errorf("submitted at %d, started at %d and ended at %d, with %d ns of compiling; %v", submitted, started, ended, compiling, err)
	}
}

func TestAMatrixProductTakesItsTilesDownward(t *testing.T) {
	const n = 100
	b := newBench(t, Config{}, `kernel void k(global int *out, global int *ones, int n) {
		int x = get_global_id(0), y = get_global_id(1), sum = 0;
		for (int k = 0; k < n; k++) sum += (y + k) * ones[k * n + x];
		out[y * n + x] += sum + x;
	}`)
	out, ones := b.ints(n*n), b.ints(n*n)
	for i := range n * n {
		binary.LittleEndian.PutUint32(ones.Host()[4*i:], 1)
	}
	args := []core.Arg{must(b.kernel.MemArg(0, out)), must(b.kernel.MemArg(1, ones)), must(b.kernel.ValueArg(2, []byte{n, 0, 0, 0}))}
	must(b.queue.Launch(b.kernel, args, core.NDRange{Dims: 2, Global: [3]uint64{n, n}}, core.Enqueue{}))
	b.check(t, out, func(i int) int { return i/n*n + n*(n-1)/2 + i%n })
	if codes, _ := b.host.compiled(); BestInstructionSet() != Interpreter && codes[0].order[0] != 1 {
		t.Errorf("the dimensions are taken in the order %v", codes[0].order)
	}
}

func TestALaunchLeavesOutOnlyWorkItemsWithNoWork(t *testing.T) {
	const size, offset = 100, 10
	for _, test := range []struct {
		body string
		n    int
		runs uint64
	}{
		{"if (i < n) WORK", 50, 40},
		{"if (i <= n) WORK", 50, 41},
		{"if (i >= n) return; WORK", 50, 40},
		{"if (i > 2 * n - 1) return; WORK", 20, 30},
		{"if (i > 20 && i < n) WORK", 50, 40},
		{"if (i < 20 || i >= n) return; if (get_global_id(0) < 30) WORK", 50, 20},
		{"if (i < n) WORK", 5, 0},
		{"if (i < n) WORK", -1, 0},
		{"if (i <= (uint)n) WORK", -1, size},
		{"if (get_global_id(0) <= n) WORK", -1, size},
		{"if ((char)(3 * i) < n) WORK", 0, size},
		{"if (i < n || i == 70) WORK", 50, size},
		{"if (i < n) WORK else out[i - 10] = 1;", 50, size},
		{"if (i < n) out[i - 10] = 1; WORK", 50, size},
		{"if (n > 60) { if (i >= n) return; } WORK", 50, size},
		{"WORK if (i >= n) return; out[i - 10]++;", 50, size},
	} {
		source := "#define WORK out[i - 10] += i;\nkernel void k(global int *out, int n) { int i = get_global_id(0); " + test.body + " }"
		var results [2][]byte
		for i, set := range []InstructionSet{Interpreter, BestInstructionSet()} {
			b := newBenchOn(t, Config{InstructionSet: set, Threads: 2}, source, "")
			out := b.ints(size)
			args := []core.Arg{must(b.kernel.MemArg(0, out)), must(b.kernel.ValueArg(1, binary.LittleEndian.AppendUint32(nil, uint32(test.n))))}
			r := core.NDRange{Dims: 1, Global: [3]uint64{size}, Offset: [3]uint64{offset}}
			must(b.queue.Launch(b.kernel, args, r, core.Enqueue{Blocking: true}))
			results[i] = out.Host()
			if runs := b.loadedKernel().limits.Clip(r.Global, r.Offset, func(param int) uint64 { return args[param].Word })[0]; runs != test.runs {
				t.Errorf("%s with %d runs %d work-items, want %d", test.body, test.n, runs, test.runs)
			}
		}
		if !bytes.Equal(results[0], results[1]) {
			t.Errorf("%s with %d differs from the interpreter", test.body, test.n)
		}
	}
}

func TestAFewLongWorkItemsAreSharedAmongThreads(t *testing.T) {
	const items, length = 4, 1000
	b := newBenchOn(t, Config{InstructionSet: BestInstructionSet(), Threads: items}, `kernel void k(global int *out, int n) {
		int sum = 0;
		for (int i = 0; i < n; i++) sum += i * get_global_id(0);
		out[get_global_id(0)] = sum; }`, "")
	out := b.ints(items)
	b.start(items, out, length)
	b.check(t, out, func(i int) int { return i * length * (length - 1) / 2 })
	codes, _ := b.host.compiled()
	for _, code := range codes {
		if code.grain != 1 {
			t.Errorf("a thread takes at least %d work-items", code.grain)
		}
	}
}

func TestGroupsTooNarrowForAVectorBecomeGroupsOfOne(t *testing.T) {
	b := newBench(t, Config{}, "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }")
	for items, size := range map[int]int{3: 3, 2 * 251: 251, 3 * 1009: 1} {
		if BestInstructionSet() == Interpreter && size == 1 {
			size = 3
		}
		out := b.ints(items)
		b.start(items, out)
		b.check(t, out, func(int) int { return size })
	}
}
