//go:build tools

package vulkan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// The tests of test/safety run every kind of stray on lavapipe. These are about what only this device does.

const secret = 0x5ec2e7a1

func wantStray(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}

func TestReportsNameTheWorkItemOfACoarsenedInvocation(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`#define I (get_global_id(0) - 5)
		kernel void interleaved(global const int *at, global int *x) { x[I] = at[at[I]]; }
		kernel void in_turn(global const int *at, global int *x) { if (at[I] == 0) return; x[I] = 1; if (at[I] == 1) return; x[at[I]] = 2; }
		kernel void atomic(global const int *at, global int *x) { atomic_inc(x + at[I]); }`))
	for _, q := range r.gpus[:2] {
		for _, name := range must(p.KernelNames()) {
			for _, item := range []int{3, 300, 1023, 2047, 2400} {
				at := make([]int32, 2500)
				at[item] = -7
				err := q.Run(t.Context(), p.Call(name, cl.Global(len(at)).Offset(5), at, make([]int32, len(at))))
				wantStray(t, name, err, "index -7 ")
				wantStray(t, name, err, fmt.Sprintf("by work-item (%d)", item+5))
			}
		}
	}
}

func TestJoinedLoadsStopAtARaggedEnd(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(global const uint *in, global const int *row, global uint *out) {
		global const uint *p = in + 4 * row[0];
		out[0] = p[0] + p[1] + p[2] + p[3];
	}`))
	whole := must(cl.NewBufferFrom(r.Context, cl.ReadWrite, []uint32{1, 2, 3, 4, 10, 20, secret, secret, secret}))
	for row, want := range map[int32]struct {
		sum   uint32
		stray string
	}{0: {10, ""}, 1: {30, "index 6 "}, 2: {0, "index 8 "}, -1: {0, "index -4 "}} {
		out := []uint32{99}
		b := must(cl.NewBufferFrom(r.Context, cl.ReadWrite, out))
		wantStray(t, "k", r.gpus[0].Run(t.Context(), p.Call("k", cl.Global(1), must(whole.Sub(0, 6)), []int32{row}, b)), want.stray)
		r.run(r.gpus[0], b.Read(out, 0))
		if out[0] != want.sum {
			t.Errorf("row %d: the sum is %d, want %d", row, out[0], want.sum)
		}
	}
}

func TestBuffersNeverMeet(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(global int *a, global int *b, int which, int at) { global int *kept[] = {a, b}; kept[which][at] = 1; }`))
	const length = 1024
	a, b := must(cl.NewBuffer[int32](r.Context, cl.ReadWrite, length)), must(cl.NewBuffer[int32](r.Context, cl.ReadWrite, length))
	for which := range 2 {
		for _, at := range []int{-1, length} {
			wantStray(t, "k", r.gpus[0].Run(t.Context(), p.Call("k", cl.Global(1), a, b, which, at)), fmt.Sprintf("index %d ", at))
		}
	}
}

func TestOnlyTheLaunchesOfABatchThatStrayFail(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(global int *x, int at) { x[at] += 1; }`))
	x := must(cl.NewBuffer[int32](r.Context, cl.ReadWrite, 4))
	gate, open, err := r.NewUserEvent()
	r.check(err)
	index := func(launch int) int { return launch * max(launch%7-5, 0) }
	var events []cl.Event
	for i := range 150 {
		events = append(events, must(r.gpus[0].Start(p.Call("k", cl.Global(1), x, index(i)), gate)))
	}
	open(nil)
	for i, e := range events {
		want := ""
		if index(i) > 0 {
			want = fmt.Sprintf("index %d ", i)
		}
		wantStray(t, fmt.Sprint("launch ", i), e.Wait(t.Context()), want)
	}
	wantStray(t, "the queue", r.gpus[0].Finish(t.Context()), "index 6 ")
}

// The tests that the analysis leaves out must hold on the GPU too.
func TestWhatVulkanLeavesUndefinedStaysInside(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void by_zero(global uint *x) {
			const uint table[8] = {x[1], 1, 1, 1, 1, 1, 1, 1};
			local uint tile[8];
			tile[(x[1] & 7) % x[0]] = 0;
			x[2] = table[(x[1] & 7) / x[0]] + tile[x[0]] + ((x[1] & 7) / x[0] > 7) + ((x[1] & 7) % x[0] > 7);
		}
		kernel void wrong_space(global uint *x) {
			uint own[2] = {5, 5};
			x[2] = ((global uint *)((ulong)own + 4 * x[0]))[0] % 5 + 1;
		}`))
	for _, name := range must(p.KernelNames()) {
		x := []uint32{0, 1, 0}
		r.run(r.gpus[0], p.Call(name, cl.Global(1), x))
		if x[2] != 1 {
			t.Errorf("%s gives %d", name, x[2])
		}
	}
}

func TestLocalAndPrivateMemoryHoldNothingOfAnotherContext(t *testing.T) {
	// Each launch leaves every element set, for the next to find.
	const source = `kernel void k(global uint *seen, local uchar *bytes, int n) {
		local uint tile[1001];
		uint own[75], sum = 0, id = get_local_linear_id(), size = get_local_size(0) * get_local_size(1);
		for (int k = id; k < n; k += size)
			sum |= tile[k] | bytes[k];
		for (int k = 0; k < n % 926; k++)
			sum |= own[k], own[k] = ~k;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = id; k < n; k += size)
			tile[k] = bytes[k] = 255;
		atomic_or(seen, sum | ~own[seen[1]] | tile[id] - 255 | bytes[id] - 255);
	}`
	first, second := newRig(t), newRig(t)
	programs := map[*rig]*cl.Program{first: must(first.Build(source, cl.Standard("3.0"))), second: must(second.Build(source, cl.Standard("3.0")))}
	for _, gpu := range []int{0, len(first.gpus) - 1} {
		for turn, r := range []*rig{first, second, first} {
			seen := make([]uint32, 2)
			r.run(r.gpus[gpu], programs[r].Call("k", cl.Global(64, 6).Local(16, 3), seen, cl.Local[byte](1001), 1001))
			if turn > 0 && seen[0] != 0 {
				t.Errorf("launch %d on GPU %d saw the bits %#x", turn, gpu, seen[0])
			}
		}
	}
}

func TestNewMemoryIsZeroWhateverItsFirstUse(t *testing.T) {
	newRig(t)
	const size = 1000
	alloc := func() core.DeviceMemory { return must(backends[0].(core.Allocator).Alloc(size)) }
	zeros := make([]byte, size)
	for name, use := range map[string]func(m, other core.DeviceMemory) error{
		"read":      func(_, _ core.DeviceMemory) error { return nil },
		"write":     func(m, _ core.DeviceMemory) error { return m.Write(1, zeros[1:]) },
		"fill":      func(m, _ core.DeviceMemory) error { return m.Fill(0, size-4, zeros[:1]) },
		"copy part": func(m, other core.DeviceMemory) error { return m.Copy(8, other, 0, 8) },
		"copy all":  func(m, other core.DeviceMemory) error { return m.Copy(0, other, 0, size) },
	} {
		for _, old := range []core.DeviceMemory{alloc(), alloc()} {
			if err := old.Fill(0, size, []byte{0x5e}); err != nil {
				t.Fatal(err)
			}
			old.Free()
		}
		m, other, got := alloc(), alloc(), make([]byte, size)
		if err := errors.Join(use(m, other), m.Read(0, got)); err != nil || !slices.Equal(got, zeros) {
			t.Errorf("%s: got %x with %v", name, got, err)
		}
		m.Free()
		other.Free()
	}
}
