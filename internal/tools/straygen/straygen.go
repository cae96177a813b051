// Package straygen writes random OpenCL C kernels that access memory out of bounds, to test confinement.
//
// It takes a seed and returns a kernel with some launches. Each launch knows what its buffers must hold
// afterwards and which accesses must be reported, if a stray read gives zero and a stray write is dropped.
// Those answers owe nothing to the compiler: every piece of a kernel is made both as text and as a Go function.
//
// A kernel is first written with no thought of its objects' sizes. It is then run in Go, and each object is
// cut to just what its accesses reach, or to a little less. So nearly every access is either tight or barely
// a stray, and a proof of bounds that is wrong by one shows.
//
//	integer.go   C's integer arithmetic, and expr.go random expressions
//	stmt.go      statements, with loop.go, and kernel.go for the whole
//	object.go    buffers and variables, pointer.go the ways to reach them, and access.go reads and writes
//	run.go       runs a kernel in Go, with memory.go
//	fit.go       chooses the sizes
//	launch.go    chooses the launches, and judge.go compares a device's results with theirs
package straygen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	// KernelName is the name of every case's kernel.
	KernelName = "fuzz"
	// Options are what to build a case with.
	Options = "-cl-std=CL3.0 -w"
)

// Case is a kernel, and the launches to give one build of it in turn. At least one of them strays.
type Case struct {
	Source   string
	Launches []*Launch
}

// String returns the source with line numbers, and the launches.
func (c *Case) String() string {
	var out strings.Builder
	for i, text := range slices.Collect(strings.Lines(c.Source)) {
		fmt.Fprintf(&out, "/*%3d*/ %s", i+1, text)
	}
	for i, l := range c.Launches {
		fmt.Fprintf(&out, "// launch %d: %s\n", i, l)
	}
	return out.String()
}

// Generate returns the case with the given seed.
func Generate(seed uint64) *Case {
	r := random{rand.New(rand.NewPCG(seed, 0x7374_7261_7973))}
	// These are chosen once, or the kinds of kernel that are seldom discarded would crowd out the others.
	theme := theme{hasBarriers: r.percent(20), hasLoop: r.percent(55)}
	theme.hasGroups = theme.hasBarriers || r.percent(50)
	for {
		if c := attempt(&generator{random: r, theme: theme}); c != nil {
			return c
		}
	}
}

// discard is the panic that abandons a kernel with no one right result: it races, divides by zero or runs too long.
type discard struct{}

func discardIf(isUnusable bool) {
	if isUnusable {
		panic(discard{})
	}
}

func attempt(g *generator) *Case {
	defer func() {
		if problem := recover(); problem != nil && problem != (discard{}) {
			panic(problem)
		}
	}()
	g.kernel()
	settings := g.settings()
	g.fit(settings)
	c, lines := &Case{Source: g.source()}, 0
	for _, s := range settings {
		l := g.launch(s)
		c.Launches, lines = append(c.Launches, l), max(lines, len(l.StrayLines()))
	}
	discardIf(lines == 0 || lines > maxStrayLines)
	return c
}

// maxStrayLines keeps strays few among the accesses.
const maxStrayLines = 5

type random struct{ *rand.Rand }

func (r random) percent(p int) bool { return r.IntN(100) < p }

func pick[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

// recent picks from a list, and mostly from its end.
func recent[T any](r random, list []T) T {
	i := len(list) - 1
	for i > 0 && r.percent(45) {
		i--
	}
	return list[i]
}
