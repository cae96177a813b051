package machine

// This file finds how long each value lives and where it is used, for the allocator. It needs a Func
// in structured order, and takes time proportional to its length times the depth of its loops.
//
// A position is the index of an instruction. A value is taken to be live from its definition to its
// last use, with no holes, and one that a loop uses but does not define lasts to the loop's end. In
// structured order that overstates little, and it needs no iteration.

import "math"

const never = math.MaxInt32

// lifetime is what is known of a virtual register. A constant starts at -1.
type lifetime struct {
	start, end int32
	nextUse    int32 // index into uses; moves on as allocation does
	lastUse    int32
	passedTo   Reg // a parameter that it is an argument for
}

// use is a link in the chain of a value's uses.
type use struct {
	at, next int32
	weight   int32 // four times more for each loop around it; 0 in rare code, and for the stand-in at a loop's end
}

type loopInfo struct {
	start, end int32
	holdsLoop  bool
	outer      []Reg // values from outside that it uses
	// pressure is the most registers that values defined inside need at once.
	pressure [numClasses]int32
}

type labelInfo struct {
	at     int32
	params []Reg
	loop   *loopInfo
	state  *state // fixed by the first jump to it
}

// liveness is the analysis of a function.
type liveness struct {
	f      *Func
	lives  []lifetime // by Reg
	uses   []use      // chains in order of position; 0 ends one
	labels []labelInfo
	isRare []bool // by position
}

func analyse(f *Func) liveness {
	l := liveness{
		f: f, lives: make([]lifetime, len(f.Values)), labels: make([]labelInfo, f.Labels),
		uses: make([]use, 1, 2*len(f.Insts)+1), isRare: make([]bool, len(f.Insts)),
	}
	for r := range l.lives {
		l.lives[r].start = -1
	}
	for at, section := 0, Hot; at < len(f.Insts); at++ {
		if in := &f.Insts[at]; in.Op.IsLabel() {
			l.labels[in.Label] = labelInfo{at: int32(at), params: f.list(in)}
		} else if in.Op == OpSection {
			section = Section(in.Imm)
		}
		l.isRare[at] = section == Rare
	}
	var open, all []*loopInfo
	for i := range f.Insts {
		at, in := int32(i), &f.Insts[i]
		switch in.Op {
		case OpLoop:
			if len(open) > 0 {
				open[len(open)-1].holdsLoop = true
			}
			loop := &loopInfo{start: at}
			l.labels[in.Label].loop, open, all = loop, append(open, loop), append(all, loop)
			fallthrough
		case OpLabel:
			for _, r := range f.list(in) {
				l.define(r, at)
			}
		case OpLoopEnd:
			loop := open[len(open)-1]
			loop.end, open = at, open[:len(open)-1]
			// The next trip needs these again, so they must last to here.
			for _, r := range loop.outer {
				l.addUse(r, at, 0)
			}
		case OpJump, OpBranch:
			target := &l.labels[in.Label]
			for j, r := range f.list(in) {
				if r < FirstVirtual {
					continue
				}
				l.use(r, at, open)
				// A jump back is the one that runs most, so its parameter is the one to aim for.
				if l.lives[r].passedTo == None || target.at < at {
					l.lives[r].passedTo = target.params[j]
				}
			}
		default:
			for _, r := range in.Uses() {
				if *r >= FirstVirtual {
					l.use(*r, at, open)
				}
			}
			l.define(in.Dst, at)
			l.define(in.Temp, at)
		}
	}
	l.measure(all)
	return l
}

func (l *liveness) define(r Reg, at int32) {
	if r >= FirstVirtual {
		l.lives[r].start, l.lives[r].end = at, at
	}
}

func (l *liveness) use(r Reg, at int32, open []*loopInfo) {
	life := &l.lives[r]
	if life.start < 0 && l.f.Values[r].Home.Base == None {
		panic("machine: a register is used before it is defined")
	}
	// Loops around the previous use have it listed already.
	for i := len(open) - 1; i >= 0 && life.start < open[i].start && life.end <= open[i].start; i-- {
		open[i].outer = append(open[i].outer, r)
	}
	const maxWeightDepth = 8
	weight := int32(1) << (2 * min(len(open), maxWeightDepth))
	if l.isRare[at] {
		weight = 0
	}
	l.addUse(r, at, weight)
}

func (l *liveness) addUse(r Reg, at, weight int32) {
	life, index := &l.lives[r], int32(len(l.uses))
	l.uses = append(l.uses, use{at: at, weight: weight})
	if life.lastUse == 0 {
		life.nextUse = index
	} else {
		l.uses[life.lastUse].next = index
	}
	life.lastUse, life.end = index, at
}

// measure finds the pressure of each loop.
func (l *liveness) measure(loops []*loopInfo) {
	if len(loops) == 0 {
		return
	}
	// live[at] counts the values that are live just after an instruction.
	live := make([][numClasses]int32, len(l.f.Insts)+1)
	for r, life := range l.lives {
		if class := l.f.Values[r].Class; life.start >= 0 {
			live[life.start][class]++
			live[max(life.end, life.start+1)][class]--
		}
	}
	for at := 1; at < len(live); at++ {
		for class := range numClasses {
			live[at][class] += live[at-1][class]
		}
	}
	// What is still live at a loop's end comes from outside it, and is left out.
	for _, loop := range loops {
		for at := loop.start; at < loop.end; at++ {
			for class := Class(0); class < numClasses && !l.isRare[at]; class++ {
				loop.pressure[class] = max(loop.pressure[class], live[at][class]-live[loop.end-1][class])
			}
		}
	}
}

// useAfter returns the first use of r after a position, which must not go back.
func (l *liveness) useAfter(r Reg, at int32) use {
	life := &l.lives[r]
	for life.nextUse != 0 && l.uses[life.nextUse].at <= at {
		life.nextUse = l.uses[life.nextUse].next
	}
	if life.nextUse == 0 {
		return use{at: never}
	}
	return l.uses[life.nextUse]
}

// needAfter is useAfter, but outside rare code it looks past the uses in such code.
func (l *liveness) needAfter(r Reg, at int32) use {
	const maxSkipped = 32
	u := l.useAfter(r, at)
	for skipped := 0; skipped < maxSkipped && u.at != never && l.isRare[u.at] && !l.isRare[at+1]; skipped++ {
		if u.next == 0 {
			return use{at: never}
		}
		u = l.uses[u.next]
	}
	return u
}

// weightIn sums the uses of r in a loop that is about to begin.
func (l *liveness) weightIn(r Reg, loop *loopInfo) (weight int64) {
	for u := l.useAfter(r, loop.start); u.at < loop.end; u = l.uses[u.next] {
		weight += int64(u.weight)
		if u.next == 0 {
			break
		}
	}
	return weight
}
