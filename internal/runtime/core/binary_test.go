package core_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

var addFixture = flag.Bool("add-fixture", false, "save binaries of the current format version in testdata, if there are none")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newContext() *core.Context {
	device := core.NewDevice(cpu.New(cpu.Config{InstructionSet: cpu.BestInstructionSet(), Threads: 1}))
	return must(core.NewContext([]*core.Device{device}, core.ContextOptions{}))
}

// currentBinaries returns the fixture as this release saves it, by file name.
func currentBinaries(t *testing.T, c *core.Context) map[string][]byte {
	source := clc.Source{Name: "fixture.cl", Text: string(must(os.ReadFile("testdata/fixture.cl")))}
	object := must(c.NewProgram(source))
	if err := object.Compile(nil, "", nil); err != nil {
		t.Fatal(err)
	}
	binaries := map[string][]byte{}
	for kind, p := range map[string]*core.Program{
		"object":     object,
		"library":    must(c.Link(nil, "-create-library", []*core.Program{object})),
		"executable": must(c.Link(nil, "", []*core.Program{object})),
	} {
		data := must(p.Record(c.Devices[0])).Binary()
		binaries[fmt.Sprintf("testdata/v%d-%s.bin", binary.LittleEndian.Uint32(data[8:]), kind)] = data
	}
	return binaries
}

// Users keep binaries, so the saved ones must never be replaced. If this
// fails, the format, the IR's numbers or a built-in's symbol has changed.
func TestSavedBinariesStillRun(t *testing.T) {
	c := newContext()
	for name, data := range currentBinaries(t, c) {
		_, err := os.Stat(name)
		if err != nil && *addFixture {
			err = os.WriteFile(name, data, 0o644)
		}
		if err != nil {
			t.Fatalf("%v; a new format version needs -add-fixture", err)
		}
	}
	for _, name := range must(filepath.Glob("testdata/v*.bin")) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			p, _, err := c.NewProgramFromBinaries(c.Devices, [][]byte{must(os.ReadFile(name))})
			if err != nil {
				t.Fatal(err)
			}
			if must(p.Record(c.Devices[0])).BinaryType() == core.BinaryExecutable {
				err = p.Build(nil, "")
			} else {
				p, err = c.Link(nil, "", []*core.Program{p})
			}
			if err != nil {
				t.Fatal(err)
			}
			k, out, queue := must(p.NewKernel("mirror")), must(c.NewBuffer(0, 16, nil)), must(c.NewQueue(c.Devices[0], 0))
			args := []core.Arg{must(k.MemArg(0, out)), must(k.ValueArg(1, []byte{10, 0, 0, 0, 1, 0, 0, 0}))}
			must(queue.Launch(k, args, core.NDRange{Dims: 1, Global: [3]uint64{4}, Local: [3]uint64{4}}, core.Enqueue{Blocking: true}))
			var got [4]int32
			must(binary.Decode(out.Host(), binary.LittleEndian, &got))
			if want := [4]int32{71, 51 + 30, 31 + 61, 21 + 92}; got != want {
				t.Errorf("got %d, want %d", got, want)
			}
		})
	}
}

func TestSavedBinariesAreConfined(t *testing.T) {
	c := newContext()
	p, _, err := c.NewProgramFromBinaries(c.Devices, [][]byte{must(os.ReadFile("testdata/v1-executable.bin"))})
	must(0, err)
	must(0, p.Build(nil, ""))
	k, queue := must(p.NewKernel("mirror")), must(c.NewQueue(c.Devices[0], 0))
	args := []core.Arg{must(k.MemArg(0, must(c.NewBuffer(0, 12, nil)))), must(k.ValueArg(1, make([]byte, 8)))}
	_, err = queue.Launch(k, args, core.NDRange{Dims: 1, Global: [3]uint64{4}, Local: [3]uint64{4}}, core.Enqueue{Blocking: true})
	if want := "fixture.cl:14: out of bounds: write of 4 bytes at index 3 (byte 12) of argument 'out'"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func TestSavedBinariesStillPrint(t *testing.T) {
	var output strings.Builder
	c := must(core.NewContext(newContext().Devices, core.ContextOptions{Output: &output}))
	p, _, err := c.NewProgramFromBinaries(c.Devices, [][]byte{must(os.ReadFile("testdata/printing-v1.bin"))})
	must(0, err)
	must(0, p.Build(nil, ""))
	k, queue := must(p.NewKernel("show")), must(c.NewQueue(c.Devices[0], 0))
	args := []core.Arg{must(k.ValueArg(0, []byte{1, 0, 0, 0}))}
	must(queue.Launch(k, args, core.NDRange{Dims: 1, Global: [3]uint64{1}}, core.Enqueue{Blocking: true}))
	if want := "pair=1,-1|one  3.75|10000000000 b%\n"; output.String() != want {
		t.Errorf("got %q, want %q", &output, want)
	}
}

func TestDamagedBinariesAreRefused(t *testing.T) {
	c, data := newContext(), must(os.ReadFile("testdata/v1-executable.bin"))
	for at := range data {
		flipped := bytes.Clone(data)
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, data[:max(at, 1)]} {
			if _, _, err := c.NewProgramFromBinaries(c.Devices, [][]byte{damaged}); core.CodeOf(err) != core.InvalidBinary {
				t.Fatalf("changed or cut at byte %d: got %v", at, err)
			}
		}
	}
}

// FuzzBinary mends the length and checksum, so that the damage meets the decoder and the
// verifier. What those let through must then build, or be refused for a reason of its own.
func FuzzBinary(f *testing.F) {
	const lengthAt, headerSize, checksumSize = 20, 24, 4
	c := newContext()
	for _, name := range must(filepath.Glob("testdata/v*.bin")) {
		f.Add(must(os.ReadFile(name)))
	}
	for _, source := range []string{
		"kernel void k(global float4 *p, local int *t) { int a[4] = {*t}; p[0].yx = p[a[*t]].zw; atomic_inc(t); }",
		"kernel void k(read_only image2d_t i, sampler_t s) { printf(\"%f\", read_imagef(i, s, (int2)0).x); }",
		"int f(int x) { while (x > 1) if (x & 1) return 1; else x /= 2; return x; } kernel void k(global int *p) { *p = f(*p); }",
	} {
		p := must(c.NewProgram(clc.Source{Text: source}))
		must(0, p.Build(nil, ""))
		f.Add(must(p.Record(c.Devices[0])).Binary())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if end := len(data) - checksumSize; end >= headerSize {
			data = bytes.Clone(data)
			binary.LittleEndian.PutUint32(data[lengthAt:], uint32(end-headerSize))
			binary.LittleEndian.PutUint32(data[end:], crc32.ChecksumIEEE(data[:end]))
		}
		p, _, err := c.NewProgramFromBinaries(c.Devices, [][]byte{data})
		if err != nil {
			return
		}
		defer func() { must(0, p.Release()) }()
		if err := p.Build(nil, ""); err != nil && strings.Contains(err.Error(), clc.InternalError) {
			t.Fatal(err)
		}
	})
}
