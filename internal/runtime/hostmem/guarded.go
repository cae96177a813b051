package hostmem

import "sync/atomic"

const (
	// guardSize is the read-only stretch on each side of a mapping, where an unchecked kernel's stray store faults.
	// Loads are let through, since real kernels, such as OpenCV's filters, read up to hundreds of rows too far and ignore them.
	guardSize = 1 << 20
	hugePage  = 2 << 20
	// Blocks of huge pages start at different multiples of colourStep, or equal
	// indices into several of them would fight over one cache set.
	colourStep = 4096 + 3*Align
	colours    = 10

	// A block with its guards counts as two or three mappings, so these leave the process
	// over four fifths of Linux's default. Blocks of huge pages gain most by standing alone.
	maxAlone     = 1024
	maxAloneHuge = 4096
	// Up to fewAlone blocks take too few mappings to be worth the system calls that make a reserve.
	fewAlone = 16
	// Under a limit on memory, guards take at most this part of it.
	guardsShare = 64
)

var (
	alone      atomic.Int64 // the blocks that have a mapping each
	nextColour atomic.Uint32
)

// mayStandAlone reports whether the process can afford a mapping and guards for a new block.
func mayStandAlone(size int) bool {
	most := uint64(maxAlone)
	if size >= hugePage {
		most = maxAloneHuge
	}
	count, limit := uint64(alone.Load()), Limit()
	if count >= fewAlone && !hasSpareMappings() {
		return false
	}
	return count < min(most, limit/guardsShare/(2*guardSize)) && leavesRoom(size, limit)
}

// AllocGuarded is Alloc for a block that must have guards, such as a stack. It
// may use the last of the process's mappings and memory, so there should be few.
func AllocGuarded(size int) (Block, error) {
	align, slack, skip := Align, 0, 0
	if size >= hugePage {
		align, slack, skip = hugePage, hugePage, int(nextColour.Add(1)%colours)*colourStep
	}
	mapping, err := mapGuarded(size+slack+skip, align == hugePage)
	if err != nil {
		spendReserveIfShort()
		return Block{}, err
	}
	alone.Add(1)
	skip += padding(mapping, align)
	return Block{Bytes: mapping[skip : skip+size : skip+size], mapping: mapping, isNew: true}, nil
}

func releaseGuarded(mapping []byte) {
	unmap(mapping)
	alone.Add(-1)
}
