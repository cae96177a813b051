package spmd

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir"
)

// partDims says between which parts of a tile a value may differ.
type partDims uint8

const (
	across partDims = 1 << iota // side by side, along the lanes
	down                        // in rows
)

type shapeKind uint8

const (
	unknown shapeKind = iota // undefined, or not reached yet
	affine                   // lane i has the first lane's value plus i times the stride
	likely                   // the same for most vectors, as after clamping; worth a test
	varying
)

// shape is how a value differs between the work-items of a tile.
type shape struct {
	kind    shapeKind
	dims    partDims
	aligned bool // the stride is 1 and the first lane a multiple of the number of lanes
	stride  int64
}

var uniform = shape{kind: affine}

// scalar reports whether the lanes of a part agree.
func (s shape) scalar() bool { return s.kind <= affine && s.stride == 0 }

// isLevel reports whether the lanes agree in most vectors.
func (s shape) isLevel() bool { return s.kind != varying && s.stride == 0 }

// pitch returns the distance between neighbouring lanes.
func (s shape) pitch() int64 { return max(s.stride, -s.stride) }

func (s shape) uniform() bool { return s.scalar() && s.dims == 0 }

// join returns the shape of a value that is either of two.
func (s shape) join(t shape) shape {
	switch {
	case s.kind == unknown:
		return t
	case t.kind == unknown:
		return s
	case s.stride != t.stride || max(s.kind, t.kind) == varying:
		return shape{kind: varying, dims: s.dims | t.dims}
	}
	return shape{max(s.kind, t.kind), s.dims | t.dims, s.aligned && t.aligned, s.stride}
}

// flow says what divergence does to a construct.
type flow uint8

const (
	// masked: work-items may reach its end at different times. Breaks then
	// only note the lanes, and the construct goes on with the others.
	masked flow = 1 << iota
	// maskedContinue: the same for a loop's continues.
	maskedContinue
	// leaks: some work-items may leave for an outer construct while others stay.
	leaks
)

// tiling says which ids differ within a tile.
type tiling struct {
	lanes         int64
	laneDim       int
	dims          [3]partDims // by dimension
	flat          bool        // global ids vary, not local ones
	alignedGlobal bool
	jammed        bool               // a part has one work-item
	oneItem       bool               // the lanes are not work-items
	variedArgs    bool               // the function is not the kernel
	hints         map[ir.Value]int64 // likely strides of loads
	guards        map[ir.Value]bool  // ifs that all lanes are assumed to take one way, and which
	serial        map[ir.Value]bool  // constructs that the work-items run in turn
}

func (t *tiling) isGuard(c ir.Value) bool {
	_, ok := t.guards[c]
	return ok
}

// perPart returns how many work-items a part has.
func (t *tiling) perPart() int64 {
	if t.jammed {
		return 1
	}
	return t.lanes
}

func (t *tiling) allDims() partDims { return t.dims[0] | t.dims[1] | t.dims[2] }

// shapes is the divergence analysis of a function, after Karrenberg and Hack,
// "Whole-Function Vectorization" (2011). It starts from "all uniform" and
// repeats until nothing changes, about once for each level of loops.
type shapes struct {
	tiling
	f       *ir.Func
	of      []shape
	flow    []flow
	exits   []ir.Value
	parents []ir.Value
	loops   []ir.Value
	pending []ir.Value // exits whose targets are still open
	changed bool
}

func analyse(f *ir.Func, t tiling) *shapes {
	s := newShapes(f, t)
	s.solve(0, f.Len())
	return s
}

func newShapes(f *ir.Func, t tiling) *shapes {
	s := &shapes{
		tiling: t, f: f, of: make([]shape, f.Len()), flow: make([]flow, f.Len()),
		exits: exitChains(f), parents: f.Parents(),
	}
	s.loops = innermostLoops(f, s.parents)
	return s
}

func (s *shapes) solve(from, to ir.Value) {
	for s.changed = true; s.changed; {
		s.changed = false
		for v := from; v < to; v++ {
			s.visit(v)
		}
	}
	s.findLeaks()
}

func (s *shapes) divergent() shape { return shape{kind: varying, dims: s.allDims()} }

// isMasked reports whether an exit only notes its lanes.
func (s *shapes) isMasked(exit ir.Value) bool {
	in := s.f.At(exit)
	if in.Op == ir.OpContinue {
		return s.flow[in.Link]&maskedContinue != 0
	}
	return s.flow[in.Link]&masked != 0
}

// leaks reports whether the work-items that reach a construct's end may be fewer than entered it.
func (s *shapes) leaks(c ir.Value) bool { return s.flow[c]&leaks != 0 }

