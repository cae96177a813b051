package libtest

import (
	"fmt"
	"slices"
	"testing"
)

func TestWorkItemFunctions(t *testing.T) {
	// The last group is short along every dimension.
	size, enqueued, offset := []int{7, 5, 3, 1}, []int{4, 3, 2, 1}, []int{10, 20, 30, 0}
	const items, perItem = 7 * 5 * 3, 4*8 + 2
	out := make(memory, 8*items*perItem)
	run(t, fmt.Sprintf(`kernel void test(global ulong *out) {
		out += get_global_linear_id() * %d;
		for (uint d = 0; d <= get_work_dim(); d++) {
			*out++ = get_global_id(d); *out++ = get_local_id(d); *out++ = get_group_id(d); *out++ = get_global_offset(d);
			*out++ = get_global_size(d); *out++ = get_local_size(d); *out++ = get_enqueued_local_size(d); *out++ = get_num_groups(d);
		}
		*out++ = get_local_linear_id();
		*out = get_work_dim();
	}`, perItem), launch{global: size[:3], local: enqueued[:3], offset: offset[:3]}, out)

	var want []int
	for item := range items {
		rest, linear, volume := item, 0, 1
		for d, l := range enqueued {
			at := rest % size[d]
			rest /= size[d]
			local := min(l, size[d]-at/l*l)
			want = append(want, at+offset[d], at%l, at/l, offset[d], size[d], local, l, (size[d]+l-1)/l)
			linear += at % l * volume
			volume *= local
		}
		want = append(want, linear, 3)
	}
	compare(t, "queries", out, generate(u64, len(want), func(i int) uint64 { return uint64(want[i]) }))
}

// grouped evaluates an expression of x in two work-groups of the given shape. It
// returns the results and the kernel's sub-group size.
func grouped(t *testing.T, expression string, in column, shape []int) (memory, int) {
	t.Helper()
	out, size := make(memory, len(in.bytes())), make(memory, 4)
	global := slices.Clone(shape)
	global[len(global)-1] *= 2
	run(t, fmt.Sprintf(`kernel void test(global %[1]s *out, global uint *size, global const %[1]s *in) {
		size_t i = get_global_linear_id();
		%[1]s x = in[i];
		out[i] = %[2]s;
		if (i == 0)
			*size = get_max_sub_group_size();
	}`, in.name, expression), launch{global: global, local: shape}, out, size, in.bytes())
	return out, int(decode(u32, size).values[0])
}

