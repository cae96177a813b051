package shape

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// Source says what the lanes of a vector are.
type Source uint8

// The sources.
const (
	WorkItems Source = iota
	Jammed           // a part is one work-item, so every value is a scalar
	Trips            // the trips of a loop of one work-item
	Callers          // the work-items of a caller, whose arguments may differ in any way
)

// Tiling says what runs together.
type Tiling struct {
	Source    Source
	Lanes     int
	LaneDim   int
	IDDims    [3]Dims // by dimension: between which parts its id differs
	IsFlat    bool    // global ids vary, not local ones
	IsAligned bool    // the first global id along the lanes is a multiple of their number

	// Alignments is from AlignmentsOf. Only Trips can do without it.
	Alignments analysis.Alignments

	Strides map[ir.Value]int64 // the likely strides of loads
	Guards  map[ir.Value]bool  // the ifs that all lanes are assumed to take one way, and which
	Serial  map[ir.Value]bool  // the constructs that work-items run one after another
}

// AlignmentsOf returns what TilingOf needs to know of a kernel's integers.
func AlignmentsOf(f *analysis.Func, s *abi.Setting) analysis.Alignments {
	return f.Alignments(func(in *ir.Inst) uint8 {
		if in.Asks(ir.GlobalID) && !s.Flat { // it is the id of a group's first work-item
			if _, dim := in.Query(); s.Aligned[dim] {
				return uint8(bits.TrailingZeros(uint(s.Lanes)))
			}
		}
		return 0
	})
}

// TilingOf returns the tiling of a kernel's work-items.
func TilingOf(a abi.Arrangement, alignments analysis.Alignments, t Tile) Tiling {
	out := Tiling{Alignments: alignments, Lanes: a.Lanes, LaneDim: a.LaneDim, IsFlat: a.Flat, IsAligned: a.Aligned[a.LaneDim]}
	if t.Wide > 1 {
		out.IDDims[a.LaneDim] = Across
	}
	if t.High > 1 {
		out.IDDims[a.RowDim()] = Down
	}
	return out
}

// IsGuard reports whether all lanes are assumed to take an if one way.
func (t *Tiling) IsGuard(c ir.Value) bool {
	_, ok := t.Guards[c]
	return ok
}

// AllDims returns the directions in which the tile has several parts.
func (t *Tiling) AllDims() Dims { return t.IDDims[0] | t.IDDims[1] | t.IDDims[2] }

// Shapes is what the analysis finds.
type Shapes struct {
	Tiling
	F    *analysis.Func
	Of   []Shape // by value
	Flow []Flow  // by construct
}

// Analyse starts from "all is uniform" and walks the function until nothing
// changes, which takes about one walk for each level of loops.
func Analyse(f *analysis.Func, t Tiling) *Shapes {
	s := newSolver(f, t)
	return s.solve(0, f.Len())
}

// AnalyseTrips is for a loop's body, up to an instruction, when the loop's trips are the lanes.
// steps has what a trip adds to each parameter that is a counter.
func AnalyseTrips(f *analysis.Func, lanes int, loop, to ir.Value, steps map[ir.Value]int64) *Shapes {
	s := newSolver(f, Tiling{Source: Trips, Lanes: lanes})
	for v := range f.Body(loop) {
		if v < loop || steps[v] != 0 {
			s.Of[v] = Shape{Kind: Affine, Stride: steps[v]}
		} else if v > loop {
			s.Of[v] = s.divergent()
		}
	}
	return s.solve(f.Body(loop), to)
}

// Describe returns a remark on a value or construct, for ir.Module.AnnotatedString.
func (s *Shapes) Describe(v ir.Value) string {
	if s.F.TypeOf(v) == ir.Void {
		return s.Flow[v].String()
	}
	return s.Of[v].String()
}

// IsMasked reports whether work-items may reach a construct's end at different times.
func (s *Shapes) IsMasked(c ir.Value) bool { return s.Flow[c]&Masked != 0 }

// IsMaskedExit reports whether an exit only notes its lanes, since others may still be running.
func (s *Shapes) IsMaskedExit(exit ir.Value) bool {
	in := s.F.At(exit)
	if in.Op == ir.OpContinue {
		return s.Flow[in.Target()]&MaskedContinue != 0
	}
	return s.IsMasked(in.Target())
}

// Leaks reports whether the work-items that reach a construct's end may be fewer than entered it.
func (s *Shapes) Leaks(c ir.Value) bool { return s.Flow[c]&Leaks != 0 }

// AddressOf returns the shape of a load's or store's address, and the bytes that it moves.
func (s *Shapes) AddressOf(access ir.Value) (address Shape, size int64) {
	return s.Of[s.F.At(access).Address()], int64(s.F.AccessType(access).Size())
}

