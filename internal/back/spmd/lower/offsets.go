package lower

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// NarrowOffsets needs scalar accesses, and rewrites the address of each as
//
//	ptradd (ptradd root offset) constant       a[(long)(i + 1)]  =>  (a + (i << 2)) + 4
//
// with an i32 offset. Objects are smaller than 2 GiB, so the true offset of a
// valid access fits, and computing it modulo 2^32 is exact however the source
// mixed widths and signs. Strides survive that, as they would not an extension.
// The sum is ordered so that what is constant in a loop comes first, and
// accesses that differ by a constant share it. Where the source scaled an index
// in 64 bits, the offset ends with a shift that cannot overflow, which an address can absorb.
//
// A pointer that a loop steps is joined by its offset, for accesses to use. The
// pointer is then dead unless something else looks at it, as p < end does: that
// must see all 64 bits, since the last step may go any distance past the object.
//
// With large buffers, only private and local addresses are rewritten. With far
// pointers (see ir.Kernel), only those whose root is a variable or the kernel's argument.
func NarrowOffsets(f *ir.Func, smallBuffers, farPointers bool) *ir.Func {
	n := narrower{
		Rewriter: ir.NewRewriter(f), smallBuffers: smallBuffers, farPointers: farPointers,
		chains: make([]uint8, f.Len()), rooted: map[ir.Value]rootedPointer{},
	}
	structure := analysis.Of(f)
	n.Drop = structure.Dead()
	n.findRoots(structure)
	n.Visit = n.visit
	return n.Run()
}

type narrower struct {
	*ir.Rewriter
	smallBuffers bool
	farPointers  bool
	roots        []ir.Value                 // by old parameter or result: the variable or argument that it always points into
	chains       []uint8                    // by old pointer: the steps that made it
	loopStarts   []ir.Value                 // of the new function's open loops
	rooted       map[ir.Value]rootedPointer // by new pointer
}

// rootedPointer is a pointer as an access may take it.
type rootedPointer struct{ root, offset ir.Value }

// isSmall reports whether a pointer is into an object of under 2 GiB. One made from a number may be anywhere.
func (n *narrower) isSmall(f *ir.Func, root ir.Value) bool {
	in := f.At(root)
	if in.Op == ir.OpConst || in.Op == ir.OpIntToPtr {
		return false
	}
	if isObject := in.Op.IsFloating() && (in.Op != ir.OpArg || f.Kernel != nil); n.farPointers && !isObject {
		return false
	}
	return n.smallBuffers || in.Type == ir.PtrPrivate || in.Type == ir.PtrLocal
}

// findRoots assumes that pointers which meet agree, until they are seen not to.
func (n *narrower) findRoots(f *analysis.Func) {
	const several = ir.Value(-1)
	n.roots = make([]ir.Value, f.Len())
	for changed := true; changed; {
		changed = false
		for v := range f.Len() {
			if in := f.At(v); !in.Op.IsReceiver() || !in.Type.IsPtr() || n.roots[v] == several {
				continue
			}
			f.EachSource(v, func(source ir.Value) {
				root := analysis.Root(f.Func, source)
				switch op := f.Op(root); {
				case op == ir.OpUndef:
					return
				case op.IsReceiver():
					root = n.roots[root]
				case !op.IsFloating() || !n.isSmall(f.Func, root):
					root = several
				}
				if old := n.roots[v]; root != ir.None && root != old && old != several {
					changed = true
					if old != ir.None {
						root = several
					}
					n.roots[v] = root
				}
			})
		}
	}
	for v, root := range n.roots {
		n.roots[v] = max(root, ir.None)
	}
}

func (n *narrower) visit(v ir.Value) bool {
	f := n.Src
	switch in := f.Insts[v]; in.Op {
	case ir.OpLoad, ir.OpStore, ir.OpAtomic:
		operands := n.NewOperands(v)
		operands[0] = n.address(operands[0])
		n.Set(v, n.EmitList(in, operands...))
	case ir.OpPtrAdd:
		return n.shortenChain(v)
	case ir.OpBreak:
		n.Break(n.Label(in.Target()), n.passed(v)...)
	case ir.OpContinue:
		n.Continue(n.Label(in.Target()), n.passed(v)...)
	case ir.OpBlock, ir.OpIf, ir.OpLoop:
		if in.Op == ir.OpLoop {
			inits, next := n.passed(v), len(n.NewOperands(v))
			n.loopStarts = append(n.loopStarts, n.Len())
			label := n.OpenLoop(v, inits)
			n.receive(v+1, f.Body(v), func(i int) ir.Value { return n.Param(label, next+i) })
		} else {
			n.Open(v)
		}
		n.Regions(v)
		if in.Op == ir.OpLoop {
			n.loopStarts = n.loopStarts[:len(n.loopStarts)-1]
		}
		offsets := n.SetResults(v, n.End())
		n.receive(f.End(v)+1, f.Next(v), func(i int) ir.Value { return offsets[i] })
	default:
		return false
	}
	return true
}

