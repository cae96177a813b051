package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// trap is a statement of a kind that compilers are known to get wrong: a form of type uint, in
// which # is a small constant. CLAIM states what must hold whatever fills the holes. So it catches
// faults of the front end and the library too, which a reference that shares them would repeat.
type trap struct {
	dialect     Dialect
	declaration string // at program scope, once
	form        string
}

const claimMacro = "#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__"

var traps = []trap{
	// Only the whole address is in range, or it is never used.
	{form: "uchar table[5] = {1, 2, 3, 4, 5};\nlong far = (n > 0 ? 0x7ffffff0L * # : 0) + $t % 5;\ntable[far - 0x7ffffff0L * #] = $t;\nh += table[$t % 5];"},
	{form: "uint table[8];\nfor (int k = 0; k < 8; k++) table[k] = k ^ h;\n" +
		"uint handle = $t << 30 | order[gid] & 7;\nh += *(uint *)((uchar *)table + (handle << 2));"},
	{form: "uint handle = $t << 30 | $t % n;\nh += *(global const int *)((global const char *)order + (handle << 2));"},
	{form: "short rows[2][3] = {{0}};\nint row = order[get_global_id(1) % n] & 1 ? INT_MAX - # : 1;\n" +
		"if (row == 1) rows[row][$t % 3] = $t;\nh += rows[1][$t % 3];"},
	{dialect: Extended, form: "for (global const int *p = order + gid; p < order + n; p += (order[gid] & 1) + 1 << 29) h += *p;"},

	// A returned struct overlaps what the callee reads.
	{
		declaration: "typedef struct { uint a, b, c; } Triple;\n" +
			"__attribute__((noinline)) Triple turned(const uint *p) { Triple t = {p[2], p[0], p[1]}; return t; }\n" +
			"Triple swapped(const Triple *p) { return (Triple){p->c, p->b, p->a}; }",
		form: "uint x = $t, y = $t;\nstruct { uint before; Triple t; } s = {x, {y, ~x, 7}};\n" +
			"s.t = turned(&s.before + (n < 0));\nCLAIM(s.t.a == ~x && s.t.b == x && s.t.c == y);\n" +
			"s.t = $c ? swapped(&s.t) : (Triple){s.t.c, s.t.b, s.t.a};\nCLAIM(s.t.a == y && s.t.b == x && s.t.c == ~x);",
	},

	// Rounding with an operand that is constant only in some variants.
	{form: "h += hash_float(n * 0.1f + steps[gid]) + 3 * hash_float(steps[gid + 1] - 0.3f * (n + #)) + 5 * hash_float(steps[gid] / (n + #));"},
	{form: "float sum = 0;\nfor (int k = 0; k < n % 7 + 2 * #; k++) sum += steps[gid + k % 16] * (k + 0.1f);\nh += hash_float(sum);"},

	// Directed rounding of what is too small for the next narrower type.
	{form: "ushort bits[2];\ndouble tiny = as_double((ulong)($t % 990 + 1) << 52 | $t);\n" +
		"vstore_half_rtp(tiny, 0, (half *)bits);\nvstore_half_rtn(-tiny, 1, (half *)bits);\nCLAIM(bits[0] == 1 && bits[1] == 0x8001);"},
	// A remainder is exact only if the library's fused operations are.
	{form: "float x = $t % 4096 + 0.25f * #;\nCLAIM(fmod(x * 0x1p9f, 0.75f) == (uint)(x * 4) % 3 * 2 % 3 * 0.25f);"},

	// Layout.
	{form: "uint cell __attribute__((aligned(64 << # % 6))) = $t;\nCLAIM((size_t)&cell % (64 << # % 6) == 0);\nh += cell;"},
	{
		declaration: "typedef struct __attribute__((packed)) { uchar tag; uint word; } Packed;",
		form: "uint x = $t;\nPacked p[2] = {{1, x}, {.tag = 2}};\np[1].word = ~x;\n" +
			"CLAIM(sizeof p == 10 && p[x & 1].word == (x & 1 ? ~x : x) && ((uchar *)p)[6] == (uchar)~x);",
	},
	{
		declaration: "typedef struct { uchar tag; half scale, parts[2]; } Block;",
		form: "uint x = $t % 2048;\nBlock b, c;\nvstore_half((float)x, x & 1, b.parts);\nc = b;\n" +
			"CLAIM(sizeof b == 8 && vload_half(1 + (x & 1), &c.scale) == x);",
	},

	// GNU C's built-ins, against OpenCL's.
	{form: "uint x = $t | 1 << #, y = $t, sum;\n" +
		"CLAIM(__builtin_clzl(x) == 32 + clz(x) && __builtin_popcountl((ulong)x << 32 | y) == popcount(x) + popcount(y));\n" +
		"CLAIM(__builtin_add_overflow(x, y, &sum) == (x + y < x) && sum == x + y);\n" +
		"CLAIM(__builtin_mul_overflow(x, y, &sum) == (mul_hi(x, y) != 0) && sum == x * y);\n" +
		"enum { folded = __builtin_ctz(1 << #) + __builtin_bswap32(0x01000000) };\nCLAIM(folded == # + 1);"},

	// Recursion that can be a loop.
	{
		dialect: Extended,
		declaration: "uint divisor(uint a, uint b) { return b ? divisor(b, a % b) : a; }\n" +
			"uint digits(uint x) { return x < 10 ? x : x % 10 + digits(x / 10); }\n" +
			"int odd(uint x);\nint even(uint x) { return x == 0 || odd(x - 1); }\nint odd(uint x) { return x != 0 && even(x - 1); }",
		form: "uint x = $t % 1000, y = divisor(x, # + 1);\nCLAIM(x % y == 0 && (# + 1) % y == 0 && digits(x) % 9 == x % 9 && odd(x % 8) == (x & 1));",
	},
}