// IsContiguous reports whether each lane's bytes follow those of the lane before.
func (s *Shapes) IsContiguous(access ir.Value) bool {
	address, size := s.AddressOf(access)
	return address.Kind == Affine && address.Stride == size
}

// AccessDims returns between which parts an access differs.
func (s *Shapes) AccessDims(access ir.Value) (dims Dims) {
	for _, a := range s.F.Operands(access) {
		dims |= s.Of[a].Dims
	}
	return dims
}

func (s *Shapes) divergent() Shape { return Shape{Kind: Varying, Dims: s.AllDims()} }

type solver struct {
	*Shapes
	pending []ir.Value // exits whose targets are still open
	changed bool
}

func newSolver(f *analysis.Func, t Tiling) solver {
	return solver{Shapes: &Shapes{Tiling: t, F: f, Of: make([]Shape, f.Len()), Flow: make([]Flow, f.Len())}}
}

func (s *solver) solve(from, to ir.Value) *Shapes {
	for s.changed = true; s.changed; {
		s.changed = false
		for v := from; v < to; v++ {
			s.visit(v)
		}
	}
	s.findLeaks()
	return s.Shapes
}

func (s *solver) visit(v ir.Value) {
	switch in := s.F.At(v); {
	case in.Op == ir.OpIf:
		if !s.Of[in.Cond()].IsUniform() && !s.IsGuard(v) {
			s.Flow[v] |= Masked
		}
	case in.Op.IsExit():
		s.pending = append(s.pending, v)
	case in.Op == ir.OpEnd:
		s.closeConstruct(in.Construct())
	case in.Op.IsReceiver():
		s.Of[v] = s.Of[v].join(s.meet(v))
	case in.Type != ir.Void:
		s.Of[v] = s.transfer(v)
	}
}

// closeConstruct masks the targets of the exits that leave a masked construct, since only some lanes may take them.
func (s *solver) closeConstruct(c ir.Value) {
	first := len(s.pending)
	for first > 0 && s.pending[first-1] > c {
		first--
	}
	inside := s.pending[first:]
	s.pending = s.pending[:first]
	for _, exit := range inside {
		in := s.F.At(exit)
		if in.Target() == c {
			continue
		}
		s.pending = append(s.pending, exit)
		if s.IsMasked(c) {
			s.Flow[in.Target()] |= Masked
		}
		if s.IsMasked(c) && in.Op == ir.OpContinue {
			s.Flow[in.Target()] |= MaskedContinue
		}
	}
	// Only a loop carries shapes backward, so only its parameters call for another walk.
	for p := c + 1; p < s.F.Body(c); p++ {
		s.changed = s.changed || s.Of[p].join(s.meet(p)) != s.Of[p]
	}
}

// findLeaks marks the constructs that a masked exit passes through, from the
// innermost masked one outward. Within that, all running lanes take it together.
func (s *solver) findLeaks() {
	f := s.F
	for exit := range f.Len() {
		if !f.Op(exit).IsExit() || !s.IsMaskedExit(exit) {
			continue
		}
		parted := false
		for c := f.Parent(exit); c != f.At(exit).Target(); c = f.Parent(c) {
			parted = parted || s.IsMasked(c)
			if parted {
				s.Flow[c] |= Leaks
			}
		}
	}
}

// meet returns the shape of a parameter or result. Lanes that arrive at
// different times bring different values, unless all come by one exit at once.
func (s *solver) meet(v ir.Value) (joined Shape) {
	f, c := s.F, s.F.At(v).Construct()
	if s.Serial[c] {
		return s.divergent()
	}
	home, arrivals := f.Loop(c), 0
	if f.Op(v) == ir.OpParam {
		home = c
	}
	for giver := range f.Givers(v) {
		joined = joined.join(s.Of[f.Given(giver, v)])
		if giver == c || !s.IsMaskedExit(giver) {
			continue
		}
		arrivals++
		if f.Loop(giver) != home { // lanes may take it in different trips
			arrivals++
		}
	}
	switch {
	case arrivals <= 1:
		return joined
	case joined.Kind == Affine && joined.Stride != 0: // as a rule, all lanes do come the same way
		return Shape{Kind: Likely, Dims: s.AllDims(), Stride: joined.Stride}
	case f.Op(c) == ir.OpIf: // if one arm leaves an index as it is, the other may only mend it at an edge
		for _, way := range [...]bool{true, false} {
			if exit := analysis.BareArm(f.Func, c, way); exit != ir.None && f.At(exit).Target() == c && s.Of[f.Given(exit, v)].Stride != 0 {
				return Shape{Kind: Likely, Dims: s.AllDims(), Stride: s.Of[f.Given(exit, v)].Stride}
			}
		}
	}
	return s.divergent()
}
