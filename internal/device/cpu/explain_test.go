package cpu

import (
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/builtins"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
)

func explain(t *testing.T, config Config, source string) *Explanation {
	m, log, err := clc.Source{Name: "k.cl", Text: source}.Compile(front.Request{Options: must(options.Parse("")), Target: describe(config).Target()})
	if err != nil || builtins.Link(m, nil) != nil {
		t.Fatal(err, log.Text)
	}
	return must(config.Explain(m, m.FuncNamed("k"), [3]uint64{}))
}

// A slow kernel still gives right answers, so these hold the shape of the code.
func TestShapeOfCode(t *testing.T) {
	const (
		head = "kernel void k(global float *a, global float *b, global float *c, int n) {\n" +
			"int x = get_global_id(0), y = get_global_id(1), lid = get_local_id(0); local float t[256];\n"
		gathers = "gathered scattered"
	)
	for _, test := range []struct {
		name, body string
		note       string // some note has this
		absent     string // no note has any of these words
		inIR       string
		vectors    int // at least
		spills     bool
	}{
		{name: "guarded map", body: "if (x < n) a[x] = 2 * b[x];", note: "same for all lanes of most vectors", absent: gathers},
		{name: "unsigned index", body: "uint u = x; if (u > 0) a[u] = b[u - 1];", absent: gathers},
		{name: "product", body: "float s = 0; for (int k = 0; k < n; k++) s += a[y * n + k] * b[k * n + x]; c[y * n + x] = s;",
			absent: gathers + " diverges", vectors: 4},
		{name: "rows by the first id", body: "a[x * n + y] = b[x * n + y];", absent: gathers},
		{name: "float4", body: "((global float4 *)a)[x] = 2 * ((global float4 *)b)[x];", note: "side by side", absent: gathers + " shuffles"},
		{name: "float16 sums", body: "t[lid] = 0; float16 s = 0; for (int i = 0; i < n; i++) s += vload16(i * n + x, b); float4 u = s.lo.lo + s.lo.hi + s.hi.lo + s.hi.hi; a[x] = u.x + u.y + u.z + u.w;",
			note: "side by side", absent: gathers + " shuffles"},
		{name: "blocked product", body: "t[lid] = 0; float8 s[4] = {0}; for (int k = 0; k < n; k++) for (int r = 0; r < 4; r++) s[r] += a[(4 * y + r) * n + k] * vload8(k * n + x, b);" +
			"for (int r = 0; r < 4; r++) vstore8(s[r], (4 * y + r) * n + x, c);", note: "side by side", absent: gathers + " shuffles"},
		{name: "packed triples", body: "vstore3(vload3(x, b).zxy, x, a);", note: "strided", absent: gathers},
		{name: "uchar4", body: "((global uchar4 *)a)[x] = ((global uchar4 *)b)[x].wzyx;", note: "contiguous", absent: gathers},
		{name: "RGB bytes", body: "global uchar *p = (global uchar *)a + 3 * x, *q = (global uchar *)b + 3 * x; p[0] = q[2]; p[1] = q[1]; p[2] = q[0];",
			note: "strided", absent: gathers},
		{name: "uchar3", body: "vstore3(vload3(x, (global uchar *)b).zyx, x, (global uchar *)a);", note: "strided", absent: gathers},
		{name: "uchar3 reversed", body: "vstore3(vload3(n - x, (global uchar *)b), n - x, (global uchar *)a);", note: "strided", absent: gathers},
		{name: "clamped uchar3", body: "a[x] = dot(convert_float3(vload3(clamp(x - 1, 0, n), (global uchar *)b)), 1);", note: "strided when a test"},
		{name: "mended index", body: "int i = x - 4; if (i < 0 || i >= n) do i = i < 0 ? -i : 2 * n - 1 - i; while (i < 0 || i >= n); a[x] = b[i];",
			note: "contiguous when a test", spills: true},
		{name: "reversed", body: "a[x] = b[n - x];", absent: gathers},
		{name: "clamped", body: "a[x] = b[clamp(x - 1, 0, n)];", note: "contiguous when a test"},
		{name: "reflected", body: "int i = abs(x - 2); a[x] = b[i < n ? i : 2 * n - 2 - i];", note: "contiguous when a test"},
		{name: "clipped window", body: "float s = 0; for (int i = max(x - n, 0); i <= x + n; i++) s += b[i] * c[i - x + n]; a[x] = s;",
			note: "one vector's worth", absent: "turns", spills: true},
		{name: "warp ids", body: "a[x] = b[lid & 31] + c[lid >> 5];", absent: gathers + " test"},
		{name: "grid stride", body: "for (int i = x; i < n; i += get_global_size(0)) a[i] += 1;", absent: gathers},
		{name: "stepped pointer", body: "global float *p = b + x; float s = 0; for (int i = 0; i < n; i++, p += n) s += *p; a[x] = s;", absent: gathers},
		{name: "private array", body: "float p[300]; for (int i = 0; i < n; i++) p[i] = b[x] + i; a[x] = p[n / 2];", absent: gathers},
		{name: "tree", body: "t[lid] = b[x]; for (int s = 128; s > 0; s >>= 1) { barrier(CLK_LOCAL_MEM_FENCE); if (lid < s) t[lid] += t[lid + s]; } a[x] = t[0];",
			absent: gathers, inIR: "minu"},
		{name: "neighbours across barriers", body: "local float *p = t + lid * lid % 61 * 4; float s = 0;" +
			"for (int i = 0; i < n; i++) { t[lid] = s; barrier(CLK_LOCAL_MEM_FENCE); s += p[0] * p[1] + p[2] * p[3]; barrier(CLK_LOCAL_MEM_FENCE); } a[x] = s;",
			note: "strided", absent: gathers, spills: true},
		{name: "bursts between barriers", body: "t[lid] = b[lid]; barrier(CLK_LOCAL_MEM_FENCE); a[lid] = t[255 - lid];", inIR: "prefetch"},
		{name: "ragged rows", body: "global int *start = (global int *)c; float s = 0; for (int j = start[x]; j < start[x + 1]; j++) s += b[start[j]]; a[x] = s;",
			note: "take turns", absent: gathers},
		{name: "ragged arithmetic", body: "float s = b[x]; while (s < n) s = s * s + 0.25f; a[x] = s;", note: "loop diverges", absent: "turns", spills: true},
		{name: "indexed pixels", body: "global uchar *p = (global uchar *)b + 3 * (int)c[x]; a[x] = p[0] + p[1] + p[2];", note: "with its neighbours"},
		{name: "sum in memory", body: "for (int k = 0; k < n; k++) a[x] += b[k * n + x];", absent: gathers, vectors: 4},
		{name: "counter", body: "a[x] = atomic_inc((global int *)b);", note: "combined across lanes"},
		{name: "scattered atomics", body: "atomic_xchg(a + (int)b[x], 1);", note: "lane by lane", inIR: "prefetch.exclusive", spills: true},
		{name: "fused", body: "a[x] = b[x] * c[x] + 1;", inIR: "fma"},
		{name: "one chain", body: "float s = b[x]; for (int i = 0; i < n; i++) s = s * s + 0.25f; a[x] = s;", vectors: 4},
		{name: "wide chains", body: "float16 u = vload16(0, b), w = b[x]; for (int i = 0; i < n; i++) { u = w * u + w; w = u * w + u; } vstore16(w, x, a);"},
		{name: "own rows", body: "t[lid] = 0; float s = 0; for (int i = 0; i < n; i++) s = s * s + b[x * n + i]; a[x] = s;",
			note: "load goes through a buffer", absent: gathers, spills: true},
		{name: "own rows of bytes", body: "t[lid] = 0; global uchar *p = (global uchar *)a + x * n; uchar s = 0; for (int i = 0; i < n; i++) p[i] = s = s * s + p[i];",
			note: "store goes through a buffer", absent: gathers, spills: true},
		{name: "small table", body: "a[x] = b[(int)c[x] & 31];", note: "small table", absent: gathers, inIR: "lookup"},
		{name: "table of bytes", body: "a[x] = ((global uchar *)b)[(int)c[x] & 127];", note: "small table", absent: gathers, inIR: "lookup"},
		{name: "short private array", body: "float p[4] = {0}; for (int i = 0; i < n; i++) p[(int)b[i * n + x] & 3] += i; a[x] = p[0] * p[3];",
			note: "elements in turn", absent: gathers, spills: true},
		{name: "indexed float4", body: "if (c[x] > 0) ((global float4 *)a)[(int)c[x]] = ((global float4 *)b)[(int)c[x]];", absent: gathers, inIR: "storequad"},
		{name: "float4 stencil", body: "vstore4(vload4(0, b + 4 * x) + vload4(0, b + 4 * x + 1), x, a);", note: "load is repeated", absent: gathers},
		{name: "saturated uchar16", body: "((global uchar16 *)a)[x] = add_sat(((global uchar16 *)b)[x], ((global uchar16 *)c)[x]);", absent: gathers, inIR: "subword"},
		{name: "long division", body: "((global long *)a)[x] = ((global long *)b)[x] / ((global long *)c)[x];", inIR: "divs i64x", spills: true},
		{name: "maths", body: "a[x] = exp(b[x]) * log(c[x]);", absent: gathers, spills: true},
	} {
		for _, set := range []InstructionSet{AVX2, AVX512} {
			t.Run(test.name+"/"+set.String(), func(t *testing.T) {
				e := explain(t, Config{InstructionSet: set}, head+test.body+"}")
				var notes string
				for _, n := range e.Notes {
					notes += n.Text + "\n"
				}
				if !strings.Contains(notes, test.note) {
					t.Errorf("no note says %q:\n%s", test.note, notes)
				}
				for word := range strings.FieldsSeq(test.absent) {
					if strings.Contains(notes, word) {
						t.Errorf("a note says %q:\n%s", word, notes)
					}
				}
				if !strings.Contains(e.IR, test.inIR) {
					t.Errorf("the IR has no %s:\n%s", test.inIR, e.IR)
				}
				if e.Vectors < test.vectors {
					t.Errorf("%d vectors are in flight, want at least %d", e.Vectors, test.vectors)
				}
				if e.InnerSpills > 0 && !test.spills {
					t.Errorf("the innermost loops spill %d values", e.InnerSpills)
				}
			})
		}
	}
}

