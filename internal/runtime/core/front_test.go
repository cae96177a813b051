package core_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// textIR is a second front end, whose language is the IR's text form.
type textIR string

func (text textIR) Compile(front.Request) (*ir.Module, front.Log, error) {
	m, err := ir.Parse(string(text))
	return m, front.Log{}, err
}

// fillWith returns a kernel that stores callee(id, 2) for each work-item.
func fillWith(callee string) textIR {
	return textIR(`
func @` + callee + ` i32 i32 -> i32
kernel @fill global -> void
  %1 = trunc i32 global_id:0
  %2 = call i32 @` + callee + ` %1 i32:2
  %3 = mul i64 global_id:0 i64:4
  %4 = ptradd global arg:0 %3
  store #4 %4 %2
  return
`)
}

func expectFill(t *testing.T, p *core.Program, want [4]int32) {
	t.Helper()
	c := p.Context
	k, out, queue := must(p.NewKernel("fill")), must(c.NewBuffer(0, 16, nil)), must(c.NewQueue(c.Devices[0], 0))
	must(queue.Launch(k, []core.Arg{must(k.MemArg(0, out))}, core.NDRange{Dims: 1, Global: [3]uint64{4}}, core.Enqueue{Blocking: true}))
	var got [4]int32
	must(binary.Decode(out.Host(), binary.LittleEndian, &got))
	if got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestAnotherFrontEndGetsBuiltinsAndBinaries(t *testing.T) {
	c, want := newContext(), [4]int32{2, 2, 2, 3}
	p := must(c.NewProgram(fillWith("max(int,int)")))
	must(0, p.Build(nil, ""))
	expectFill(t, p, want)

	saved, _, err := c.NewProgramFromBinaries(c.Devices, [][]byte{must(p.Record(c.Devices[0])).Binary()})
	must(0, err)
	must(0, saved.Build(nil, ""))
	expectFill(t, saved, want)
}

func TestAnotherFrontEndLinksWithOpenCLC(t *testing.T) {
	c := newContext()
	var objects []*core.Program
	for _, source := range []front.Source{fillWith("digits"), clc.Source{Text: "int digits(int a, int b) { return 10 * a + b; }"}} {
		p := must(c.NewProgram(source))
		must(0, p.Compile(nil, "", nil))
		objects = append(objects, p)
	}
	expectFill(t, must(c.Link(nil, "", objects)), [4]int32{2, 12, 22, 32})
}

func TestTheErrorOfAFrontEndWithNoLogIsLogged(t *testing.T) {
	c := newContext()
	p := must(c.NewProgram(textIR("kernel @k -> void\n  nonsense\n")))
	err := p.Build(nil, "")
	r := must(p.Record(c.Devices[0]))
	if core.CodeOf(err) != core.BuildProgramFailure || r.Status != core.BuildError || !strings.HasPrefix(r.Log, "error: line 2: ") {
		t.Errorf("got %v, with status %d and the log %q", err, r.Status, r.Log)
	}
}
