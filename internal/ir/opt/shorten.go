package opt

import "github.com/trefoil/trefoil/internal/ir"

// minShortenedDepth leaves alone the short sums that make indices.
const minShortenedDepth = 12

// shorten reorders sums and exclusive ors of integers so that the operand that
// is ready last is used last. Hashes and ciphers are long chains of them.
//
//	(late + a) + b  =>  late + (a + b)
func shorten(f *ir.Func) *ir.Func {
	const loadLatency = 5
	uses, depth := f.UseCounts(), make([]int32, f.Len())
	// For each link of a chain: its deepest operand, and the depth of the rest.
	latest, restDepth := make([]ir.Value, f.Len()), make([]int32, f.Len())
	continued, changed := make([]ir.Value, f.Len()), false // the operand whose chain a value takes over
	stretch := ir.None                                     // where the straight code began
	for v := range f.Len() {
		in := f.At(v)
		if in.Op.IsBracket() {
			stretch = v
		}
		for _, a := range f.Operands(v) {
			depth[v] = max(depth[v], depth[a]+1)
		}
		if in.Op == ir.OpLoad {
			depth[v] += loadLatency
		}
		if in.Op != ir.OpAdd && in.Op != ir.OpXor || !in.Type.IsInt() {
			continue
		}
		x, y := in.Args[0], in.Args[1]
		if depth[x] < depth[y] {
			x, y = y, x
		}
		latest[v], restDepth[v] = x, depth[y]
		if rest := max(restDepth[x], depth[y]) + 1; f.Op(x) == in.Op && uses[x] == 1 && x > stretch && depth[x] > minShortenedDepth && rest <= depth[latest[x]] {
			latest[v], restDepth[v], depth[v] = latest[x], rest, depth[x]
			continued[v], changed = x, true
		}
	}
	if !changed {
		return f
	}
	r, rests := ir.NewRewriter(f), make([]ir.Value, f.Len())
	r.Visit = func(v ir.Value) bool {
		in := f.At(v)
		switch x := continued[v]; {
		case x != ir.None:
			rests[v] = r.Binary(in.Op, rests[x], r.Get(in.Args[0]+in.Args[1]-x))
			r.Set(v, r.Binary(in.Op, r.Get(latest[v]), rests[v]))
			return true
		case latest[v] != ir.None:
			rests[v] = r.Get(in.Args[0] + in.Args[1] - latest[v])
		}
		return false
	}
	return r.Run()
}
