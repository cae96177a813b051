package analysis

import "github.com/trefoil/trefoil/internal/ir"

// Comparison says that Low < High, or if it is inclusive that Low <= High.
type Comparison struct {
	Low, High             ir.Value
	IsInclusive, IsSigned bool
}

// AsComparison returns what it means for a condition to have a value, if the condition orders two integers.
//
//	a < b is false   =>   b <= a
func AsComparison(f *ir.Func, cond ir.Value, holds bool) (Comparison, bool) {
	switch in := f.At(cond); {
	case !in.Op.IsOrdering():
		return Comparison{}, false
	case holds:
		return Comparison{in.Args[0], in.Args[1], in.Op.IsInclusive(), in.Op.IsSigned()}, true
	default:
		return Comparison{in.Args[1], in.Args[0], !in.Op.IsInclusive(), in.Op.IsSigned()}, true
	}
}

// Implied returns the simple conditions that have a value whenever a compound one has it: the terms of an
// "and" that is true, or of an "or" that is false. Each comes once, however many paths lead to it.
func Implied(f *ir.Func, cond ir.Value, value bool) (terms []ir.Value) {
	compound := ir.OpOr
	if value {
		compound = ir.OpAnd
	}
	seen := map[ir.Value]bool{}
	for work := []ir.Value{cond}; len(work) > 0; {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		switch in := f.At(v); {
		case seen[v]:
		case in.Op == compound:
			work = append(work, in.Args[1], in.Args[0])
		default:
			terms = append(terms, v)
		}
		seen[v] = true
	}
	return terms
}

// Guard is an if that turns work-items away, such as if (i >= n) return.
// Those that do not go its Way write nothing more.
type Guard struct {
	If  ir.Value
	Way bool
}

// AsGuard returns an if as a guard, for work whose last write to memory is known. No loop within that work may enclose the if.
func AsGuard(f *ir.Func, c, lastWrite ir.Value) (Guard, bool) {
	isIdle := func(way bool) bool {
		from, to := Arm(f, c, way)
		for v := from; v < to; v++ {
			in := f.At(v)
			if in.Op.Writes() || in.Op.IsExit() && in.Target() <= c && f.End(in.Target()) < lastWrite {
				return false
			}
		}
		return true
	}
	if isIdle(false) {
		return Guard{c, true}, true
	}
	return Guard{c, false}, isIdle(true)
}

// Guards returns the guards with which a region begins. A work-item that fails one of
// them has no effect in the whole region, so it need not be run at all.
func Guards(f *ir.Func, from, to ir.Value) (guards []Guard) {
	lastWrite := LastWrite(f, from, to)
	// The walk follows the one path that a work-item with work must take.
	for v := from; v < lastWrite; {
		switch in := f.At(v); {
		case in.Op == ir.OpIf:
			guard, ok := AsGuard(f, v, lastWrite)
			if !ok {
				return guards
			}
			guards = append(guards, guard)
			v, _ = Arm(f, v, guard.Way)
		case in.Op == ir.OpBreak:
			v = f.Next(in.Target())
		case in.Op.IsPure() || in.Op == ir.OpNop || in.Op == ir.OpLoad && !in.IsChecked() || in.Op == ir.OpBlock:
			v++
		default:
			return guards
		}
	}
	return guards
}

// IDBound is a limit on the ids of the work-items that have work: ID is below Bound, or at most it, or equal to it.
type IDBound struct {
	ID, Bound                      ir.Value // ID is an OpWorkItem; Bound may have another width
	IsInclusive, IsSigned, IsExact bool
}

// maxBounds keeps generated code, with its thousands of tests, cheap to compile and to launch.
const maxBounds = 8

// IDBounds returns what the guards of a region say about the answers to one query.
// They look through changes of width, so they hold only where ids fit in 31 bits.
func IDBounds(f *ir.Func, from, to ir.Value, query ir.Query) (bounds []IDBound) {
	add := func(b IDBound) {
		for f.Op(b.ID).IsResize() && f.TypeOf(b.ID).Bits() >= 32 {
			b.ID = f.At(b.ID).Args[0]
		}
		if f.At(b.ID).Asks(query) && len(bounds) < maxBounds {
			bounds = append(bounds, b)
		}
	}
	guards := Guards(f, from, to)
	for _, guard := range guards[:min(len(guards), maxBounds)] {
		for _, term := range Implied(f, f.At(guard.If).Cond(), guard.Way) {
			if c, ok := AsComparison(f, term, guard.Way); ok {
				add(IDBound{ID: c.Low, Bound: c.High, IsInclusive: c.IsInclusive, IsSigned: c.IsSigned})
			} else if in := f.At(term); in.Op.IsEquality() && (in.Op == ir.OpEq) == guard.Way {
				add(IDBound{ID: in.Args[0], Bound: in.Args[1], IsInclusive: true, IsExact: true})
				add(IDBound{ID: in.Args[1], Bound: in.Args[0], IsInclusive: true, IsExact: true})
			}
		}
	}
	return bounds
}
