package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// Idioms are statements that random parts would seldom make, as forms of type uint.
var (
	portableIdioms = []string{
		"((global uchar *)own)[gid * 4 + $t % 4] ^= $t;",
		"ulong w = $t;\n((uchar *)&w)[$t % 8] = $t;\nh += hash_long(w) + ((uchar *)&w)[$t % 8];",
		"h += *(global const int *)((size_t)order + 4 * gid);",
		"global const int *p = &order[$t % n];\nh += (p - order) * 2 + (p < order + gid);",
		"uint large[1024], small[2] __attribute__((aligned(256)));\nuint *p = $c ? large : small, at = $t % 2;\np[at] = $t;\nh += p[at];",
		"ushort bits[1];\nvstore_half((int)$t * 0x1p-12f, 0, (half *)bits);\nh += hash_float(vload_half(0, (half *)bits));",
		"h += hash_float(vload_half(gid * 2, (global const half *)order));",
		"global const uchar *p = (global const uchar *)order + $t % (4 * n - 2);\nh += p[0] + 3 * p[1] + 5 * p[2];",
		"global const uchar *p = (global const uchar *)steps + $t % (4 * n + 56);\nh += p[0] + 3 * p[3] + 5 * p[1] + 7 * (char)p[6] + 9 * p[8] + 11 * p[7];",
		"global const ushort *p = (global const ushort *)order + $t % (2 * n - 1);\nh += p[0] + 3 * p[1];",
		"uint a = $t, b = $t;\nh += (uint)((ulong)a * b >> 32) ^ (uint)((ulong)a * 0xd2511f53u >> 32) ^ (uint)((long)(int)a * (int)b >> 32) ^ (uint)((long)(int)a * -7 >> 32);",
		// The product wraps before it is extended.
		"h += *(global const int *)((global const char *)order + 4u * ((uint)($t % n) + (n > 0 ? 0x40000000u : 0u)));",
		"for (uint trips = $t % 5, k = 0; k < trips; k++) {\nown[gid] += order[(gid + k) % n];\nif (own[gid] % 7 == 0) break;\n}",
		// Small whole numbers give the same result fused or not.
		"float a = $t % 99, b = $t % 99, c = $t % 99;\n{\n#pragma OPENCL FP_CONTRACT ON\nh += (int)(a * b - c) ^ (int)(a - b * c) ^ (int)(a * c + b * b);\n}",
		"uint a = $t;\nulong b = a * 0x9e3779b97f4a7c15ul;\nh += (a >> 16 & 255) + (a >> 29 & 15) * 3 + (b >> 37 & 0xffffff) + rotate(a, 8u) * rotate(a, 16u) + hash_long(rotate(b, 24ul));",
		"atomic_add(&tally[gid], $t);",
		"if (gid >= 3) atomic_sub(&tally[gid - 3], $t);",
		"atomic_inc(&tally[$t % n]);",
		// Sixteen long chains that do not meet.
		"uint16 w = as_uint16(vload16(0, steps + gid));\n" +
			strings.Repeat("w = (w ^ w >> 7) * 2654435761u + 1;\n", 3) + "h += w.s0 ^ w.s1 ^ w.s2 ^ w.s3 ^ w.s4 ^ w.s5 ^ w.s6 ^ w.s7;\nown[gid] = w.s8 + w.s9 + w.sa + w.sb + w.sc + w.sd + w.se + w.sf;",
		"uint16 w = as_uint16(vload16(0, steps + gid)), u = w + 1, t = $t;\nfor (uint k = $t % 4; k > 0; k--) {\nw = w * u + t;\nu ^= w >> 3;\nt += u;\n}\n" +
			"uint8 e = (w + u + t).lo ^ w.hi ^ t.hi;\nh += e.s0 ^ e.s1 ^ e.s2 ^ e.s3 ^ e.s4 ^ e.s5 ^ e.s6 ^ e.s7;",
		"float a = (int)$t, b = (int)$t;\nh += hash_float(fma(a, b, steps[gid])) ^ hash_float(fma(steps[gid + 1], a, b));",
		"float a = steps[gid], b = steps[$t % 16];\nh += hash_float(a < b ? a : b) ^ 3 * hash_float(a < b ? b : a);",
		"own[gid] += $t;\nmem_fence(CLK_GLOBAL_MEM_FENCE);",
		"atomic_store_explicit((global atomic_uint *)&own[gid], $t, memory_order_relaxed, memory_scope_work_group);",
		"h += atomic_load_explicit((global atomic_uint *)&own[gid], memory_order_relaxed, memory_scope_work_group);",
		"uint x = $t, old;\ndo old = atomic_or(&tickets[1], 0);\nwhile (atomic_cmpxchg(&tickets[1], old, old + x) != old);",
	}

	spareIdioms = []string{
		genericIdiom,
		"h += atomic_add(&spare[lid], $t);",
		"h += atomic_min(&spare[lid], $t);",
		"h += atomic_cmpxchg(&spare[lid], lid | 1, $t);",
		"h += atomic_load_explicit((local atomic_uint *)&spare[lid], memory_order_relaxed, memory_scope_work_group);",
	}

	genericIdiom = `uint choice = $t % 3, x = $t, mine = $t;
#ifdef __opencl_c_generic_address_space
uint *p = choice == 0 ? (uint *)&mine : choice == 1 ? (uint *)&own[gid] : (uint *)&spare[lid];
h += (*p += x) + (to_global(p) ? 1 : 0) + (to_local(p) ? 2 : 0) + (to_private(p) ? 4 : 0);
#else
h += choice == 0 ? (mine += x) + 4 : choice == 1 ? (own[gid] += x) + 1 : (spare[lid] += x) + 2;
#endif
h ^= mine;`
)

