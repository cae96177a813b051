package opt

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// Fuse turns a sum with a product into a fused multiply-add, where both allow
// it. It takes a function as the front end left it, so that the source alone
// decides what is fused, and not what inlining or a launch has made constant.
//
//	fsub %c (fmul %a %b)   =>   fma (fneg %a) %b %c
func Fuse(f *ir.Func) *ir.Func { return fuse(f, false) }

func fuse(f *ir.Func, preferSecond bool) *ir.Func {
	isFusableSum := func(in ir.Inst) bool {
		return (in.Op == ir.OpFAdd || in.Op == ir.OpFSub) && in.Flags&ir.FlagContract != 0
	}
	// The builder folds a term's sign into the sum, except under -cl-opt-disable, which should round no differently.
	if slices.ContainsFunc(f.Insts, func(in ir.Inst) bool {
		return isFusableSum(in) && (f.Op(in.Args[0]) == ir.OpFNeg || f.Op(in.Args[1]) == ir.OpFNeg)
	}) {
		f = Sweep(f)
	}
	isProduct := func(v ir.Value) bool { return f.Op(v) == ir.OpFMul && f.At(v).Flags&ir.FlagContract != 0 }
	productSide := func(in ir.Inst) int {
		if !isFusableSum(in) {
			return -1
		}
		if preferSecond && isProduct(in.Args[1]) {
			return 1
		}
		return slices.IndexFunc(in.Args[:2], isProduct)
	}
	if !slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return productSide(in) >= 0 }) {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		sum := f.At(v)
		side := productSide(*sum)
		if side < 0 {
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
