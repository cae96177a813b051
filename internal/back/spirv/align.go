package spirv

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
)

// A GPU reads 16 aligned bytes about as fast as 4. These passes prove
// alignment, from buffers' own and from which integer arguments are multiples
// of four, and make use of it. Each is linear but for a fixed point over loops.

const (
	quadLog = 2 // of the words in the widest access
	// Larger bodies gain little from wider loads, and cost the driver time.
	maxQuadrupledBody = 40
	// NVIDIA's driver unrolls loops with fixed bounds whole: 128 trips of 25 instructions took it 150 ms.
	maxDriverUnrolling = 1000
	// maxOpenQuads bounds the loads that a store is compared with.
	maxOpenQuads = 32
)

// isBufferAccess reports whether v is an ordinary load or store of device memory.
func isBufferAccess(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	if in.Op != ir.OpLoad && in.Op != ir.OpStore || in.Flags&ir.FlagVolatile != 0 {
		return false
	}
	root := f.At(analysis.Root(f, in.Args[0]))
	return root.Op == ir.OpArg && f.Kernel.Params[root.Imm].Kind == ir.ParamBuffer
}

// lowZeros returns, for each integer and pointer, how many of its low bits are sure to be clear.
func lowZeros(f *ir.Func, facts []uint64) []uint8 {
	const all, bufferLog = 63, 4
	zeros, structure := make([]uint8, f.Len()), analysis.Of(f)
	for v := range zeros {
		zeros[v] = all
	}
	for changed := true; changed; {
		changed = false
		for v := range f.Len() {
			in, n := f.At(v), uint8(0)
			of := func(i int) uint8 { return zeros[in.Args[i]] }
			switch in.Op {
			case ir.OpConst:
				n = uint8(bits.TrailingZeros64(in.Imm))
			case ir.OpArg:
				if kind := f.Kernel.Params[in.Imm].Kind; kind == ir.ParamBuffer {
					n = bufferLog
				} else if kind == ir.ParamValue && facts[in.Imm] == FourTimes {
					n = quadLog
				}
			case ir.OpAdd, ir.OpSub, ir.OpPtrAdd, ir.OpOr:
				n = min(of(0), of(1))
			case ir.OpAnd:
				n = max(of(0), of(1))
			case ir.OpMul:
				n = of(0) + of(1)
			case ir.OpShl:
				count, constant := f.ConstBits(in.Args[1])
				if n = of(0); constant {
					n += uint8(count % uint64(in.Type.Bits()))
				}
			case ir.OpSExt, ir.OpZExt, ir.OpTrunc, ir.OpPtrCast:
				n = of(0)
			case ir.OpParam, ir.OpResult:
				n = all
				structure.EachSource(v, func(source ir.Value) { n = min(n, zeros[source]) })
			}
			if n < zeros[v] {
				zeros[v], changed = n, true
			}
		}
	}
	return zeros
}

// countedLoop is a small innermost loop that starts with a test of counter < limit, and steps by one.
type countedLoop struct {
	counter, limit, test, back ir.Value
	size                       int
	scans                      []ir.Value // the loads that step through consecutive words
}

func findCountedLoop(f *ir.Func, structure *analysis.Func, loop ir.Value) (l countedLoop, ok bool) {
	if f.Op(loop) != ir.OpLoop || f.At(loop).Imm == ir.UnrollNever {
		return l, false
	}
	l.back = f.Terminator(f.End(loop))
	for v := f.Body(loop); v < l.back; v = f.Next(v) {
		switch op := f.Op(v); {
		case op == ir.OpNop || op.IsFloating():
		case op == ir.OpIf && l.test == ir.None:
			l.test = v
		case op == ir.OpPtrAdd && f.TypeOf(v) == ir.PtrPrivate:
			return l, false // unrolling it whole may free an array
		case op.IsPure() || (op == ir.OpLoad || op == ir.OpStore) && l.test != ir.None:
			l.size++
		default:
			return l, false
		}
	}
	if back := f.At(l.back); l.test == ir.None || back.Op != ir.OpContinue || back.Link != loop || l.size > maxQuadrupledBody {
		return l, false
	}
	if structure.BackEdge(loop) == ir.None {
		return l, false
	}
	cond, stays := f.At(f.At(l.test).Args[0]), f.Else(l.test)
	l.counter, l.limit = cond.Args[0], cond.Args[1]
	if cond.Op == ir.OpLeS || cond.Op == ir.OpLeU {
		l.counter, l.limit, stays = l.limit, l.counter, f.End(l.test)
	} else if cond.Op != ir.OpLtS && cond.Op != ir.OpLtU {
		return l, false
	}
	exits := slices.Collect(structure.Exits(l.test))
	if len(exits) != 1 || exits[0] != f.Terminator(stays) || f.NumResults(l.test) > 0 || !isBareArm(f, l.test, stays) ||
		f.Op(l.counter) != ir.OpParam || f.At(l.counter).Link != loop || l.limit > loop && !f.Op(l.limit).IsFloating() {
		return l, false
	}
	if step := f.At(f.Operands(l.back)[f.At(l.counter).Imm]); step.Op != ir.OpAdd || step.Args[0] != l.counter || !f.IsConst(step.Args[1], 1) {
		return l, false
	}
	for v := f.Next(l.test); v < l.back; v++ {
		if isBufferAccess(f, v) && f.TypeOf(v).Size() == wordSize {
			if step, known := l.stepOf(f, f.At(v).Args[0], maxPatternDepth); known && step == wordSize {
				l.scans = append(l.scans, v)
			}
		}
	}
	return l, true
}

