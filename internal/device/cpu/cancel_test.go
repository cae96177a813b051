package cpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/machine/amd64/emulator"
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// everyWayToRun returns a configuration for each thing that can execute a kernel on this machine.
func everyWayToRun() map[string]Config {
	ways := map[string]Config{
		"interpreter": {InstructionSet: Interpreter},
		"vector IR":   {InstructionSet: AVX2, InterpretVectors: true},
	}
	if best := BestInstructionSet(); best != Interpreter {
		ways["machine code"] = Config{InstructionSet: best}
		ways["serial code"] = Config{InstructionSet: best, Strategy: abi.SerialKernel}
		ways["emulator"] = Config{InstructionSet: AVX512, Emulate: emulator.Run}
	}
	return ways
}

// tenant is a context with the kernel k, on a device that others may share.
type tenant struct {
	*core.Context
	queue  *core.Queue
	kernel *core.Kernel
}

func newTenant(t *testing.T, device *core.Device, source, options string) tenant {
	t.Helper()
	context := must(core.NewContext([]*core.Device{device}, core.ContextOptions{Output: io.Discard}))
	program := must(context.NewProgram(clc.Source{Name: "k.cl", Text: source}))
	if err := program.Build(nil, "-cl-std=CL3.0 "+options); err != nil {
		t.Fatal(err)
	}
	return tenant{context, must(context.NewQueue(device, 0)), must(program.NewKernel("k"))}
}

// start launches the kernel in groups of 32, with a buffer and an int.
func (c tenant) start(items uint64, m *core.Mem, n uint32) *core.Event {
	args := []core.Arg{must(c.kernel.MemArg(0, m)), must(c.kernel.ValueArg(1, binary.LittleEndian.AppendUint32(nil, n)))}
	r := core.NDRange{Dims: 1, Global: [3]uint64{items}, Local: [3]uint64{32}}
	return must(c.queue.Launch(c.kernel, args, r, core.Enqueue{Event: true}))
}

// outcome waits for a command. Its patience only turns a hang into a failure.
func outcome(t *testing.T, e *core.Event) error {
	t.Helper()
	select {
	case <-e.Done():
	case <-time.After(time.Minute):
		t.Fatal("the launch does not end")
	}
	return e.Err()
}

// awaitMark returns when a running kernel has written the first word of a buffer.
func awaitMark(t *testing.T, e *core.Event, m *core.Mem) {
	t.Helper()
	for atomic.LoadUint32((*uint32)(unsafe.Pointer(&m.Host()[0]))) == 0 {
		if e.Finished() {
			t.Fatalf("the launch has ended, with %v", e.Err())
		}
		time.Sleep(100 * time.Microsecond)
	}
}

// callTree defines f40, which makes 2^40 calls and has no loop.
func callTree() string {
	var text strings.Builder
	text.WriteString("__attribute__((noinline)) uint f0(global uint *x, uint v) { return v * 3 + x[1]; }\n")
	for i := range 40 {
		fmt.Fprintf(&text, "__attribute__((noinline)) uint f%d(global uint *x, uint v) { return f%d(x, f%[2]d(x, v)); }\n", i+1, i)
	}
	return text.String()
}

