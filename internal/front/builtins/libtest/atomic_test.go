package libtest

import (
	"fmt"
	"slices"
	"testing"
)

// atomicCase is an expression on a pointer p and a value x that gives the old
// value, with the change that it makes.
type atomicCase struct {
	expression string
	update     func(old, x uint64) uint64
}

func replace(_, x uint64) uint64 { return x }

// arithmeticCases puts each operation's name into the pattern.
func arithmeticCases(s scalar, pattern string) []atomicCase {
	cases := []atomicCase{
		{"add", func(old, x uint64) uint64 { return (old + x) & s.mask() }},
		{"sub", func(old, x uint64) uint64 { return (old - x) & s.mask() }},
		{"and", func(old, x uint64) uint64 { return old & x }},
		{"or", func(old, x uint64) uint64 { return old | x }},
		{"xor", func(old, x uint64) uint64 { return old ^ x }},
		{"min", s.lesser},
		{"max", s.greater},
	}
	for i := range cases {
		cases[i].expression = fmt.Sprintf(pattern, cases[i].expression)
	}
	return cases
}

// ifZero is a compare-and-exchange that expects zero.
func ifZero(old, x uint64) uint64 {
	if old == 0 {
		return x
	}
	return old
}

// checkAtomics gives each work-item an object of its own, in global and in local memory.
func checkAtomics(t *testing.T, s scalar, object string, cases []atomicCase) {
	t.Helper()
	const items = 256
	args := combinations(s, s)
	before, x := generate(s, items, func(i int) uint64 { return args[0].values[i%len(args[0].values)] }),
		generate(s, items, func(i int) uint64 { return args[1].values[i%len(args[1].values)] })
	for _, c := range cases {
		for _, where := range [][2]string{{"global", "objects + i"}, {"local", "shared + get_local_id(0)"}} {
			objects, old := before.bytes(), make(memory, items*s.bits/8)
			run(t, fmt.Sprintf(`kernel void test(global %[1]s *objects, global %[1]s *old, global const %[1]s *in) {
				local %[1]s shared[32];
				size_t i = get_global_id(0);
				%[3]s %[1]s *plain = %[4]s;
				*plain = objects[i];
				volatile %[3]s %[2]s *p = (%[3]s %[2]s *)plain;
				%[1]s x = in[i], seen = 0;
				old[i] = %[5]s;
				objects[i] = *plain;
			}`, s.name, object, where[0], where[1], c.expression),
				launch{global: []int{items}, local: []int{32}}, objects, old, x.bytes())
			compare(t, "result of "+where[0]+" "+c.expression, old, before)
			compare(t, "object of "+where[0]+" "+c.expression, objects, generate(s, items, func(i int) uint64 {
				return c.update(before.values[i], x.values[i])
			}))
		}
	}
}

func TestLegacyAtomics(t *testing.T) {
	forEach(t, []scalar{i32, u32, i64, u64}, func(t *testing.T, s scalar) {
		prefixes := []string{"atom"}
		if s.bits == 32 {
			prefixes = append(prefixes, "atomic")
		}
		for _, prefix := range prefixes {
			checkAtomics(t, s, s.name, append(arithmeticCases(s, prefix+"_%s(p, x)"), []atomicCase{
				{prefix + "_inc(p)", func(old, _ uint64) uint64 { return (old + 1) & s.mask() }},
				{prefix + "_dec(p)", func(old, _ uint64) uint64 { return (old - 1) & s.mask() }},
				{prefix + "_xchg(p, x)", replace},
				{prefix + "_cmpxchg(p, seen, x)", ifZero},
			}...))
		}
	})
	checkAtomics(t, f32, "float", []atomicCase{{"atomic_xchg(p, x)", replace}})
}

func TestC11Atomics(t *testing.T) {
	forEach(t, []scalar{i32, u32, i64, u64, f32, f64}, func(t *testing.T, s scalar) {
		cases := []atomicCase{
			{"(seen = atomic_load(p), atomic_store(p, x), seen)", replace},
			{`(seen = atomic_load_explicit(p, memory_order_acquire),
				atomic_store_explicit(p, x, memory_order_release, memory_scope_device), seen)`, replace},
			{"(seen = *plain, atomic_init(p, x), seen)", replace},
			{"atomic_exchange(p, x)", replace},
			{"atomic_compare_exchange_strong(p, &seen, x) ? 0 : seen", ifZero},
			{`atomic_compare_exchange_weak_explicit(p, &seen, x, memory_order_acq_rel, memory_order_relaxed,
				memory_scope_work_group) ? 0 : seen`, ifZero},
		}
		if !s.float {
			cases = slices.Concat(cases, arithmeticCases(s, "atomic_fetch_%s(p, x)"),
				arithmeticCases(s, "atomic_fetch_%s_explicit(p, x, memory_order_relaxed, memory_scope_work_group)"))
		}
		checkAtomics(t, s, "atomic_"+s.name, cases)
	})
}

// Every work-item must draw a different ticket from each counter, and one alone win the flag.
func TestAtomicsUnderContention(t *testing.T) {
	const items = 4096
	tickets, counters := make(memory, 4*2*items), make(memory, 4*4)
	run(t, `kernel void test(global uint *tickets, global uint *counters) {
		tickets[2 * atomic_inc(counters)]++;
		global atomic_uint *second = (global atomic_uint *)counters + 1;
		uint seen = atomic_load(second);
		while (!atomic_compare_exchange_weak(second, &seen, seen + 1)) {}
		tickets[2 * seen + 1]++;
		if (!atomic_flag_test_and_set((global atomic_flag *)counters + 2))
			atomic_inc(counters + 3);
	}`, launch{global: []int{items}, local: []int{64}}, tickets, counters)
	compare(t, "tickets", tickets, generate(u32, 2*items, func(int) uint64 { return 1 }))
	compare(t, "counters", counters, column{u32, []uint64{items, items, 1, 1}})

	run(t, `kernel void test(global atomic_flag *flags) { atomic_flag_clear(flags + 2); }`, launch{global: []int{1}}, counters)
	compare(t, "cleared flag", counters, column{u32, []uint64{items, items, 0, 1}})
}
