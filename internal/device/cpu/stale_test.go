package cpu

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

const secret = 0x5ec2e7a1

func holdsSecret(data []byte) bool {
	return bytes.Contains(data, binary.LittleEndian.AppendUint32(nil, secret))
}

func TestLocalAndPrivateMemoryShowNothingOfAnotherContext(t *testing.T) {
	// Given the secret, a kernel fills its array with it. Given 1, it writes one element and reads the others.
	const head = "kernel void k(global uint *out, uint v) { uint i = get_global_id(0), n = v == 1 ? 1 : 300;"
	for name, body := range map[string]string{
		"local":   "local uint t[300]; for (uint k = i % 32; k < n; k += 32) t[k] = v; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[i * 7 % 300]; }",
		"private": "uint t[300]; for (uint k = 0; k < n; k++) t[k] = v; out[i] = t[i * 7 % 300]; }",
	} {
		for way, config := range everyWayToRun() {
			t.Run(name+"/"+way, func(t *testing.T) {
				const items = 512
				config.Threads = 2
				device := core.NewDevice(New(config))
				first, second := newTenant(t, device, head+body, ""), newTenant(t, device, head+body, "")
				for range 2 {
					for i, c := range []tenant{first, second} {
						out := must(c.NewBuffer(0, 4*items, nil))
						if err := c.start(items, out, [...]uint32{secret, 1}[i]).Wait(); err != nil {
							t.Fatal(err)
						}
						if got, want := holdsSecret(out.Host()), c == first; got != want {
							t.Fatalf("whether context %d shows the secret is %v", i, got)
						}
					}
				}
			})
		}
	}
}

func TestAThreadIsClearedOnlyWhenItPassesToAnotherContext(t *testing.T) {
	needMachineCode(t)
	backend := New(Config{InstructionSet: BestInstructionSet(), Threads: 1})
	// The call puts live values on the stack.
	c := newTenant(t, core.NewDevice(backend), `
		__attribute__((noinline)) void bump(global uint *x) { x[0]++; }
		kernel void k(global uint *x, uint v) { bump(x); x[1] = v; printf("%u", v); }`, "")
	if err := c.start(32, must(c.NewBuffer(0, 8, nil)), secret).Wait(); err != nil {
		t.Fatal(err)
	}
	used := backend.(*device).pool.TakeThread()
	parts := func() []bool {
		return []bool{
			holdsSecret(used.workspace.Bytes), holdsSecret(used.stack.Bytes),
			holdsSecret(used.launch.arguments), holdsSecret(used.printf.Bytes[:1<<16]),
		}
	}
	used.passTo(used.owner)
	if held := parts(); slices.Contains(held, false) {
		t.Errorf("before the change, whether the workspace, stack, arguments and printf buffer hold the secret is %v", held)
	}
	used.passTo(used.owner + 1)
	if held := parts(); slices.Contains(held, true) {
		t.Errorf("after the change, whether the workspace, stack, arguments and printf buffer hold the secret is %v", held)
	}
}

func TestNewMemoryShowsNothingOfAnotherContext(t *testing.T) {
	device := core.NewDevice(New(Config{}))
	for _, size := range []uint64{4, 1000, 32 << 10, 80000, 4 << 20, 17 << 20} { // each way that package hostmem keeps memory
		for range 3 {
			c := must(core.NewContext([]*core.Device{device}, core.ContextOptions{}))
			m := must(c.NewBuffer(0, size, nil))
			if holdsSecret(m.Host()) {
				t.Fatalf("a new buffer of %d bytes holds the secret", size)
			}
			for at := uint64(0); at < size; at += 1000 {
				binary.LittleEndian.PutUint32(m.Host()[at:], secret)
			}
			if err := m.Release(); err != nil {
				t.Fatal(err)
			}
		}
	}
}
