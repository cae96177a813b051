package machine

// This file hands out the stack slots of spilled values. It needs their lifetimes, and leaves the
// frame's size. A slot is used again once its value is dead. An argument shares the slot of its
// parameter when their lifetimes allow, which saves a copy through a register on the jump.

// frame is the stack slots of one function. Of the values that share one, the parameter is the leader.
type frame struct {
	*liveness
	registers Registers
	size      int32

	slots   []int32 // by value: the offset plus one
	leaders []Reg   // by value: whose slot it shares, or None
	// By leader: when the first sharer is born, and when the last dies.
	starts, ends []int32
	taken        [numClasses][]Reg    // a queue of the leaders that have slots
	spare        [numClasses][2]int32 // see scratch
}

func (fr *frame) init(l *liveness, registers Registers) {
	fr.liveness, fr.registers = l, registers
}

// group decides which values share slots. It runs at the first spill, since most functions have none.
func (fr *frame) group() {
	n := len(fr.lives)
	fr.slots, fr.leaders, fr.ends = make([]int32, n), make([]Reg, n), make([]int32, n)
	fr.starts = make([]int32, n)
	sharers := make([]Reg, n) // a chain from each parameter
	for r := range fr.lives {
		fr.starts[r], fr.ends[r] = fr.lives[r].start, fr.lives[r].end
	}
	for i, life := range fr.lives {
		r, param := Reg(i), life.passedTo
		// Sharing goes one step, so a parameter with sharers keeps its own slot.
		if param == None || life.start < 0 || sharers[r] != None || fr.leaders[param] != None {
			continue
		}
		disjoint := true
		for other := param; other != None && disjoint; other = sharers[other] {
			o := &fr.lives[other]
			disjoint = life.end <= o.start && life.start != o.start || o.end <= life.start && life.start != o.start
		}
		if disjoint {
			fr.leaders[r], sharers[r], sharers[param] = param, sharers[param], r
			fr.starts[param], fr.ends[param] = min(fr.starts[param], life.start), max(fr.ends[param], life.end)
		}
	}
}

// grow adds a slot, and returns its offset plus one.
func (fr *frame) grow(class Class) int32 {
	size := fr.registers.SpillSize[class]
	offset := (fr.size + size - 1) / size * size
	fr.size = offset + size
	return offset + 1
}

func (fr *frame) at(slot int32) Mem { return Mem{Base: fr.registers.StackPointer, Disp: slot - 1} }

// home returns the memory of a value, as needed at a position.
func (fr *frame) home(r Reg, at int32) Mem {
	value := &fr.f.Values[r]
	if value.Home.Base != None {
		return value.Home
	}
	if fr.slots == nil {
		fr.group()
	}
	if fr.leaders[r] != None {
		r = fr.leaders[r]
	}
	if fr.slots[r] == 0 {
		fr.slots[r] = fr.recycle(r, value.Class, at)
	}
	return fr.at(fr.slots[r])
}

// maxRecycleSearch keeps finding a slot cheap when thousands are taken.
const maxRecycleSearch = 16

// recycle returns the slot of a value that died before r was born, or else a new one.
func (fr *frame) recycle(r Reg, class Class, at int32) int32 {
	queue := fr.taken[class]
	slot := int32(0)
	for range min(len(queue), maxRecycleSearch) {
		owner := queue[0]
		queue = queue[1:]
		if fr.ends[owner] < min(at, fr.starts[r]) {
			slot = fr.slots[owner]
			break
		}
		queue = append(queue, owner)
	}
	fr.taken[class] = append(queue, r)
	if slot == 0 {
		slot = fr.grow(class)
	}
	return slot
}

// scratch returns one of two slots for use within a set of moves.
func (fr *frame) scratch(class Class, which int) Mem {
	if fr.spare[class][which] == 0 {
		fr.spare[class][which] = fr.grow(class)
	}
	return fr.at(fr.spare[class][which])
}
