package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes accesses that are checked: see package confine. One test covers all the lanes of
// a tile and all the members of a cluster, and if they pass, the code is that of an unchecked access.
//
//	if (the greatest index < limit) { the usual code } else { report; gather the lanes that are in range }
//
// A whole tile that has written nothing yet needs no second arm: it starts again, a vector at a time.

// access writes a load or a store, given the way to write one that has no check.
func (z *vectoriser) access(v ir.Value, unchecked func(v ir.Value)) {
	members := z.movedAt(v)
	var checks []ir.Value
	for _, member := range members {
		if check := z.src.At(member).Check(); check != ir.None {
			z.note(member, "bounds are tested")
			z.computeEarly(check, v)
			checks = append(checks, check)
		}
	}
	slices.Sort(checks)
	checks = slices.Compact(checks)
	switch address, _ := z.AddressOf(v); {
	case len(checks) == 0:
		unchecked(v)
	case v <= z.restartsUntil && z.strip == nil:
		z.restartUnless(checks)
		unchecked(v)
	case z.Parts() == 1 && !z.allRunning() && z.Clusters[v] == nil && z.Walks[v] == nil && z.Tables[v] == nil && address.Kind == shape.Varying:
		z.defineLoaded(members, z.accessInRange(members)) // it is masked and gathered anyway
	default:
		label := z.IfLikely(z.allHold(checks))
		unchecked(v)
		z.Break(label, z.loaded(members)...)
		z.Else()
		z.Break(label, z.accessInRange(members)...)
		z.defineLoaded(members, z.End())
	}
}

// movedAt returns the accesses that are written where one stands: itself, all of its cluster, or none.
func (z *vectoriser) movedAt(v ir.Value) []ir.Value {
	switch c := z.Clusters[v]; {
	case c == nil:
		return []ir.Value{v}
	case z.src.Op(v) == ir.OpLoad && v == c.Members[0], z.src.Op(v) == ir.OpStore && v == c.Members[len(c.Members)-1]:
		return c.Members
	}
	return nil
}

// computeEarly computes what a value needs from after a place. The planner has made sure that it can be.
func (z *vectoriser) computeEarly(v, place ir.Value) {
	if op := z.src.Op(v); v > place && !op.IsFloating() {
		for _, a := range z.src.Operands(v) {
			z.computeEarly(a, place)
		}
		if op != ir.OpCheck {
			z.compute(v)
		}
	}
}

// lastRestart returns the last place in a phase at which nothing can have been written yet.
func (z *vectoriser) lastRestart(each ir.Value) ir.Value {
	isWrite := func(in ir.Inst) bool { return in.Op.Writes() && in.Op != ir.OpStray }
	for v := each + 1; v < z.src.End(each); v++ {
		writes := isWrite(*z.src.At(v)) && (z.src.Op(v) != ir.OpStore || z.movedAt(v) != nil)
		if z.src.Op(v).Opens() && z.Serial[v] { // it is a loop too, over the lanes
			writes = slices.ContainsFunc(z.src.Insts[v:z.src.End(v)], isWrite)
		}
		if !writes {
			continue
		}
		for loop := z.F.Loop(v); loop != each; loop = z.F.Loop(loop) {
			v = loop
		}
		return v
	}
	return z.src.End(each)
}

func (z *vectoriser) restartUnless(checks []ir.Value) {
	tests, isExact := z.quickTests(checks)
	for _, test := range tests {
		z.IfLikely(test)
		z.Else()
		if isExact {
			z.Break(z.restart)
		} else {
			z.BreakIf(z.Not(z.exactTest(checks)), z.restart)
		}
		z.End()
	}
}

// allHold returns whether every running lane passes some checks.
func (z *vectoriser) allHold(checks []ir.Value) ir.Value {
	tests, isExact := z.quickTests(checks)
	holds := z.Truth(true)
	for _, test := range tests {
		holds = z.Binary(ir.OpAnd, holds, test)
	}
	if isExact {
		return holds
	}
	label := z.IfLikely(holds)
	z.Break(label, z.Truth(true))
	z.Else()
	z.Break(label, z.exactTest(checks))
	return z.EndValue(ir.Bool)
}

