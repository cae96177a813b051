package check_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/ir"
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

const checked, races = " -trefoil-check", " -trefoil-check=races"

func newQueue(t testing.TB, set cpu.InstructionSet) *core.Queue {
	device := core.NewDevice(cpu.New(cpu.Config{InstructionSet: set, Threads: 2}))
	context := must(core.NewContext([]*core.Device{device}, core.ContextOptions{Output: io.Discard}))
	t.Logf("on %s", set)
	return must(context.NewQueue(device, 0))
}

func build(t testing.TB, q *core.Queue, name, source, options string) *core.Program {
	program := must(q.Context.NewProgram(clc.Source{Name: name, Text: source}))
	if err := program.Build(nil, options); err != nil {
		t.Fatal(err)
	}
	return program
}

func launch(q *core.Queue, k *core.Kernel, args []core.Arg, r core.NDRange) error {
	must(q.Launch(k, args, r, core.Enqueue{}))
	return q.Finish()
}

// The kernels in testdata run as two groups of 32, on buffers of 64 elements
// and a tile of 32. in is read-only and holds its indices, and n is 64.
const (
	items      = 64
	parameters = "global int *out, global const int *in, local int *tile, int n"
	prelude    = `-cl-std=CL3.0 -w -D "KERNEL(name)=kernel void name(` + parameters + `)"` +
		` -D "I=((int)get_global_id(0))" -D "L=((int)get_local_id(0))"`
)

func runTestKernel(t *testing.T, q *core.Queue, program *core.Program, name string) ([]byte, error) {
	var indices []byte
	for i := range uint32(items) {
		indices = binary.LittleEndian.AppendUint32(indices, i)
	}
	k, out := must(program.NewKernel(name)), must(q.Context.NewBuffer(0, 4*items, nil))
	in := must(q.Context.NewBuffer(core.MemReadOnly|core.MemCopyHostPtr, 4*items, indices))
	err := launch(q, k, []core.Arg{
		must(k.MemArg(0, out)), must(k.MemArg(1, in)), must(k.LocalArg(2, 4*items/2)), must(k.ValueArg(3, []byte{items, 0, 0, 0})),
	}, core.NDRange{Dims: 1, Global: [3]uint64{items}, Local: [3]uint64{items / 2}})
	if !bytes.Equal(in.Host(), indices) {
		t.Errorf("%s changed the read-only buffer", name)
	}
	return out.Host(), err
}

// expectation is a "// want TEXT" comment: the kernel that it is in, or that
// "// want(KERNEL) TEXT" names, must report TEXT for that line.
type expectation struct{ where, text string }

func expectations(file, source string) map[string][]expectation {
	start, want := regexp.MustCompile(`^KERNEL\((\w+)\)`), regexp.MustCompile(`// want(?:\((\w+)\))? (.*)`)
	all, current := map[string][]expectation{}, ""
	for i, line := range strings.Split(source, "\n") {
		if m := start.FindStringSubmatch(line); m != nil {
			current = m[1]
		}
		if m := want.FindStringSubmatch(line); m != nil {
			kernel := cmp.Or(m[1], current)
			all[kernel] = append(all[kernel], expectation{fmt.Sprintf("%s:%d: ", file, i+1), m[2]})
		}
	}
	return all
}

func TestEachMistakeIsReportedAndNothingElse(t *testing.T) {
	for set := cpu.Interpreter; set <= cpu.BestInstructionSet(); set++ {
		for _, file := range must(filepath.Glob("testdata/*.cl")) {
			t.Run(set.String()+"/"+filepath.Base(file), func(t *testing.T) { testFile(t, newQueue(t, set), file) })
		}
	}
}

func testFile(t *testing.T, q *core.Queue, file string) {
	source := string(must(os.ReadFile(file)))
	mode := checked
	if strings.HasPrefix(source, "// Races") {
		mode = races
	}
	program, plain, wanted := build(t, q, file, source, prelude+mode), build(t, q, file, source, prelude), expectations(file, source)
	for _, name := range must(program.KernelNames()) {
		got, err := runTestKernel(t, q, program, name)
		if len(wanted[name]) == 0 {
			if want := must(runTestKernel(t, q, plain, name)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s: got %v and error %v, want %v", name, got, err, want)
			}
			continue
		}
		lines := strings.Split(fmt.Sprint(err), "\n")
		if mode == races { // either side may be the one to find the other
			for _, want := range wanted[name] {
				if !strings.Contains(lines[0], "data race") || !strings.Contains(lines[0], strings.TrimSuffix(want.where, ": ")) || !strings.Contains(lines[0], want.text) {
					t.Errorf("%s:\n got %v\nwant a race with %s%s", name, err, want.where, want.text)
				}
			}
			continue
		}
		for i, want := range wanted[name] {
			if len(lines) != len(wanted[name]) || !strings.Contains(lines[i], want.where) || !strings.Contains(lines[i], want.text) {
				t.Errorf("%s:\n got %v\nwant %s%s", name, err, want.where, want.text)
			}
		}
	}
}

