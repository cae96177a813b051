//go:build tools

package vulkan_test

import (
	"bytes"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/internal/device/vulkan"
	"github.com/trefoil/trefoil/internal/device/vulkan/vktest"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

var backends []core.Backend

// TestMain lists each device three times, for the rare paths.
func TestMain(m *testing.M) {
	core.Register(core.Provider{Name: "vulkan", Types: core.DeviceGPU, Find: func() (all []core.Backend, err error) {
		for _, config := range []vulkan.Config{{}, {Crowded: true}, {Cramped: true}} {
			config.Software = true
			found, problem := vulkan.Find(config)
			all, err = append(all, found...), errors.Join(err, problem)
		}
		backends = all
		return all, err
	}})
	if err := os.Setenv("TREFOIL_DEBUG", os.Getenv("TREFOIL_DEBUG")+",verify"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a context with the CPU device and the GPUs.
type rig struct {
	*testing.T
	*cl.Context
	cpu  *cl.Queue
	gpus []*cl.Queue
}

func newRig(t *testing.T) *rig {
	vktest.Validate(t)
	devices := must(cl.Devices())
	if len(devices) < 4 {
		t.Fatalf("lavapipe is missing: the devices are %v", devices)
	}
	r := &rig{T: t, Context: must(cl.NewContext(devices...))}
	t.Cleanup(func() { r.check(r.Close()) })
	r.cpu = must(r.NewQueue(devices[0], 0))
	for _, d := range devices[1:] {
		r.gpus = append(r.gpus, must(r.NewQueue(d, 0)))
	}
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) run(q *cl.Queue, commands ...cl.Command) {
	r.Helper()
	r.check(q.Run(r.T.Context(), commands...))
}

// agree fails if some GPU's result is not the CPU's.
func agree[T comparable](r *rig, what string, result func(q *cl.Queue) []T) {
	r.Helper()
	want := result(r.cpu)
	for n, q := range r.gpus {
		for i, x := range result(q) {
			if x != want[i] {
				r.Errorf("%s on GPU %d: element %d is %#v, want %#v", what, n, i, x, want[i])
				break
			}
		}
	}
}

func randomWords(n int, seed uint64) []uint32 {
	random, words := rand.New(rand.NewPCG(seed, 0)), make([]uint32, n)
	for i := range words {
		words[i] = random.Uint32()
	}
	return words
}

func TestKernelsAgreeWithTheCPU(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(string(must(os.ReadFile("testdata/kernels.cl"))), cl.Standard("3.0")))
	in := randomWords(1<<16, 1)
	for _, name := range must(p.KernelNames()) {
		for i, launch := range []struct {
			items cl.Range
			n     int
		}{
			{cl.Global(2500).Local(50), 24}, {cl.Global(2500).Local(50), 23}, {cl.Global(2500).Local(50), 0},
			{cl.Global(132, 8, 2).Local(16, 4, 1).Offset(3, 2, 1), 4}, {cl.Global(64).Local(32).Offset(1<<32 - 9), 12},
		} {
			agree(r, name+", launch "+string(rune('0'+i)), func(q *cl.Queue) []uint32 {
				out := randomWords(len(in), 2)
				r.run(q, p.Call(name, launch.items, out, in, launch.n))
				return out
			})
		}
	}
}

func TestArgumentsThatOverlap(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(global uint *sum, global const uint *terms, int n) { for (int k = 0; k < n; k++) *sum += terms[k]; }`))
	agree(r, "sums", func(q *cl.Queue) []uint32 {
		x := randomWords(128, 5)
		b := must(cl.NewBufferFrom(r.Context, cl.ReadWrite, x))
		first, second := must(b.Sub(0, 64)), must(b.Sub(64, 64))
		r.run(q, p.Call("k", cl.Global(1), second, first, 64), p.Call("k", cl.Global(1), second, b, 128), b.Read(x, 0))
		return x
	})
}

func TestLargeArguments(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`typedef struct { uint words[200]; } Big;
		kernel void k(global uint *out, Big big, uchar c, local uint *scratch) {
			size_t i = get_global_id(0), l = get_local_id(0);
			scratch[l] = big.words[i] + c;
			barrier(CLK_LOCAL_MEM_FENCE);
			out[i] = scratch[9 - l];
		}`))
	agree(r, "a struct", func(q *cl.Queue) []uint32 {
		out := make([]uint32, 200)
		r.run(q, p.Call("k", cl.Global(200).Local(10), out, struct{ Words [200]uint32 }{[200]uint32(randomWords(200, 3))}, 7, cl.Local[uint32](10)))
		return out
	})
}

func TestFmaRoundsOnce(t *testing.T) {
	const n = 1 << 16
	r := newRig(t)
	p := must(r.Build(`kernel void k(global double *x, global float *y) {
		size_t i = 3 * get_global_id(0);
		x[i] = fma(x[i], x[i + 1], x[i + 2]);
		y[i] = fma(y[i], y[i + 1], y[i + 2]);
	}`))
	// Short fractions make ties, and these exponents make products near both ends of the range.
	random := rand.New(rand.NewPCG(4, 0))
	number := func(exponents ...int) float64 {
		if special := []float64{0, math.Inf(1), math.NaN(), math.MaxFloat64}; random.IntN(40) == 0 && len(exponents) > 1 {
			return special[random.IntN(4)] * float64(random.IntN(2)*2-1)
		}
		fraction := random.Uint64() >> 12 &^ (1<<random.IntN(53) - 1)
		return math.Ldexp(math.Float64frombits(1023<<52|fraction|random.Uint64()<<63), exponents[random.IntN(len(exponents))]+random.IntN(30))
	}
	x, y := make([]float64, 3*n), make([]float32, 3*n)
	for i := 0; i < len(x); i += 3 {
		x[i], x[i+1], x[i+2] = number(0, -540, -1074, 995, 490), number(0, -540, -30, 490), number(0, -1074, -1040, -900, 995)
		y[i], y[i+1], y[i+2] = float32(number(0)), float32(number(0)), float32(number(0))
		if i%4 == 0 {
			x[i+2], y[i+2] = -x[i]*x[i+1], -y[i]*y[i+1]
		}
	}
	agree(r, "fma", func(q *cl.Queue) (bits []uint64) {
		doubles, floats := slices.Clone(x), slices.Clone(y)
		r.run(q, p.Call("k", cl.Global(n), doubles, floats))
		for i, d := range doubles {
			if math.IsNaN(d) {
				d = math.NaN()
			}
			bits = append(bits, math.Float64bits(d), uint64(math.Float32bits(floats[i])))
		}
		return bits
	})
}

func TestLongDivision(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	edges := []uint64{1, 3, 7, 1e19, math.MaxUint64 / 3, math.MaxUint64}
	for shift := 1; shift < 64; shift++ {
		edges = append(edges, 1<<shift-1, 1<<shift, 1<<shift+1, -(1 << shift), random.Uint64()>>shift|1, random.Uint64()>>shift|2)
	}
	var pairs []uint64
	for _, y := range edges {
		multiple := math.MaxUint64 / y * y // where an estimate of the quotient is worst
		for _, x := range append(slices.Clip(edges), 0, multiple, multiple-1) {
			pairs = append(pairs, x, y)
		}
	}
	r := newRig(t)
	p := must(r.Build(`kernel void k(global ulong4 *out, global const ulong2 *in) {
		ulong x = in[get_global_id(0)].x, y = in[get_global_id(0)].y;
		out[get_global_id(0)] = (ulong4)(x / y, x % y, (long)(x | 1) / (long)y, x / 7 ^ (long)x % -1000000000000 ^ (long)x / 64 ^ (long)x / 7000000000000000000);
	}`))
	out := make([]uint64, 2*len(pairs))
	r.run(r.gpus[0], p.Call("k", cl.Global(len(pairs)/2), out, pairs))
	for i := 0; i < len(pairs); i += 2 {
		x, y := pairs[i], pairs[i+1]
		want := [4]uint64{x / y, x % y, uint64(int64(x|1) / int64(y)), x/7 ^ uint64(int64(x)%-1e12^int64(x)/64^int64(x)/7e18)}
		if got := [4]uint64(out[2*i:]); got != want {
			t.Fatalf("%#x by %#x: got %#x, want %#x", x, y, got, want)
		}
	}
}

func TestTransfers(t *testing.T) {
	const size = 9<<20 + 3 // past what slabs share, and several pieces
	r := newRig(t)
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	agree(r, "bytes", func(q *cl.Queue) []byte {
		a, b, out := must(cl.NewBuffer[byte](r.Context, cl.ReadWrite, size)), must(cl.NewBuffer[byte](r.Context, cl.ReadWrite, size)), make([]byte, size)
		r.run(q, a.Write(data, 0), b.Fill(7), b.Copy(a, 5, 1001, 5<<20), must(b.Sub(2048, 400)).Fill(9), b.Read(out[1:], 0))
		r.check(errors.Join(a.Close(), b.Close()))
		return out
	})
	agree(r, "a long pattern", func(q *cl.Queue) [][4]uint64 {
		out := make([][4]uint64, 10001)
		b := must(cl.NewBuffer[[4]uint64](r.Context, cl.ReadWrite, len(out)))
		r.run(q, b.Fill([4]uint64{1, 2, 3, 4}), b.Read(out, 0))
		return out
	})
}

func TestAStrayPointerFailsItsTransfer(t *testing.T) {
	const size = 16 << 20 // several goroutines copy it
	r := newRig(t)
	stray := must(syscall.Mmap(-1, 0, size, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON))
	defer func() { r.check(syscall.Munmap(stray)) }()
	b := must(cl.NewBuffer[byte](r.Context, cl.ReadWrite, size))
	for _, command := range []cl.Command{b.Write(stray, 0), b.Read(stray, 0)} {
		if err := r.gpus[0].Run(t.Context(), command); !errors.Is(err, cl.ErrOutOfResources) {
			t.Errorf("got %v", err)
		}
	}
	r.run(r.gpus[0], b.Fill(1))
}

func TestBuffersMoveAmongDevicesThatWorkAtOnce(t *testing.T) {
	const each, rounds = 256, 5
	r := newRig(t)
	p := must(r.Build(`kernel void k(global int *x) { x[get_global_id(0)] += 1; }`))
	queues := append([]*cl.Queue{r.cpu, must(r.NewQueue(r.gpus[0].Device(), 0))}, r.gpus...)
	got := make([]int32, each*len(queues))
	b := must(cl.NewBufferFrom(r.Context, cl.ReadWrite, got))
	for round := range rounds {
		var running sync.WaitGroup
		for i, q := range queues {
			part := must(b.Sub((i+round)%len(queues)*each, each))
			running.Go(func() {
				if err := q.Run(t.Context(), p.Call("k", cl.Global(each), part)); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
	}
	r.run(r.cpu, b.Read(got, 0))
	if !slices.Equal(got, slices.Repeat([]int32{rounds}, len(got))) {
		t.Errorf("got %v", got)
	}
}

func TestLaunchesInABatchKeepTheirOrderAndArguments(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`typedef struct { uint words[100]; } Big;
		kernel void small(global uint *x, uint n) { x[get_global_id(0)] = 3 * x[get_global_id(0)] + n; }
		kernel void large(global uint *x, Big big) { x[get_global_id(0)] ^= big.words[99]; }`))
	agree(r, "x", func(q *cl.Queue) []uint32 {
		x := make([]uint32, 600)
		b := must(cl.NewBufferFrom(r.Context, cl.ReadWrite, x))
		var commands []cl.Command
		for i := range 200 {
			commands = append(commands, p.Call("small", cl.Global(3*i+1), b, i))
			if i%3 == 0 {
				commands = append(commands, p.Call("large", cl.Global(8), b, struct{ Words [100]uint32 }{[100]uint32{99: uint32(i)}}))
			}
		}
		// Run would wait for each launch, so that none shared a batch.
		gate, open, err := r.NewUserEvent()
		r.check(err)
		for _, command := range append(commands, b.Read(x, 0)) {
			must(q.Start(command, gate))
		}
		open(nil)
		r.check(q.Finish(t.Context()))
		return x
	})
}

func TestRepeatedLaunchesSeeNewArguments(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(global int *x, int n) { x[get_global_id(0)] = 2 * x[get_global_id(0)] + n; }`))
	agree(r, "x", func(q *cl.Queue) []int32 {
		x := make([]int32, 600)
		b := must(cl.NewBufferFrom(r.Context, cl.ReadWrite, x))
		for _, launch := range [][2]int{{8, 1}, {8, 1}, {8, 1}, {8, 3}, {8, 3}, {9, 3}, {600, 3}, {600, 3}} {
			r.run(q, p.Call("k", cl.Global(launch[0]), b, launch[1]))
		}
		r.run(q, b.Read(x, 0), p.Call("k", cl.Global(600), b, 3), b.Read(x, 0))
		return x
	})
}