// isBareArm reports whether the arm of an if that stops at an else or end has only its terminator.
func isBareArm(f *ir.Func, c, stop ir.Value) bool {
	start := c
	if stop != f.Else(c) {
		start = f.Else(c)
	}
	for v := start + 1; v < f.Terminator(stop); v++ {
		if op := f.Op(v); op != ir.OpNop && !op.IsFloating() {
			return false
		}
	}
	return true
}

// stepOf returns how much a value grows with the counter, as a guide to what is worth doing.
func (l *countedLoop) stepOf(f *ir.Func, v ir.Value, depth int) (step int64, known bool) {
	in := f.At(v)
	switch {
	case v == l.counter:
		return 1, true
	case v < f.At(l.counter).Link || in.Op.IsFloating():
		return 0, true
	case depth == 0 || !in.Op.IsLanewise():
		return 0, false
	}
	var steps [3]int64
	for i, a := range f.Operands(v) {
		if steps[i], known = l.stepOf(f, a, depth-1); !known {
			return 0, false
		}
	}
	count, constant := f.ConstBits(in.Args[1])
	switch {
	case in.Op == ir.OpAdd || in.Op == ir.OpPtrAdd || in.Op == ir.OpSExt || in.Op == ir.OpZExt:
		return steps[0] + steps[1], true
	case in.Op == ir.OpShl && constant:
		return steps[0] << count, true
	}
	return 0, steps == [3]int64{}
}

// quadruple does four or eight trips at a time of the counted loops whose bounds
// are multiples of that, and so need only one test. It is for loops whose bound
// the driver cannot see, and for long ones that it would otherwise unroll too far.
func quadruple(f *ir.Func, facts []uint64) *ir.Func {
	r, structure, zeros := ir.NewRewriter(f), analysis.Of(f), lowZeros(f, facts)
	changed := false
	r.Visit = func(v ir.Value) bool {
		l, ok := findCountedLoop(f, structure, v)
		if !ok {
			return false
		}
		log := min(zeros[l.limit], zeros[f.Operands(v)[f.At(l.counter).Imm]], quadLog+1)
		trips, fixed := f.ConstInt(l.limit)
		long := fixed && trips*int64(l.size) > maxDriverUnrolling && f.At(v).Imm == ir.UnrollDefault
		if log < quadLog || fixed && !long {
			return false
		}
		changed = true
		label := r.OpenLoop(v, r.NewOperands(v))
		if long {
			r.At(r.Get(v+1) - 1).Imm = ir.UnrollNever
		}
		r.Range(f.Body(v), l.back)
		for range 1<<log - 1 {
			for i, x := range r.NewOperands(l.back) {
				r.Set(f.Receiver(v, i), x)
			}
			r.Range(f.Body(v), l.test)
			r.Range(f.Next(l.test), l.back)
		}
		r.Continue(label, r.NewOperands(l.back)...)
		r.SetResults(v, r.End())
		return true
	}
	if out := r.Run(); changed {
		return out
	}
	return f
}

// aligner rewrites addresses as an aligned base plus a constant.
type aligner struct {
	*ir.Rewriter
	zeros []uint8
}

// term is a new value, its clear low bits, and a constant to add to it.
type term struct {
	value    ir.Value
	zeros    uint8
	constant int64
}

