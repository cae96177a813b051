package opt

import "github.com/trefoil/trefoil/internal/ir"

// Exits chains the breaks and continues of each construct: the chain starts at
// the construct's own index, and ends with None.
func Exits(f *ir.Func) []ir.Value {
	next := make([]ir.Value, f.Len())
	for v := f.Len() - 1; v > 0; v-- {
		if in := f.At(v); in.Op.IsExit() {
			next[v], next[in.Link] = next[in.Link], v
		}
	}
	return next
}

// EachSource calls visit with every value that a parameter or result may be given.
func EachSource(f *ir.Func, exits []ir.Value, v ir.Value, visit func(source ir.Value)) {
	in, giver := f.At(v), ir.OpBreak
	if in.Op == ir.OpParam {
		giver = ir.OpContinue
		visit(f.Operands(in.Link)[in.Imm])
	}
	for exit := exits[in.Link]; exit != ir.None; exit = exits[exit] {
		if f.Op(exit) == giver {
			visit(f.Operands(exit)[in.Imm])
		}
	}
}

// Dead marks what no write to memory or result of the function depends on,
// whole constructs and single parameters and results included.
func Dead(f *ir.Func) []bool {
	parents, exits := f.Parents(), Exits(f)
	dead := make([]bool, f.Len())
	for v := range dead {
		dead[v] = v != 0
	}
	var work []ir.Value
	need := func(v ir.Value) {
		if dead[v] {
			dead[v] = false
			work = append(work, v)
		}
	}
	for root := range f.Len() {
		in := f.At(root)
		if in.Op.Writes() || in.Op == ir.OpReturn || in.Flags&ir.FlagVolatile != 0 {
			need(root)
		}
		for len(work) > 0 {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			need(parents[v])
			switch in := f.At(v); {
			case in.Op == ir.OpParam || in.Op == ir.OpResult:
				need(in.Link)
				EachSource(f, exits, v, need)
			case in.Op.Opens():
				for exit := exits[v]; exit != ir.None; exit = exits[exit] {
					need(exit)
				}
				if in.Op == ir.OpIf {
					need(in.Args[0])
				}
			case !in.Op.IsExit():
				for _, a := range f.Operands(v) {
					need(a)
				}
			}
		}
	}
	for v := range f.Len() {
		if f.Op(v) == ir.OpUnreachable {
			dead[v] = false
		}
	}
	return dead
}

// Sweep is the pass that only removes dead code.
func Sweep(f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	r.Drop = Dead(f)
	return r.Run()
}
