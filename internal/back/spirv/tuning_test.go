package spirv

import (
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/builtins"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/ir"
)

// These test, from source, that common kernels get the shaders that make them fast. The tests of the Vulkan device and of package compiler run them.

var testDevice = Device{Target: Target{Version: spv.Version(1, 5), AddressBits: 64, DeviceAddresses: true}, PushConstants: 128, SubgroupSize: 32}

// shaderOf compiles a body for a launch in which n is a multiple of four, if that is worth knowing.
func shaderOf(t *testing.T, body string) (*Kernel, *Shader) {
	t.Helper()
	source := "kernel void k(global float *out, global const float *in, int n) { int i = get_global_id(0); " + body + " }"
	m, _, err := clc.Source{Text: source}.Compile(front.Request{Target: options.Target{AddressBits: 64}})
	if err == nil {
		err = builtins.Link(m, IsNative)
	}
	if err != nil {
		t.Fatal(err)
	}
	k, err := Prepare(m, m.FuncNamed("k"), false)
	if err != nil {
		t.Fatal(err)
	}
	variant := Variant{Local: [3]uint32{128, 1, 1}, Regrouped: k.Flat, Distinct: true, Facts: make([]uint64, 3)}
	if k.Strides[2] {
		variant.Facts[2] = FourTimes
	}
	s, err := k.Shader(testDevice, variant)
	if err != nil {
		t.Fatal(err)
	}
	return k, s
}

