package analysis

import "github.com/trefoil/trefoil/internal/ir"

// Dead marks what no write to memory or result of the function depends on, whole constructs and
// single parameters and results included. The marks suit ir.Rewriter.Drop, and the caller may change them.
func (f *Func) Dead() []bool {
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
		if in := f.At(root); in.Op.Writes() || in.Op == ir.OpReturn || in.IsVolatile() {
			need(root)
		}
		for len(work) > 0 {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			need(f.Parent(v))
			switch in := f.At(v); {
			case in.Op.IsReceiver():
				need(in.Construct())
				f.EachSource(v, need)
			case in.Op.Opens():
				for exit := range f.Exits(v) {
					need(exit)
				}
				if in.Op == ir.OpIf {
					need(in.Cond())
				}
			case !in.Op.IsExit(): // an exit's operand is needed only if its receiver is
				for _, a := range f.Operands(v) {
					need(a)
				}
			}
		}
	}
	// Nothing depends on an unreachable, but its region must still end.
	for v := range f.Len() {
		if f.Op(v) == ir.OpUnreachable {
			dead[v] = false
		}
	}
	return dead
}
