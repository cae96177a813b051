package cl_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trefoil/trefoil/cl"
)

// The tests of this package run on every device, and read no files. With the
// build tag "tools" that includes Vulkan's and the installed drivers'.

// source has the kernels that most tests share, since vendors' compilers are slow.
const source = `
kernel void saxpy(float a, global const float *x, global float *y) {
	y[get_global_id(0)] += a * x[get_global_id(0)];
}
kernel void affine(int scale, int shift, global int *x) {
	x[get_global_id(0)] = x[get_global_id(0)] * scale + shift;
}
kernel void ids(global int4 *out) {
	size_t x = get_global_id(0), y = get_global_id(1);
	out[(y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0)] = (int4)(x, y, get_local_size(0), get_local_size(1));
}
kernel void reverse(global int *x, local int *tile) {
	tile[get_local_id(0)] = x[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void numbers(char a, ushort b, uint c, long d, float e, global long *out) {
	out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e * 4;
}
typedef struct { char tag; float3 position; struct { short low, high; } range; int counts[2]; } particle;
kernel void move(particle by, float4 scale, global particle *all) {
	global particle *p = all + get_global_id(0);
	p->tag += by.tag, p->position += by.position * scale.xyz, p->range.high += by.range.low, p->counts[1] += by.counts[0];
}
kernel void either(global const int *maybe, global int *out) { *out = maybe ? *maybe : -1; }
kernel void rotate_sum(global const int *from, global int *to, int round) {
	size_t i = get_global_id(0);
	to[i] = from[i] * 3 + round;
}
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fours(global int *out) { out[get_global_id(0)] = get_local_size(0); }
`

// fixture is a context on one device, for one test.
type fixture struct {
	*testing.T
	device *cl.Device
	c      *cl.Context
	q      *cl.Queue
}

func onEachDevice(t *testing.T, test func(fixture)) {
	for _, d := range must(cl.Devices())(t) {
		t.Run(d.Platform.Name+" "+d.Type.String(), func(t *testing.T) { test(newFixture(t, d)) })
	}
}

func newFixture(t *testing.T, d *cl.Device) fixture {
	c := must(cl.NewContext(d))(t)
	t.Cleanup(func() { check(t, c.Close()) })
	return fixture{t, d, c, c.Queue()}
}

// onCPU returns a fixture on Trefoil's CPU device.
func onCPU(t *testing.T) fixture { return newFixture(t, must(cl.Devices())(t)[0]) }

func (f fixture) ours() bool { return f.device.Platform.Name == "Trefoil" }

// binaries keeps the shared source built for each device.
var binaries = map[*cl.Device][]byte{}

func (f fixture) program() *cl.Program {
	f.Helper()
	if binaries[f.device] == nil {
		binaries[f.device] = must(must(f.c.Build(source))(f).MarshalBinary())(f)
	}
	return must(f.c.BuildBinary(binaries[f.device]))(f)
}

func (f fixture) run(commands ...cl.Command) {
	f.Helper()
	check(f, f.q.Run(f.Context(), commands...))
}

// fails checks that a command is refused with an error and a part of its message.
func (f fixture) fails(command cl.Command, target error, message string) {
	f.Helper()
	checkError(f, f.q.Run(f.Context(), command), target, message)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func checkError(t testing.TB, err, target error, message string) {
	t.Helper()
	if err == nil || target != nil && !errors.Is(err, target) || !strings.Contains(err.Error(), message) {
		t.Errorf("got error %v\nwant %v with %q", err, target, message)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func bufferOf[T any](f fixture, data ...T) *cl.Buffer[T] {
	f.Helper()
	return must(cl.NewBufferFrom(f.c, cl.ReadWrite, data))(f)
}

func contents[T any](f fixture, b *cl.Buffer[T]) []T {
	f.Helper()
	data := make([]T, b.Len())
	f.run(b.Read(data, 0))
	return data
}

func count(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