// count returns how many instructions have an opcode, and end in some operands.
func count(t *testing.T, s *Shader, wanted uint32, ending ...uint32) (n int) {
	if err := spv.Walk(s.Code, func(op uint32, operands []uint32) {
		if op == wanted && slices.Equal(operands[max(len(operands)-len(ending), 0):], ending) {
			n++
		}
	}); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestItemsAnInvocation(t *testing.T) {
	// Items that run together have a store each, beside that for running them one by one.
	for body, want := range map[string]struct{ items, stores int }{
		"if (i < n) out[i] += in[i];":                                               {4, 5},
		"((global float4 *)out)[i] = ((global float4 *)in)[i];":                     {2, 3},
		"if (i < n) { if (i > 2) out[i] = in[i]; }":                                 {4, 5},
		"float a[2] = {in[i], 1}; out[i] = a[n & 1];":                               {4, 1},
		"while (out[i] < in[0]) out[i] *= 2;":                                       {1, 1},
		"if (in[i] < 0) return; out[i] = 1; if (in[i] < 1) return; out[i + n] = 2;": {4, 2},
		"out[i] = atomic_inc((global int *)out);":                                   {4, 5},
		"out[i] = get_local_id(0);":                                                 {1, 1},
	} {
		_, s := shaderOf(t, body)
		if stores := bufferStores(t, s); s.Items != want.items || stores != want.stores {
			t.Errorf("%s: %d items and %d stores, want %v", body, s.Items, stores, want)
		}
	}
}

func bufferStores(t *testing.T, s *Shader) int {
	return count(t, s, spv.OpStore, spv.MemoryAccessAligned, 4) + count(t, s, spv.OpStore, spv.MemoryAccessAligned, 16) +
		count(t, s, spv.OpStore, spv.MemoryAccessAligned|spv.MemoryAccessVolatile, 4)
}

func TestKnownBoundsUnrollLoops(t *testing.T) {
	k, _ := shaderOf(t, "float s = 0; for (int k = -n; k <= n; k++) s += in[i + k]; out[get_local_id(0)] = s;")
	s, err := k.Shader(testDevice, Variant{Local: [3]uint32{128, 1, 1}, Facts: []uint64{0, 0, Exactly(2)}})
	if err != nil {
		t.Fatal(err)
	}
	if loops, loads := count(t, s, spv.OpLoopMerge), count(t, s, spv.OpLoad, spv.MemoryAccessAligned, 4); !k.Bounds[2] || loops != 0 || loads != 5 {
		t.Errorf("bounds are %v, with %d loops and %d loads", k.Bounds, loops, loads)
	}
}

func TestWideLoads(t *testing.T) {
	for body, want := range map[string][2]int{
		"float s = 0; for (int k = 0; k < n; k++) s += in[i*n + k]; out[i] = s;": {1, 0},
		"float s = 0; for (int k = 1; k < n; k++) s += in[i*n + k]; out[i] = s;": {0, 1},
		"out[get_local_id(0)] = dot(vload4(0, in + i*n), 2.0f);":                 {1, 0},
		"out[get_local_id(0)] = dot(vload4(0, in + i), 2.0f);":                   {0, 4},
		"out[get_local_id(0)] = dot(((global const float3 *)in)[i], 2.0f);":      {1, 0},
		"for (int k = 0; k < n; k++) out[i] += in[i*n + k];":                     {1, 1},
		"for (int k = 0; k < n; k++) out[k*n + get_local_id(0)] = in[i*n + k];":  {1, 0},
	} {
		_, s := shaderOf(t, body)
		got := [2]int{count(t, s, spv.OpLoad, spv.MemoryAccessAligned, 16), count(t, s, spv.OpLoad, spv.MemoryAccessAligned, 4)}
		if got != want {
			t.Errorf("%s: %v wide and narrow loads, want %v", body, got, want)
		}
	}
}

func TestSumsInMemoryLeaveTheirLoop(t *testing.T) {
	// In each, the loop is unrolled four times for its scan of in.
	for body, stores := range map[string]int{
		"for (int k = 0; k < n; k++) out[i] += in[k];":                           1,
		"for (int k = 0; k < n; k++) out[i] += in[k] * out[k];":                  4,
		"for (int k = 0; k < n; k++) ((volatile global float *)out)[i] = in[k];": 4,
	} {
		if _, s := shaderOf(t, "i += get_local_id(0); "+body); bufferStores(t, s) != stores {
			t.Errorf("%s: want %d stores", body, stores)
		}
	}
}

func TestArgumentsThatChangeNothingMakeNoVariant(t *testing.T) {
	if k, _ := shaderOf(t, "if (i < n) out[i * n] = in[i + n];"); k.Strides[2] || k.Bounds[2] {
		t.Error("n counts as a stride or a bound")
	}
}

func TestTheSecondProductIsFused(t *testing.T) {
	k, _ := shaderOf(t, "out[i] = in[0] * in[1] + in[2] * 3;")
	at := slices.IndexFunc(k.f.Insts, func(in ir.Inst) bool { return in.Op == ir.OpFma })
	if at < 0 || k.f.Op(k.f.Insts[at].Args[1]) != ir.OpConst {
		t.Errorf("the product with 3 is not fused:\n%s", k.m.FuncString(k.f, false))
	}
}

func TestEarlyExitsNeedNoExtraLoop(t *testing.T) {
	_, s := shaderOf(t, `for (int k = 0; k < get_local_id(0); k++) {
		if (in[k] < 0 || in[k + 1] > 3) continue;
		if (in[k + 2] < 1) { out[k] = 1; continue; }
		if (in[k + 3] < 2) break;
		out[i] += 1;
	}`)
	if loops := count(t, s, spv.OpLoopMerge); loops != 1 {
		t.Errorf("%d loops", loops)
	}
}

func TestUnrollingKeepsToADriversLimitOnAccesses(t *testing.T) {
	k, _ := shaderOf(t, "local float box[256]; float key[32]; for (int j = 0; j < 256; j++) box[j] = key[j % 32] = in[i + j]; out[i] = box[n] + key[n];")
	loads := func(limit int) int {
		d := testDevice
		d.MaxUnrolledAccesses = limit
		s, err := k.Shader(d, Variant{Local: [3]uint32{1, 1, 1}, Facts: make([]uint64, 3)})
		if err != nil {
			t.Fatal(err)
		}
		return count(t, s, spv.OpLoad, spv.MemoryAccessAligned, 4)
	}
	if free, limited := loads(0), loads(32); free != 256 || limited > 16 {
		t.Errorf("%d loads without a limit, and %d with one", free, limited)
	}
}

func TestLongFixedLoopsAreKeptFromTheDriver(t *testing.T) {
	_, s := shaderOf(t, "float s = 0; for (int k = 0; k < get_local_size(0); k++) s = s * in[k * i] + rsqrt(s); out[i] = s;")
	if loops, roots := count(t, s, spv.OpLoopMerge, spv.LoopControlDontUnroll), count(t, s, spv.OpFAdd)+count(t, s, spv.OpExtInst); loops != 1 || roots != 8 {
		t.Errorf("%d loops that stay, with %d steps", loops, roots)
	}
}