// In a buffer of 4 GiB, a uint can wrap round from the last byte to the first.
func TestAnIndexThatMayWrapRoundIsNotBuffered(t *testing.T) {
	for index, isBuffered := range map[string]bool{"uint": false, "ulong": true} {
		source := "kernel void k(global uchar *a, global uint *starts, int n) { " + index + " at = starts[get_global_id(0)];" +
			"for (int i = 0; i < n; i++) a[at++] = i; }"
		e := explain(t, Config{InstructionSet: AVX2, Strategy: abi.OnlyVectors, LargeBuffers: true}, source)
		if hasNote(e, "through a buffer") != isBuffered {
			t.Errorf("%s: the notes are %v", index, e.Notes)
		}
	}
}

func TestGroupsOfOneShareVectors(t *testing.T) {
	const source = `kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(global float *a) {
		local float t; t = a[get_group_id(0)]; barrier(CLK_LOCAL_MEM_FENCE); a[get_group_id(0)] = 2 * t; }`
	if e := explain(t, Config{InstructionSet: AVX2}, source); !hasNote(e, "store is contiguous") {
		t.Errorf("the notes are %v", e.Notes)
	}
}

func TestVectorsAreHalvedForShortRowsAndManyLongs(t *testing.T) {
	const mixing = `(global T *a, int n) { T s[25]; global T *p = a + 25 * get_global_id(0);
		_Pragma("unroll") for (int i = 0; i < 25; i++) s[i] = p[i];
		while (n--) _Pragma("unroll") for (int i = 0; i < 25; i++) s[i] = rotate(s[i] ^ (~s[(i + 1) % 25] & s[(i + 7) % 25]), (T)i);
		_Pragma("unroll") for (int i = 0; i < 25; i++) p[i] = s[i]; }`
	for source, lanes := range map[string]int{
		"typedef ulong T; kernel void k" + mixing: 8,
		"typedef uint T; kernel void k" + mixing:  16,
		"kernel __attribute__((reqd_work_group_size(8, 8, 1))) void k(global float *a, int n) {" +
			"a[get_global_id(1) * n + get_global_id(0)] *= 2; barrier(CLK_GLOBAL_MEM_FENCE); a[get_global_id(1) * n + get_global_id(0)] += a[0]; }": 8,
	} {
		if e := explain(t, Config{InstructionSet: AVX512}, source); e.Lanes != lanes {
			t.Errorf("%d lanes, want %d, for %s", e.Lanes, lanes, source)
		}
	}
}