func volume(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// checkGroups compares each work-item's result with a function of the values in
// its work-group or sub-group and of its place there.
func checkGroups(t *testing.T, expression string, in column, shape []int, sub bool, reference func(group []uint64, i int) uint64) {
	t.Helper()
	out, size := grouped(t, expression, in, shape)
	if !sub {
		size = volume(shape)
	}
	want := column{scalar: in.scalar}
	for workGroup := range slices.Chunk(in.values, volume(shape)) {
		for group := range slices.Chunk(workGroup, size) {
			for i := range group {
				want.values = append(want.values, reference(group, i))
			}
		}
	}
	compare(t, fmt.Sprintf("%s in groups of %v", expression, shape), out, want)
}

// groupInput returns values for two work-groups. Floats are whole, so they add exactly in any order.
func groupInput(s scalar, shape []int) column {
	r := newRand()
	return generate(s, 2*volume(shape), func(int) uint64 {
		if s.float {
			return s.fromFloat(float64(r.IntN(2001) - 1000))
		}
		return s.random(r)
	})
}

func TestReductionsAndScans(t *testing.T) {
	forEach(t, []scalar{i32, u32, i64, u64, f32, f64}, func(t *testing.T, s scalar) {
		shapes := [][]int{{1}, {64}, {5, 3, 3}}
		if s == i32 {
			shapes = append(shapes, []int{1021}) // takes several rounds through local memory
		}
		add := func(a, b uint64) uint64 {
			if s.float {
				return s.fromFloat(s.toFloat(a) + s.toFloat(b))
			}
			return (a + b) & s.mask()
		}
		for _, op := range []struct {
			name     string
			identity uint64
			combine  func(a, b uint64) uint64
		}{{"add", 0, add}, {"min", s.highest(), s.lesser}, {"max", s.lowest(), s.greater}} {
			fold := func(values []uint64) uint64 {
				total := op.identity
				for _, v := range values {
					total = op.combine(total, v)
				}
				return total
			}
			for _, shape := range shapes {
				in := groupInput(s, shape)
				for _, scope := range []string{"work", "sub"} {
					check := func(kind string, reference func(group []uint64, i int) uint64) {
						checkGroups(t, fmt.Sprintf("%s_group_%s_%s(x)", scope, kind, op.name), in, shape, scope == "sub", reference)
					}
					check("reduce", func(g []uint64, _ int) uint64 { return fold(g) })
					check("scan_inclusive", func(g []uint64, i int) uint64 { return fold(g[:i+1]) })
					check("scan_exclusive", func(g []uint64, i int) uint64 { return fold(g[:i]) })
				}
			}
		}
	})
}

func TestBroadcasts(t *testing.T) {
	forEach(t, []scalar{i32, u32, i64, u64, f32, f64}, func(t *testing.T, s scalar) {
		for _, c := range []struct {
			shape  []int
			ids    string
			linear int
		}{{[]int{37}, "20", 20}, {[]int{5, 7}, "3, 4", 23}, {[]int{5, 3, 3}, "1, 2, 1", 26}} {
			in := groupInput(s, c.shape)
			checkGroups(t, "work_group_broadcast(x, "+c.ids+")", in, c.shape, false, func(g []uint64, _ int) uint64 { return g[c.linear] })
			checkGroups(t, "sub_group_broadcast(x, get_sub_group_size() / 2)", in, c.shape, true, func(g []uint64, _ int) uint64 { return g[len(g)/2] })
		}
	})
}

func TestVotes(t *testing.T) {
	shape := []int{45}
	for _, rest := range []bool{false, true} {
		in := generate(i32, 2*45, func(i int) uint64 { return number(rest != (i == 44)) << (i % 32) })
		for _, scope := range []string{"work", "sub"} {
			checkGroups(t, scope+"_group_any(x) != 0", in, shape, scope == "sub", func(g []uint64, _ int) uint64 { return number(slices.Max(g) != 0) })
			checkGroups(t, scope+"_group_all(x) != 0", in, shape, scope == "sub", func(g []uint64, _ int) uint64 { return number(slices.Min(g) != 0) })
		}
	}
}

func TestSubGroupShuffles(t *testing.T) {
	forEach(t, allTypes, func(t *testing.T, s scalar) {
		shape := []int{45}
		for _, c := range []struct {
			call, source string
			lane         func(i, size int) int
		}{
			{"shuffle(x, get_sub_group_size() - 1 - get_sub_group_local_id())", "", func(i, size int) int { return size - 1 - i }},
			{"shuffle_xor(x, 3)", "^ 3", func(i, _ int) int { return i ^ 3 }},
			{"shuffle_up(x, 2)", "- 2", func(i, _ int) int { return i - 2 }},
			{"shuffle_down(x, 1)", "+ 1", func(i, _ int) int { return i + 1 }},
		} {
			// A lane outside the sub-group gives an undefined value, which the kernel discards.
			expression := fmt.Sprintf("(x = sub_group_%s, (get_sub_group_local_id() %s) < get_sub_group_size() ? x : 0)", c.call, c.source)
			checkGroups(t, expression, groupInput(s, shape), shape, true, func(g []uint64, i int) uint64 {
				if lane := c.lane(i, len(g)); 0 <= lane && lane < len(g) {
					return g[lane]
				}
				return 0
			})
		}
	})
}

func TestSubGroupQueries(t *testing.T) {
	const items = 45
	shape := []int{5, 3, 3}
	for query, reference := range map[string]func(id, size int) int{
		"get_sub_group_id()":            func(id, size int) int { return id / size },
		"get_sub_group_local_id()":      func(id, size int) int { return id % size },
		"get_sub_group_size()":          func(id, size int) int { return min(size, items-id/size*size) },
		"get_num_sub_groups()":          func(_, size int) int { return (items + size - 1) / size },
		"get_enqueued_num_sub_groups()": func(_, size int) int { return (items + size - 1) / size },
	} {
		out, size := grouped(t, query, groupInput(u32, shape), shape)
		compare(t, query, out, generate(u32, 2*items, func(i int) uint64 { return uint64(reference(i%items, size)) }))
	}
}

// Each work-item reads what the last of its group wrote before the barrier.
func TestBarriers(t *testing.T) {
	const last = "i - get_local_id(0) + get_local_size(0) - 1"
	const lastOfSubGroup = "i - get_sub_group_local_id() + get_sub_group_size() - 1"
	shape := []int{45}
	for _, c := range []struct{ barrier, source string }{
		{"barrier(CLK_GLOBAL_MEM_FENCE)", last},
		{"work_group_barrier(CLK_GLOBAL_MEM_FENCE)", last},
		{"work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device)", last},
		{"sub_group_barrier(CLK_GLOBAL_MEM_FENCE)", lastOfSubGroup},
		{"sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_work_group)", lastOfSubGroup},
	} {
		expression := fmt.Sprintf("(out[i] = x, %[1]s, x = out[%[2]s], %[1]s, x)", c.barrier, c.source)
		checkGroups(t, expression, groupInput(u32, shape), shape, c.source != last, func(g []uint64, _ int) uint64 { return g[len(g)-1] })
	}
}

func TestGetFence(t *testing.T) {
	out := make(memory, 8)
	run(t, `kernel void test(global int *out) {
		local int shared;
		out[0] = get_fence(out) == CLK_GLOBAL_MEM_FENCE;
		out[1] = get_fence(&shared) == CLK_LOCAL_MEM_FENCE;
	}`, launch{global: []int{1}}, out)
	compare(t, "get_fence", out, column{i32, []uint64{1, 1}})
}
