package cpu

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/trefoil/trefoil/internal/device/cpu/profile"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// goroutinesWith counts those whose entry in Go's profile of goroutines has a text. It shows the labels that samples get.
func goroutinesWith(text string) (count int) {
	var all strings.Builder
	must(0, pprof.Lookup("goroutine").WriteTo(&all, 1))
	_, entries, _ := strings.Cut(all.String(), "\n")
	for entry := range strings.SplitSeq(entries, "\n\n") {
		if strings.Contains(entry, text) {
			var alike int
			must(fmt.Sscan(entry, &alike))
			count += alike
		}
	}
	return count
}

func TestEveryThreadInAKernelHasItsNameAndTheCallersLabels(t *testing.T) {
	// Each work-group reports that it has begun, and stays in the kernel until it is let go.
	const threads, source = 2, `kernel void k(global int *begun, global int *stop) {
		atomic_xchg(begun + get_group_id(0), 1);
		while (!atomic_or(stop, 0)) {}
	}`
	word := func(m *core.Mem, i int) *atomic.Int32 { return (*atomic.Int32)(unsafe.Pointer(&m.Host()[4*i])) }
	for _, set := range slices.Compact([]InstructionSet{Interpreter, BestInstructionSet()}) {
		b := newBenchOn(t, Config{InstructionSet: set, Threads: threads}, source, "")
		for _, user := range []string{"ann", "bob"} { // the worker outlives the first
			begun, stop := must(b.NewBuffer(core.MemCopyHostPtr, 4*threads, make([]byte, 4*threads))), must(b.NewBuffer(core.MemCopyHostPtr, 4, make([]byte, 4)))
			launch := &core.Launch{
				NDRange: core.NDRange{Dims: 1, Global: [3]uint64{threads, 1, 1}, Local: [3]uint64{1, 1, 1}}, Units: threads,
				Args: []core.Arg{must(b.kernel.MemArg(0, begun)), must(b.kernel.MemArg(1, stop))},
			}
			// A kernel that has never been timed is sure to be shared with the worker.
			fresh, done := must(b.device.loaded.prepare(b.loadedKernel().index)), make(chan error)
			go pprof.Do(context.Background(), pprof.Labels("user", user), func(context.Context) {
				done <- fresh.Run(launch)
				done <- nil
			})
			for word(begun, 0).Load() == 0 || word(begun, 1).Load() == 0 {
				runtime.Gosched()
			}
			if n := goroutinesWith(fmt.Sprintf(`{"cl_kernel":"k", "user":%q}`, user)); n != threads {
				t.Errorf("%s: %d goroutines are labelled for %s, want %d", set, n, user, threads)
			}
			word(stop, 0).Store(1)
			must(0, <-done)
			if n := goroutinesWith("cl_kernel"); n != 0 {
				t.Errorf("%s: %d goroutines have kept the kernel's label", set, n)
			}
			<-done
		}
	}
}

func TestPerfIsToldOfAKernelAndItsLines(t *testing.T) {
	if BestInstructionSet() == Interpreter {
		t.Skip("there is no machine code")
	}
	perf := &profile.Perf{MapFolder: t.TempDir(), DumpFolder: t.TempDir()}
	b := newBench(t, Config{Perf: perf, Threads: 1}, `kernel void k(global int *out) {
		int i = get_global_id(0);
		int square = i * i;
		// This line has no code.
		out[i] = square;
	}`)
	out := b.ints(100)
	b.start(100, out)
	b.check(t, out, func(i int) int { return i * i })

	only := func(pattern string) []byte { return must(os.ReadFile(must(filepath.Glob(pattern))[0])) }
	var address, size uint64
	if _, err := fmt.Sscanf(string(only(perf.MapFolder+"/*.map")), "%x %x k\n", &address, &size); err != nil || size == 0 {
		t.Errorf("the map does not name the kernel: %v", err)
	}
	dump := only(perf.DumpFolder + "/*/*.dump")
	for line, hasCode := range map[uint32]bool{3: true, 4: false, 5: true} {
		entry := append(binary.NativeEndian.AppendUint32(nil, line), "\x00\x00\x00\x00k.cl\x00"...)
		if bytes.Contains(dump, entry) != hasCode {
			t.Errorf("line %d is in the dump: %t", line, !hasCode)
		}
	}
}

func TestOnlyTheEnvironmentTurnsPerfOn(t *testing.T) {
	for setting, want := range map[string]string{"": "false <nil>", "perf": "true <nil>", "1": `false TREFOIL_PROFILE is "1", and must be perf`} {
		t.Setenv("TREFOIL_PROFILE", setting)
		config, err := ConfigFromEnvironment()
		if got := fmt.Sprint(config.Perf != nil, err); got != want {
			t.Errorf("with %q: got %s, want %s", setting, got, want)
		}
	}
}