// quickTests returns scalar conditions under which some checks hold. Unless they
// are exact, they also count lanes that are not running, and so may fail needlessly.
func (z *vectoriser) quickTests(checks []ir.Value) (tests []ir.Value, isExact bool) {
	// Of the indices that share a limit, only the greatest matters.
	type peak struct{ limit, index ir.Value }
	var peaks []peak
	raise := func(limit, index ir.Value) {
		i := slices.IndexFunc(peaks, func(p peak) bool { return p.limit == limit })
		if i < 0 {
			peaks = append(peaks, peak{limit, index})
		} else {
			peaks[i].index = z.Binary(ir.OpMaxU, peaks[i].index, index)
		}
	}
	var others []ir.Value
	isExact = true
	for _, check := range checks {
		index, limit, dims := z.src.At(check).Args[0], z.src.At(check).Args[1], z.Of[check].Dims
		if rows, ok := z.rowsOf(index, limit, dims); ok {
			isExact = isExact && (z.allRunning() || z.Of[check].IsUniform())
			for _, r := range rows { // an index that wraps round between them makes one of them large
				raise(r.bound, z.plus(r.base, r.least))
				raise(r.bound, z.plus(r.base, r.greatest))
			}
		} else if z.src.TypeOf(index) == ir.I32 {
			for part := range z.Owners(dims) {
				raise(z.vector(limit, part), z.Select(z.maskFor(dims, part), z.vector(index, part), z.Int(z.wideType(ir.I32), 0)))
			}
		} else {
			others = append(others, check)
		}
	}
	for _, p := range peaks {
		test := z.Compare(ir.OpLtU, p.index, p.limit)
		if z.TypeOf(test).IsVector() {
			test = z.all(test)
		}
		tests = append(tests, test)
	}
	if others != nil {
		tests = append(tests, z.exactTest(others))
	}
	return tests, isExact
}

func (z *vectoriser) exactTest(checks []ir.Value) ir.Value {
	fails := z.Const(z.maskType(), 0)
	for _, check := range checks {
		for part := range z.Owners(z.Of[check].Dims) {
			fails = z.Binary(ir.OpOr, fails, z.Binary(ir.OpAnd, z.maskFor(z.Of[check].Dims, part), z.Not(z.passes(check, part))))
		}
	}
	return z.Not(z.any(fails))
}

// passes returns the lanes of a part for which a check holds.
func (z *vectoriser) passes(check ir.Value, part int) ir.Value {
	in := z.src.At(check)
	holds := z.Compare(ir.OpLtU, z.inShapeOf(in.Args[0], check, part), z.inShapeOf(in.Args[1], check, part))
	if !z.Of[check].IsVector() {
		return z.splat(holds)
	}
	return holds
}

// accessInRange makes some accesses, one by one, for the lanes that are in range, and reports the others. It returns what loaded would.
func (z *vectoriser) accessInRange(members []ir.Value) []ir.Value {
	f, entry := z.src, z.mask
	if c := z.Clusters[members[0]]; c != nil && f.Op(members[0]) == ir.OpLoad {
		z.prepareAddresses(c)
	}
	for i, v := range members {
		if in := f.At(v); in.IsChecked() {
			var strays partValues
			for part := range z.Parts() {
				inRange := z.passes(in.Check(), part)
				z.mask[part], strays[part] = z.Binary(ir.OpAnd, entry[part], inRange), z.Binary(ir.OpAnd, entry[part], z.Not(inRange))
			}
			isLike := func(other ir.Value) bool { return f.At(other).Check() == in.Check() && f.At(other).Site() == in.Site() }
			if !slices.ContainsFunc(members[:i], isLike) {
				z.report(in.Site(), strays, f.At(in.Check()).Args[0], f.At(in.Check()).Args[2])
			}
		}
		if f.Op(v) == ir.OpLoad {
			z.loadOrZero(v)
		} else {
			z.storeInRange(v)
		}
		z.mask = entry
	}
	for _, v := range members {
		if p := z.PackOf(v); p != nil && f.Op(v) == ir.OpLoad && v == p.Members[0] {
			for part := range z.Owners(z.Of[v].Dims) {
				copy(z.packed(p, part), z.packTogether(p, part))
			}
		}
	}
	return z.loaded(members)
}

