package machine

// This file is the allocator's work at jumps. The first jump to a label chooses the state there:
// which value is in each register. Every jump is then given the moves that reach that state. They
// must act as if all at once, so they are put in order, and a cycle goes through the stack:
//
//	                                spill r1 [sp+0]
//	jump L1 %1 %0     becomes       r1 = move r2        if %0 is in r1 and %1 in r2, and
//	                                r2 = reload [sp+0]  L1 has its parameters in r1 and r2
//	                                jump L1
//
// A branch must make its moves only if it is taken, so it goes by a detour in the section Edges.

import (
	"cmp"
	"math/bits"
	"slices"
)

// location is a register, or if that is None, memory.
type location struct {
	reg Reg
	mem Mem
}

type move struct {
	to, from location
	class    Class
}

func (a *Allocator) jump(in *Inst) {
	label, args := &a.labels[in.Label], a.f.list(in)
	if label.state == nil {
		label.state = a.chooseState(label, args)
	}
	a.planMoves(label, args)
	switch {
	case len(a.moves) == 0:
		a.out.Emit(in)
	case in.Op == OpJump:
		a.emitMoves(label.state)
		a.out.Emit(in)
	default:
		detour := Inst{Op: OpBranch, Pos: in.Pos, Imm: in.Imm, Label: a.f.NewLabel()}
		a.out.Emit(&detour)
		a.out.SetSection(Edges)
		a.out.Emit(&Inst{Op: OpLabel, Label: detour.Label})
		a.emitMoves(label.state)
		a.out.Emit(&Inst{Op: OpJump, Pos: in.Pos, Label: in.Label})
		a.out.SetSection(a.section)
	}
	for _, r := range args {
		a.releaseIfDead(r)
	}
	a.reachable = in.Op == OpBranch
}

// liveAt reports whether r, which is not one of the label's parameters, may be needed after it.
func (a *Allocator) liveAt(r Reg, label *labelInfo) bool {
	return a.lives[r].start < label.at && a.lives[r].end >= label.at
}

// chooseState decides the state at a label, on the first jump to it.
func (a *Allocator) chooseState(label *labelInfo, args []Reg) *state {
	s := new(state)
	for set := a.used; set != 0; set &= set - 1 {
		if p := first(set); a.liveAt(a.values[p], label) {
			s.put(p, a.values[p], a.dirty&(1<<p) != 0)
		}
	}
	var preload []Reg
	if label.loop != nil {
		preload = a.makeRoomForLoop(s, label.loop)
	}

	// First the parameters that can stay where their arguments are.
	place := func(param, p Reg) {
		s.put(p, param, true)
		a.wanted[param] = p
	}
	for i, param := range label.params {
		if r := args[i]; r >= FirstVirtual && a.where[r] != None && s.used&(1<<a.where[r]) == 0 {
			place(param, a.where[r])
		}
	}
	// Then the others, while there are registers. The rest are passed in their slots.
	for _, param := range label.params {
		if a.wanted[param] == None {
			if p := a.freeIn(s, param); p != None {
				place(param, p)
			}
		}
	}
	for _, r := range preload {
		if p := a.freeIn(s, r); p != None {
			s.put(p, r, false)
		}
	}
	return s
}

// freeIn returns a register for r that is free in a state, or None. One that is free now too needs no move out of it first.
func (a *Allocator) freeIn(s *state, r Reg) Reg {
	free := a.Usable[a.f.Values[r].Class] &^ s.used
	switch hint := a.hint(r); {
	case free == 0:
		return None
	case free&(1<<hint) != 0:
		return hint
	case free&^a.used != 0:
		return first(free &^ a.used)
	}
	return first(free)
}