func TestALostDeviceFailsEveryCommand(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(global int *x) { *x += 1; }`))
	x, q := []int32{0}, r.gpus[0]
	b := must(cl.NewBufferFrom(r.Context, cl.ReadWrite, x))
	r.run(q, p.Call("k", cl.Global(1), b))
	vulkan.SetLost(backends[0], true)
	defer vulkan.SetLost(backends[0], false)
	for _, command := range []cl.Command{p.Call("k", cl.Global(1), b), b.Fill(1), b.Read(x, 0)} {
		if err := q.Run(t.Context(), command); err == nil || !strings.Contains(err.Error(), "device is lost") {
			t.Errorf("got %v", err)
		}
	}
	r.run(r.cpu, p.Call("k", cl.Global(1), x))
	if x[0] != 1 {
		t.Errorf("the CPU gives %v", x)
	}
}

func TestTimesFollowEachOther(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(global float *x) { x[get_global_id(0)] = sin(x[get_global_id(0)]); }`))
	b := must(cl.NewBufferFrom(r.Context, cl.ReadWrite, make([]float32, 1<<12)))
	q := must(r.NewQueue(r.gpus[0].Device(), cl.Profiling))
	var events []cl.Event
	for range 100 {
		events = append(events, must(q.Start(p.Call("k", cl.Global(1<<12), b))))
	}
	var previous cl.Times
	for i, e := range events {
		r.check(e.Wait(t.Context()))
		times := must(e.Times())
		if times.Submitted > times.Started || times.Started >= times.Ended || times.Started < previous.Ended {
			t.Fatalf("launch %d has %+v after %+v", i, times, previous)
		}
		previous = times
	}
}

