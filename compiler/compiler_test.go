package compiler_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trefoil/trefoil/compiler"
	"github.com/trefoil/trefoil/internal/back/spirv/spv"
)

var update = flag.Bool("update", false, "rewrite the expected descriptor maps")

func compile(t testing.TB, text, flags string) *compiler.Module {
	t.Helper()
	m, err := compiler.Compile(compiler.Source{Name: "test.cl", Text: text}, strings.Fields(flags)...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// In maps.txtar each source is followed by its maps, named for their flags.
func TestDescriptorMaps(t *testing.T) {
	const path = "testdata/maps.txtar"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var source txtar.File
	for i, file := range archive.Files {
		flags, isMap := strings.CutPrefix(file.Name, "map")
		if !isMap {
			source = file
			continue
		}
		got := compile(t, string(source.Data), flags).Reflection.DescriptorMap()
		if diff := cmp.Diff(string(file.Data), got); diff != "" && !*update {
			t.Errorf("%s%s:\n%s", source.Name, flags, diff)
		}
		archive.Files[i].Data = []byte(got)
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func walk(t *testing.T, m *compiler.Module, visit func(op uint32, operands []uint32)) {
	if err := spv.Walk(m.Code, visit); err != nil {
		t.Fatal(err)
	}
}

func TestQualifiersFollowPointersAndNotTheCluster(t *testing.T) {
	const source = `kernel void k(const int a, global int *restrict b, volatile int c, global const int *d,
		const volatile float e, global volatile int *f, global int *g) { *b = a + c + *d + e + *f; *g = 1; }`
	qualifiers := map[uint32]string{
		spv.DecorationRestrict: "restrict", spv.DecorationNonWritable: "const", spv.DecorationVolatile: "volatile", spv.DecorationAliased: "aliased",
	}
	for _, flags := range []string{"-pod-ubo", "-max-pushconstant-size=0 -no-8bit-storage=ubo -Dfloat=char"} {
		bindings, words := map[uint32]uint32{}, map[uint32][]string{}
		walk(t, compile(t, source, flags), func(op uint32, operands []uint32) {
			if op == spv.OpDecorate && operands[1] == spv.DecorationBinding {
				bindings[operands[2]] = operands[0]
			} else if op == spv.OpDecorate && qualifiers[operands[1]] != "" {
				words[operands[0]] = append(words[operands[0]], qualifiers[operands[1]])
			}
		})
		var got []string
		for _, binding := range slices.Sorted(maps.Keys(bindings)) {
			got = append(got, fmt.Sprint(binding, words[bindings[binding]]))
		}
		if diff := cmp.Diff([]string{"0 [restrict]", "1 [aliased const]", "2 [aliased volatile]", "3 [aliased]", "4 []"}, got); diff != "" {
			t.Errorf("%s:\n%s", flags, diff)
		}
	}
}

func TestCapabilitiesAreOnlyThoseNeededAndAllowed(t *testing.T) {
	const narrow = `kernel void k(global char *a, global short *b, local char *c, char d) { c[*a] = d; barrier(1); *a = c[1]; *b += 1; }`
	for _, c := range []struct {
		source, flags string
		want          []uint32
	}{
		{`kernel void k(global float *a, char n) { a[get_global_id(0)] = sin(a[n]) + (short)n / 3; }`, "", nil},
		{`kernel void k(global double *a, double x) { *a += x; }`, "", []uint32{spv.CapabilityFloat64}},
		{narrow, "", []uint32{spv.CapabilityInt8, spv.CapabilityStorageBuffer16BitAccess, spv.CapabilityStorageBuffer8BitAccess}},
		{narrow, "-no-8bit-storage=ssbo,ubo -no-16bit-storage ssbo", []uint32{spv.CapabilityInt8}},
		{narrow, "-int8=0", []uint32{spv.CapabilityStorageBuffer16BitAccess}},
	} {
		var got []uint32
		walk(t, compile(t, c.source, c.flags), func(op uint32, operands []uint32) {
			if op == spv.OpCapability && operands[0] != spv.CapabilityShader {
				got = append(got, operands[0])
			}
		})
		slices.Sort(got)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s with %q needs %v, want %v", c.source, c.flags, got, c.want)
		}
	}
}

func TestNativeMaths(t *testing.T) {
	for _, c := range []struct {
		call, flags string
		native      bool
	}{{"sin", "", false}, {"native_sin", "", true}, {"sin", "-cl-fast-relaxed-math", true}, {"sin", "-cl-native-math", true}} {
		native := false
		walk(t, compile(t, "kernel void k(global float *a) { *a = "+c.call+"(*a); }", c.flags), func(op uint32, operands []uint32) {
			native = native || op == spv.OpExtInst && len(operands) == 5 && operands[3] == spv.GLSLSin
		})
		if native != c.native {
			t.Errorf("%s with %q: native is %v", c.call, c.flags, native)
		}
	}
}

func TestRefusals(t *testing.T) {
	const good = "kernel void k(global int *a, long16 b, int c) { *a = b.s3 + c; }"
	for _, c := range []struct{ source, flags, want string }{
		{good, "-enable-printf", "-enable-printf: this flag of clspv's is not supported"},
		{good, "-frobnicate", "'-frobnicate'"},
		{good, "-trefoil-check", "checked mode needs the CPU device"},
		{good, "k.cl", "k.cl: not a flag"},
		{good, "-spv-version=2", `-spv-version: "2" is not one of`},
		{good, "-arch", "-arch needs a value"},
		{good, "-int8=maybe", "neither 0 nor 1"},
		{good, "-max-pushconstant-size=-1", "not a number of bytes"},
		{good, "-cl-std=CLC++", "CLC++"},
		{good, "-pod-ubo -pod-pushconstant", "contradict"},
		{good, "-physical-storage-buffers", "needs -arch=spirv64"},
		{good, "-pod-pushconstant", "kernel 'k': it needs 132 bytes of push constants"},
		{"kernel void k(global double *a) { *a = 1; }", "-fp64=0", "double"},
		{`kernel void k() { printf("a"); }`, "", "printf"},
		{"kernel void k(global uint *a) { *a = get_sub_group_id(); }", "-cl-std=CL3.0", "need -spv-version=1.3"},
		{"int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); } kernel void k() { f(1); }", "", "recursion"},
		{"kernel void k(global int *a) { int b[1L << 33]; b[*a] = 1; *a = b[a[1]]; }", "-arch=spirv64", "'b' has 34359738368 bytes"},
		{"int f(void);", "", "no kernel"},
	} {
		if _, err := compiler.Compile(compiler.Source{Text: c.source}, strings.Fields(c.flags)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q: got %v, want %q", c.source, c.flags, err, c.want)
		}
	}
}

func TestImageQueryBesideSubGroupQuery(t *testing.T) {
	const source = "kernel void k(read_only image2d_t image, global int *a) { a[get_sub_group_id()] = get_image_width(image); }"
	queries := 0
	walk(t, compile(t, source, "-cl-std=CL3.0 -spv-version=1.3"), func(op uint32, _ []uint32) {
		if op == spv.OpImageQuerySizeLod {
			queries++
		}
	})
	if queries != 1 {
		t.Errorf("%d queries of the size", queries)
	}
}

func TestArgumentsLeaveRoomForImageFormats(t *testing.T) {
	const source = "kernel void k(read_only image2d_t image, global long *a, long16 b) { *a = b.s3 + get_image_channel_order(image); }"
	for flags, want := range map[string]compiler.ArgKind{"": compiler.PodUniform, "-max-pushconstant-size=132": compiler.PodPushConstant} {
		k := compile(t, source, flags).Reflection.Kernels[0]
		if got := k.Args[2].Kind; got != want || len(k.PushConstants) != 1 {
			t.Errorf("%q: b is %s beside %v, want %s", flags, got, k.PushConstants, want)
		}
	}
}

func TestInternalFlagsChangeNothing(t *testing.T) {
	const source = "kernel void k(global int *a) { *a = VULKAN; }"
	if !slices.Equal(compile(t, source, "").Code, compile(t, source, "-inline-entry-points --hack-undef -long-vector=1 -O3 -x cl -enable-printf=0").Code) {
		t.Error("the modules differ")
	}
}

func TestDiagnostics(t *testing.T) {
	headers := fstest.MapFS{"lib/a.h": {Data: []byte("\nint x = y;")}}
	_, err := compiler.Compile(compiler.Source{Name: "k.cl", Text: "#warning mind\n#include <a.h>", FS: headers}, "-I", "lib")
	failure, ok := errors.AsType[*compiler.Error](err)
	if !ok || len(failure.Diagnostics) < 2 {
		t.Fatalf("got %v", err)
	}
	if first, second := failure.Diagnostics[0], failure.Diagnostics[1]; !first.Warning || second.Warning || second.File != "lib/a.h" || second.Line != 2 {
		t.Errorf("got %+v", failure.Diagnostics)
	}
}

func TestArgumentInfo(t *testing.T) {
	got := compile(t, "kernel void k(constant uint *restrict unused) {}", "-cl-kernel-arg-info").Reflection.Kernels[0].Args
	want := []compiler.Arg{{
		Name: "unused", Kind: compiler.Buffer, Descriptor: &compiler.Descriptor{},
		TypeName: "uint*", AddressQualifier: 0x119d, AccessQualifier: 0x11a3, TypeQualifier: 3,
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzReflect(f *testing.F) {
	module := compile(f, "constant int t[] = {1, 2}; kernel void k(global int *a, local int *b, int c) { *a = t[*b + c]; }",
		"-module-constants-in-storage-buffer").Bytes()
	for at := 0; at < len(module); at += 7 {
		damaged := slices.Clone(module)
		damaged[at] ^= 5
		f.Add(damaged)
		f.Add(module[:at])
	}
	f.Fuzz(func(t *testing.T, module []byte) {
		if r, err := compiler.Reflect(module); err == nil && !strings.Contains(r.DescriptorMap(), "kernel_decl,") {
			t.Error("a reflection has no kernel")
		}
	})
}

func Example() {
	const source = `kernel void scale(global float *data, float factor, int n) {
		if (get_global_id(0) < n) data[get_global_id(0)] *= factor;
	}`
	module, err := compiler.Compile(compiler.Source{Name: "scale.cl", Text: source}, "-pod-ubo")
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, arg := range module.Reflection.Kernels[0].Args {
		fmt.Println(arg.Name, arg.Kind, arg.Descriptor.Binding, arg.Offset)
	}
	// Output:
	// data buffer 0 0
	// factor pod_ubo 1 0
	// n pod_ubo 1 4
}
