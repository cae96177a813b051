package emulator

// This file is the table of vector instructions, with those that move data or compute on integers.

import (
	"strings"
	"sync"
)

// opTable holds instructions by name.
type opTable map[string]laneOp

var laneOps = sync.OnceValue(func() opTable {
	t := opTable{}
	t.addMoves()
	t.addShuffles()
	t.addIntegers("d", 4)
	t.addIntegers("q", 8)
	t.addNarrowIntegers("b", 1)
	t.addNarrowIntegers("w", 2)
	t.addFloats("ps", 4)
	t.addFloats("pd", 8)
	t.addConversions()
	return t
})

// add enters an instruction under each of some names.
func (t opTable) add(names string, op laneOp) {
	for name := range strings.FieldsSeq(names) {
		t[name] = op
	}
}

func unary(in, out int, f func(a uint64) uint64) laneOp {
	return laneOp{in: in, out: out, lane: func(s *sources, i int) uint64 { return f(s.in[0].lane(in, i)) }}
}

func pairwise(size int, f func(a, b uint64, size int) uint64) laneOp {
	return laneOp{in: size, out: size, lane: func(s *sources, i int) uint64 {
		return f(s.in[0].lane(size, i), s.in[1].lane(size, i), size)
	}}
}

func withImmediate(size int, f func(a, b uint64, size int) uint64) laneOp {
	return laneOp{in: size, out: size, lane: func(s *sources, i int) uint64 { return f(s.in[0].lane(size, i), s.imm, size) }}
}

func same(a uint64) uint64 { return a }

func (t opTable) addMoves() {
	t["vmovups"], t["vmovupd"] = unary(4, 4, same), unary(8, 8, same)
	t["vmovntps"] = laneOp{in: 4, out: 4, aligned: true, lane: t["vmovups"].lane}
	for size, names := range map[int][3]string{
		4: {"vmovd", "vbroadcastss vpbroadcastd", "vblendmps"},
		8: {"vmovq", "vbroadcastsd vpbroadcastq", "vblendmpd"},
	} {
		first := func(s *sources, _ int) uint64 { return s.in[0].lane(size, 0) }
		t.add(names[0], laneOp{in: size, out: size, readSize: size, writeSize: size, lane: first})
		t.add(names[1], laneOp{in: size, out: size, readSize: size, crosses: true, lane: first})
		t.add(names[2], laneOp{in: size, out: size, blends: true, lane: func(s *sources, i int) uint64 { return s.in[1].lane(size, i) }})
	}
	for _, c := range []struct {
		narrow, wide string
		small, large int
	}{{"b", "d", 1, 4}, {"w", "d", 2, 4}, {"d", "q", 4, 8}} {
		t["vpmovzx"+c.narrow+c.wide] = unary(c.small, c.large, same)
		t["vpmovsx"+c.narrow+c.wide] = unary(c.small, c.large, func(a uint64) uint64 { return uint64(signed(a, c.small)) })
		t["vpmov"+c.wide+c.narrow] = unary(c.large, c.small, same)
	}
	t["vmovmskps"] = laneOp{in: 4, out: 4, writeSize: 4, lane: func(s *sources, _ int) uint64 { return s.in[0].signs(4, s.size/4) }}
}

// shuffle returns an instruction whose lane i is the one that from chooses.
func shuffle(size int, from func(s *sources, i int) (*vector, int)) laneOp {
	return laneOp{in: size, out: size, crosses: true, lane: func(s *sources, i int) uint64 {
		v, lane := from(s, i)
		return v.lane(size, lane)
	}}
}

var zeros vector

func (t opTable) addShuffles() {
	for size, shapes := range map[int]string{4: "128 32x4", 8: "64x4"} {
		const lanes = 4
		part := func(s *sources) int { return int(s.imm) % (s.size / size / lanes) }
		insert := shuffle(size, func(s *sources, i int) (*vector, int) {
			if i/lanes == part(s) {
				return &s.in[1], i % lanes
			}
			return &s.in[0], i
		})
		extract := shuffle(size, func(s *sources, i int) (*vector, int) { return &s.in[0], part(s)*lanes + i })
		insert.readSize, extract.writeSize = lanes*size, lanes*size
		for shape := range strings.FieldsSeq(shapes) {
			t["vinsertf"+shape], t["vextractf"+shape] = insert, extract
		}
	}
	t["vunpcklps"] = shuffle(4, func(s *sources, i int) (*vector, int) { return &s.in[i%2], i&^3 + i%4/2 })
	t["vunpckhps"] = shuffle(4, func(s *sources, i int) (*vector, int) { return &s.in[i%2], i&^3 + i%4/2 + 2 })
	t["vshufps"] = shuffle(4, func(s *sources, i int) (*vector, int) { return &s.in[i%4/2], i&^3 + int(s.imm>>(i%4*2)&3) })
	t["vpermq"] = shuffle(8, func(s *sources, i int) (*vector, int) { return &s.in[0], i&^3 + int(s.imm>>(i%4*2)&3) })
	t["vpermd"] = shuffle(4, func(s *sources, i int) (*vector, int) { return &s.in[1], int(s.in[0].lane(4, i)) % (s.size / 4) })
	t["vpblendd"] = shuffle(4, func(s *sources, i int) (*vector, int) { return &s.in[s.imm>>i&1], i })
	t["vblendvps"] = shuffle(4, func(s *sources, i int) (*vector, int) { return &s.in[s.in[2].lane(4, i)>>31], i })
	t["vpermt2d"] = shuffle(4, func(s *sources, i int) (*vector, int) {
		index, n := int(s.in[0].lane(4, i)), s.size/4
		return [...]*vector{&s.old, &s.in[1]}[index/n%2], index % n
	})
	t["vpshufb"] = shuffle(1, func(s *sources, i int) (*vector, int) {
		index := int(s.in[1].lane(1, i))
		return [...]*vector{&s.in[0], &zeros}[index>>7], i&^15 + index&15
	})
	t["vperm2f128"] = shuffle(4, func(s *sources, i int) (*vector, int) {
		choice := int(s.imm >> (i / 4 * 4))
		if choice&8 != 0 {
			return &zeros, 0
		}
		return &s.in[choice>>1&1], choice&1*4 + i%4
	})
}

