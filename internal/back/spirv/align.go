package spirv

import (
	"math/bits"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A GPU reads 16 aligned bytes about as fast as 4, but a driver makes such a load only if it is told to. Three passes
// work together for that: quadruple puts neighbouring loads side by side, align proves where the 16 bytes start,
// and joinAccesses makes one load of them.

const (
	// A quad is the four words of the widest access.
	quadLog = 2
	// Every buffer starts at a multiple of 1<<bufferLog bytes.
	bufferLog = 4
	// maxAddressDepth bounds the expressions that are searched for constant terms.
	maxAddressDepth = 8
)

// isBufferAccess reports whether v is an ordinary load or store of a buffer that is an argument.
func isBufferAccess(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	if !in.Op.IsLoadOrStore() || in.IsVolatile() {
		return false
	}
	root := f.At(analysis.Root(f, in.Address()))
	return root.Op == ir.OpArg && f.Kernel.Params[root.ArgIndex()].Kind == ir.ParamBuffer
}

// alignments returns what follows from the alignment of buffers, and from the arguments whose fact is FourTimes.
func alignments(f *analysis.Func, facts []uint64) analysis.Alignments {
	return f.Alignments(func(in *ir.Inst) uint8 {
		if in.Op != ir.OpArg {
			return 0
		}
		switch kind := f.Kernel.Params[in.ArgIndex()].Kind; {
		case kind == ir.ParamBuffer:
			return bufferLog
		case kind == ir.ParamValue && facts[in.ArgIndex()] == FourTimes:
			return quadLog
		}
		return 0
	})
}

// aligner rewrites addresses as an aligned base plus a constant.
type aligner struct {
	*ir.Rewriter
	zeros analysis.Alignments
}

// term is a new value, its clear low bits, and a constant to add to it.
type term struct {
	value    ir.Value
	zeros    uint8
	constant int64
}

// align takes any kernel. It gives the accesses to buffers the alignment that they can be proved to have, and leaves
// their addresses as an aligned base plus a constant, so that neighbours share a base. If k and row are multiples of four:
//
//	load #4 &a[k + row];  load #4 &a[k + 1 + row]   =>   p = &a[k + row];  load #16 p;  load #4 p+4
//
// It is linear, but for the fixed point that finds the alignments.
func align(f *ir.Func, facts []uint64) *ir.Func {
	a := aligner{ir.NewRewriter(f), alignments(analysis.Of(f), facts)}
	changed := false
	a.Visit = func(v ir.Value) bool {
		if !isBufferAccess(f, v) || f.At(v).Align() >= maxChunkSize {
			return false
		}
		in := f.At(v)
		at := a.split(in.Address(), maxAddressDepth)
		if at.zeros <= quadLog {
			return false
		}
		changed = true
		proved := 1 << min(int(at.zeros), bits.TrailingZeros64(uint64(at.constant)|maxChunkSize))
		ptr, alignment := a.PtrOffset(at.value, at.constant), max(in.Align(), proved)
		if in.Op == ir.OpStore {
			a.StoreLike(in, ptr, a.Get(in.Stored()), alignment, a.CheckOf(in))
		} else {
			a.Set(v, a.LoadLike(in, in.Type, ptr, alignment, a.CheckOf(in)))
		}
		return true
	}
	if out := a.Run(); changed {
		return out
	}
	return f
}

// split copies an address, or an integer in one, with its constant terms taken out.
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
