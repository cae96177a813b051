package confine_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("TREFOIL_DEBUG", os.Getenv("TREFOIL_DEBUG")+",verify,strict"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The kernels in testdata run as two groups of 32, on buffers of 64 elements
// and a tile of 32. in is read-only and holds its indices, and n is 64.
const (
	items   = 64
	prelude = `-cl-std=CL3.0 -w -D "KERNEL(name)=kernel void name(global int *out, global const int *in, local int *tile, int n)"` +
		` -D "I=((int)get_global_id(0))" -D "L=((int)get_local_id(0))"`
)

// spy keeps the module that a device is given.
type spy struct {
	core.Backend
	module *ir.Module
}

func (s *spy) Load(m *ir.Module, opts core.LoadOptions) (core.Executable, error) {
	s.module = m
	return s.Backend.Load(m, opts)
}

func build(t *testing.T, backend core.Backend, name, source string) (*core.Queue, *core.Program) {
	device := core.NewDevice(backend)
	context := must(core.NewContext([]*core.Device{device}, core.ContextOptions{Output: io.Discard}))
	program := must(context.NewProgram(clc.Source{Name: name, Text: source}))
	if err := program.Build(nil, prelude); err != nil {
		t.Fatal(err)
	}
	return must(context.NewQueue(device, 0)), program
}

// strays runs a kernel, and returns the lines of its report.
func strays(t *testing.T, q *core.Queue, k *core.Kernel, r core.NDRange, args ...core.Arg) (lines []string) {
	must(q.Launch(k, args, r, core.Enqueue{}))
	err := q.Finish()
	if report, ok := errors.AsType[*core.StrayError](err); ok {
		for _, s := range report.Strays {
			lines = append(lines, s.String())
		}
	} else if err != nil {
		t.Fatal(err)
	}
	return lines
}

// run gives a kernel two sub-buffers that lie side by side, between bytes that must not change.
func run(t *testing.T, q *core.Queue, k *core.Kernel) (sum int, lines []string) {
	const size = 4 * items
	before := bytes.Repeat([]byte{0x5e}, 4*size)
	for i := range items {
		binary.LittleEndian.PutUint32(before[size+4*i:], 0)
		binary.LittleEndian.PutUint32(before[2*size+4*i:], uint32(i))
	}
	whole, after := must(q.Context.NewBuffer(0, 4*size, nil)), make([]byte, 4*size)
	must(q.WriteBuffer(whole, 0, before, core.Enqueue{})) // so that only the device has it
	out, in := must(whole.NewSubBuffer(0, size, size)), must(whole.NewSubBuffer(core.MemReadOnly, 2*size, size))
	lines = strays(t, q, k, core.NDRange{Dims: 1, Global: [3]uint64{items}, Local: [3]uint64{items / 2}},
		must(k.MemArg(0, out)), must(k.MemArg(1, in)), must(k.LocalArg(2, size/2)), must(k.ValueArg(3, []byte{items, 0, 0, 0})))
	must(q.ReadBuffer(whole, 0, after, core.Enqueue{Blocking: true}))
	if !bytes.Equal(after[:size], before[:size]) || !bytes.Equal(after[2*size:], before[2*size:]) {
		t.Errorf("%s wrote outside out", k.Name)
	}
	for i := range items {
		sum += int(int32(binary.LittleEndian.Uint32(after[size+4*i:])))
	}
	return sum, lines
}

type expectation struct {
	sum   int
	lines [][2]string // where, and some of what follows
}

// expectations reads "// sum N" after a kernel's name, and "// want TEXT" for the line that it
// is on. That is about the kernel that it is in, or the one that "// want(KERNEL) TEXT" names.
func expectations(file, source string) map[string]*expectation {
	all, current := map[string]*expectation{}, ""
	of := func(name string) *expectation {
		all[name] = cmp.Or(all[name], &expectation{})
		return all[name]
	}
	start, want := regexp.MustCompile(`^KERNEL\((\w+)\) \{ // sum (\d+)`), regexp.MustCompile(`^(?:\((\w+)\))? (.*?) ?$`)
	for i, line := range strings.Split(source, "\n") {
		if m := start.FindStringSubmatch(line); m != nil {
			current = m[1]
			of(current).sum = must(strconv.Atoi(m[2]))
		}
		for _, comment := range strings.Split(line, "// want")[1:] {
			m := want.FindStringSubmatch(comment)
			e := of(cmp.Or(m[1], current))
			e.lines = append(e.lines, [2]string{fmt.Sprintf("%s:%d: ", file, i+1), m[2]})
		}
	}
	return all
}

func configs() map[string]cpu.Config {
	best := cpu.BestInstructionSet()
	return map[string]cpu.Config{
		"interpreter":  {},
		"usual":        {InstructionSet: best},
		"avx512":       {InstructionSet: cpu.AVX512, InterpretVectors: true},
		"tiles":        {InstructionSet: best, Vectors: 4, Steady: true},
		"serial":       {InstructionSet: best, Strategy: abi.SerialKernel, Vectors: 2},
		"serial-parts": {InstructionSet: best, Strategy: abi.SerialConstructs, LargeBuffers: true},
		"turns":        {InstructionSet: best, Strategy: abi.ShortTurns, General: true},
	}
}

func TestEachStrayIsStoppedAndReported(t *testing.T) {
	for name, config := range configs() {
		t.Run(name, func(t *testing.T) { testEachStray(t, cpu.New(config)) })
	}
}

func testEachStray(t *testing.T, backend core.Backend) {
	const file = "testdata/strays.cl"
	source := string(must(os.ReadFile(file)))
	wanted := expectations(file, source)
	q, program := build(t, backend, file, source)
	for _, kernel := range must(program.KernelNames()) {
		sum, lines := run(t, q, must(program.NewKernel(kernel)))
		want := wanted[kernel]
		isMissing := func(w [2]string) bool {
			return !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, w[0]) && strings.Contains(line, w[1]) })
		}
		if sum != want.sum || len(lines) != len(want.lines) || slices.ContainsFunc(want.lines, isMissing) {
			t.Errorf("%s:\n got %d and %q\nwant %d and %q", kernel, sum, lines, want.sum, want.lines)
		}
	}
}

