package emulator

// This file is what all vector instructions share: reading operands, masks and broadcasts, and writing
// the result. So most are only a function for one lane, a laneOp, in lanes.go or float.go.

import (
	"encoding/binary"
	"strings"
)

type vector [64]byte

// lane returns lane i, of size bytes.
func (v *vector) lane(size, i int) uint64 {
	switch b := v[size*i:]; size {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	default:
		return binary.LittleEndian.Uint64(b)
	}
}

func (v *vector) set(size, i int, x uint64) {
	switch b := v[size*i:]; size {
	case 1:
		b[0] = byte(x)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(x))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(x))
	default:
		binary.LittleEndian.PutUint64(b, x)
	}
}

// signs returns the top bits of the first n lanes.
func (v *vector) signs(size, n int) (bits uint64) {
	for i := range n {
		bits |= v.lane(size, i) >> (8*size - 1) << i
	}
	return bits
}

// sources are what a vector instruction reads.
type sources struct {
	old  vector // the destination
	in   [3]vector
	imm  uint64
	size int // of the longest vector
}

// laneOp is an instruction that computes each lane of its result from sources.
type laneOp struct {
	in, out int // bytes in a lane of the sources and of the result
	lane    func(s *sources, i int) uint64

	crosses   bool // a lane depends on others, so a mask does not spare memory
	readSize  int  // of a memory source, if that is fixed
	writeSize int  // of the result, likewise
	blends    bool // lanes outside the mask come from the first source
	aligned   bool
}

// vectorInstruction returns the meaning of an instruction on vectors, or nil.
func vectorInstruction(name string) execution {
	if op, ok := laneOps()[name]; ok {
		return op.execute
	}
	widths := map[byte]int{'d': 4, 'q': 8}
	indexSize, size := widths[name[len(name)-2]], widths[name[len(name)-1]]
	switch {
	case strings.HasPrefix(name, "vpgather"):
		return func(p *processor, in *instruction) { p.gather(in, indexSize, size) }
	case strings.HasPrefix(name, "vpscatter"):
		return func(p *processor, in *instruction) { p.scatter(in, indexSize, size) }
	case name == "vmaskmovps":
		return maskedMove
	case name == "vtestps":
		return testSigns
	}
	return nil
}

func (p *processor) activeLanes(in *instruction) uint64 {
	if in.mask == 0 {
		return ones(8)
	}
	return p.masks[in.mask]
}

// fill reads a source, but from memory only the active ones of n lanes.
func (p *processor) fill(v *vector, in *instruction, o *operand, size, n int, active uint64) {
	switch o.kind {
	case vectorRegister:
		*v = p.vectors[o.number]
	case memory:
		address, step := p.address(o), size*int(truth(!in.broadcasts))
		for i := range n {
			if active>>i&1 != 0 {
				v.set(size, i, load(address+uint64(i*step), size))
			}
		}
	default:
		v.set(8, 0, p.read(o))
	}
}

func (op laneOp) execute(p *processor, in *instruction) {
	s, to, active := &p.scratch, &in.operands[0], p.activeLanes(in)
	s.imm, s.size = in.imm, in.size
	n := in.size / max(op.in, op.out)
	read, wanted := n, active
	if op.readSize != 0 {
		read = op.readSize / op.in
	}
	if op.writeSize != 0 {
		n = op.writeSize / op.out
	}
	if op.crosses {
		wanted = ones(8)
	}
	for i := range in.operands[1:] {
		p.fill(&s.in[i], in, &in.operands[1+i], op.in, read, wanted)
	}
	if to.kind == vectorRegister {
		s.old = p.vectors[to.number]
	}

	var result vector
	for i := range n {
		switch {
		case active>>i&1 != 0:
			result.set(op.out, i, op.lane(s, i))
		case in.zeroing || to.kind == maskRegister:
		case op.blends:
			result.set(op.out, i, s.in[0].lane(op.out, i))
		default:
			result.set(op.out, i, s.old.lane(op.out, i))
		}
	}
	switch to.kind {
	case vectorRegister:
		p.vectors[to.number] = result
	case maskRegister:
		p.write(to, result.signs(op.out, n))
	case generalRegister:
		p.write(to, result.lane(8, 0))
	default:
		if op.aligned && p.address(to)%uint64(in.size) != 0 {
			panic("the address is not aligned")
		}
		p.storeLanes(to, &result, op.out, n, active)
	}
}

func (p *processor) storeLanes(to *operand, v *vector, size, n int, active uint64) {
	address := p.address(to)
	for i := range n {
		if active>>i&1 != 0 {
			store(address+uint64(i*size), size, v.lane(size, i))
		}
	}
}

func maskedMove(p *processor, in *instruction) {
	to, from, n := &in.operands[0], &in.operands[2], in.size/4
	active := p.vectors[in.operands[1].number].signs(4, n)
	var v vector
	p.fill(&v, in, from, 4, n, active)
	if to.kind == memory {
		p.storeLanes(to, &v, 4, n, active)
	} else {
		p.vectors[to.number] = v
	}
}

func testSigns(p *processor, in *instruction) {
	var v vector
	n := in.size / 4
	p.fill(&v, in, &in.operands[1], 4, n, ones(8))
	a, b := p.vectors[in.operands[0].number].signs(4, n), v.signs(4, n)
	p.zero, p.carry, p.sign, p.overflow = a&b == 0, b&^a == 0, false, false
}

// eachAddress visits the active lanes of a gather or scatter in order, and clears its mask.
func (p *processor) eachAddress(in *instruction, o *operand, indexSize, size int, visit func(i int, address uint64)) {
	n, active := in.size/max(indexSize, size), p.masks[in.mask]
	if in.mask != 0 {
		p.masks[in.mask] = 0
	} else {
		mask := in.operands[2].number
		if mask == in.operands[0].number || mask == o.index.number {
			panic("the mask must have a register of its own")
		}
		active, p.vectors[mask] = p.vectors[mask].signs(size, n), vector{}
	}
	for i := range n {
		if active>>i&1 != 0 {
			visit(i, p.address(o)+uint64(signed(p.vectors[o.index.number].lane(indexSize, i), indexSize))*o.scale)
		}
	}
}

func (p *processor) gather(in *instruction, indexSize, size int) {
	to, from := &p.vectors[in.operands[0].number], &in.operands[1]
	if in.operands[0].number == from.index.number {
		panic("the destination must not be the index")
	}
	p.eachAddress(in, from, indexSize, size, func(i int, address uint64) { to.set(size, i, load(address, size)) })
	clear(to[in.size/max(indexSize, size)*size:])
}

func (p *processor) scatter(in *instruction, indexSize, size int) {
	from := &p.vectors[in.operands[1].number]
	p.eachAddress(in, &in.operands[0], indexSize, size, func(i int, address uint64) { store(address, size, from.lane(size, i)) })
}
