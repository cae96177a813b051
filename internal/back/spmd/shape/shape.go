// Package shape finds how each value differs between the work-items that run together, and which
// constructs they may leave at different times. This is known as divergence analysis; the method is
// Karrenberg and Hack's, "Whole-Function Vectorization" (2011), with strides and tiles added.
//
// It takes a function in the form that package lower leaves, and a Tiling, and changes nothing.
// In pseudocode, with lanes along dimension 0:
//
//	%i = global_id:0           affine, stride 1
//	%p = ptradd arg:0 %i*4     affine, stride 4: one vector load can do for all lanes
//	%x = load %p               varying
//	%n = load arg:1            uniform: one scalar serves the whole tile
//	if %x < %n                 masked
//
// Affine and uniform are proofs. Likely is only a hint, which the code must test when it runs.
package shape

import (
	"fmt"
	"iter"
	"strings"
)

// Tile is the vectors of work-items that run together. Each is a part. Parts are
// numbered along the lanes, and then row by row.
type Tile struct{ Wide, High int }

// OneVector is the smallest tile.
var OneVector = Tile{1, 1}

// Parts returns the number of parts.
func (t Tile) Parts() int { return t.Wide * t.High }

// Owner returns the first part that has the same value as a part, for a value that differs in some directions.
func (t Tile) Owner(dims Dims, part int) (first int) {
	if dims&Across != 0 {
		first += part % t.Wide
	}
	if dims&Down != 0 {
		first += part - part%t.Wide
	}
	return first
}

// Owners yields the parts that have a value of their own.
func (t Tile) Owners(dims Dims) iter.Seq[int] {
	return func(yield func(int) bool) {
		for part := range t.Parts() {
			if t.Owner(dims, part) == part && !yield(part) {
				return
			}
		}
	}
}

// Dims says between which parts of a tile a value may differ.
type Dims uint8

// The directions.
const (
	Across Dims = 1 << iota // side by side, along the lanes
	Down                    // in rows
)

// Kind says how the lanes of one part relate. Each kind promises less than the one before.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota // undefined, or not reached yet
	Affine              // lane i has the first lane's value plus i times the stride
	Likely              // the same for most vectors, as after clamping; worth a test
	Varying
)

// Shape is how a value differs between the work-items of a tile.
type Shape struct {
	Kind      Kind
	Dims      Dims
	IsAligned bool // the stride is 1, and the first lane a multiple of the number of lanes
	Stride    int64
}

// Uniform is the shape of a value that the whole tile shares.
var Uniform = Shape{Kind: Affine}

// IsVector reports whether the value needs a vector. Otherwise its first lane tells all.
func (s Shape) IsVector() bool { return s.Kind > Affine }

// IsScalar reports whether the lanes of a part agree.
func (s Shape) IsScalar() bool { return !s.IsVector() && s.Stride == 0 }

// IsUniform reports whether the parts agree too.
func (s Shape) IsUniform() bool { return s.IsScalar() && s.Dims == 0 }

// IsLevel reports whether the lanes agree in most vectors.
func (s Shape) IsLevel() bool { return s.Kind != Varying && s.Stride == 0 }

// Pitch returns the distance between neighbouring lanes.
func (s Shape) Pitch() int64 { return max(s.Stride, -s.Stride) }

// join returns the shape of a value that is either of two.
func (s Shape) join(t Shape) Shape {
	switch {
	case s.Kind == Unknown:
		return t
	case t.Kind == Unknown:
		return s
	case s.Stride != t.Stride || max(s.Kind, t.Kind) == Varying:
		return Shape{Kind: Varying, Dims: s.Dims | t.Dims}
	}
	return Shape{max(s.Kind, t.Kind), s.Dims | t.Dims, s.IsAligned && t.IsAligned, s.Stride}
}

func (s Shape) String() string {
	if s.IsUniform() {
		return "uniform"
	}
	text := [...]string{Affine: "stride", Likely: "likely stride", Varying: "varying"}[s.Kind]
	if s.Kind != Varying {
		text += fmt.Sprint(" ", s.Stride)
	}
	return text + [...]string{Across: ", across", Down: ", down", Across | Down: ", across and down"}[s.Dims]
}

// Flow says what divergence does to a construct.
type Flow uint8

// The effects.
const (
	// Masked: work-items may reach its end at different times. Breaks then
	// only note the lanes, and the construct goes on with the others.
	Masked Flow = 1 << iota
	// MaskedContinue: the same for a loop's continues.
	MaskedContinue
	// Leaks: some work-items may leave for an outer construct while others stay.
	Leaks
)

func (f Flow) String() string {
	var words []string
	for bit, word := range [...]string{"masked", "masked continue", "leaks"} {
		if f&(1<<bit) != 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, ", ")
}
