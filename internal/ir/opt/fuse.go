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
	if !slices.ContainsFunc(f.Insts, isFusableSum) {
		return f
	}
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		if !isFusableSum(f.Insts[v]) {
			return false
		}
		// It is the copy that is examined. Under -cl-opt-disable only the copy
		// has its signs and constants folded, and that option must not change rounding.
		r.Copy(v)
		sum := *r.At(r.Get(v))
		side := slices.IndexFunc(sum.Args[:2], func(x ir.Value) bool { return isFusableProduct(r.At(x)) })
		if !isFusableSum(sum) || side < 0 {
			return true
		}
		if preferSecond && isFusableProduct(r.At(sum.Args[1])) {
			side = 1
		}
		product := r.At(sum.Args[side])
		x, y, z := product.Args[0], product.Args[1], sum.Args[1-side]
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

func isFusableSum(in ir.Inst) bool {
	return (in.Op == ir.OpFAdd || in.Op == ir.OpFSub) && in.Flags&ir.FlagContract != 0
}

func isFusableProduct(in *ir.Inst) bool { return in.Op == ir.OpFMul && in.Flags&ir.FlagContract != 0 }