func (s *shapes) visit(v ir.Value) {
	switch in := s.f.At(v); in.Op {
	case ir.OpIf:
		if !s.of[in.Args[0]].uniform() && !s.isGuard(v) {
			s.flow[v] |= masked
		}
	case ir.OpBreak, ir.OpContinue:
		s.pending = append(s.pending, v)
	case ir.OpEnd:
		s.closeConstruct(in.Link)
	case ir.OpParam, ir.OpResult:
		s.of[v] = s.of[v].join(s.meet(v))
	default:
		if in.Type != ir.Void {
			s.of[v] = s.transfer(v)
		}
	}
}

func (s *shapes) closeConstruct(c ir.Value) {
	first := len(s.pending)
	for first > 0 && s.pending[first-1] > c {
		first--
	}
	inside := s.pending[first:]
	s.pending = s.pending[:first]
	for _, exit := range inside {
		in := s.f.At(exit)
		if in.Link == c {
			continue
		}
		s.pending = append(s.pending, exit)
		if s.flow[c]&masked == 0 {
			continue
		}
		if s.flow[in.Link] |= masked; in.Op == ir.OpContinue {
			s.flow[in.Link] |= maskedContinue
		}
	}
	for p := c + 1; p < s.f.Body(c); p++ {
		s.changed = s.changed || s.of[p].join(s.meet(p)) != s.of[p]
	}
}

// findLeaks marks the constructs that a masked exit passes through, from the
// innermost masked one outward. Within that, all running lanes take it together.
func (s *shapes) findLeaks() {
	for exit := range s.f.Len() {
		if in := s.f.At(exit); in.Op.IsExit() && s.isMasked(exit) {
			parted := false
			for c := s.parents[exit]; c != in.Link; c = s.parents[c] {
				if parted = parted || s.flow[c]&masked != 0; parted {
					s.flow[c] |= leaks
				}
			}
		}
	}
}

// meet returns the shape of a parameter or result. Lanes that arrive at
// different times bring different values, unless all come by one exit at once.
func (s *shapes) meet(v ir.Value) (joined shape) {
	f, in := s.f, s.f.At(v)
	if s.serial[in.Link] {
		return s.divergent()
	}
	if expected := s.expectedSource(v); expected != ir.None {
		return s.of[expected]
	}
	eachSource(f, s.exits, v, func(source ir.Value) { joined = joined.join(s.of[source]) })
	giver, depth, arrivals := ir.OpBreak, s.loops[in.Link], 0
	if in.Op == ir.OpParam {
		giver, depth = ir.OpContinue, in.Link
	}
	for exit := s.exits[in.Link]; exit != ir.None; exit = s.exits[exit] {
		if f.Op(exit) == giver && s.isMasked(exit) {
			if arrivals++; s.loops[exit] != depth {
				arrivals++
			}
		}
	}
	if arrivals > 1 {
		if joined.dims = s.allDims(); joined.kind == affine && joined.stride != 0 {
			return shape{kind: likely, dims: joined.dims, stride: joined.stride}
		}
		return s.divergent()
	}
	return joined
}

// expectedSource returns the strided value that a guard's result has, if its bare arm is the one taken; else None.
func (s *shapes) expectedSource(result ir.Value) ir.Value {
	f, c := s.f, s.f.At(result).Link
	way, isGuard := s.guards[c]
	if !isGuard || s.flow[c] != 0 {
		return ir.None
	}
	exit := bareArm(f, c)
	if !way {
		exit = bareArm(f, f.Else(c))
	}
	if exit == ir.None || f.At(exit).Link != c {
		return ir.None
	}
	if source := f.Operands(exit)[f.At(result).Imm]; s.of[source].kind != varying && s.of[source].stride != 0 {
		return source
	}
	return ir.None
}

func (s *shapes) transfer(v ir.Value) shape {
	f, in := s.f, s.f.At(v)
	switch in.Op {
	case ir.OpUndef:
		return shape{}
	case ir.OpWorkItem:
		return s.workItem(in)
	case ir.OpArg:
		if s.variedArgs {
			return s.divergent()
		}
	case ir.OpCall, ir.OpAtomic:
		return s.divergent()
	case ir.OpSubgroupShuffle:
		if x := s.of[in.Args[0]]; x.scalar() {
			return x
		}
		return s.divergent()
	}
	out, allScalar, allLevel := uniform, true, true
	for _, a := range f.Operands(v) {
		x := s.of[a]
		out.dims |= x.dims
		allScalar = allScalar && x.scalar()
		allLevel = allLevel && x.isLevel()
	}
	if allScalar {
		return out
	}
	if stride, ok := s.hints[v]; ok {
		return shape{kind: likely, dims: out.dims, stride: stride}
	}
	if allLevel && in.Op != ir.OpLoad {
		out.kind = likely
		return out
	}
	strided := s.strided(in)
	if strided.kind == varying || strided.pitch() > maxDisplacement/(ir.MaxLen*maxParts) {
		strided = shape{kind: varying}
	}
	strided.dims = out.dims
	return strided
}