// align gives accesses the alignment that they can be proved to have.
//
//	load #4 (ptradd %a (shl (sext (add (add %k 1) %row)) 2))
//	    =>   load #4 (ptradd (ptradd %a (shl (sext (add %k %row)) 2)) 4)
func align(f *ir.Func, facts []uint64) *ir.Func {
	a := aligner{ir.NewRewriter(f), lowZeros(f, facts)}
	changed := false
	a.Visit = func(v ir.Value) bool {
		if !isBufferAccess(f, v) || f.At(v).Imm >= maxChunkSize {
			return false
		}
		in := *f.At(v)
		at := a.split(in.Args[0], maxPatternDepth+2)
		known := uint64(1) << min(at.zeros, uint8(bits.TrailingZeros64(uint64(at.constant)|maxChunkSize)))
		if at.zeros <= quadLog {
			return false
		}
		changed = true
		in.Args[0], in.Imm = a.PtrOffset(at.value, at.constant), max(in.Imm, known)
		if in.Op == ir.OpStore {
			in.Args[1] = a.Get(in.Args[1])
		}
		a.Set(v, a.Emit(in))
		return true
	}
	if out := a.Run(); changed {
		return out
	}
	return f
}

func (a *aligner) split(v ir.Value, depth int) term {
	f := a.Src
	in := f.At(v)
	whole := term{a.Get(v), a.zeros[v], 0}
	if n, ok := f.ConstInt(v); ok {
		return term{a.Const(in.Type, 0), 63, n}
	}
	if depth == 0 {
		return whole
	}
	switch in.Op {
	case ir.OpAdd, ir.OpPtrAdd:
		x, y := a.split(in.Args[0], depth-1), a.split(in.Args[1], depth-1)
		if in.Op == ir.OpAdd || f.TypeOf(in.Args[1]) == ir.I64 {
			return term{a.Binary(in.Op, x.value, y.value), min(x.zeros, y.zeros), x.constant + y.constant}
		}
	case ir.OpShl:
		if count, ok := f.ConstInt(in.Args[1]); ok {
			x := a.split(in.Args[0], depth-1)
			return term{a.BinaryInt(ir.OpShl, x.value, count), min(x.zeros+uint8(count), 63), x.constant << count}
		}
	case ir.OpSExt, ir.OpZExt:
		// Only the part of the constant that cannot carry may leave the extension.
		if from := f.TypeOf(in.Args[0]); from.IsInt() {
			x := a.split(in.Args[0], depth-1)
			zeros := min(x.zeros, uint8(from.Bits()-1))
			low := x.constant & (1<<zeros - 1)
			return term{a.Convert(in.Op, in.Type, a.BinaryInt(ir.OpAdd, x.value, x.constant-low)), zeros, low}
		}
	}
	return whole
}

// widen makes one load of the words of an aligned 16 bytes that a straight run
// of code reads. Buffers are padded, so the words not asked for exist.
func widen(f *ir.Func, options opt.Options) *ir.Func {
	type quad struct {
		base   ir.Value
		offset int64
	}
	leaders, shared := make([]ir.Value, f.Len()), make([]bool, f.Len())
	open := map[quad]ir.Value{}
	for v := range f.Len() {
		switch in := f.At(v); {
		case in.Op == ir.OpLoad && in.Type.Size() == wordSize && !in.Type.IsVector() && isBufferAccess(f, v):
			base, offset := analysis.SplitOffset(f, in.Args[0])
			q := quad{base, offset &^ (maxChunkSize - 1)}
			if leader, ok := open[q]; ok && offset%wordSize == 0 {
				leaders[v], shared[leader] = leader, true
			} else if in.Imm >= maxChunkSize && offset == q.offset {
				leaders[v], open[q] = v, v
			}
		case in.Op == ir.OpStore && in.Flags&ir.FlagVolatile == 0 && len(open) <= maxOpenQuads:
			// A leader is only the first word of its quad, so a store near it counts as one to it.
			root := analysis.Root(f, in.Args[0])
			maps.DeleteFunc(open, func(q quad, leader ir.Value) bool {
				return analysis.Root(f, q.base) == root || analysis.Aliasing{Func: f, DistinctBuffers: options.DistinctBuffers}.AccessesOverlap(leader, v)
			})
		case !in.Op.IsPure() && in.Op != ir.OpLoad && in.Op != ir.OpNop:
			clear(open)
		}
	}
	r, loaded := ir.NewRewriter(f), make([]ir.Value, f.Len())
	r.Visit = func(v ir.Value) bool {
		leader, in := leaders[v], f.At(v)
		if !shared[leader] {
			return false
		}
		if leader == v {
			loaded[v] = r.Load(in.Type.Vec(1<<quadLog), r.Get(in.Args[0]), maxChunkSize, in.Flags)
		}
		_, offset := analysis.SplitOffset(f, in.Args[0])
		r.Set(v, r.Convert(ir.OpBitcast, in.Type, r.Extract(loaded[leader], int(offset&(maxChunkSize-1)/wordSize))))
		return true
	}
	return r.Run()
}