// The outcomes of a comparison. A predicate is a set of them.
const (
	less = 1 << iota
	equal
	greater
	unordered
)

func outcome[T int64 | uint64 | float64](a, b T) int {
	switch {
	case a < b:
		return less
	case a == b:
		return equal
	case a > b:
		return greater
	}
	return unordered
}

// comparison returns an instruction whose immediate picks one of the predicates.
func comparison(size int, compare func(a, b uint64) int, predicates ...int) laneOp {
	return laneOp{in: size, out: size, lane: func(s *sources, i int) uint64 {
		return -truth(compare(s.in[0].lane(size, i), s.in[1].lane(size, i))&predicates[int(s.imm)%len(predicates)] != 0)
	}}
}

// addArithmetic enters what lanes of every size have.
func (t opTable) addArithmetic(suffix string, size int) {
	for name, f := range map[string]func(a, b uint64, size int) uint64{
		"vpadd":  func(a, b uint64, _ int) uint64 { return a + b },
		"vpsub":  func(a, b uint64, _ int) uint64 { return a - b },
		"vpmull": multiply,
		"vpminu": func(a, b uint64, _ int) uint64 { return min(a, b) },
		"vpmaxu": func(a, b uint64, _ int) uint64 { return max(a, b) },
		"vpmins": func(a, b uint64, _ int) uint64 { return uint64(min(signed(a, size), signed(b, size))) },
		"vpmaxs": func(a, b uint64, _ int) uint64 { return uint64(max(signed(a, size), signed(b, size))) },
	} {
		t[name+suffix] = pairwise(size, f)
	}
}

func (t opTable) addNarrowIntegers(suffix string, size int) {
	t.addArithmetic(suffix, size)
	greatest := int64(ones(size) >> 1)
	saturate := func(n int64) uint64 { return uint64(max(min(n, greatest), -greatest-1)) }
	for name, f := range map[string]func(a, b uint64, size int) uint64{
		"vpadds":  func(a, b uint64, _ int) uint64 { return saturate(signed(a, size) + signed(b, size)) },
		"vpsubs":  func(a, b uint64, _ int) uint64 { return saturate(signed(a, size) - signed(b, size)) },
		"vpaddus": func(a, b uint64, _ int) uint64 { return min(a+b, ones(size)) },
		"vpsubus": func(a, b uint64, _ int) uint64 { return max(a, b) - b },
		"vpmulhu": func(a, b uint64, _ int) uint64 { return a * b >> (8 * size) },
	} {
		t[name+suffix] = pairwise(size, f)
	}
}

func (t opTable) addIntegers(suffix string, size int) {
	t.addArithmetic(suffix, size)
	asSigned := func(a uint64) int64 { return signed(a, size) }
	// Unlike those of general registers, these shifts do not wrap their counts.
	left := func(a, b uint64, _ int) uint64 { return a << b }
	right := func(a, b uint64, _ int) uint64 { return a >> b }
	rightSigned := func(a, b uint64, _ int) uint64 { return uint64(asSigned(a) >> b) }
	compareSigned := func(a, b uint64) int { return outcome(asSigned(a), asSigned(b)) }
	predicates := []int{equal, less, less | equal, 0, less | greater, equal | greater, greater, less | equal | greater}
	for name, op := range map[string]laneOp{
		"vpabs":   unary(size, size, func(a uint64) uint64 { return uint64(max(asSigned(a), -asSigned(a))) }),
		"vplzcnt": unary(size, size, func(a uint64) uint64 { return leadingZeros(0, a, size) }),

		"vpsll": withImmediate(size, left), "vpsllv": pairwise(size, left),
		"vpsrl": withImmediate(size, right), "vpsrlv": pairwise(size, right),
		"vpsra": withImmediate(size, rightSigned), "vpsrav": pairwise(size, rightSigned),
		"vprol": withImmediate(size, rotate), "vprolv": pairwise(size, rotate),

		"vpcmpeq": comparison(size, compareSigned, equal), "vpcmpgt": comparison(size, compareSigned, greater),
		"vpcmp": comparison(size, compareSigned, predicates...), "vpcmpu": comparison(size, outcome[uint64], predicates...),
	} {
		t[name+suffix] = op
	}
	if size == 8 {
		t["vpmuludq"] = pairwise(8, func(a, b uint64, _ int) uint64 { return (a & ones(4)) * (b & ones(4)) })
		t["vpmuldq"] = pairwise(8, func(a, b uint64, _ int) uint64 { return uint64(signed(a, 4) * signed(b, 4)) })
		return
	}
	t.add("vpand vpandd", pairwise(4, and))
	t.add("vpandn vpandnd", pairwise(4, andNot))
	t.add("vpor vpord", pairwise(4, or))
	t.add("vpxor vpxord", pairwise(4, xor))
	t["vptestmd"] = pairwise(4, func(a, b uint64, _ int) uint64 { return -truth(a&b != 0) })
	t["vpternlogd"] = laneOp{in: 4, out: 4, lane: func(s *sources, i int) (result uint64) {
		a, b, c := s.old.lane(4, i), s.in[0].lane(4, i), s.in[1].lane(4, i)
		for row := range uint64(8) {
			result |= -(s.imm >> row & 1) & (a ^ (row>>2 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
		}
		return result
	}}
}