func (s *shapes) workItem(in *ir.Inst) shape {
	q, dim := in.Query()
	switch {
	case s.oneItem:
		return uniform
	case s.jammed && (dim == tileDim || dim == s.laneDim && q == ir.GlobalID):
		return shape{kind: affine, dims: across}
	case dim == tileDim:
		return shape{affine, s.allDims(), true, 1}
	case q != ir.LocalID && (q != ir.GlobalID || !s.flat):
		return uniform
	case dim == s.laneDim:
		return shape{affine, s.dims[dim], q == ir.LocalID || s.alignedGlobal, 1}
	}
	return shape{kind: affine, dims: s.dims[dim]}
}

// strided returns the kind and stride of an instruction with an operand that is not scalar.
func (s *shapes) strided(in *ir.Inst) shape {
	if !in.Op.IsLanewise() || !in.Type.IsInt() && !in.Type.IsPtr() || in.Type.Bits() < 32 {
		return shape{kind: varying}
	}
	x, y := s.of[in.Args[0]], s.of[in.Args[1]]
	c, byConstant := s.f.ConstInt(in.Args[1])
	exact := func(stride int64) shape {
		return shape{kind: max(x.kind, y.kind), stride: in.Type.Signed(uint64(stride))}
	}
	guess := func(from shape, stride int64) shape { return shape{kind: max(from.kind, likely), stride: stride} }
	whole := x.aligned && byConstant && c > 0 // no vector straddles a multiple of the lanes
	switch in.Op {
	case ir.OpAdd, ir.OpPtrAdd:
		out := exact(x.stride + y.stride)
		out.aligned = x.aligned && y.scalar() && s.isMultiple(in.Args[1]) || y.aligned && x.scalar() && s.isMultiple(in.Args[0])
		return out
	case ir.OpSub:
		return exact(x.stride - y.stride)
	case ir.OpMul:
		if byConstant {
			return exact(x.stride * c)
		}
	case ir.OpShl:
		if byConstant {
			return exact(x.stride << c)
		}
	case ir.OpTrunc, ir.OpPtrCast:
		return x
	case ir.OpZExt, ir.OpSExt:
		if x.aligned || s.f.NonNegative(in.Args[0]) {
			return x
		}
		return guess(x, x.stride)
	case ir.OpAnd, ir.OpRemU, ir.OpRemS:
		if whole && (in.Op == ir.OpAnd && (c+1)%s.lanes == 0 || in.Op == ir.OpRemU && c%s.lanes == 0) {
			return x
		}
		if in.Op == ir.OpAnd && x.scalar() {
			x, y = y, x
		}
		if y.scalar() && (!byConstant || c >= s.lanes-1 && (in.Op != ir.OpAnd || c&1 != 0)) {
			return guess(x, x.stride)
		}
	case ir.OpShrU, ir.OpShrS, ir.OpDivU, ir.OpDivS:
		if in.Op >= ir.OpShl {
			c = 1 << min(c&63, 32)
		}
		if whole && c%s.lanes == 0 && in.Op != ir.OpDivS {
			return uniform
		}
		if y.scalar() && x.stride == 1 && (!byConstant || c >= s.lanes) {
			return guess(x, 0)
		}
	case ir.OpAbs:
		return guess(x, x.pitch())
	case ir.OpSelect:
		if x, y = y, s.of[in.Args[2]]; x.isLevel() && y.isLevel() && s.seldomDiffers(in.Args[0]) {
			return guess(x, 0)
		}
		fallthrough
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		if x.scalar() {
			x, y = y, x
		}
		if x.stride != 0 && y.stride == -x.stride { // reflected at an edge
			return guess(x, max(x.stride, y.stride))
		}
		if x.stride != 0 && (y.scalar() || y.kind != varying && y.stride == x.stride) {
			return guess(x, x.stride)
		}
	}
	return shape{kind: varying}
}

// seldomDiffers reports whether a condition compares a likely stride with a bound, which few vectors straddle.
func (s *shapes) seldomDiffers(cond ir.Value) bool {
	in := s.f.At(cond)
	return in.Op.IsCompare() && max(s.of[in.Args[0]].kind, s.of[in.Args[1]].kind) == likely
}

// isMultiple reports whether a value is a multiple of the number of lanes.
func (s *shapes) isMultiple(v ir.Value) bool {
	if in := s.f.At(v); in.Op == ir.OpWorkItem {
		q, dim := in.Query()
		return q == ir.GlobalID && dim == s.laneDim && s.alignedGlobal
	}
	return int64(1)<<min(bits.TrailingZeros64(^s.f.KnownZeros(v)), 32) >= s.lanes
}
