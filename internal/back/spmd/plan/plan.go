// Package plan decides how a kernel's work-items are to run as vectors. It changes no code.
//
// Arrange comes first, since the layout of private memory depends on it. Once the kernel is split into
// phases, a Planner chooses the rest, by the estimates in cost.go. Its answer is a Plan: a few numbers,
// which can be printed, written in a test, and forced. Planner.Realise checks a plan, and adds
// the analyses that package widen needs to follow it. Every plan that it accepts gives the same results.
package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/back/spmd/shape"
)

// Plan is every choice that is made for a kernel. Its text has the words that apply
// to the whole kernel, and then those of each phase after a slash:
//
//	lanes=0 prefetch / tile=4x2 whole / tile=1x1 serial=3 / serial
type Plan struct {
	LaneDim  int  // lanes=
	IsSerial bool // serial: see abi.Arrangement
	IsHalved bool // halved: vectors have half the usual lanes
	// rows-first: the tile to run next is the one below, not the one beside.
	RowsFirst bool
	Prefetch  bool // prefetch: loads ask for what later tiles will want
	Stream    bool // stream: buffers that are only written bypass the caches
	Phases    []Phase
}

// Phase is the choices for the code between two barriers.
type Phase struct {
	shape.Tile // tile=WIDExHIGH. In a serial phase, that many work-items are interleaved.
	// whole: a second copy of the code, without masks, is for whole tiles that pass all the guards.
	HasWhole bool
	IsSerial bool // serial: the work-items run one after another, as scalar code
	// serial=N: only the Nth block, if or loop of the phase, counted from 1, is serial.
	SerialConstructs []int
}

// switchWord is a word that is there or not.
type switchWord struct {
	word string
	on   *bool
}

func (p *Plan) switches() []switchWord {
	return []switchWord{
		{"serial", &p.IsSerial}, {"halved", &p.IsHalved}, {"rows-first", &p.RowsFirst}, {"prefetch", &p.Prefetch}, {"stream", &p.Stream},
	}
}

func (p *Phase) switches() []switchWord {
	return []switchWord{{"whole", &p.HasWhole}, {"serial", &p.IsSerial}}
}

func (p Plan) String() string {
	var text strings.Builder
	write := func(switches []switchWord) {
		for _, s := range switches {
			if *s.on {
				text.WriteString(" " + s.word)
			}
		}
	}
	fmt.Fprint(&text, "lanes=", p.LaneDim)
	write(p.switches())
	for _, phase := range p.Phases {
		fmt.Fprintf(&text, " / tile=%dx%d", phase.Wide, phase.High)
		write(phase.switches())
		for _, number := range phase.SerialConstructs {
			fmt.Fprint(&text, " serial=", number)
		}
	}
	return text.String()
}

// Parse reads a plan's text. It panics with a *Misfit if there is a word that it does not know.
func Parse(text string) (p Plan) {
	switches, phase := p.switches(), (*Phase)(nil)
nextWord:
	for word := range strings.FieldsSeq(text) {
		for _, s := range switches {
			if s.word == word {
				*s.on = true
				continue nextWord
			}
		}
		number := func(digits string) int {
			n, err := strconv.Atoi(digits)
			require(err == nil, "'%s' has no proper number", word)
			return n
		}
		switch key, value, _ := strings.Cut(word, "="); {
		case word == "/":
			p.Phases = append(p.Phases, Phase{Tile: shape.OneVector})
			phase = &p.Phases[len(p.Phases)-1]
			switches = phase.switches()
		case key == "lanes" && phase == nil:
			p.LaneDim = number(value)
		case key == "tile" && phase != nil:
			wide, high, _ := strings.Cut(value, "x")
			phase.Tile = shape.Tile{Wide: number(wide), High: number(high)}
		case key == "serial" && phase != nil:
			phase.SerialConstructs = append(phase.SerialConstructs, number(value))
		default:
			require(false, "'%s' means nothing where it stands", word)
		}
	}
	return p
}

// Misfit refuses a forced plan that could not give right results.
type Misfit struct{ why string }

// IsRefusal makes it a pass.Refusal.
func (*Misfit) IsRefusal() {}

func (e *Misfit) Error() string { return "the plan does not fit: " + e.why }

func require(holds bool, why string, args ...any) {
	if !holds {
		panic(&Misfit{fmt.Sprintf(why, args...)})
	}
}