func TestOnlySerialCodeThatWaitsIsInterleaved(t *testing.T) {
	for step, interleaved := range map[string]bool{
		"x = table[x & 255] ^ table[x >> 24];":                      true,
		"a[x + j] = table[j] + x;":                                  false,
		"x = table[x & 255]; if (x == j) break; else a[x & 7] = x;": false,
	} {
		source := "kernel void k(global uint *a, constant uint *table, int n) { uint x = get_global_id(0);" +
			"for (int j = 0; j < n; j++) {" + step + "} a[get_global_id(0)] = x; }"
		if e := explain(t, Config{InstructionSet: AVX2, Strategy: abi.SerialKernel}, source); hasNote(e, "interleaved") != interleaved {
			t.Errorf("%s: the notes are %v", step, e.Notes)
		}
	}
}

func TestASerialLoopsTripsMayBeLanes(t *testing.T) {
	for step, inStrips := range map[string]bool{
		"a[i] += 2 * b[i];":                 true,
		"if (b[i] > 0) a[i] = 1;":           true,
		"if (b[i] > 0) count++;":            true,
		"a[count++] = b[i];":                true,
		"if (b[i] > 0) a[count++] = 1;":     false,
		"count += b[i] > 0;":                true,
		"a[i] = a[i - 1] + b[i];":           false,
		"total += b[i];":                    false,
		"a[i] = b[(int)b[i]] + 1;":          false,
		"if (b[i] > 0) total += exp(b[i]);": true,
		"total += exp(b[i] + total);":       false,
	} {
		source := "kernel void k(global float *a, global float *b, int n) { int x = get_global_id(0), count = 0; float total = 0;" +
			"for (int i = x * n; i < x * n + n; i++) {" + step + "} a[x] = count + total; }"
		if e := explain(t, Config{InstructionSet: AVX2, Strategy: abi.SerialKernel}, source); hasNote(e, "trips are the lanes") != inStrips {
			t.Errorf("%s: the notes are %v", step, e.Notes)
		}
	}
}