// makeRoomForLoop leaves in s only as many values as fit beside the loop's
// own, preferring those that it uses most. It returns the ones to load.
func (a *Allocator) makeRoomForLoop(s *state, loop *loopInfo) (preload []Reg) {
	type candidate struct {
		r      Reg
		weight int64
	}
	var candidates []candidate
	var room, wanted [numClasses]int32
	for _, r := range loop.outer {
		if weight := a.weightIn(r, loop); weight > 0 {
			candidates = append(candidates, candidate{r, weight})
			wanted[a.f.Values[r].Class]++
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.weight, x.weight) })
	for class := range numClasses {
		room[class] = int32(bits.OnesCount64(a.Usable[class])) - loop.pressure[class]
		if wanted[class] > room[class] {
			// The rest are loaded when needed, which takes a register and may
			// evict these; stored now, they need not be stored in the loop.
			room[class]--
			s.dirty &^= a.Usable[class]
		}
	}
	var kept uint64
	for _, c := range candidates {
		if class := a.f.Values[c.r].Class; room[class] > 0 {
			room[class]--
			if p := a.where[c.r]; p != None {
				kept |= 1 << p
			} else {
				preload = append(preload, c.r)
			}
		}
	}
	// Values that only pass through the loop keep what registers are left, but for one.
	for set := s.used &^ kept; set != 0; set &= set - 1 {
		p := first(set)
		if class := a.f.Values[s.values[p]].Class; room[class] > 1 {
			room[class]--
		} else {
			s.remove(p)
		}
	}
	return preload
}

func (a *Allocator) locate(r Reg) location {
	if p := a.where[r]; p != None {
		return location{reg: p}
	}
	return location{mem: a.frame.home(r, a.at)}
}

// planMoves lists what must happen at once to reach a label's state.
func (a *Allocator) planMoves(label *labelInfo, args []Reg) {
	target := label.state
	a.moves = a.moves[:0]
	add := func(to location, r Reg) {
		if from := a.locate(r); from != to {
			a.moves = append(a.moves, move{to, from, a.f.Values[r].Class})
		}
	}
	// A value that the label takes to be in memory must be stored, unless it is there already.
	var stayDirty uint64
	for set := target.used; set != 0; set &= set - 1 {
		p := first(set)
		if r := target.values[p]; a.lives[r].start != label.at {
			add(location{reg: p}, r)
			if target.dirty&(1<<p) != 0 && a.where[r] != None {
				stayDirty |= 1 << a.where[r]
			}
		}
	}
	for set := a.dirty &^ stayDirty; set != 0; set &= set - 1 {
		if r := a.values[first(set)]; a.liveAt(r, label) {
			add(location{mem: a.frame.home(r, a.at)}, r)
		}
	}
	for i, param := range label.params {
		switch {
		case args[i] == None:
		case a.wanted[param] != None:
			add(location{reg: a.wanted[param]}, args[i])
		default:
			add(location{mem: a.frame.home(param, a.at)}, args[i])
		}
	}
}

// emitMoves orders the moves so that none overwrites the source of another,
// breaking cycles through the stack.
func (a *Allocator) emitMoves(target *state) {
	moves := a.moves
	readers := make(map[location]int, len(moves))
	for _, m := range moves {
		readers[m.from]++
	}
	for len(moves) > 0 {
		waiting := moves[:0]
		for _, m := range moves {
			if readers[m.to] > 0 {
				waiting = append(waiting, m)
				continue
			}
			a.emitMove(m, target)
			readers[m.from]--
		}
		if len(waiting) == len(moves) { // only cycles are left
			blocked := waiting[0]
			aside := location{mem: a.frame.scratch(blocked.class, 0)}
			a.emitMove(move{aside, blocked.to, blocked.class}, target)
			for i := range waiting {
				if waiting[i].from == blocked.to {
					waiting[i].from = aside
				}
			}
			readers[blocked.to] = 0
		}
		moves = waiting
	}
}

func (a *Allocator) emitMove(m move, target *state) {
	switch {
	case m.to.reg != None && m.from.reg != None:
		a.out.Move(m.to.reg, m.from.reg)
	case m.to.reg != None:
		a.out.Load(m.to.reg, m.from.mem)
	case m.from.reg != None:
		a.out.Store(m.to.mem, m.from.reg)
		a.noteSpill()
	default: // from memory to memory, through a register that is borrowed if none is free
		free := a.Usable[m.class] &^ a.used &^ target.used
		via := first(free)
		if free == 0 {
			via = first(a.Usable[m.class])
			a.out.Store(a.frame.scratch(m.class, 1), via)
			defer a.out.Load(via, a.frame.scratch(m.class, 1))
		}
		a.out.Load(via, m.from.mem)
		a.out.Store(m.to.mem, via)
		a.noteSpill()
	}
}