func usualLaunch() *confine.Launch {
	return &confine.Launch{
		Dims: 1, Global: [3]uint64{items, 1, 1}, Local: [3]uint64{items / 2, 1, 1}, SubgroupSize: 8,
		Args: []confine.Arg{{Size: 4 * items}, {Size: 4 * items, IsReadOnly: true}, {Size: 2 * items}, {Word: items}},
	}
}

func TestLaunchesProveCommonAccesses(t *testing.T) {
	const file = "testdata/proved.cl"
	device := &spy{Backend: cpu.New(cpu.Config{})}
	_, program := build(t, device, file, string(must(os.ReadFile(file))))
	for _, name := range must(program.KernelNames()) {
		index := device.module.FuncNamed(name)
		k := confine.Analyse(opt.Prepare(device.module, index, opt.Options{KeepsStrays: true}), index)
		if m := k.For(usualLaunch()).Module; m.Funcs[index].Kernel.Sites > 0 {
			t.Errorf("%s has tests:\n%s", name, m.FuncString(m.Funcs[index], true))
		}
		// The proofs are tight: each kernel reaches the last element of some buffer.
		short := usualLaunch()
		short.Args[0].Size, short.Args[1].Size = 4*(items-2), 4*(items-1)
		if k.For(short).Module.Funcs[index].Kernel.Sites == 0 {
			t.Errorf("%s has no test, though its buffers are too short", name)
		}
	}
}

