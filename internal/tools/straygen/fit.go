package straygen

import "slices"

// This file plants the strays. It moves each anchor, and then cuts each object, so that the accesses just fit or just do not.

// touch is an access that a fitting run has seen.
type touch struct {
	address
	bytes int64
}

func (g *generator) touchesIn(s *setting) []touch {
	r := &run{setting: s, isFitting: true}
	g.execute(r)
	return r.touches
}

func (g *generator) fit(settings []*setting) {
	offsets := make([][]int64, len(g.anchors))
	for _, s := range settings {
		for _, t := range g.touchesIn(s) {
			offsets[t.anchor.number] = append(offsets[t.anchor.number], t.offset)
		}
	}
	for i, a := range g.anchors {
		if len(offsets[i]) > 0 {
			a.bias = g.biasFor(a.like, offsets[i])
		}
	}

	// The biases have changed what is read, and so perhaps other indices.
	ends := make([][]int64, len(g.objects)) // by object and launch: how far the accesses reach that it has room for
	for i := range ends {
		ends[i] = make([]int64, len(settings))
	}
	for n, s := range settings {
		for _, t := range g.touchesIn(s) {
			if o := t.object; t.offset >= 0 && t.offset <= homes[o.home].capacity*o.element.size()-t.bytes {
				ends[o.number][n] = max(ends[o.number][n], t.offset+t.bytes)
			}
		}
		s.sizes, s.isReadOnly = make([]int64, len(g.objects)), make([]bool, len(g.objects))
	}
	for i, o := range g.objects {
		g.chooseSizes(o, settings, ends[i])
	}
}

// plantedPercent is how often each end of a range of accesses is put outside the object.
const plantedPercent = 17

func (g *generator) biasFor(o *object, offsets []int64) int64 {
	// Offsets that are far apart cannot all fit. Mostly keep those near zero, and let those stray that have wrapped round.
	size := o.element.size()
	room := homes[o.home].capacity * size
	kept := pick(g.random, offsets...)
	if g.percent(80) {
		kept = slices.MinFunc(offsets, func(a, b int64) int { return ulongType.compare(max(a, -a), max(b, -b)) })
	}
	low, high := kept, kept
	for _, offset := range offsets {
		if offset < low && uint64(kept-offset) < uint64(room/2) {
			low = offset
		} else if offset > high && uint64(offset-kept) < uint64(room/2) {
			high = offset
		}
	}
	first := low / size
	if low%size < 0 {
		first--
	}
	switch {
	case g.percent(plantedPercent):
		return -first - 1
	case g.percent(15): // a bound may be wrong at one end only if it is allowed to be loose at the other
		return -first + g.Int64N(homes[o.home].capacity/4)
	case low < 0 || high >= room || g.percent(20):
		return -first
	}
	return 0
}

func (g *generator) chooseSizes(o *object, settings []*setting, ends []int64) {
	size, isPlanted := o.element.size(), g.percent(plantedPercent)
	spare := pick(g.random, 0, 0, 0, g.Int64N(homes[o.home].capacity/4))
	length := func(end int64, isShort bool) int64 {
		n := (end + size - 1) / size
		if isShort {
			n--
		} else {
			n += spare
		}
		return max(n, 1+truth(o.isKept))
	}
	o.length = length(slices.Max(ends), isPlanted)
	for n, s := range settings {
		// Tests are kept from one launch to the next, so a proof is best tried by a launch that fits and then one that does not.
		isShort := isPlanted && (n == len(settings)-1 || g.percent(20))
		bytes := length(ends[n], isShort) * size
		switch {
		case o == g.result:
			bytes = volume(s.global) * size
		case !o.home.isArgument():
			bytes = o.length * size
		case !o.home.isBuffer():
		case isShort && g.percent(5):
			bytes = 0 // a null buffer
		case g.percent(25): // a ragged one
			bytes = max(ends[n]-truth(isShort)*pick(g.random, 1, o.element.integer.size()), 1)
		}
		s.sizes[o.number] = bytes
		s.isReadOnly[o.number] = o.home.isBuffer() && (o.use == read && g.percent(50) || o != g.result && isShort && g.percent(10))
	}
}
