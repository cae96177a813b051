package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// routes says how each break and continue of a function gets to its destination in SPIR-V. An exit of the
// IR may leave any construct around it. In SPIR-V, control can only fall off the end of an arm, or jump to the
// end or the start of the innermost loop. Finding the routes takes one walk, and changes nothing.
//
// Most exits can simply fall, once the code after an if has been moved into the arm that stays:
//
//	block { if c { a; break }; b }   =>   if c { a } else { b }
//
// The others jump, so a block or an if that one of them leaves is wrapped in a loop that runs once.
//
// Moving the code is needed for right results, and gains little speed. If every early exit jumps, Mesa's software
// driver (22.3) miscompiles long chains of "else if", return or continue, as package compiler's test of nesting shows.
type routes struct {
	f         *ir.Func
	structure *analysis.Func

	falls   []bool        // by exit
	jumps   []destination // by exit that does not fall
	wrapped []bool        // by construct
	staying []ir.Value    // by if: the else or end of the arm into which the code after it moves

	loops []enclosingLoop
}

// destination is the end of a construct, or the start of a loop.
type destination struct {
	construct ir.Value
	restarts  bool
}

type enclosingLoop struct {
	loop  ir.Value
	after []destination // where control falls when it leaves the loop
}

// maxMovedDepth is how deep code is moved into staying arms. Without it a long chain of tests
// would nest as deep as it is long, and Mesa's software driver goes wrong past 80 levels.
const maxMovedDepth = 24

func findRoutes(f *ir.Func) *routes {
	n := f.Len()
	r := &routes{
		f: f, structure: analysis.Of(f),
		falls: make([]bool, n), jumps: make([]destination, n), wrapped: make([]bool, n), staying: make([]ir.Value, n),
	}
	r.region(1, n, nil, 0)
	return r
}

func destinationOf(exit *ir.Inst) destination {
	return destination{exit.Target(), exit.Op == ir.OpContinue}
}

// region visits instructions from whose end control falls to the given destinations.
func (r *routes) region(from, to ir.Value, falls []destination, depth int) {
	f := r.f
	for v := from; v < to; v = f.Next(v) {
		switch in := f.At(v); in.Op {
		case ir.OpBreak, ir.OpContinue:
			r.exit(v, falls)
		case ir.OpBlock:
			r.region(v+1, in.End(), r.after(v, falls), depth)
		case ir.OpLoop:
			r.loops = append(r.loops, enclosingLoop{v, r.after(v, falls)})
			r.region(f.Body(v), in.End(), []destination{{v, true}}, depth+1)
			r.loops = r.loops[:len(r.loops)-1]
		case ir.OpIf:
			if depth < maxMovedDepth {
				r.staying[v] = r.stayingArm(v, falls)
			}
			start := v
			for _, stop := range [...]ir.Value{f.Else(v), in.End()} {
				switch r.staying[v] {
				case ir.None:
					r.region(start+1, stop, r.after(v, falls), depth+1)
				case stop:
					r.region(start+1, stop, []destination{{v, false}}, depth+1)
				default:
					r.region(start+1, stop, falls, depth+1)
				}
				start = stop
			}
			if r.staying[v] != ir.None {
				depth++
			}
		}
	}
}

func (r *routes) exit(v ir.Value, falls []destination) {
	to := destinationOf(r.f.At(v))
	r.falls[v] = slices.Contains(falls, to)
	if r.falls[v] {
		return
	}
	// Leaving a loop may be enough, if control falls from its end to the destination.
	for _, l := range slices.Backward(r.loops) {
		if l.loop > to.construct && slices.Contains(l.after, to) {
			to = destination{l.loop, false}
			break
		}
	}
	r.jumps[v] = to
	r.wrapped[to.construct] = r.f.Op(to.construct) != ir.OpLoop
}

// after returns where control falls from the end of a construct, given where it
// does from the end of the region around it.
func (r *routes) after(c ir.Value, falls []destination) []destination {
	f, next := r.f, analysis.SkipInert(r.f, r.f.Next(c))
	own := []destination{{c, false}}
	in := f.At(next)
	if in.Op == ir.OpUnreachable || in.Op.IsExit() && len(f.Operands(next)) == 0 && slices.Contains(falls, destinationOf(in)) {
		return append(own, falls[:min(len(falls), maxMovedDepth)]...)
	}
	return own
}

// stayingArm returns the end of the only arm that goes on after an if, when
// the other could then fall to a block instead of jumping.
func (r *routes) stayingArm(c ir.Value, falls []destination) ir.Value {
	f, exits := r.f, slices.Collect(r.structure.Exits(c))
	if len(exits) != 1 {
		return ir.None
	}
	only := exits[0]
	stays, leaves := f.Else(c), f.End(c)
	if only > stays {
		stays, leaves = leaves, stays
	}
	leaving := f.At(f.Terminator(leaves))
	helps := leaving.Op == ir.OpUnreachable || leaving.Op.IsExit() && slices.Contains(falls, destinationOf(leaving))
	if only != f.Terminator(stays) || !helps {
		return ir.None
	}
	return stays
}
