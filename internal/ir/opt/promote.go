package opt

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// promote replaces the slots that are accessed only at constant offsets with
// SSA values. A construct gets a result, and a loop a parameter, for each
// variable that it stores and that may be loaded later. It costs the
// instructions plus the values so added.
//
//	store slot:0 %a; if %c { store slot:0 %b }; %x = load slot:0
//	=>  if %c { break %b } else { break %a }; %x = result
//
// A variable is zero until it is stored, so that it never shows what a register held before.
func promote(f *ir.Func, keepsStrays bool) *ir.Func {
	vs := findVariables(f, keepsStrays)
	if vs == nil {
		return f
	}
	p := promoter{Rewriter: ir.NewRewriter(f), vs: vs, current: make([]ir.Value, len(vs.all))}
	p.findCarried()
	p.newSlot = make([]int, len(f.Slots))
	p.Slots = nil
	for i, s := range f.Slots {
		if vs.kept[i] {
			p.newSlot[i] = len(p.Slots)
			p.Slots = append(p.Slots, s)
		}
	}
	p.Visit = p.visit
	return p.Run()
}

type promoter struct {
	*ir.Rewriter
	vs      *variables
	newSlot []int
	current []ir.Value   // by variable; None before the first store
	undo    []assignment // so that the second arm of an if starts from the values that the first did

	// Chains of carries, by construct: heads are indices into carries plus one.
	params, results []int32
	carries         []carry
}

type assignment struct {
	variable int32
	old      ir.Value
}

type carry struct{ variable, next int32 }

// lifetime is where a variable is accessed.
type lifetime struct {
	last, lastStore ir.Value
	// If the first access is a store, and all others follow it within its
	// region, the variable is born there and no construct around it carries it.
	birth, birthRegionEnd ir.Value
}

// findCarried decides which constructs get a parameter or a result for each variable.
func (p *promoter) findCarried() {
	f := analysis.Of(p.Src)
	lives := make([]lifetime, len(p.vs.all))
	for v := range f.Len() {
		from, to := p.vs.touched(v)
		for i := from; i < to; i++ {
			life := &lives[i]
			if life.last == ir.None && f.Op(v) == ir.OpStore {
				life.birth, life.birthRegionEnd = v, f.RegionEnd(v)
			}
			life.last = v
			if v > life.birthRegionEnd {
				life.birth = ir.None
			}
		}
	}

	p.params, p.results = make([]int32, f.Len()), make([]int32, f.Len())
	add := func(head *int32, variable int32) {
		p.carries = append(p.carries, carry{variable, *head})
		*head = int32(len(p.carries))
	}
	for v := range f.Len() {
		if f.Op(v) != ir.OpStore {
			continue
		}
		from, to := p.vs.touched(v)
		for i := from; i < to; i++ {
			life := &lives[i]
			// Constructs around the previous store have been seen to.
			for c := f.Parent(v); c > life.lastStore && c > life.birth; c = f.Parent(c) {
				if f.Op(c) == ir.OpLoop {
					add(&p.params[c], i)
				}
				// It is wanted afterwards if a later access exists, or a loop may come round to an earlier one.
				if life.last > f.End(c) || f.Loop(c) > life.birth {
					add(&p.results[c], i)
				}
			}
			life.lastStore = v
		}
	}
}

func (p *promoter) get(variable int32) ir.Value {
	if v := p.current[variable]; v != ir.None {
		return v
	}
	if p.vs.all[variable].isWhole { // the compiler's own
		return p.Undef(p.vs.all[variable].typ)
	}
	return initial(p.Builder, p.vs.all[variable].typ)
}

// initial returns the value of what the source has not set.
func initial(b *ir.Builder, t ir.Type) ir.Value {
	if t == ir.Void || t == ir.Image || t == ir.Sampler {
		return b.Undef(t)
	}
	return b.Const(t, 0)
}

func (p *promoter) set(variable int32, v ir.Value) {
	p.undo = append(p.undo, assignment{variable, p.current[variable]})
	p.current[variable] = v
}

func (p *promoter) rewind(mark int) {
	for len(p.undo) > mark {
		last := p.undo[len(p.undo)-1]
		p.current[last.variable], p.undo = last.old, p.undo[:len(p.undo)-1]
	}
}

// withCarried returns an instruction's own operands and then a chain's variables.
func (p *promoter) withCarried(v ir.Value, chain int32) []ir.Value {
	operands := p.NewOperands(v)
	for ; chain != 0; chain = p.carries[chain-1].next {
		operands = append(operands, p.get(p.carries[chain-1].variable))
	}
	return operands
}

func (p *promoter) visit(v ir.Value) bool {
	switch in := p.Src.At(v); in.Op {
	case ir.OpSlotAddr:
		p.Set(v, p.SlotAddr(p.newSlot[in.SlotIndex()]))
	case ir.OpPtrAdd, ir.OpPtrCast:
		return p.vs.promoted(v)
	case ir.OpLoad, ir.OpStore:
		return p.access(v)
	case ir.OpBlock, ir.OpIf, ir.OpLoop:
		p.construct(v)
	case ir.OpBreak:
		p.Break(p.Label(in.Target()), p.withCarried(v, p.results[in.Target()])...)
	case ir.OpContinue:
		p.Continue(p.Label(in.Target()), p.withCarried(v, p.params[in.Target()])...)
	default:
		return false
	}
	return true
}

func (p *promoter) construct(c ir.Value) {
	f, mark := p.Src, len(p.undo)
	if f.Op(c) == ir.OpLoop {
		label := p.OpenLoop(c, p.withCarried(c, p.params[c]))
		for i, chain := f.NumParams(c), p.params[c]; chain != 0; i, chain = i+1, p.carries[chain-1].next {
			p.set(p.carries[chain-1].variable, p.Param(label, i))
		}
	} else {
		p.Open(c)
	}
	from := f.Body(c)
	if f.Op(c) == ir.OpIf {
		p.Range(from, f.Else(c))
		p.rewind(mark)
		p.Else()
		from = f.Else(c) + 1
	}
	p.Range(from, f.End(c))
	p.rewind(mark)
	results := p.SetResults(c, p.End())
	for chain := p.results[c]; len(results) > 0; chain, results = p.carries[chain-1].next, results[1:] {
		p.set(p.carries[chain-1].variable, results[0])
	}
}

// access replaces a load or store of promoted variables. A union can make one access cover several.
func (p *promoter) access(v ir.Value) bool {
	from, to := p.vs.touched(v)
	if from == to {
		return false
	}
	in, t := p.Src.At(v), p.Src.AccessType(v)
	exact := to == from+1 && p.vs.all[from].typ == t
	switch {
	case in.Op == ir.OpLoad && exact:
		p.Set(v, p.get(from))
	case in.Op == ir.OpLoad:
		var pieces []ir.Value
		for i := from; i < to; i++ {
			pieces = append(pieces, p.get(i))
		}
		p.Set(v, p.Build(Repack(p.Builder, pieces, t)...))
	case exact:
		p.set(from, p.Get(in.Stored()))
	default:
		parts, size := p.Components(p.Get(in.Stored())), int64(t.Elem().Size())
		for i := from; i < to; i++ {
			target := p.vs.all[i]
			at := target.offset - p.vs.all[from].offset
			x := parts[at/size]
			if target.size < size {
				x = reinterpret(p.Builder, x, t.Elem().AsInt())
				x = p.Resize(p.BinaryInt(ir.OpShrU, x, at%size*8), target.typ, false)
			}
			p.set(i, reinterpret(p.Builder, x, target.typ))
		}
	}
	return true
}
