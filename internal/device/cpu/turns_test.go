package cpu

import (
	"testing"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// In each kernel a sub-group waits for a later one, and each work-item should
// write its local id. A wait gives up in the end, so that a failure is no hang.
const waitingPrelude = `
#define ME get_sub_group_id()
#define LAST (get_num_sub_groups() - 1)
#define WAIT(ready) for (int patience = 100000; !(ready); patience--) if (patience == 0) return
#define KERNEL kernel void k(global int *out, int no) { \
	local atomic_int flag; \
	int id = get_local_linear_id(); \
	out += get_group_id(0) * get_local_size(0) * get_local_size(1) + id; \
	*out = -1; \
	if (id == 0) atomic_init(&flag, 0); \
	barrier(CLK_LOCAL_MEM_FENCE);
`

var waitingKernels = map[string]string{
	"from the last to the first": `KERNEL
		WAIT(atomic_load(&flag) >= LAST - ME);
		atomic_fetch_max(&flag, LAST - ME + 1);
		*out = id; }`,
	"one lane, while the others keep their values": `KERNEL
		int kept[4];
		for (int i = 0; i < 4; i++) kept[(i + id) % 4] = id + i;
		if (get_sub_group_local_id() == 0) {
			if (ME == LAST) atomic_store(&flag, 1);
			WAIT(atomic_load(&flag));
		}
		*out = sub_group_broadcast(kept[id % 4], 0u) + get_sub_group_local_id(); }`,
	"in a function": `
		__attribute__((noinline)) void await(local atomic_int *flag, bool *came) { WAIT(atomic_load(flag)); *came = true; }
		KERNEL
		bool came = false;
		if (ME == LAST) atomic_store(&flag, 1);
		await(&flag, &came);
		if (came) *out = id; }`,
	"on a volatile": `KERNEL
		volatile local int *old = (volatile local int *)&flag;
		if (ME == LAST) *old = 1;
		WAIT(*old);
		*out = id; }`,
	"for what follows a return and a barrier that are not taken": `KERNEL
		if (ME == 0) WAIT(atomic_load(&flag));
		if (no) return;
		if (out[0] == 12345) barrier(CLK_LOCAL_MEM_FENCE);
		if (ME == LAST) atomic_store(&flag, 1);
		*out = id; }`,
	"for the next step of a loop with a barrier": `KERNEL
		for (int step = 1; step <= 3 + no; step++) {
			if (ME == LAST) atomic_store(&flag, step);
			barrier(CLK_LOCAL_MEM_FENCE);
			if (ME == 0 && step < 3) WAIT(atomic_load(&flag) > step);
		}
		*out = id; }`,
	"while others are at a barrier": `KERNEL
		local int result;
		if (ME == 0) { WAIT(atomic_load(&flag)); result = 7; }
		if (ME == 1) atomic_store(&flag, 1);
		barrier(CLK_LOCAL_MEM_FENCE);
		*out = id + result - 7; }`,
}

func TestSubgroupsMakeIndependentProgress(t *testing.T) {
	const groups = 3
	for set := Interpreter; set <= BestInstructionSet(); set++ {
		for name, source := range waitingKernels {
			t.Run(set.String()+"/"+name, func(t *testing.T) {
				b := newBenchOn(t, Config{InstructionSet: set, Threads: 2}, waitingPrelude+source, "-cl-std=CL3.0")
				for _, local := range [][3]uint64{{64, 1}, {37, 1}, {16, 3}, {5, 7}} {
					size := int(local[0] * local[1])
					out := b.ints(groups * size)
					args := []core.Arg{must(b.kernel.MemArg(0, out)), must(b.kernel.ValueArg(1, make([]byte, 4)))}
					must(b.queue.Launch(b.kernel, args, core.NDRange{Dims: 2, Global: [3]uint64{groups * local[0], local[1]}, Local: local}, core.Enqueue{}))
					b.check(t, out, func(i int) int { return i % size })
				}
			})
		}
	}
}