// One kernel meets launches that need different tests, in an order that tries to reuse the wrong ones.
func TestEachLaunchGetsTestsThatSuitIt(t *testing.T) {
	const source = `kernel void k(global int *x, int by) { x[(int)get_global_id(0) + by] = 1; }`
	q, program := build(t, cpu.New(cpu.Config{InstructionSet: cpu.BestInstructionSet()}), "k.cl", source)
	k, shared := must(program.NewKernel("k")), must(q.Context.AllocShared(0, 256, 0))
	buffer := func(flags core.MemFlags, size uint64) core.Arg {
		return must(k.MemArg(0, must(q.Context.NewBuffer(flags, size, nil))))
	}
	type launch struct {
		x    core.Arg
		by   int32
		want string
	}
	launches := []launch{
		{buffer(0, 32), 0, ""},
		{buffer(0, 32), 1, "index 8 (byte 32)"},
		{must(k.SharedArg(0, shared+64)), -16, ""},
		{must(k.SharedArg(0, shared+64)), -17, "index -1 (byte -4) of argument 'x', which has 64 elements"},
		{buffer(0, 35), 0, ""},
		{buffer(0, 35), 1, "index 8 (byte 32)"},
		{buffer(core.MemReadOnly, 32), 0, "read-only memory"},
		{must(k.MemArg(0, nil)), 0, "null pointer"},
	}
	for by := range int32(3000) { // enough that their proofs are given up
		launches = append(launches, launch{must(k.SharedArg(0, shared)), 56 + by, map[bool]string{true: "out of bounds"}[by > 0]})
	}
	for i, l := range append(launches, launches[:8]...) {
		lines := strays(t, q, k, core.NDRange{Dims: 1, Global: [3]uint64{8}}, l.x, must(k.ValueArg(1, binary.LittleEndian.AppendUint32(nil, uint32(l.by)))))
		if got := strings.Join(lines, "\n"); (got == "") != (l.want == "") || !strings.Contains(got, l.want) {
			t.Fatalf("launch %d: got %q, want %q", i, got, l.want)
		}
	}
}

func TestReportsNameTheWorkItem(t *testing.T) {
	for name, config := range configs() {
		t.Run(name, func(t *testing.T) { testWorkItems(t, cpu.New(config), [][3]uint64{{16, 4, 1}, {3, 2, 2}, {1, 1, 1}}) })
	}
}

func testWorkItems(t *testing.T, backend core.Backend, locals [][3]uint64) {
	const source = `__attribute__((noinline)) void put(global int *x, int at) { x[at] = 1; }
		#define AT (get_global_id(0) == 25 && get_global_id(1) == 29 && get_global_id(2) == 3)
		kernel void flat(global int *x) { x[AT] = 1; }
		kernel void grouped(global int *x) { barrier(CLK_LOCAL_MEM_FENCE); x[AT] = 1; }
		kernel void calling(global int *x) { put(x, AT); }
		kernel void looping(global int *x) { for (int k = get_global_id(0); k > 0; k -= 1 + x[0] * 0 * k) x[AT] = 1; }`
	q, program := build(t, backend, "k.cl", source)
	for _, kernel := range must(program.KernelNames()) {
		for _, local := range locals {
			k := must(program.NewKernel(kernel))
			r := core.NDRange{Dims: 3, Global: [3]uint64{35, 12, 4}, Local: local, Offset: [3]uint64{10, 20, 1}}
			lines := strays(t, q, k, r, must(k.MemArg(0, must(q.Context.NewBuffer(0, 4, nil)))))
			if len(lines) != 1 || !strings.HasSuffix(lines[0], "by work-item (25, 29, 3)") {
				t.Errorf("%s in groups of %v: got %q", kernel, local, lines)
			}
		}
	}
}

// A tile that is a whole group knows its rows' ids when it is compiled, and so that the code for no stray is dead.
func TestStrayThatTheVectoriserForesees(t *testing.T) {
	const source = `constant int table[2] = {1, 2};
		kernel void k(global int *x) { x[get_local_linear_id()] = table[get_local_id(1) + 1]; }`
	q, program := build(t, cpu.New(cpu.Config{InstructionSet: cpu.AVX2, InterpretVectors: true, Plan: "/ tile=1x2 whole"}), "k.cl", source)
	k, size := must(program.NewKernel("k")), [3]uint64{8, 2}
	lines := strays(t, q, k, core.NDRange{Dims: 2, Global: size, Local: size}, must(k.MemArg(0, must(q.Context.NewBuffer(0, 64, nil)))))
	if len(lines) != 1 || !strings.Contains(lines[0], "index 2 (byte 8) of variable 'table'") {
		t.Errorf("got %q", lines)
	}
}
