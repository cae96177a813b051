package widen

import (
	"slices"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/plan"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
)

// This file writes the accesses that go through buffers: see plan/walks.go.

const isBuffered = " goes through a buffer that holds the next bytes of each lane"

// walk is a plan.Walk in the loop that is being written.
type walk struct {
	*plan.Walk
	dims   shape.Dims
	parts  []int    // that have addresses of their own
	buffer int64    // in scratch memory: for each of those parts, a vector for each word
	starts int64    // likewise, the address of each lane's bytes
	used   ir.Value // a variable: how many of a lane's bytes come before this trip's
}

// openWalks takes a loop that is about to open, and returns what must begin each trip.
func (z *vectoriser) openWalks(loop ir.Value) (beginTrip func()) {
	var loads []*walk
	for _, planned := range z.WalksIn[loop] {
		w, used := &walk{Walk: planned}, int64(0)
		for _, member := range w.Members {
			w.dims |= z.AccessDims(member)
		}
		w.parts = slices.Collect(z.Owners(w.dims))
		lanes := int64(len(w.parts) * z.Lanes)
		w.buffer, w.starts = z.scratch.Allocate(lanes*w.Length, 1), z.scratch.Allocate(lanes*8, 1)
		if z.src.Op(w.Members[0]) == ir.OpLoad {
			loads, used = append(loads, w), w.Length
		}
		w.used = newVariable(z.Builder, z.Int(ir.I64, used))
		z.walks[planned] = w
	}
	// A trip with a stray goes round the buffer, so it is not the load that counts the trips.
	return func() {
		for _, w := range loads {
			z.write(w.used, z.BinaryInt(ir.OpAdd, z.read(w.used, ir.I64), w.Step))
		}
	}
}

// buffered returns a way to write an access, given those for one that is in no walk and for one that is.
func (z *vectoriser) buffered(plain func(v ir.Value), walking func(w *walk, unbuffered func())) func(v ir.Value) {
	return func(v ir.Value) {
		if planned := z.Walks[v]; planned == nil {
			plain(v)
		} else if z.movedAt(v) != nil {
			walking(z.walks[planned], func() { plain(v) })
		}
	}
}

// wordInBuffer returns the address of the vector with a byte of this trip's, for the nth of a walk's parts.
func (z *vectoriser) wordInBuffer(w *walk, n int, offset int64) ir.Value {
	lanes, used := int64(z.Lanes), z.read(w.used, ir.I64)
	if w.Step < 4 {
		used = z.BinaryInt(ir.OpAnd, used, -4)
	}
	return z.PtrOffset(z.PtrAdd(z.workspace, z.BinaryInt(ir.OpMul, used, lanes)), w.buffer+(int64(n)*w.Length+offset&^3)*lanes)
}

// noteStarts stores each lane's address, moved by some bytes. An idle lane gets a spare place.
func (z *vectoriser) noteStarts(w *walk, by int64) (starts []ir.Value) {
	for n, part := range w.parts {
		start := z.addressesOrSpare(w.Base, w.Low+by, z.maskFor(w.dims, part), part)
		z.Store(z.PtrOffset(z.workspace, w.starts+int64(8*n*z.Lanes)), start, 1, 0)
		starts = append(starts, start)
	}
	return starts
}

// eachWalkedPart emits a loop over a walk's parts. The body is given the addresses of the buffer's words, and of the lanes' bytes.
func (z *vectoriser) eachWalkedPart(w *walk, body func(word func(i int) ir.Value, start func(lane int) ir.Value)) {
	lanes := int64(z.Lanes)
	count(z.Builder, span{z.Int(ir.I64, 0), z.Int(ir.I64, int64(len(w.parts)))}, 1, func(n ir.Value) {
		at := func(array, each, offset int64) ir.Value {
			return z.PtrOffset(z.PtrAdd(z.workspace, z.BinaryInt(ir.OpMul, n, each*lanes)), array+offset)
		}
		body(func(i int) ir.Value { return at(w.buffer, w.Length, 4*lanes*int64(i)) },
			func(lane int) ir.Value { return z.Load(z.src.TypeOf(w.Base), at(w.starts, 8, 8*int64(lane)), 8, 0) })
	})
}

// movesWholeVectors reports whether each lane's bytes are one vector, and transposing those is cheap.
func (z *vectoriser) movesWholeVectors(w *walk) bool {
	return z.setting.WideShuffles && w.Length == 4*int64(z.Lanes)
}

func (z *vectoriser) fillBuffer(w *walk) {
	z.eachWalkedPart(w, func(word func(int) ir.Value, start func(int) ir.Value) {
		put := func(first int, words []ir.Value) {
			for i, x := range words {
				z.Store(word(first+i), x, 1, 0)
			}
		}
		if z.movesWholeVectors(w) {
			rows := make([]ir.Value, z.Lanes)
			for lane := range rows {
				rows[lane] = z.Load(z.wideType(ir.I32), start(lane), 1, 0)
			}
			put(0, z.deinterleave(rows))
			return
		}
		for first := 0; int64(4*first) < w.Length; first += 4 {
			put(first, z.loadQuads(func(lane int) ir.Value { return z.PtrOffset(start(lane), int64(4*first)) }))
		}
	})
}

