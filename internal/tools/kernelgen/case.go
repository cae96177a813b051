// Package kernelgen writes random OpenCL C kernels for differential tests.
//
// It takes a seed and returns a kernel with its launch and its data. The
// kernel has one right result: no undefined behaviour, no race, and only
// floating-point operations that are exactly rounded. Which NaN a result holds
// is the one thing left open, and Case.Compare allows for that. Shrinking a
// kernel keeps these guarantees.
package kernelgen

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// KernelName is the name of every case's kernel.
const KernelName = "fuzz"

// Case is a kernel and all that is needed to run it.
type Case struct {
	Seed          uint64 // of the data
	Global        []int
	Local, Offset []int  `json:",omitempty"`
	Args          []Arg  `json:",omitempty"`
	Source        string `json:"-"`
	// Relaxed cases take liberties with floating point. They have no one right
	// result, but all the variants of a device must give the same.
	Relaxed bool `json:",omitempty"`
	// Strays says that accesses may leave their buffers. The result is then right only under confinement.
	Strays bool `json:",omitempty"`
}

// Options returns the options to build the case with.
func (c Case) Options() string {
	if c.Relaxed {
		return "-cl-std=CL3.0 -cl-unsafe-math-optimizations -cl-denorms-are-zero"
	}
	return "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt"
}

// ArgKind says what the host passes.
type ArgKind string

// The kinds of argument.
const (
	Buffer      ArgKind = "buffer"      // random numbers
	Permutation ArgKind = "permutation" // a buffer with each work-item's number once
	Claims      ArgKind = "claims"      // a buffer of zeros, for the line of any claim that fails
	Alias       ArgKind = "alias"       // the argument before it again
	Value       ArgKind = "value"       // random numbers
	Count       ArgKind = "count"       // the number of work-items
	Local       ArgKind = "local"       // only the size of the data matters
)

// Arg is an argument of PerItem scalars for each work-item, and Fixed more.
type Arg struct {
	Name           string
	Kind           ArgKind
	Scalar         string
	PerItem, Fixed int `json:",omitempty"`
}

// IsBuffer reports whether the argument's data goes in a buffer.
func (a Arg) IsBuffer() bool { return a.Kind == Buffer || a.Kind == Permutation || a.Kind == Claims }

const headerPrefix = "// launch: "

// String returns the source under a comment that describes the launch.
func (c Case) String() string {
	header, err := json.Marshal(c)
	if err != nil {
		panic(err)
	}
	return headerPrefix + string(header) + "\n" + c.Source
}

// Parse reads what Case.String writes.
func Parse(text string) (Case, error) {
	header, source, _ := strings.Cut(text, "\n")
	header, ok := strings.CutPrefix(header, headerPrefix)
	if !ok {
		return Case{}, errors.New("the first line must start with " + headerPrefix)
	}
	c := Case{Source: source}
	err := json.Unmarshal([]byte(header), &c)
	return c, err
}

func product(sizes []int) int {
	n := 1
	for _, size := range sizes {
		n *= size
	}
	return n
}

// Data returns each argument's bytes before the launch.
func (c Case) Data() [][]byte {
	items := product(c.Global)
	data := make([][]byte, len(c.Args))
	for i, arg := range c.Args {
		r, t := random{rand.New(rand.NewPCG(c.Seed, uint64(i)))}, scalarNamed(arg.Scalar)
		next := func(int) uint64 { return r.bits(t) }
		switch arg.Kind {
		case Count:
			next = func(int) uint64 { return uint64(items) }
		case Claims:
			next = func(int) uint64 { return 0 }
		case Permutation:
			order := r.Perm(items)
			next = func(n int) uint64 { return uint64(order[n]) }
		}
		count := arg.PerItem*items + arg.Fixed
		if arg.IsBuffer() {
			count = max(count, 1) // it may have been cut short
		}
		for n := range count {
			data[i] = binary.LittleEndian.AppendUint64(data[i], next(n))[:(n+1)*t.bits/8]
		}
	}
	return data
}

// Scalars returns the bits of each scalar in an argument's data.
func (a Arg) Scalars(data []byte) []uint64 {
	size := scalarNamed(a.Scalar).bits / 8
	scalars := make([]uint64, len(data)/size)
	for i := range scalars {
		var word [8]byte
		copy(word[:size], data[i*size:])
		scalars[i] = binary.LittleEndian.Uint64(word[:])
	}
	return scalars
}

// Compare returns an error that describes how the data after two launches differ, or a claim that failed in the first.
func (c Case) Compare(got, want [][]byte) error {
	var problems []error
	for i, arg := range c.Args {
		if arg.Kind == Claims {
			if line := slices.Max(arg.Scalars(got[i])); line != 0 {
				problems = append(problems, fmt.Errorf("the claim in line %d of the source fails", line))
			}
			continue
		}
		if string(got[i]) == string(want[i]) {
			continue
		}
		t, x, y := scalarNamed(arg.Scalar), arg.Scalars(got[i]), arg.Scalars(want[i])
		var differing []int
		for n := range y {
			if x[n] != y[n] && (!t.float || !math.IsNaN(t.floatOf(x[n])) || !math.IsNaN(t.floatOf(y[n]))) {
				differing = append(differing, n)
			}
		}
		if len(differing) > 0 {
			n := differing[0]
			problems = append(problems, fmt.Errorf("%s: %d of %d scalars differ, starting with %v; number %d is %#x, want %#x",
				arg.Name, len(differing), len(y), differing[:min(len(differing), 8)], n, x[n], y[n]))
		}
	}
	return errors.Join(problems...)
}
