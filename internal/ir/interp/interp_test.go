package interp

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

// fixture is a launch of a module's last function, whose first parameter is out.
type fixture struct {
	Launch
	out area
}

func parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func word(x uint64) []byte { return binary.LittleEndian.AppendUint64(nil, x) }

func newFixture(m *ir.Module, global, local uint64) *fixture {
	f := &fixture{Launch: Launch{
		Module: m, Kernel: len(m.Funcs) - 1, Dims: 1, SubgroupSize: 4,
		Global: [3]uint64{global, 1, 1}, Local: [3]uint64{local, 1, 1},
	}}
	f.out.resize(4096, minAlign)
	f.Args = [][]byte{word(f.out.start)}
	segment := m.LocalData(f.Kernel)
	f.LocalSize = segment.Size
	for _, offset := range segment.Offsets {
		f.GlobalAddr = append(f.GlobalAddr, uint64(offset))
	}
	return f
}

func (f *fixture) run() error {
	m := NewMachine()
	for group := uint64(0); group*f.Local[0] < f.Global[0]; group++ {
		if err := m.RunGroup(&f.Launch, [3]uint64{group}); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixture) results(n int) []uint64 {
	words := make([]uint64, n)
	for i := range words {
		words[i] = *at[uint64](f.out.start + 8*uint64(i))
	}
	return words
}

// storeResult ends a kernel by storing %r at out[global id].
const storeResult = `
  %offset = shl i64 global_id:0 i64:3
  %out = ptradd global arg:0 %offset
  store #8 %out %r
  return`

func TestKernels(t *testing.T) {
	for _, c := range []struct {
		name, text string
		local      uint64
		want       []uint64
	}{
		{"a continue swaps its parameters", `
kernel @k global -> void
  %l = loop i64:1 i64:2 i64:0
  %a = param i64
  %b = param i64
  %n = param i64
  %done = eq bool %n global_id:0
  %i = if %done
    break %l %a
  else
    break %i
  end
  %next = add i64 %n i64:1
  continue %l %b %a %next
  end
  %r = result i64`, 4, []uint64{1, 2, 1, 2}},

		{"a barrier in a callee, after an early return, in a short last group", `
var @tile local 32 8
func @neighbour i64 -> i64
  slot 8 8
  store #8 slot:0 i64:1000
  %at = shl i64 local_id:0 i64:3
  %mine = ptradd local @tile %at
  store #8 %mine arg:0
  barrier i32:1
  %next = ptradd local %mine i32:8
  %x = load i64 #8 %next
  return %x
kernel @k global -> void
  slot 8 8
  %at = shl i64 local_id:0 i64:3
  %mine = ptradd local @tile %at
  %last = sub i64 local_size:0 i64:1
  %leaves = eq bool local_id:0 %last
  %i = if %leaves
    store #8 %mine i64:50
    return
  else
    break %i
  end
  store #8 slot:0 group_id:0
  %x = call i64 @neighbour global_id:0
  %kept = load i64 #8 slot:0
  %r = add i64 %x %kept`, 4, []uint64{1, 2, 50, 0, 6, 51, 0}},

		{"a sub-group keeps in step round a loop with a divergent shuffle", `
func @from i64 i64 -> i64
  %lane = trunc i32 arg:1
  %x = subgroupshuffle i64 arg:0 %lane
  return %x
kernel @k global -> void
  %l = loop global_id:0 i64:0
  %x = param i64
  %n = param i64
  %done = eq bool %n i64:2
  %i = if %done
    break %l %x
  else
    break %i
  end
  %other = xor i64 local_id:0 i64:1
  %y = call i64 @from %x %other
  %next = add i64 %n i64:1
  %bit = and i64 local_id:0 i64:1
  %even = eq bool %bit i64:0
  %j = if %even
    continue %l %y %next
  else
    break %j
  end
  %odd = xor i64 local_id:0 i64:2
  %z = call i64 @from %y %odd
  %w = add i64 %z i64:10
  continue %l %w %next
  end
  %r = result i64`, 4, []uint64{12, 13, 10, 11, 16, 17, 14, 15}},

		{"bitcasts regroup components", `
kernel @k global -> void
  %x = add i64 global_id:0 i64:0x0807060504030200
  %bytes = bitcast i8x8 %x
  %more = add i8x8 %bytes i8x8:16
  %halves = bitcast i32x2 %more
  %low = extract i32 %halves
  %high = extract i32 #1 %halves
  %swapped = build i32x2 %high %low
  %r = bitcast i64 %swapped`, 1, []uint64{0x1413121018171615, 0x1413121118171615}},

		{"generic pointers know their space", `
var @tile local 8 8
func @space generic -> i64
  %private = inspace bool arg:0
  %global = inspace bool #1 arg:0
  %local = inspace bool #3 arg:0
  %all = build boolx3 %private %global %local
  %bytes = zext i8x3 %all
  store #1 @tile i64:0
  store #1 @tile %bytes
  %x = load i64 #8 @tile
  return %x
kernel @k global -> void
  slot 4 4
  %private = ptrcast generic slot:0
  %global = ptrcast generic arg:0
  %local = ptrcast generic @tile
  %first = eq bool global_id:0 i64:0
  %second = eq bool global_id:0 i64:1
  %later = select generic %second %global %local
  %p = select generic %first %private %later
  %r = call i64 @space %p`, 3, []uint64{1, 1 << 8, 1 << 16}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(parse(t, c.text+storeResult), uint64(len(c.want)), c.local)
			if err := f.run(); err != nil {
				t.Fatal(err)
			}
			if got := f.results(len(c.want)); !slices.Equal(got, c.want) {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestQueries(t *testing.T) {
	for query, want := range map[string]uint64{
		"global_id:0": 106, "global_id:1": 208, "global_id:2": 0, "local_id:0": 2, "local_id:1": 2, "group_id:1": 2,
		"global_size:1": 9, "local_size:0": 3, "enqueued_local_size:0": 4, "num_groups:0": 2, "num_groups:1": 3,
		"num_groups:2": 1, "global_offset:1": 200, "work_dim:0": 2, "subgroup_size:0": 4,
	} {
		f := newFixture(parse(t, "kernel @k global -> void\n store #8 arg:0 "+query+"\n return"), 7, 4)
		f.Dims, f.Global[1], f.Local[1], f.Offset = 2, 9, 3, [3]uint64{100, 200}
		if err := NewMachine().RunGroup(&f.Launch, [3]uint64{1, 2}); err != nil {
			t.Fatal(err)
		}
		if got := f.results(1)[0]; got != want {
			t.Errorf("the last work-item's %s is %d, want %d", query, got, want)
		}
	}
}

func TestShortCutsAgreeWithEval(t *testing.T) {
	edges := []uint64{
		0, 1, 7, 8, 31, 33, 63, 0x7f, 0x80, 0x8000, 0x7fffffff, 0x80000000, 0x3fc00000, 0x7f800000, 0xc0490fdb,
		math.Float64bits(-1.5), math.Float64bits(1e300), 1 << 63, math.MaxUint64,
	}
	machine := NewMachine()
	for op := range ir.Op(max(len(shortCuts), len(singleShortCuts), len(doubleShortCuts))) {
		for from := ir.I8; from <= ir.F64; from++ {
			if shortCut(op, from) == opEval {
				continue
			}
			for to := ir.Bool; to <= ir.F64; to++ {
				m, err := ir.Parse(fmt.Sprintf("kernel @k global %s %[1]s -> void\n %%r = %s %s %s\n store #1 arg:0 %%r\n return",
					from, op, to, strings.Join([]string{"arg:1", "arg:2", "arg:1"}[:op.Arity()], " ")))
				if err != nil { // the types do not suit the operation
					continue
				}
				f := newFixture(m, 1, 1)
				for i := range len(edges) * len(edges) {
					a, b := edges[i/len(edges)]&from.Mask(), edges[i%len(edges)]&from.Mask()
					f.Args = append(f.Args[:1], word(a), word(b))
					if err := machine.RunGroup(&f.Launch, [3]uint64{}); err != nil {
						t.Fatal(err)
					}
					got, want := f.results(1)[0], ir.Eval(op, to, from, a, b, 0)
					if got != want && !(to.IsFloat() && math.IsNaN(to.Float(got)) && math.IsNaN(to.Float(want))) {
						t.Fatalf("%s %s of %s %#x, %#x = %#x, want %#x", op, to, from, a, b, got, want)
					}
				}
			}
		}
	}
}

func TestAtomicsAcrossThreads(t *testing.T) {
	f := newFixture(parse(t, `
kernel @k global -> void
  %a = atomic i32 #add arg:0 i32:3 i32:undef
  %p = ptradd global arg:0 i64:8
  %b = atomic i64 #maxu %p global_id:0 i64:undef
  %q = ptradd global arg:0 i64:16
  %c = atomic i64 #compare-exchange %q i64:9 i64:0
  %d = atomic i64 #compare-exchange %q i64:5 i64:1
  return`), 20000, 100)
	var threads sync.WaitGroup
	for range 4 {
		threads.Go(func() {
			if err := f.run(); err != nil {
				t.Error(err)
			}
		})
	}
	threads.Wait()
	if got, want := f.results(3), []uint64{4 * 3 * 20000, 19999, 9}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestFailuresNameTheLine(t *testing.T) {
	for body, want := range map[string]string{
		"%x = load i32 #4 global:8\n return":                            "invalid memory access at address 0x8",
		"store #4 global:0x7f0000000000 i32:1\n return":                 "invalid memory access at address 0x7f0000000000",
		"%x = atomic i32 #add global:-16 i32:1 i32:0\n return":          "invalid memory access at address 0xfffffffffffffff0",
		"%p = ptradd private slot:0 i32:1\n store #1 %p i32:1\n return": "invalid memory access: a store outside private memory",
		"store #4 local:64 i32:1\n return":                              "invalid memory access: a store outside local memory",
		"unreachable":                                                   "control reached code that was promised to be unreachable",
	} {
		m := parse(t, "func @builtin -> void\n slot 4 4\n"+body+"\nkernel @k global -> void\n call @builtin\n return")
		m.Files, m.Funcs[1].Insts[1].Pos = []string{"k.cl"}, ir.MakePos(0, 12)
		f := newFixture(m, 1, 1)
		f.Offset[0] = 5
		want = "k.cl:12: work-item (5, 0, 0): " + want
		if err := f.run(); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"func @f -> void\nkernel @k global -> void\n call @f\n return":   "f is not defined",
		"kernel @k global -> void\n call @k arg:0\n return":              "k is recursive",
		"kernel @k global -> void\n slot 0x7fffffffffffff00 4\n return":  "too many to interpret",
		"kernel @k global -> void\n %x = anylane bool boolx4:1\n return": "cannot interpret anylane",
	} {
		if err := newFixture(parse(t, text), 1, 1).run(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestGroupsDoNotAllocate(t *testing.T) {
	f := newFixture(parse(t, "kernel @k global -> void\n barrier i32:1\n %r = add i64 local_id:0 i64:1"+storeResult), 64, 64)
	m := NewMachine()
	if n := testing.AllocsPerRun(5, func() {
		if err := m.RunGroup(&f.Launch, [3]uint64{}); err != nil {
			t.Fatal(err)
		}
	}); n != 0 {
		t.Errorf("a group made %v allocations", n)
	}
}