// maxChain bounds the steps that each access has to add up again.
const maxChain = 32

// shortenChain makes one step of a long run of them, and reports whether it did.
func (n *narrower) shortenChain(v ir.Value) bool {
	in := n.Src.At(v)
	n.chains[v] = n.chains[in.Args[0]] + 1
	if n.chains[v] < maxChain {
		return false
	}
	n.chains[v] = 0
	n.Copy(v)
	if root, offset := n.decompose(n.Get(v)); n.Op(root).IsFloating() && n.isSmall(n.Func, root) && !offset.wild {
		n.remember(n.Get(v), root, n.emitSum(offset))
	}
	return true
}

// remember notes a pointer's offset, unless the builder has found that the pointer is just the root.
func (n *narrower) remember(ptr, root, offset ir.Value) {
	if _, known := n.lookUp(ptr); !known && !n.Op(ptr).IsFloating() {
		n.rooted[ptr] = rootedPointer{root, offset}
	}
}

func (n *narrower) lookUp(ptr ir.Value) (rootedPointer, bool) {
	p, known := n.rooted[ptr]
	return p, known && n.Visible(p.offset)
}

// passed returns the operands of an exit or loop, and then the offsets of those that have a root.
func (n *narrower) passed(v ir.Value) []ir.Value {
	operands := slices.Clone(n.NewOperands(v))
	for i, a := range n.Src.Operands(v) {
		switch receiver := n.Src.Receiver(v, i); {
		case n.Drop[receiver] || n.roots[receiver] == ir.None:
		case n.Op(analysis.Root(n.Func, n.Get(a))) == ir.OpUndef:
			operands = append(operands, n.Undef(ir.I32))
		default:
			_, offset := n.decompose(n.Get(a))
			operands = append(operands, n.emitSum(offset))
		}
	}
	return operands
}

// receive pairs the parameters or results that have a root with the offsets that passed has added.
func (n *narrower) receive(from, to ir.Value, offset func(i int) ir.Value) {
	for v, i := from, 0; v < to && n.Reachable(); v++ {
		if root := n.roots[v]; root != ir.None && !n.Drop[v] {
			n.remember(n.Get(v), n.Get(root), offset(i))
			i++
		}
	}
}

// sum is a 32-bit number as a sum of multiples of values.
type sum struct {
	terms    []term
	constant int64
	wild     bool // has a constant that no valid offset needs
	// inexact has a bit for each factor by which 32 bits were multiplied. Its
	// trailing zeros are how many bits of the sum beyond 32 are right.
	inexact int64
}

type term struct {
	value  ir.Value
	factor int64
}

func (n *narrower) emitSum(s sum) ir.Value {
	return n.BinaryInt(ir.OpAdd, n.emitTerms(s.terms), s.constant)
}

// decompose takes a pointer of the new function apart.
func (n *narrower) decompose(ptr ir.Value) (root ir.Value, offset sum) {
	for {
		if p, known := n.lookUp(ptr); known {
			n.add(&offset, p.offset, 1, maxSumDepth)
			return p.root, offset
		}
		switch in := n.Insts[ptr]; in.Op {
		case ir.OpPtrAdd:
			n.add(&offset, in.Args[1], 1, maxSumDepth)
			fallthrough
		case ir.OpPtrCast:
			ptr = in.Args[0]
		default:
			return ptr, offset
		}
	}
}