func TestReportsFollowTheLaunch(t *testing.T) {
	const source = `typedef struct { int a[2]; } S;
kernel void k(global float4 *x, S s, int i) {
	if (get_global_id(0) == 12 && get_global_id(1) == 23) x[0] = i == 1 ? x[0] : s.a[i];
	barrier(CLK_GLOBAL_MEM_FENCE);
}`
	q := newQueue(t, cpu.BestInstructionSet())
	k := must(build(t, q, "k.cl", source, "-cl-std=CL3.0"+checked).NewKernel("k"))
	whole := must(q.Context.NewBuffer(0, 1024, nil))
	for _, c := range []struct {
		x     *core.Mem
		index byte
		want  string
	}{
		{nil, 0, "k.cl:3: null pointer: write of 16 bytes at index 0 (byte 0) of argument 'x', which has 0 elements (0 bytes), by work-item (12, 23)"},
		{must(whole.NewSubBuffer(0, 128, 12)), 0, "k.cl:3: out of bounds: write of 16 bytes"},
		{whole, 2, "index 2 (byte 8) of argument 's'"},
		{whole, 1, "<nil>"},
		{must(q.Context.NewBuffer(core.MemWriteOnly, 16, nil)), 0, "<nil>"},
		{must(q.Context.NewBuffer(core.MemWriteOnly, 16, nil)), 1, "k.cl:3: write-only memory: read of 16 bytes at index 0 (byte 0) of argument 'x'"},
	} {
		args := []core.Arg{must(k.MemArg(0, c.x)), must(k.ValueArg(1, make([]byte, 8))), must(k.ValueArg(2, []byte{c.index, 0, 0, 0}))}
		err := launch(q, k, args, core.NDRange{Dims: 2, Global: [3]uint64{7, 5}, Local: [3]uint64{3, 2}, Offset: [3]uint64{10, 20}})
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestATestThatOneLaunchSparesIsMadeForTheNext(t *testing.T) {
	const source = `kernel void k(global int *x, int step) {
	x[0] = *(global int *)((global char *)x + step * get_global_id(0));
}`
	q := newQueue(t, cpu.BestInstructionSet())
	k, x := must(build(t, q, "k.cl", source, checked).NewKernel("k")), must(q.Context.NewBuffer(0, 256, nil))
	for _, c := range []struct {
		step byte
		want string
	}{
		{4, "<nil>"},
		{2, "misaligned: read of 4 bytes, which needs an alignment of 4, at index 0 (byte 2) of argument 'x', which has 64 elements (256 bytes), by work-item (1) and 31 more"},
		{8, "by work-item (32) and 31 more"},
		{8, "by work-item (32) and 31 more"},
		{0, "<nil>"},
	} {
		err := launch(q, k, []core.Arg{must(k.MemArg(0, x)), must(k.ValueArg(1, []byte{c.step, 0, 0, 0}))}, core.NDRange{Dims: 1, Global: [3]uint64{64}})
		if !strings.HasSuffix(fmt.Sprint(err), c.want) {
			t.Errorf("step %d: got %v, want %s", c.step, err, c.want)
		}
	}
}

func TestImageCoordinatesAreTested(t *testing.T) {
	const source = `kernel void k(write_only image2d_t picture) { write_imagef(picture, (int2)(get_global_id(0), 0), 1); }`
	const rgba, unormInt8 = 0x10b5, 0x10d2
	q := newQueue(t, cpu.BestInstructionSet())
	k := must(build(t, q, "k.cl", source, checked).NewKernel("k"))
	picture := must(q.Context.NewImage(0, core.ImageFormat{Order: rgba, Type: unormInt8}, core.ImageDesc{Kind: ir.Image2D, Width: 4, Height: 1}, nil))
	err := launch(q, k, []core.Arg{must(k.MemArg(0, picture))}, core.NDRange{Dims: 1, Global: [3]uint64{7}})
	if want := "write at x = 4 of argument 'picture', whose x is below 4, by work-item (4) and 2 more"; !strings.HasSuffix(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestSharedMemoryIsReachedWhole(t *testing.T) {
	const source = `kernel void k(global int *p, ulong other, int i) {
	p[i] = *(global int *)other;
}`
	q := newQueue(t, cpu.BestInstructionSet())
	k := must(build(t, q, "k.cl", source, races).NewKernel("k"))
	own, other := must(q.Context.AllocShared(0, 64, 0)), must(q.Context.AllocShared(0, 64, 0))
	for _, c := range []struct {
		own, other uintptr
		index      int32
		want       string
	}{
		{own + 8, other, -2, "<nil>"},
		{own + 8, other, -3, "out of bounds: write"},
		{own + 2, other, 0, "misaligned: write"},
		{own, other + 2, 0, "misaligned: read"},
		{own, other + 64, 0, "read of 4 bytes"},
	} {
		args := []core.Arg{
			must(k.SharedArg(0, c.own)), must(k.ValueArg(1, encode(nil, "ulong", float64(c.other)))), must(k.ValueArg(2, encode(nil, "int", float64(c.index)))),
		}
		if err := launch(q, k, args, core.NDRange{Dims: 1, Global: [3]uint64{1}}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestACompilersPanicNamesItsPass(t *testing.T) {
	m := must(ir.Parse("kernel @k -> void\nbarrier i32:1\nreturn\n"))
	f := m.Funcs[0]
	f.At(f.Len() - 2).Args[0] = f.Len()
	for pass, opts := range map[string]core.LoadOptions{"inline": {}, "flatten": {Check: true}} {
		_, err := cpu.New(cpu.Config{InstructionSet: cpu.BestInstructionSet(), Threads: 1}).Load(m, opts)
		if want := "internal compiler error in pass " + pass + ", function 'k'"; !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEnvironment(t *testing.T) {
	for setting, want := range map[string][2]bool{"": {}, "0": {}, "1": {true, false}, "races": {true, true}} {
		t.Setenv("TREFOIL_CHECK", setting)
		if got := must(cpu.ConfigFromEnvironment()); [2]bool{got.Check, got.Races} != want {
			t.Errorf("TREFOIL_CHECK=%s: got %v", setting, got)
		}
	}
	t.Setenv("TREFOIL_CHECK", "all")
	if _, err := cpu.ConfigFromEnvironment(); err == nil || !strings.Contains(err.Error(), `"all"`) {
		t.Errorf("got %v, want the setting refused by name", err)
	}
}
