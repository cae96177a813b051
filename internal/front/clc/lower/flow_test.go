package lower_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/front/clc/lower"
)

// maze is a random function full of jumps, written both as C and as a flat list
// of steps that Go can follow. Its state is a hash of the path taken. Every test
// burns fuel, and a path that runs out ends.
type maze struct {
	random *rand.Rand
	text   strings.Builder
	steps  []func(w *walker)
	// places maps a place's number to its index in steps. The first
	// mazeLabels are the goto labels, of which labels have been written.
	places         []int
	labels         int
	useGotos       bool
	breakTo        int
	continueTo     int
	cases          map[uint32]int // of the innermost switch
	allowCase      bool
	budget, serial int
}

const (
	mazeLabels  = 6
	mazeFuel    = 60
	mazeDefault = 99
	nowhere     = -1
)

type walker struct {
	hash       uint32
	fuel, next int
}

func (m *maze) writef(format string, args ...any) { fmt.Fprintf(&m.text, format+"\n", args...) }

func (m *maze) newPlace() int {
	m.places = append(m.places, nowhere)
	return len(m.places) - 1
}

func (m *maze) mark(place int) { m.places[place] = len(m.steps) }

func (m *maze) jump(place int) {
	m.steps = append(m.steps, func(w *walker) { w.next = m.places[place] })
}

// roll emits the step of ROLL, then acts on its number.
func (m *maze) roll(act func(w *walker, roll uint32)) {
	m.steps = append(m.steps, func(w *walker) {
		w.hash = w.hash*1664525 + 1013904223
		w.fuel--
		if w.fuel < 0 {
			w.next = len(m.steps)
			return
		}
		act(w, w.hash>>29)
	})
}

// unless jumps to place if "ROLL < 5" fails.
func (m *maze) unless(place int) {
	m.roll(func(w *walker, roll uint32) {
		if roll >= 5 {
			w.next = m.places[place]
		}
	})
}

func (m *maze) note() {
	m.serial++
	n := uint32(m.serial)
	m.writef("hash = hash * 31 + %d;", n)
	m.steps = append(m.steps, func(w *walker) { w.hash = w.hash*31 + n })
}

func (m *maze) list(depth int) {
	for n := 1 + m.random.IntN(6); n > 0 && m.budget > 0; n-- {
		m.budget--
		m.markers()
		m.statement(depth)
	}
}

func (m *maze) markers() {
	for m.allowCase && m.random.IntN(2) == 0 {
		value, text := m.random.Uint32N(9), "default:"
		if value == 8 {
			value = mazeDefault
		} else {
			text = fmt.Sprintf("case %d:", value)
		}
		if _, taken := m.cases[value]; !taken {
			m.cases[value] = len(m.steps)
			m.writef("%s", text)
		}
	}
	for m.useGotos && m.labels < mazeLabels && m.random.IntN(5) == 0 {
		m.label()
	}
}

func (m *maze) label() {
	m.writef("l%d:", m.labels)
	m.mark(m.labels)
	m.labels++
}

// nested writes a list in braces, where case labels may go only if gotos may.
func (m *maze) nested(depth int) {
	allowCase := m.allowCase
	m.allowCase = allowCase && m.useGotos
	m.writef("{")
	m.list(depth + 1)
	m.writef("}")
	m.allowCase = allowCase
}