func TestTooLargeABufferIsAnError(t *testing.T) {
	r := newRig(t)
	q := r.gpus[0]
	b := must(cl.NewBuffer[byte](r.Context, cl.ReadWrite, int(q.Device().MaxBuffer)+1))
	if err := q.Run(t.Context(), b.Fill(1)); err == nil || !strings.Contains(err.Error(), "allows at most") {
		t.Errorf("got %v", err)
	}
	r.run(r.gpus[1], must(cl.NewBuffer[byte](r.Context, cl.ReadWrite, 1)).Fill(1))
}

func TestPrintf(t *testing.T) {
	r := newRig(t)
	var out bytes.Buffer
	r.SetOutput(&out)
	p := must(r.Build(`kernel void k(int n) { if (get_global_id(0) == 700) printf("%s %d %v2hlf\n", n ? "yes" : "no", n, (float2)(1, 2.5f)); }`))
	for _, q := range r.gpus {
		out.Reset()
		r.run(q, p.Call("k", cl.Global(1000), 3))
		if out.String() != "yes 3 1.000000,2.500000\n" {
			t.Errorf("got %q", out.String())
		}
	}
}

func TestImagesOfEachFormatGetTheirOwnShader(t *testing.T) {
	r := newRig(t)
	p := must(r.Build(`kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		write_imagef(out, at, read_imagef(in, s, convert_float2(at) - 0.75f));
	}`))
	narrow, wide := image.NewNRGBA(image.Rect(0, 0, 20, 9)), image.NewNRGBA64(image.Rect(0, 0, 20, 9))
	must(rand.NewChaCha8([32]byte{}).Read(narrow.Pix))
	must(rand.NewChaCha8([32]byte{}).Read(wide.Pix))
	for _, picture := range []image.Image{narrow, wide} {
		for _, linear := range []bool{false, true} {
			in, sampler := must(r.NewImageFrom(cl.ReadOnly, picture)), must(r.NewSampler(cl.SamplerConfig{Linear: linear}))
			agree(r, "pixels", func(q *cl.Queue) []byte {
				out := must(r.NewImage(cl.ImageConfig{Width: 20, Height: 9}))
				r.run(q, p.Call("k", cl.Global(20, 9), in, sampler, out))
				return must(out.Picture(t.Context(), q)).(*image.NRGBA).Pix
			})
		}
	}
}