func (z *vectoriser) emptyBuffer(w *walk) {
	z.eachWalkedPart(w, func(word func(int) ir.Value, start func(int) ir.Value) {
		take := func(first, count int) (words []ir.Value) {
			for i := range count {
				words = append(words, z.Load(z.wideType(ir.I32), word(first+i), 1, 0))
			}
			return words
		}
		if z.movesWholeVectors(w) {
			for lane, row := range z.deinterleave(take(0, z.Lanes)) {
				z.Store(start(lane), row, 1, 0)
			}
			return
		}
		for first := 0; int64(4*first) < w.Length; first += 4 {
			z.storeQuads(take(first, 4), func(lane int) ir.Value { return z.PtrOffset(start(lane), int64(4*first)) })
		}
	})
}

// loadWalk is given the usual code, for the trips in which filling the buffer might fault.
func (z *vectoriser) loadWalk(w *walk, unbuffered func()) {
	hasBytes := func() ir.Value { return z.CompareInt(ir.OpLeU, z.read(w.used, ir.I64), w.Length-(w.End-w.Low)) }
	z.If(z.Not(hasBytes()))
	furthest := z.Const(z.wideType(ir.I32), 0)
	for _, start := range z.noteStarts(w, 0) {
		furthest = z.Binary(ir.OpMaxU, furthest, z.BinaryInt(ir.OpAnd, z.Resize(start, ir.I32, false), pageSize-1))
	}
	z.If(z.all(z.CompareInt(ir.OpLeS, furthest, pageSize-w.Length)))
	z.fillBuffer(w)
	z.write(w.used, z.Int(ir.I64, 0))
	z.End()
	z.End()

	label := z.IfLikely(hasBytes())
	for n, part := range w.parts {
		for _, member := range w.Members {
			z.note(member, "load"+isBuffered)
			z.define(member, part, z.fromBuffer(w, n, member))
		}
	}
	z.Break(label, z.loaded(w.Members)...)
	z.Else()
	z.withoutNotes(unbuffered)
	z.Break(label, z.loaded(w.Members)...)
	z.defineLoaded(w.Members, z.End())
}

func (z *vectoriser) fromBuffer(w *walk, n int, member ir.Value) ir.Value {
	t := z.src.TypeOf(member)
	offset, size := placeOf(w.Cluster, z.src, member)
	var words []ir.Value
	for at := offset; at < offset+size; at += 4 {
		words = append(words, z.Load(z.wideType(ir.I32), z.wordInBuffer(w, n, int64(at)), 1, 0))
	}
	if !abi.IsNarrow(t) {
		return z.fromWords(words, t)
	}
	below := z.Int(ir.I32, int64(offset%4))
	if w.Step < 4 {
		below = z.BinaryInt(ir.OpAnd, z.Resize(z.read(w.used, ir.I64), ir.I32, false), 3)
	}
	return z.Resize(z.Binary(ir.OpShrU, words[0], z.splat(z.BinaryInt(ir.OpShl, below, 3))), t, false)
}

// storeWalk is given the usual code, for the last few trips.
func (z *vectoriser) storeWalk(w *walk, unbuffered func()) {
	counter, limit, used := z.first(w.Counted.Counter, 0), z.first(w.Counted.Limit, 0), z.read(w.used, ir.I64)
	willFill := z.Binary(ir.OpAnd, z.Compare(ir.Ordering(w.Counted.IsSigned, false), counter, limit),
		z.Compare(ir.OpLeU, z.Int(z.TypeOf(counter), w.Length/w.Step), z.Binary(ir.OpSub, limit, counter)))
	z.If(z.Binary(ir.OpOr, z.CompareInt(ir.OpNe, used, 0), willFill))
	for n, part := range w.parts {
		for i, x := range z.joinBytes(w.Cluster, part) {
			at := z.wordInBuffer(w, n, int64(4*i))
			if bits := 8 * w.Step; bits < 32 { // it pushes the word's earlier bytes down
				x = z.Binary(ir.OpOr, z.BinaryInt(ir.OpShrU, z.Load(z.TypeOf(x), at, 1, 0), bits), z.BinaryInt(ir.OpShl, x, 32-bits))
			}
			z.Store(at, x, 1, 0)
		}
	}
	for _, member := range w.Members {
		z.note(member, "store"+isBuffered)
	}
	z.write(w.used, z.BinaryInt(ir.OpAdd, used, w.Step))
	z.If(z.CompareInt(ir.OpEq, used, w.Length-w.Step))
	z.noteStarts(w, w.Step-w.Length)
	z.emptyBuffer(w)
	z.write(w.used, z.Int(ir.I64, 0))
	z.End()
	z.Else()
	z.withoutNotes(unbuffered)
	z.End()
}