// farIndex has an index that is the difference of two large numbers, in an array that each work-item of a group keeps.
var farIndex = trap{form: "uint table[8];\nfor (int k = 0; k < 8; k++) table[k] = k * k + h;\n" + localBarrier +
	"\nint near = (n > 0 ? 4194300 - # : 0) - (order[gid] & 7);\nh += table[4194300 - # - near];"}

// idleRow leaves some rows of a group idle, with an index that means "none". Its loop makes tiles of several rows pay.
var idleRow = trap{form: "int sum = 0, row = order[get_local_id(1) % n] & 1 ? INT_MAX - # : 0;\n" +
	"for (int k = 0; k < n % 5; k++) sum += order[get_local_id(0) % n] * (get_local_id(1) + k);\n" +
	"if (row < 1) ((local short (*)[33])spare)[row][2 * lid] = sum;\nh += spare[lid];"}

// relaxedTraps have results that only a device's own variants need agree on.
var relaxedTraps = []trap{
	{form: "h += hash_float(rsqrt(n + #.0f)) + 3 * hash_float(native_divide(steps[gid], n)) + 5 * hash_float(half_rsqrt((float)n));"},
	{form: "h += hash_float(steps[gid] * 1e-39f * (n / n)) + 3 * hash_float(as_float($t % 99) * (n > 0)) + 5 * hash_float(n * 1e-39f);"},
	{form: "h += (int)(n * 1e10f) + 3 * (uint)(-1.0f * n) + $t / (n - n / 2 * 2);"},
}

func (g *generator) trap(s *scope) *node {
	if !s.hasContext {
		return nil
	}
	var t trap
	switch kind := g.IntN(24); {
	case kind == 0:
		t = g.sharedConditions()
	case kind == 1:
		t = g.longChain()
	case kind == 2 && g.percent(30):
		t = g.deepCalls()
	case kind < 6 && g.hasBarriers && s.divergence == 0:
		t = farIndex
	case kind < 14 && g.hasSpare && len(g.launch.Local) > 1:
		t = idleRow
	case kind < 14 && g.launch.Relaxed:
		t = pick(g.random, relaxedTraps...)
	default:
		t = pick(g.random, traps...)
	}
	if t.dialect > g.dialect {
		return nil
	}
	if t.declaration != "" && !slices.Contains(g.trapDeclarations, t.declaration) {
		g.trapDeclarations = append(g.trapDeclarations, t.declaration)
		g.declare(text(t.declaration))
	}
	form, children := g.holes(*s, uintType, strings.ReplaceAll(t.form, "#", fmt.Sprint(g.IntN(16))), 1)
	return text("{\n"+form+"\n}", children...)
}

// sharedConditions guards a statement with logic that is small as a graph, and huge as a tree.
func (g *generator) sharedConditions() trap {
	form := "bool left0 = n > #, right0 = " + pick(g.random, "n % 3 == 1", "gid < n - #", "$c") + ";\n"
	const levels = 32
	for i := range levels {
		form += fmt.Sprintf("bool left%d = left%d %s right%[2]d, right%[1]d = (left%[2]d | n == %[2]d) %[4]s right%[2]d;\n", i+1, i, pick(g.random, "&", "|"), pick(g.random, "&", "|"))
	}
	return trap{form: form + fmt.Sprintf("if (left%d & right%[1]d & gid < n - 1) own[gid] += $t;", levels)}
}

// longChain is more else-ifs than drivers can nest.
func (g *generator) longChain() trap {
	links := pick(g.random, 10, 10, 34, 90)
	form := fmt.Sprintf("uint x = $t %% %d, y = 0;\nif (x == 0) y = 1;\n", links)
	for i := 1; i < links; i++ {
		form += fmt.Sprintf("else if (x == %d) y = %d;\n", i, i*i+1)
	}
	return trap{form: form + "CLAIM(y == x * x + 1);"}
}

// deepCalls is a chain of calls that is too deep to inline level by level.
func (g *generator) deepCalls() trap {
	const depth = 70
	declaration := "uint deep0(uint x) { return x + get_work_dim(); }"
	for i := range depth {
		declaration += fmt.Sprintf("\nuint deep%d(uint x) { return deep%d(x) + %[1]d; }", i+1, i)
	}
	return trap{declaration: declaration, form: fmt.Sprintf("uint x = $t;\nCLAIM(deep%d(x) == x + get_work_dim() + %d);", depth, depth*(depth+1)/2)}
}
