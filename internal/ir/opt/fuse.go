package opt

import "github.com/trefoil/trefoil/internal/ir"

// fuse turns a sum with a product into a fused multiply-add, where both allow
// it and the product is then no longer needed.
//
//	fsub %c (fmul %a %b)   =>   fma (fneg %a) %b %c
func fuse(f *ir.Func) *ir.Func {
	isSum := func(in *ir.Inst) bool {
		return (in.Op == ir.OpFAdd || in.Op == ir.OpFSub) && in.Flags&ir.FlagContract != 0
	}
	dead := Dead(f)
	needed := make([]bool, f.Len())
	found := false
	for v := range f.Len() {
		if in := f.At(v); isSum(in) {
			found = true
		} else if !dead[v] {
			for _, a := range f.Operands(v) {
				needed[a] = true
			}
		}
	}
	if !found {
		return f
	}
	fusable := func(v ir.Value) bool {
		return f.Op(v) == ir.OpFMul && f.At(v).Flags&ir.FlagContract != 0 && !needed[v]
	}

	r := ir.NewRewriter(f)
	r.Drop = dead
	r.Visit = func(v ir.Value) bool {
		sum := f.At(v)
		if !isSum(sum) {
			return false
		}
		// Of two products, fusing the later one shortens the chain.
		side := 0
		if !fusable(sum.Args[0]) || fusable(sum.Args[1]) && sum.Args[1] > sum.Args[0] {
			side = 1
		}
		if !fusable(sum.Args[side]) {
			return false
		}
		product := f.At(sum.Args[side])
		x, y, z := r.Get(product.Args[0]), r.Get(product.Args[1]), r.Get(sum.Args[1-side])
		r.Math = sum.Flags & product.Flags
		if sum.Op == ir.OpFSub && side == 0 {
			z = r.Unary(ir.OpFNeg, z)
		} else if sum.Op == ir.OpFSub {
			x = r.Unary(ir.OpFNeg, x)
		}
		r.Set(v, r.Fma(x, y, z))
		return true
	}
	return r.Run()
}
