package safety

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// A process has one CPU device as a rule, of the kind that TREFOIL_CPU names. This gives it the interpreter too.
func init() {
	core.Register(core.Provider{Name: "cpu", Types: core.DeviceCPU, Find: func() ([]core.Backend, error) {
		config, err := cpu.ConfigFromEnvironment()
		return []core.Backend{cpu.New(config), cpu.New(cpu.Config{Threads: config.Threads})}, err
	}})
}

// fixture is a context on one device, for one test.
type fixture struct {
	*testing.T
	device *cl.Device
	c      *cl.Context
}

func onEachDevice(t *testing.T, test func(fixture)) {
	for _, d := range must(cl.Devices()) {
		t.Run(d.Name, func(t *testing.T) { test(newFixture(t, d)) })
	}
}

func newFixture(t *testing.T, d *cl.Device) fixture {
	c := must(cl.NewContext(d))
	c.SetOutput(io.Discard)
	t.Cleanup(func() { must(0, c.Close()) })
	return fixture{t, d, c}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (f fixture) build(source string, options ...cl.BuildOption) *cl.Program {
	f.Helper()
	p, err := f.c.Build(source, append(options, cl.Standard("3.0"))...)
	if err != nil {
		f.Fatal(err)
	}
	return p
}

// strays runs a command, which may fail in no other way.
func (f fixture) strays(command cl.Command) []cl.Stray {
	f.Helper()
	err := f.c.Queue().Run(f.Context(), command)
	if report, ok := errors.AsType[*cl.StrayError](err); ok {
		return report.Strays
	} else if err != nil {
		f.Fatal(err)
	}
	return nil
}

// expect runs a command that must make just the given strays, which are written as brief writes them.
func (f fixture) expect(command cl.Command, want ...string) {
	f.Helper()
	var got []string
	for _, s := range f.strays(command) {
		got = append(got, brief(s))
	}
	slices.Sort(got)
	want = slices.Sorted(slices.Values(want))
	if !slices.Equal(got, want) {
		f.Errorf("got strays %q, want %q", got, want)
	}
}

// brief returns, for example, "3: write out[64]" for a store on line 3.
func brief(s cl.Stray) string {
	verb := "read"
	if s.Write {
		verb = "write"
	}
	switch {
	case s.Name == "":
		return fmt.Sprintf("%d: %s by %v", s.Line, verb, s.Cause)
	case s.Cause != cl.OutOfBounds:
		return fmt.Sprintf("%d: %s %s[%d] in %v", s.Line, verb, s.Name, s.Index, s.Cause)
	case s.Axis != "":
		return fmt.Sprintf("%d: %s %s[%s = %d of %d]", s.Line, verb, s.Name, s.Axis, s.Index, s.Length)
	}
	return fmt.Sprintf("%d: %s %s[%d]", s.Line, verb, s.Name, s.Index)
}

// secret fills all memory that a kernel has no right to see or change.
const secret = 0x5ec2e7a1

// fenced returns a copy of some elements with others on both sides, which must be intact when the test ends.
func fenced[T comparable](f fixture, elements []T, fill T) []T {
	const side = 4096
	fence := slices.Repeat([]T{fill}, side)
	all, end := slices.Concat(fence, elements, fence), side+len(elements)
	f.Cleanup(func() {
		if !slices.Equal(all[:side], fence) || !slices.Equal(all[end:], fence) {
			f.Error("the memory beside a slice has changed")
		}
	})
	return all[side:end]
}

func (f fixture) zeros(n int) []int32 { return fenced(f, make([]int32, n), secret) }

func series(n int, element func(i int) int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(element(i))
	}
	return s
}

func (f fixture) holds(got []int32, element func(i int) int) {
	f.Helper()
	for i, want := range series(len(got), element) {
		if got[i] != want {
			f.Errorf("element %d is %d, want %d", i, got[i], want)
			return
		}
	}
}

func (f fixture) read(b *cl.Buffer[int32]) []int32 {
	s := make([]int32, b.Len())
	f.expect(b.Read(s, 0))
	return s
}