// loadOrZero and storeInRange are the shortest code for an access under any mask, even an empty one.
func (z *vectoriser) loadOrZero(v ir.Value) {
	in, dims := z.src.At(v), z.Of[v].Dims
	t := abi.InRegister(z.formType(v))
	for part := range z.Owners(dims) {
		mask, x := z.maskFor(dims, part), z.Const(t, 0)
		if z.Of[v].IsVector() {
			x = z.Select(mask, z.gather(v, part), x)
		} else {
			x = z.branch(z.any(mask), func() []ir.Value {
				return []ir.Value{z.Convert(ir.OpZExt, t, z.Load(z.formType(v), z.first(in.Address(), part), in.Align(), plainFlags(in)))}
			}, func() []ir.Value { return []ir.Value{x} })[0]
		}
		z.define(v, part, z.Convert(ir.OpTrunc, z.formType(v), x))
	}
}

func (z *vectoriser) storeInRange(v ir.Value) {
	in, dims := z.src.At(v), z.AccessDims(v)
	if p := z.PackOf(v); p != nil && v == slices.Min(p.Members) {
		z.unpackForNow(p.Inputs[0].Pack)
	}
	for part := range z.Owners(dims) {
		if mask := z.maskFor(dims, part); z.Of[in.Address()].IsScalar() {
			z.If(z.any(mask))
			z.Store(z.first(in.Address(), part), z.someLane(in.Stored(), part, mask), in.Align(), plainFlags(in))
			z.End()
		} else {
			z.scatter(v, dims, part)
		}
	}
}

// unpackForNow gives a pack's members their usual form too, for the region that is being written.
func (z *vectoriser) unpackForNow(p *plan.Pack) {
	if p.IsLoose || p.IsUnpacked {
		return
	}
	for part := range z.Owners(z.Of[p.Members[0]].Dims) {
		for i, column := range z.byWords(z.packed(p, part), z.deinterleave) {
			z.define(p.Members[i], part, column)
		}
	}
}

// plainFlags returns an old access's flags, for a new one that has no check.
func plainFlags(access *ir.Inst) ir.Flags { return access.Flags &^ ir.FlagChecked }

// eachLoaded visits the values that some accesses define, in the order in which they leave an if.
func (z *vectoriser) eachLoaded(members []ir.Value, visit func(v ir.Value, part int)) {
	for part := range z.Owners(z.Of[members[0]].Dims) {
		for _, v := range members {
			if z.src.Op(v) == ir.OpLoad && z.Reachable() {
				visit(v, part)
			}
		}
	}
}

func (z *vectoriser) loaded(members []ir.Value) (values []ir.Value) {
	z.eachLoaded(members, func(v ir.Value, part int) {
		if p := z.PackOf(v); p != nil {
			values = append(values, z.packed(p, part)[slices.Index(p.Members, v)])
		} else {
			values = append(values, z.inRegister(z.inShapeOf(v, v, part)))
		}
	})
	return values
}

// inRegister gives a narrow integer 32 bits, of which the upper ones are unspecified.
func (z *vectoriser) inRegister(x ir.Value) ir.Value {
	t := abi.InRegister(z.TypeOf(x))
	if in := z.At(x); in.Op == ir.OpTrunc && z.TypeOf(in.Args[0]) == t {
		return in.Args[0]
	}
	return z.Convert(ir.OpZExt, t, x)
}

func (z *vectoriser) defineLoaded(members, values []ir.Value) {
	z.eachLoaded(members, func(v ir.Value, part int) {
		if z.PackOf(v) != nil {
			z.definePacked(v, part, values[0])
		} else {
			z.define(v, part, z.Convert(ir.OpTrunc, z.formType(v), values[0]))
		}
		values = values[1:]
	})
}