func TestEveryKindOfEndlessLaunchCanBeCancelled(t *testing.T) {
	// With n = 0 each kernel ends at once, which also leaves a timing that misleads. Else it marks x[0] and goes on for ever.
	const head = "kernel void k(global uint *x, uint n) { uint i = get_global_id(0) % 32, v = i; if (n) atomic_xchg(x, 1);\n"
	const follow = "__attribute__((noinline)) uint follow(global uint *x, uint v) { while (v < 99) v = x[v + 1]; return v; }\n"
	for _, test := range []struct {
		name, before, body, options string
		items                       uint64
	}{
		{name: "loop with no exit", body: "if (n) for (;;) ((global volatile uint *)x)[32 + i] = v++;"},
		{name: "divergent loop", body: "if (n) while (v < 99) v = x[v + 1];"},
		{name: "counted loop", body: "for (ulong r = 0; r < (ulong)n << 60; r++) v = (v ^ v >> 7) * 33;"},
		{name: "nest of small loops", body: "if (n) {" + strings.Repeat("for (int r = 0; r < 100; r++) ", 9) + "v = (v ^ v >> 7) * 33; }"},
		{name: "goto", body: "again: v += x[v + 1]; if (n && v < 99) goto again;"},
		{name: "barrier loop", body: "local uint t[32]; while (n > x[1]) { t[i] = v; barrier(CLK_LOCAL_MEM_FENCE); v += t[31 - i]; barrier(CLK_LOCAL_MEM_FENCE); }"},
		{name: "spin-wait", body: "while (atomic_or(x + 1, 0) < n) {}"},
		{name: "sub-groups in turns", body: "while (atomic_or(x + 1, 0) < n) v += get_sub_group_id(); sub_group_barrier(CLK_LOCAL_MEM_FENCE);"},
		// If the caller went on with a missing result, it would write x[2].
		{name: "called function", before: follow, body: "if (n) { v = follow(x, v); x[2] = 1000; }"},
		{name: "calls with no loop", before: callTree(), body: "if (n) v = f40(x, v);"},
		{name: "printing", body: `while (n > x[1]) printf("%u\n", v++);`},
		{name: "many short work-items", items: 1 << 50},
		{name: "checked", body: "if (n) while (v < 99) v = x[v + 1];", options: "-trefoil-check"},
	} {
		for way, config := range everyWayToRun() {
			t.Run(test.name+"/"+way, func(t *testing.T) {
				config.Threads = 2
				c := newTenant(t, core.NewDevice(New(config)), test.before+head+test.body+"\nx[64 + i] = v + 1; }", test.options)
				x := must(c.NewBuffer(0, 4*96, nil))
				if err := outcome(t, c.start(256, x, 0)); err != nil {
					t.Fatal(err)
				}
				endless := c.start(max(test.items, 256), x, 1)
				awaitMark(t, endless, x)
				endless.Cancel()
				if err := outcome(t, endless); !errors.Is(err, core.ErrCancelled) {
					t.Errorf("got %v, want a cancellation", err)
				}
				if x.Host()[4*2] != 0 {
					t.Error("the kernel went on after a call that was stopped")
				}
				clear(x.Host())
				if err := outcome(t, c.start(256, x, 0)); err != nil || x.Host()[4*95] != 32 {
					t.Errorf("the next launch wrote %d, and ended with %v", x.Host()[4*95], err)
				}
			})
		}
	}
}

// stalledHost is a kernel's tune.Host that reports each compile, and holds it until it is released.
type stalledHost struct {
	tuningHost
	begun, release chan struct{}
}

func (h stalledHost) Compile(v abi.Variant, optional bool) (*tune.Code, error) {
	h.begun <- struct{}{}
	<-h.release
	return h.tuningHost.Compile(v, optional)
}

func TestALaunchThatWaitsForItsCodeCanBeCancelled(t *testing.T) {
	needMachineCode(t)
	b := newBench(t, Config{}, "kernel void k(global int *out) { out[get_global_id(0)] = 7; }")
	host := stalledHost{tuningHost{b.loadedKernel()}, make(chan struct{}, 1), make(chan struct{})}
	b.loadedKernel().newTuner(host)
	out := b.ints(100)
	waiting := b.start(100, out)
	<-host.begun
	waiting.Cancel()
	if err := outcome(t, waiting); !errors.Is(err, core.ErrCancelled) || !errors.Is(b.queue.Finish(), core.ErrCancelled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	b.check(t, out, func(int) int { return 0 })
	close(host.release)
	b.start(100, out)
	b.check(t, out, func(int) int { return 7 })
}

func TestAShortLaunchEndsBesideAnEndlessOne(t *testing.T) {
	for set := Interpreter; set <= BestInstructionSet(); set++ {
		device := core.NewDevice(New(Config{InstructionSet: set, Threads: 2}))
		long := newTenant(t, device, "kernel void k(global uint *x, uint n) { atomic_xchg(x, 1); while (atomic_or(x + 1, 0) < n) {} }", "")
		short := long
		short.queue = must(long.NewQueue(device, 0))
		x := must(long.NewBuffer(0, 8, nil))
		endless := long.start(1<<20, x, 1)
		awaitMark(t, endless, x)
		if err := outcome(t, short.start(1<<10, x, 0)); err != nil || endless.Finished() {
			t.Errorf("%s: the short launch ended with %v, and the endless one with %v", set, err, endless.Err())
		}
		endless.Cancel()
		if err := outcome(t, endless); !errors.Is(err, core.ErrCancelled) {
			t.Errorf("%s: got %v, want a cancellation", set, err)
		}
	}
}