func hasNote(e *Explanation, text string) bool {
	return slices.ContainsFunc(e.Notes, func(n Note) bool { return strings.Contains(n.Text, text) })
}

func TestTrialDivisionMayBeSerial(t *testing.T) {
	const source = `kernel void k(global int *a) { int n = get_global_id(0), i = 2; while (i * i <= n && n % i) i++; a[n] = i; }`
	k := newBenchOn(t, Config{InstructionSet: AVX2}, source, "").loadedKernel()
	if program, _, err := k.compile(k.typicalVariant(k.typicalGroup())); err != nil || !slices.Contains(program.Rivals, abi.SerialPhases) {
		t.Errorf("no rival is serial: %v, %v", program, err)
	}
}

func TestATileOfBytesSharesOnePageTest(t *testing.T) {
	const source = `kernel void k(global uchar *text, global int *out, int n) { int x = get_global_id(0); if (out[x]) out[x] = text[x] * n; }`
	tests := func(vectors int) int {
		return strings.Count(explain(t, Config{InstructionSet: AVX2, Vectors: vectors}, source).IR, "i32:4095")
	}
	if one, four := tests(1), tests(4); one == 0 || four > one {
		t.Errorf("%d tests with one vector, and %d with four", one, four)
	}
}

func TestAMaskedScatterNeedsNoLoopOverItsLanes(t *testing.T) {
	for _, space := range []string{"global", "local"} {
		source := "kernel void k(" + space + " int *a, global int *to) { int i = to[get_global_id(0)]; if (i > 0) a[i] = i; }"
		if code := explain(t, Config{InstructionSet: AVX2}, source).IR; strings.Contains(code, "ctz") || strings.Count(code, "store") < 8 {
			t.Errorf("the code for %s memory is\n%s", space, code)
		}
	}
}

func TestOnlyIntelsProcessorsScatter(t *testing.T) {
	const source = `kernel void k(global int *a, global int *to) { a[to[get_global_id(0)]] = get_global_id(0); }`
	for _, forAMD := range []bool{false, true} {
		if code := explain(t, Config{InstructionSet: AVX512, ForAMD: forAMD}, source).IR; strings.Contains(code, "scatter") == forAMD {
			t.Errorf("with ForAMD %v the code is\n%s", forAMD, code)
		}
	}
}

func TestFastBitFieldsShortenScalarCode(t *testing.T) {
	const source = `kernel void k(global uint *a) { uint x = a[get_global_id(0)]; a[get_global_id(0)] = (x >> 8 & 255) * (x >> 16 & 255); }`
	// VEX with map 0F38 and no prefix, then the opcode; with a prefix it would be a shift.
	hasBextr := func(fast bool) bool {
		code := explain(t, Config{InstructionSet: AVX2, Strategy: abi.SerialKernel, ForAMD: fast}, source).Code
		for i := range len(code) - 3 {
			if code[i] == 0xc4 && code[i+1]&31 == 2 && code[i+2]&3 == 0 && code[i+3] == 0xf7 {
				return true
			}
		}
		return false
	}
	if !hasBextr(true) || hasBextr(false) {
		t.Errorf("bextr is used: %v where it is fast, %v elsewhere", hasBextr(true), hasBextr(false))
	}
}