func (g *generator) idiom(s *scope) *node {
	if !s.hasContext {
		return nil
	}
	form := pick(g.random, portableIdioms...)
	if g.hasSpare && g.percent(40) {
		form = pick(g.random, spareIdioms...)
	}
	form, children := g.holes(*s, uintType, form, 1)
	return text("{\n"+form+"\n}", children...)
}

// addSpare adds local memory for spareIdioms.
func (g *generator) addSpare() {
	g.hasSpare = true
	const form = "local uint spare[%d] __attribute__((aligned(%d)));\nCLAIM((size_t)spare %% %[2]d == 0);\nspare[lid] = lid;"
	g.setUp(text(fmt.Sprintf(form, product(g.launch.Local), pick(g.random, 4, 4, 4, 256, 4096))))
	g.addContext("local uint *", "spare")
}

// lateVariable is one with no initial value. A flag says whether it has been given one.
type lateVariable struct {
	name    string
	t       number
	pointer bool // into "order"
}

// late declares, sets or observes such a variable.
func (g *generator) late(s *scope) *node {
	if len(s.late) == 0 || g.percent(20) {
		v := lateVariable{name: g.name("late"), t: g.anyNumber().scalar(), pointer: s.hasContext && g.percent(25)}
		declared := v.t.String() + " "
		if v.pointer {
			declared = "global const int *"
		}
		s.late = append(slices.Clip(s.late), v)
		return text(fmt.Sprintf("%s%s;\nbool has_%[2]s = false;", declared, v.name))
	}
	v := pick(g.random, s.late...)
	if g.percent(30) {
		return v.observation()
	}
	value := g.expr(s.uniformIf(g.percent(40)), v.t, 1)
	if v.pointer {
		value = text("&order[$ % n]", g.index(*s))
	}
	return text(fmt.Sprintf("%s = $;\nhas_%[1]s = true;", v.name), value)
}

func (v lateVariable) observation() *node {
	use := fold(text(v.name), v.t)
	if v.pointer {
		use = fold(text("*"+v.name), intType)
	}
	return text("if (has_"+v.name+") $", use)
}
