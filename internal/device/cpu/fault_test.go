package cpu

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Each kernel has a line of its own, and goes wild in the work-items from first on.
const faultySource = `#define KERNEL(name) kernel void name(global int *out, ulong wild, int first) { int i = get_global_id(0); out[i] = i; if (i >= first)
#define WILD ((global int *)wild)
KERNEL(load) out[i] = WILD[i]; }
KERNEL(gather) out[i] = WILD[i * i % 77]; }
KERNEL(store) WILD[i] = 1; }
KERNEL(atomic) atomic_inc(WILD); }
KERNEL(builtin) out[i] = vload4(i, WILD).y; }
`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestAFaultInUncheckedCodeFailsOnlyItsLaunch(t *testing.T) {
	const items = 1 << 14
	for set := Interpreter; set <= BestInstructionSet(); set++ {
		device := core.NewDevice(New(Config{InstructionSet: set, Threads: 3}))
		context := must(core.NewContext([]*core.Device{device}, core.ContextOptions{}))
		queue, out := must(context.NewQueue(device, 0)), must(context.NewBuffer(0, 4*items, nil))
		program := must(context.NewProgram(clc.Source{Name: "wild.cl", Text: faultySource}))
		if err := program.Build(nil, "-trefoil-check=off"); err != nil {
			t.Fatal(err)
		}
		launch := func(k *core.Kernel, wild uint64, first uint32) error {
			must(queue.Launch(k, []core.Arg{
				must(k.MemArg(0, out)),
				must(k.ValueArg(1, binary.LittleEndian.AppendUint64(nil, wild))),
				must(k.ValueArg(2, binary.LittleEndian.AppendUint32(nil, first))),
			}, core.NDRange{Dims: 1, Global: [3]uint64{items}}, core.Enqueue{}))
			return queue.Finish()
		}
		for i, name := range must(program.KernelNames()) {
			k, want := must(program.NewKernel(name)), fmt.Sprintf("wild.cl:%d: ", 3+i)
			// An unmapped page, and an address that no page can have, in all threads or in one.
			for wild, first := range map[uint64]uint32{0: 0, 0x5a5a << 48: items - 1} {
				err := launch(k, wild, first)
				if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "invalid memory access") {
					t.Errorf("%s, %s at %#x: got %v, want a fault at %s", set, name, wild, err, want)
				}
			}
			clear(out.Host())
			if err := launch(k, 0, items); err != nil || binary.LittleEndian.Uint32(out.Host()[4*(items-1):]) != items-1 {
				t.Errorf("%s, %s: the launch after a fault did not run: %v", set, name, err)
			}
		}
	}

	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("Go's own nil dereference no longer panics")
		}
	}()
	*nowhere = 1
}

var nowhere *int
