package spirv

import (
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// shape says how a function's exits fit SPIR-V, where control can only fall off
// the end of an arm, or leave or restart the innermost loop. It is one walk.
//
// Most exits can fall, once the code after an if has sunk into the arm that stays:
//
//	block { if c { a; break }; b }   =>   if c { a } else { b }
//
// A block or an if that some exit must jump to is wrapped in a loop that runs once.
type shape struct {
	f         *ir.Func
	structure *analysis.Func

	falls   []bool        // by exit
	jumps   []destination // by exit that does not fall
	wrapped []bool        // by construct
	staying []ir.Value    // by if: the else or end of the arm into which the rest sinks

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

// maxSinkDepth keeps long chains of tests from nesting: Mesa's software driver
// goes wrong past 80 levels.
const maxSinkDepth = 24

func findShape(f *ir.Func) *shape {
	n := f.Len()
	s := &shape{
		f: f, structure: analysis.Of(f),
		falls: make([]bool, n), jumps: make([]destination, n), wrapped: make([]bool, n), staying: make([]ir.Value, n),
	}
	s.region(1, n, nil, 0)
	return s
}

func destinationOf(exit *ir.Inst) destination {
	return destination{exit.Link, exit.Op == ir.OpContinue}
}

// region visits instructions from whose end control falls to the given destinations.
func (s *shape) region(from, to ir.Value, falls []destination, depth int) {
	f := s.f
	for v := from; v < to; v = f.Next(v) {
		switch in := f.At(v); in.Op {
		case ir.OpBreak, ir.OpContinue:
			s.exit(v, falls)
		case ir.OpBlock:
			s.region(v+1, in.Link, s.after(v, falls), depth)
		case ir.OpLoop:
			s.loops = append(s.loops, enclosingLoop{v, s.after(v, falls)})
			s.region(f.Body(v), in.Link, []destination{{v, true}}, depth+1)
			s.loops = s.loops[:len(s.loops)-1]
		case ir.OpIf:
			if depth < maxSinkDepth {
				s.staying[v] = s.stayingArm(v, falls)
			}
			start := v
			for _, stop := range [...]ir.Value{f.Else(v), in.Link} {
				switch s.staying[v] {
				case ir.None:
					s.region(start+1, stop, s.after(v, falls), depth+1)
				case stop:
					s.region(start+1, stop, []destination{{v, false}}, depth+1)
				default:
					s.region(start+1, stop, falls, depth+1)
				}
				start = stop
			}
			if s.staying[v] != ir.None {
				depth++
			}
		}
	}
}

func (s *shape) exit(v ir.Value, falls []destination) {
	to := destinationOf(s.f.At(v))
	if s.falls[v] = slices.Contains(falls, to); s.falls[v] {
		return
	}
	for _, l := range slices.Backward(s.loops) {
		if l.loop > to.construct && slices.Contains(l.after, to) {
			to = destination{l.loop, false}
			break
		}
	}
	s.jumps[v] = to
	s.wrapped[to.construct] = s.f.Op(to.construct) != ir.OpLoop
}

// after returns where control falls from the end of a construct, given where it
// does from the end of the region around it.
func (s *shape) after(c ir.Value, falls []destination) []destination {
	f, next := s.f, firstFrom(s.f, s.f.Next(c))
	own := []destination{{c, false}}
	in := f.At(next)
	if in.Op == ir.OpUnreachable || in.Op.IsExit() && len(f.Operands(next)) == 0 && slices.Contains(falls, destinationOf(in)) {
		return append(own, falls[:min(len(falls), maxSinkDepth)]...)
	}
	return own
}

// stayingArm returns the end of the only arm that goes on after an if, when
// the other could then fall to a block instead of jumping.
func (s *shape) stayingArm(c ir.Value, falls []destination) ir.Value {
	f, exits := s.f, slices.Collect(s.structure.Exits(c))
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
