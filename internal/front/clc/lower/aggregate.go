package lower

import (
	"math"

	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

// Records and arrays are copied and cleared leaf by leaf, a leaf being a scalar
// or a vector, so that each part of an object is always accessed by one type.
// That lets the optimiser split a slot, and Vulkan give it a typed array.

// maxUnrolledLeaves is the size above which a loop does the job.
const maxUnrolledLeaves = 64

// recordShape is what copying needs to know about a record.
type recordShape struct {
	// leaves stops counting soon after maxUnrolledLeaves.
	leaves int64
	// dense says that every byte belongs to a leaf.
	dense bool
	// fields are those to copy: a struct's own, or the one that fills a union.
	// It is nil for a union that none fills, which is copied as words.
	fields []types.Field
}

func (u *unit) shape(t *types.Type) recordShape {
	switch t.Kind {
	case types.Array:
		s := u.shape(t.Elem)
		return recordShape{leaves: s.leaves * min(max(t.Len, 0), maxUnrolledLeaves+1), dense: s.dense}.capped()
	case types.Record:
		s, known := u.records[t.Layout]
		if !known {
			s = u.measure(t).capped()
			if u.records == nil {
				u.records = map[*types.Layout]recordShape{}
			}
			u.records[t.Layout] = s
		}
		return s
	}
	return recordShape{leaves: 1, dense: int64(storedType(t).Size()) == t.Size()}
}

func (s recordShape) capped() recordShape {
	s.leaves = min(s.leaves, maxUnrolledLeaves+1)
	return s
}

func (u *unit) measure(t *types.Type) recordShape {
	fields := t.Layout.Fields
	if t.Layout.Union {
		for i, field := range fields {
			if s := u.shape(field.Type); s.dense && field.Type.Size() == t.Size() {
				return recordShape{leaves: s.leaves, dense: true, fields: fields[i : i+1]}
			}
		}
		return recordShape{leaves: t.Size() / wordSize(t), dense: true}
	}
	s := recordShape{dense: true, fields: fields}
	var bytes int64
	for _, field := range fields {
		inner := u.shape(field.Type)
		s.leaves, s.dense, bytes = s.leaves+inner.leaves, s.dense && inner.dense, bytes+max(field.Type.Size(), 0)
	}
	s.dense = s.dense && bytes == t.Size()
	return s
}

// wordSize returns the size of the integers as which t's raw bytes move.
func wordSize(t *types.Type) int64 { return alignedAt(min(t.Align(), 4), t.Size()) }

// copy copies an object of type t. The two may be the same, but not overlap otherwise.
func (l *lowerer) copy(to, from memory, t *types.Type) { l.transfer(to, from, t, true) }

// zero clears an object of type t.
func (l *lowerer) zero(to memory, t *types.Type) { l.transfer(to, memory{}, t, true) }

// transfer copies an object, or clears it if from has no address. Only an
// outermost large record goes field by field, which bounds the code.
func (l *lowerer) transfer(to, from memory, t *types.Type, outermost bool) {
	if !t.IsAggregate() {
		to.flags, from.flags = to.flags|accessFlags(t), from.flags|accessFlags(t)
		l.transferLeaf(to, from, storedType(t))
		return
	}
	s := l.shape(t)
	small := s.leaves <= maxUnrolledLeaves
	switch {
	case s.leaves == 0:
	case t.Kind == types.Array:
		l.eachElement(to, from, t.Len, t.Elem.Size(), small, func(to, from memory) { l.transfer(to, from, t.Elem, outermost) })
	case s.fields != nil && (small || outermost && len(s.fields) <= maxUnrolledLeaves):
		for _, field := range s.fields {
			part := from
			if from.address != ir.None {
				part = l.offset(from, field.Offset)
			}
			l.transfer(l.offset(to, field.Offset), part, field.Type, outermost && len(s.fields) == 1)
		}
	default:
		size := wordSize(t)
		l.eachElement(to, from, t.Size()/size, size, small, func(to, from memory) { l.transferLeaf(to, from, ir.IntType(8*int(size))) })
	}
}

func (l *lowerer) transferLeaf(to, from memory, t ir.Type) {
	if from.address == ir.None {
		l.write(to, l.constant(t, 0))
	} else {
		l.write(to, l.read(from, t))
	}
}

// eachElement emits body for the pairs of elements of two arrays.
func (l *lowerer) eachElement(to, from memory, count, size int64, unrolled bool, body func(to, from memory)) {
	b := l.b
	if unrolled {
		for i := range count {
			part := from
			if from.address != ir.None {
				part = l.offset(from, i*size)
			}
			body(l.offset(to, i*size), part)
		}
		return
	}
	if !b.Reachable() {
		return
	}
	counter := ir.I32
	if count > math.MaxInt32 {
		counter = ir.I64
	}
	loop := b.Loop(ir.UnrollDefault, b.Int(counter, 0))
	index := b.Param(loop, 0)
	b.BreakIf(b.Not(b.CompareInt(ir.OpLtS, index, count)), loop)
	if from.address != ir.None {
		from = l.element(from, index, size)
	}
	body(l.element(to, index, size), from)
	b.Continue(loop, b.BinaryInt(ir.OpAdd, index, 1))
	b.End()
}

// evaluateInto evaluates an rvalue of any type and stores it at to. A record is copied straight
// from where its value lies, which may not partly overlap to.
func (l *lowerer) evaluateInto(to memory, e *types.Expr) {
	if e.Type.Kind != types.Record {
		l.write(to, l.value(e))
		return
	}
	switch e.Op {
	case types.Load:
		from := l.object(e.X)
		l.at(e.Pos)
		l.copy(to, from, e.Type)
	case types.Assign:
		l.copy(to, l.assignRecord(e), e.Type)
	case types.Call:
		if l.b.TypeOf(to.address) == ir.PtrPrivate && to.align >= e.Type.Align() && to.flags == 0 {
			l.call(e, to.address)
			return
		}
		result := l.temporary(e.Type)
		l.call(e, result.address)
		l.copy(to, result, e.Type)
	case types.Conditional:
		l.chooseInto(to, e)
	case types.Comma:
		l.effect(e.X)
		l.evaluateInto(to, e.Y)
	case types.Statements:
		l.statement(e.Body)
		l.evaluateInto(to, e.X)
	default:
		panic("lower: unexpected record expression")
	}
}

// assignRecord carries out an assignment of records, and returns its target.
func (l *lowerer) assignRecord(e *types.Expr) memory {
	to := l.object(e.X)
	if !needsBuffer(e.X, e.Y) {
		l.evaluateInto(to, e.Y)
		return to
	}
	buffer := l.temporary(e.Type)
	l.evaluateInto(buffer, e.Y)
	l.at(e.Pos)
	l.copy(to, buffer, e.Type)
	return to
}

// needsBuffer reports whether a record must be taken whole before any of it is stored in target.
func needsBuffer(target, value *types.Expr) bool {
	if value.Op != types.Load {
		return mayOverlap(target, value)
	}
	// In a plain "a = b", C leaves a partial overlap undefined (C99 6.5.16.1), so "out[i] = in[i]"
	// need not pay for one. Members of a union are where programs have one all the same.
	return isInUnion(target) && isInUnion(value.X) && mayOverlap(target, value)
}

// mayOverlap reports whether evaluateInto might copy the record value out of the object that holds target.
func mayOverlap(target, value *types.Expr) bool {
	switch value.Op {
	case types.Conditional:
		return mayOverlap(target, value.Y) || mayOverlap(target, value.Z)
	case types.Comma:
		return mayOverlap(target, value.Y)
	case types.Statements:
		return mayOverlap(target, value.X)
	case types.Call:
		// The callee copies its result from anything that it can reach.
		return !isUnshared(rootVariable(target))
	}
	to, from := rootVariable(target), rootVariable(value.X)
	if to != nil && from != nil {
		return to == from
	}
	return !isUnshared(to) && !isUnshared(from) && !isFresh(value.X)
}

// isUnshared reports whether v, which may be nil, is a variable that only its own name reaches.
func isUnshared(v *types.Var) bool {
	return v != nil && v.Storage == types.Automatic && !v.AddressTaken
}

// isFresh reports whether an lvalue lies in an object that its own evaluation makes.
func isFresh(e *types.Expr) bool {
	for e.Op == types.Member {
		e = e.X
	}
	return e.Op == types.Literal || e.Op == types.Temporary
}

// isInUnion reports whether the way to an lvalue leads through a member of a union.
func isInUnion(e *types.Expr) bool {
	for ; isPartOfOperand(e); e = e.X {
		if e.Op == types.Member && e.X.Type.Layout.Overlaps {
			return true
		}
	}
	return false
}