func (m *maze) statement(depth int) {
	switch choice := m.random.IntN(14); {
	case choice < 2 && m.useGotos:
		label, skip := m.random.IntN(mazeLabels), m.newPlace()
		m.writef("if (ROLL < 5) goto l%d;", label)
		m.unless(skip)
		m.jump(label)
		m.mark(skip)
	case choice == 2 && m.continueTo != nowhere:
		m.writef("continue;")
		m.jump(m.continueTo)
	case choice < 5 && m.breakTo != nowhere:
		m.writef("break;")
		m.jump(m.breakTo)
	case choice < 9 || depth > 3:
		m.note()
	case choice == 9:
		otherwise, end := m.newPlace(), m.newPlace()
		m.writef("if (ROLL < 5)")
		m.unless(otherwise)
		m.nested(depth)
		m.jump(end)
		m.writef("else")
		m.mark(otherwise)
		for m.random.IntN(3) == 0 {
			otherwise = m.newPlace()
			m.writef("if (ROLL < 5)")
			m.unless(otherwise)
			m.nested(depth)
			m.jump(end)
			m.writef("else")
			m.mark(otherwise)
		}
		m.nested(depth)
		m.mark(end)
	case choice == 10:
		m.nested(depth)
	case choice == 11:
		m.loop(depth)
	default:
		m.switchStatement(depth)
	}
}

func (m *maze) loop(depth int) {
	breakTo, continueTo, top, testFirst := m.breakTo, m.continueTo, m.newPlace(), m.random.IntN(2) == 0
	m.breakTo, m.continueTo = m.newPlace(), m.newPlace()
	m.mark(top)
	if testFirst {
		m.writef("for (; ROLL < 5; hash++)")
		m.unless(m.breakTo)
	} else {
		m.writef("do")
	}
	m.nested(depth)
	m.mark(m.continueTo)
	if testFirst {
		m.steps = append(m.steps, func(w *walker) { w.hash++ })
	} else {
		m.writef("while (ROLL < 5);")
		m.unless(m.breakTo)
	}
	m.jump(top)
	m.mark(m.breakTo)
	m.breakTo, m.continueTo = breakTo, continueTo
}

func (m *maze) switchStatement(depth int) {
	breakTo, outerCases, allowCase := m.breakTo, m.cases, m.allowCase
	end, cases := m.newPlace(), map[uint32]int{}
	m.breakTo, m.cases, m.allowCase = end, cases, true
	m.writef("switch (ROLL) {")
	m.roll(func(w *walker, roll uint32) {
		w.next = m.places[end]
		for _, value := range []uint32{mazeDefault, roll} {
			if step, ok := cases[value]; ok {
				w.next = step
			}
		}
	})
	m.list(depth + 1)
	m.list(depth + 1)
	m.writef("}")
	m.mark(end)
	m.breakTo, m.cases, m.allowCase = breakTo, outerCases, allowCase
}

func newMaze(seed uint64) *maze {
	m := &maze{
		random: rand.New(rand.NewPCG(seed, 1)), places: make([]int, mazeLabels),
		useGotos: seed%3 != 0, breakTo: nowhere, continueTo: nowhere, budget: 50,
	}
	m.writef("#define ROLL ({ hash = hash * 1664525 + 1013904223; if (--fuel < 0) return hash; hash >> 29; })")
	m.writef("uint walk(uint hash) { int fuel = %d;", mazeFuel)
	for range 3 {
		m.list(0)
	}
	for m.useGotos && m.labels < mazeLabels {
		m.label()
	}
	m.writef("return hash; }")
	m.writef("kernel void k(global uint *out, int zero) { for (int i = 0; i < 16; i++) out[i] = walk(i * 0x9e3779b9); }")
	return m
}

func (m *maze) walk(hash uint32) uint32 {
	w := walker{hash: hash, fuel: mazeFuel}
	for w.next < len(m.steps) {
		w.next++
		m.steps[w.next-1](&w)
	}
	return w.hash
}

func FuzzControlFlow(f *testing.F) {
	for seed := range uint64(800) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		m := newMaze(seed)
		if depth := int(seed / 6 % 6); depth < 3 {
			lower.LimitNesting(t, depth)
		}
		out, _ := launch(t, compile(t, "maze.cl", m.text.String(), []string{"", "-cl-opt-disable"}[seed%2]), "k")
		for i := range uint32(16) {
			if want := m.walk(i * 0x9e3779b9); out[i] != want {
				t.Fatalf("walk %d gives %#x, want %#x\n%s", i, out[i], want, &m.text)
			}
		}
	})
}
