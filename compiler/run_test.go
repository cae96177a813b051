//go:build tools

package compiler_test

import (
	"bytes"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/compiler"
	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/device/vulkan/vktest"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/tools/kernelgen"
)

var (
	randomKernels = flag.Uint64("kernels", 40, "how many random kernels to run")
	nestingDepth  = flag.Int("depth", 90, "how deeply the kernels that test nesting nest")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compileValid compiles a source, and has spirv-val judge it by the oldest Vulkan that takes its version.
func compileValid(t *testing.T, text, flags string) *compiler.Module {
	t.Helper()
	m, err := compiler.Compile(compiler.Source{Name: "test.cl", Text: text}, strings.Fields(flags)...)
	if err != nil {
		t.Fatal(err)
	}
	environment := [...]string{0: "vulkan1.0", 3: "vulkan1.1", 4: "vulkan1.1spv1.4", 5: "vulkan1.2", 6: "vulkan1.3"}[m.Code[1]>>8&0xff]
	judge := exec.Command("spirv-val", "--target-env", environment, "-")
	judge.Stdin = bytes.NewReader(m.Bytes())
	if out, err := judge.CombinedOutput(); err != nil {
		t.Fatalf("spirv-val, with %s: %v\n%s", flags, err, out)
	}
	return m
}

// onCPU runs a kernel as host.run does.
func onCPU(t *testing.T, text, options, name string, launch hostRange, args []hostArg) {
	device := core.NewDevice(cpu.New(cpu.Config{}))
	context := must(core.NewContext([]*core.Device{device}, core.ContextOptions{}))
	program := must(context.NewProgram(clc.Source{Text: text}))
	if err := program.Build(nil, options); err != nil {
		t.Fatal(err)
	}
	k := must(program.NewKernel(name))
	for i, a := range args {
		switch p := k.Params[i]; p.Kind {
		case ir.ParamBuffer:
			k.SetArg(i, must(k.MemArg(i, must(context.NewBuffer(core.MemUseHostPtr, uint64(len(a.data)), a.data)))))
		case ir.ParamImage:
			shape := core.ImageDesc{Kind: p.Image, Width: uint64(a.image[0]), Height: uint64(a.image[1]), Depth: uint64(a.image[2])}
			image := must(context.NewImage(core.MemUseHostPtr, core.ImageFormat{Order: core.OrderRGBA, Type: core.Float}, shape, a.data))
			k.SetArg(i, must(k.MemArg(i, image)))
		case ir.ParamSampler:
			k.SetArg(i, must(k.SamplerArg(i, must(context.NewSampler(false, core.AddressClampToEdge, core.FilterLinear)))))
		case ir.ParamLocal:
			k.SetArg(i, must(k.LocalArg(i, uint64(len(a.data)))))
		default:
			k.SetArg(i, must(k.ValueArg(i, a.data)))
		}
	}
	r := core.NDRange{Dims: int(launch.dims)}
	for dim := range r.Global {
		r.Global[dim], r.Local[dim], r.Offset[dim] = uint64(launch.global[dim]), uint64(launch.local[dim]), uint64(launch.offset[dim])
	}
	must(must(context.NewQueue(device, 0)).Launch(k, k.Args(), r, core.Enqueue{Blocking: true}))
}

// randomArgs returns the same random arguments of some sizes each time.
func randomArgs(sizes ...int) (args []hostArg) {
	random := rand.NewChaCha8([32]byte{})
	for _, size := range sizes {
		args = append(args, hostArg{data: make([]byte, size)})
		must(random.Read(args[len(args)-1].data))
	}
	return args
}

func sameData(a, b []hostArg) bool {
	return slices.EqualFunc(a, b, func(a, b hostArg) bool { return bytes.Equal(a.data, b.data) })
}

var layouts = []string{
	"",
	"-pod-ubo -constant-args-ubo -spv-version=1.4",
	"-max-pushconstant-size=0 -module-constants-in-storage-buffer -arch=spirv64",
	"-cluster-pod-kernel-args=0 -distinct-kernel-descriptor-sets -global-offset -cl-kernel-arg-info -spv-version=1.3",
	"-cl-std=CL3.0 -global-offset -int8=0 -no-16bit-storage=ssbo -spv-version=1.6",
	"-physical-storage-buffers -arch=spirv64 -global-offset-push-constant",
	"-physical-storage-buffers -arch=spirv64 -pod-ubo -no-8bit-storage=ssbo -spv-version=1.5",
}

func TestOnVulkan(t *testing.T) {
	vktest.Validate(t)
	h := newHost(t)
	for name, test := range map[string]func(*testing.T, *host){
		"layouts": testLayouts, "images": testImages, "groups": testGroups, "random": testRandomKernels,
		"nesting": testNesting, "rounding": testRounding, "accuracy": testAccuracy,
	} {
		t.Run(name, func(t *testing.T) {
			h.t = t
			test(t, h)
		})
	}
}

var smallLaunch = hostRange{dims: 1, global: [3]uint32{32, 1, 1}, local: [3]uint32{8, 1, 1}}

func testLayouts(t *testing.T, h *host) {
	text := string(must(os.ReadFile("testdata/hard.cl")))
	sizes := map[string][]int{
		"interleaved": {1, 128, 4, 128, 16, 64, 11, 128, 8}, "casts": {1024, 256, 32}, "choices": {128, 256, 128},
		"wide_vectors": {2048, 1024, 16}, "jumps": {128, 128}, "ids": {256},
	}
	seen := map[compiler.ArgKind]bool{}
	for _, flags := range layouts {
		m := compileValid(t, text, flags)
		for _, k := range m.Reflection.Kernels {
			launch, got, want := smallLaunch, randomArgs(sizes[k.Name]...), randomArgs(sizes[k.Name]...)
			if k.Name == "ids" && strings.Contains(flags, "-global-offset") {
				launch.offset[0] = 1000
			}
			h.run(m, k.Name, launch, got)
			onCPU(t, text, "", k.Name, launch, want)
			if !sameData(got, want) || sameData(want, randomArgs(sizes[k.Name]...)) {
				t.Errorf("%s with %q gives\n%x, and the CPU\n%x", k.Name, flags, got, want)
			}
			for _, a := range k.Args {
				seen[a.Kind] = true
			}
		}
	}
	if len(seen) != 8 {
		t.Errorf("the layouts used only %v", seen)
	}
}

func testGroups(t *testing.T, h *host) {
	text := string(must(os.ReadFile("testdata/groups.cl")))
	m := compileValid(t, text, "-cl-std=CL3.0 -spv-version=1.3")
	for name, size := range map[string]uint32{"sub_groups": 21, "work_groups": 48} {
		launch := hostRange{dims: 1, global: [3]uint32{2 * size, 1, 1}, local: [3]uint32{size, 1, 1}}
		got, want := randomArgs(8*int(size), 8*int(size)), randomArgs(8*int(size), 8*int(size))
		h.run(m, name, launch, got)
		onCPU(t, text, "-cl-std=CL3.0", name, launch, want)
		if !sameData(got, want) || sameData(want, randomArgs(8*int(size), 8*int(size))) {
			t.Errorf("%s gives\n%x, and the CPU\n%x", name, got[0].data, want[0].data)
		}
	}
}

func testImages(t *testing.T, h *host) {
	text := string(must(os.ReadFile("testdata/images.cl")))
	newArgs := func() []hostArg {
		var pixels []byte
		for i := range 128 {
			pixels = append(pixels, wordBytes(math.Float32bits(float32(i*i%61)))...)
		}
		return []hostArg{
			{data: pixels, image: [3]uint32{8, 4, 1}}, {sampler: ir.SamplerLinear | ir.SamplerClampToEdge},
			{data: make([]byte, len(pixels)), image: [3]uint32{8, 4, 1}}, {data: slices.Clone(pixels), image: [3]uint32{4, 4, 2}},
		}
	}
	got, want := newArgs(), newArgs()
	h.run(compileValid(t, text, ""), "pictures", smallLaunch, got)
	onCPU(t, text, "", "pictures", smallLaunch, want)
	if !sameData(got, want) || sameData(want, newArgs()) {
		t.Errorf("got\n%x, and the CPU\n%x", got[2].data, want[2].data)
	}
}

func testRandomKernels(t *testing.T, h *host) {
	// Lavapipe takes a fence for a barrier, and a module cannot know that.
	const noFences = "#define mem_fence(flags)\n"
	variants := []string{"", "-pod-ubo -int8=0 -no-16bit-storage=ssbo", "-arch=spirv64 -physical-storage-buffers -pod-ubo", "-cluster-pod-kernel-args=0"}
	for seed := range *randomKernels {
		c := kernelgen.Generate(seed, kernelgen.Portable).Case()
		launch := hostRange{dims: uint32(len(c.Global)), global: [3]uint32{1, 1, 1}, local: [3]uint32{1, 1, 1}}
		for to, from := range map[*[3]uint32][]int{&launch.global: c.Global, &launch.local: c.Local, &launch.offset: c.Offset} {
			for dim, n := range from {
				to[dim] = uint32(n)
			}
		}
		got, want := c.Data(), c.Data()
		asArgs := func(data [][]byte) (args []hostArg) {
			for _, d := range data {
				args = append(args, hostArg{data: d})
			}
			return args
		}
		flags := "-cl-std=CL3.0 -global-offset " + variants[seed%uint64(len(variants))]
		h.run(compileValid(t, noFences+c.Source, flags), kernelgen.KernelName, launch, asArgs(got))
		onCPU(t, c.Source, c.Options(), kernelgen.KernelName, launch, asArgs(want))
		if err := c.Compare(got, want); err != nil {
			t.Errorf("seed %d with %s: %v", seed, flags, err)
		}
	}
}

func TestEveryImageFunctionIsValid(t *testing.T) {
	text := "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n"
	for shape, n := range map[string]string{"1d": "", "1d_buffer": "", "1d_array": "2", "2d": "2", "2d_array": "4", "3d": "4"} {
		for suffix, colour := range map[string]string{"f": "float4", "i": "int4", "ui": "uint4"} {
			body := "COLOUR c = READ(r, at) + READ(both, at); WRITE(w, at, c + get_image_width(r)); WRITE(both, at, c + get_image_width(w));"
			if shape != "1d_buffer" {
				body += "WRITE(w, at + 1, READ(r, s, at) + READ(r, s, (floatN)0.5f));"
			}
			if strings.HasSuffix(shape, "array") {
				body += "WRITE(w, at + 2, c + (int)get_image_array_size(r));"
			}
			text += strings.NewReplacer("COLOUR", colour, "READ", "read_image"+suffix, "WRITE", "write_image"+suffix, "IMAGE", "image"+shape+"_t", "N", n).
				Replace("kernel void k" + shape + suffix + "(read_only IMAGE r, write_only IMAGE w, read_write IMAGE both, sampler_t s, intN at) {" + body + "}\n")
		}
	}
	if m := compileValid(t, text, "-cl-std=CL2.0"); len(m.Reflection.Kernels) != 18 {
		t.Errorf("the module has %d kernels", len(m.Reflection.Kernels))
	}
}