func (n *narrower) address(ptr ir.Value) ir.Value {
	root, offset := n.decompose(ptr)
	if !n.isSmall(n.Func, root) || offset.wild { // let a wild one fault, and not wrap to a valid place
		return ptr
	}
	// As much of the element's size as is exact becomes a final shift.
	scale := bits.TrailingZeros64(uint64(offset.inexact) | abi.MaxScale)
	constant := offset.constant << (32 - scale) >> (32 - scale)
	if constant < -abi.MaxDisplacement || constant > abi.MaxDisplacement {
		return n.PtrAdd(root, n.BinaryInt(ir.OpAdd, n.emitTerms(offset.terms), constant))
	}
	for i := range offset.terms {
		offset.terms[i].factor >>= scale
	}
	index := [3]ir.Value{n.emitTerms(offset.terms), n.Int(ir.I32, int64(scale))}
	return n.PtrOffset(n.PtrAdd(root, n.Emit(ir.Inst{Op: ir.OpShl, Flags: ir.FlagNoOverflow, Type: ir.I32, Args: index})), constant)
}

// maxSumDepth bounds how far an offset is taken apart.
const maxSumDepth = 7

// add adds factor times the low 32 bits of x to a sum.
func (n *narrower) add(s *sum, x ir.Value, factor int64, depth int) {
	in := n.Insts[x]
	left, right := in.Args[0], in.Args[1]
	byConstant := in.Op.Arity() == 2 && n.Op(right) == ir.OpConst
	if in.Type != ir.I64 {
		s.inexact |= factor
	}
	switch {
	case in.Op == ir.OpConst:
		s.constant += factor * in.Type.Signed(in.Bits())
		s.wild = s.wild || in.Type == ir.I64 && (in.Bits()+1<<32)>>33 != 0
		return
	case (in.Op.IsResize()) && n.TypeOf(left).Bits() >= 32:
		n.add(s, left, factor, depth)
		return
	case depth == 0:
	case in.Op == ir.OpAdd || in.Op == ir.OpSub:
		n.add(s, left, factor, depth-1)
		if in.Op == ir.OpSub {
			factor = -factor
		}
		n.add(s, right, factor, depth-1)
		return
	case in.Op == ir.OpMul && byConstant:
		n.add(s, left, factor*in.Type.Signed(n.At(right).Bits()), depth)
		return
	case in.Op == ir.OpShl && byConstant:
		n.add(s, left, factor<<n.At(right).Bits(), depth)
		return
	case in.Op == ir.OpMul && in.Type == ir.I64:
		x = n.Binary(ir.OpMul, n.narrow(left, depth-1), n.narrow(right, depth-1))
	}
	s.inexact |= factor
	for i := range s.terms {
		if s.terms[i].value == x {
			s.terms[i].factor += factor
			return
		}
	}
	s.terms = append(s.terms, term{x, factor})
}

func (n *narrower) narrow(x ir.Value, depth int) ir.Value {
	var s sum
	n.add(&s, x, 1, depth)
	return n.BinaryInt(ir.OpAdd, n.emitTerms(s.terms), s.constant)
}

// level returns how many of the open loops change a value.
func (n *narrower) level(x ir.Value, depth int) (level int) {
	if op := n.Op(x); op.IsFloating() {
		return 0
	} else if op.IsPure() && depth > 0 {
		for _, a := range n.Operands(x) {
			level = max(level, n.level(a, depth-1))
		}
		return level
	}
	level, _ = slices.BinarySearch(n.loopStarts, x)
	return level
}

// emitTerms adds the terms that change least first, so that hoist can take partial sums out of loops.
func (n *narrower) emitTerms(terms []term) ir.Value {
	const levelDepth = 2
	level := func(t term) int { return n.level(t.value, levelDepth) }
	slices.SortFunc(terms, func(a, b term) int {
		return cmp.Or(level(a)-level(b), cmp.Compare(b.factor, a.factor), cmp.Compare(a.value, b.value))
	})
	total := n.Int(ir.I32, 0)
	for len(terms) > 0 {
		first, group := terms[0], n.Int(ir.I32, 0)
		for len(terms) > 0 && terms[0].factor == first.factor && level(terms[0]) == level(first) {
			group, terms = n.Binary(ir.OpAdd, group, n.Resize(terms[0].value, ir.I32, false)), terms[1:]
		}
		if first.factor < 0 {
			total = n.Binary(ir.OpSub, total, n.BinaryInt(ir.OpMul, group, -first.factor))
		} else {
			total = n.Binary(ir.OpAdd, total, n.BinaryInt(ir.OpMul, group, first.factor))
		}
	}
	return total
}
