package machine

// This file is the second half of the checker of allocations. It needs the effects that check.go
// has noted, and proves that on every path each operand is in the place that it is read from.
//
// It walks backward with a set of needs, each saying that a place must hold a value:
//
//	                         needs before the line
//	r1 = load    (is %0)     none: the need is met
//	spill r1 [sp+0]          %0 in r1
//	r1 = load    (is %1)     %0 in [sp+0]
//	r2 = reload [sp+0]       %0 in [sp+0], %1 in r1
//	cmp r2 r1    (%0 %1)     %0 in r2, %1 in r1
//
// The allocation is wrong if a needed place gets another value, if one place is needed for two
// values, or if a need is left at the function's entry. A jump takes over the needs of its label,
// with each parameter replaced by its argument. Loops make the walk repeat until no need is new,
// about once for each level of nesting. This follows Rideau and Leroy, "Validating Register
// Allocation and Spilling" (2010).

// place is a physical register, or from firstSlot on a stack slot.
type place int32

const firstSlot = place(FirstVirtual)

type slot struct {
	Mem
	class Class
}

type effectKind uint8

const (
	reads  effectKind = iota // place must hold value
	writes                   // place gets value
	ruins                    // place gets nothing of use
	copies                   // place gets what from holds
	calls                    // all registers are ruined
	begins                   // label is here
	jumps                    // control may go to label, with the arguments of the instruction
	stops                    // control does not go on to the next effect
)

// effect is one thing that the allocated code does.
type effect struct {
	kind        effectKind
	isFirst     bool  // no earlier effect goes to the label
	at          int32 // the function's instruction that it is for
	place, from place
	value       Reg
	label       Label
}

// need says that a place must hold a value, for the sake of one of the function's instructions.
type need struct {
	place  place
	value  Reg // None for no need
	reader int32
}

// parameter says where a virtual register is one.
type parameter struct {
	label Label
	index int32 // plus one; 0 if it is none
}

type flow struct {
	printer
	effects []effect
	slots   []slot

	parameters []parameter // by Reg
	isLoop     []bool      // by label
	needs      []need      // by place, where the walk is
	atLabel    [][]need
}

func (fl *flow) solve() {
	fl.parameters, fl.needs = make([]parameter, len(fl.f.Values)), make([]need, int(firstSlot)+len(fl.slots))
	fl.isLoop, fl.atLabel = make([]bool, fl.f.Labels), make([][]need, fl.f.Labels)
	for i := range fl.f.Insts {
		if in := &fl.f.Insts[i]; in.Op.IsLabel() {
			fl.isLoop[in.Label] = in.Op == OpLoop
			for index, r := range fl.f.list(in) {
				fl.parameters[r] = parameter{in.Label, int32(index) + 1}
			}
		}
	}
	for again := true; again; {
		again = fl.walk()
		for _, n := range fl.needs {
			if n.value != None {
				fl.reject(n, "on some path nothing puts it there")
			}
		}
	}
}

// walk goes once from the end to the entry, and reports whether the head of a loop has gained a need.
func (fl *flow) walk() (gained bool) {
	for i := len(fl.effects) - 1; i >= 0; i-- {
		switch e := &fl.effects[i]; e.kind {
		case reads:
			fl.add(need{e.place, e.value, e.at})
		case writes, ruins:
			if n := fl.needs[e.place]; n.value != None && (n.value != e.value || e.kind == ruins) {
				fl.reject(n, "that is overwritten "+fl.describe(e.at))
			}
			fl.needs[e.place] = need{}
		case copies:
			n := fl.needs[e.place]
			fl.needs[e.place] = need{}
			fl.add(need{e.from, n.value, n.reader})
		case calls:
			for _, n := range fl.needs[:firstSlot] {
				if n.value != None {
					fl.reject(n, "that does not survive the call "+fl.describe(e.at))
				}
			}
		case begins:
			had := len(fl.atLabel[e.label])
			fl.record(e.label)
			gained = gained || fl.isLoop[e.label] && len(fl.atLabel[e.label]) > had
		case jumps:
			fl.follow(e)
		case stops:
			clear(fl.needs)
		}
	}
	return gained
}

func (fl *flow) add(n need) {
	if n.value == None {
		return
	}
	if other := fl.needs[n.place]; other.value != None && other.value != n.value {
		fl.reject(n, fl.reg(other.value)+" is needed there too, "+fl.describe(other.reader))
	}
	fl.needs[n.place] = n
}

func (fl *flow) record(label Label) {
	list := fl.atLabel[label][:0]
	for _, n := range fl.needs {
		if n.value != None {
			list = append(list, n)
		}
	}
	fl.atLabel[label] = list
}

// follow adds the needs of the label that an effect goes to. A parameter whose argument is None needs nothing.
func (fl *flow) follow(e *effect) {
	for _, n := range fl.atLabel[e.label] {
		if p := fl.parameters[n.value]; p.index != 0 && p.label == e.label {
			n.value = fl.f.list(&fl.f.Insts[e.at])[p.index-1]
		}
		fl.add(n)
	}
	// Keeping them all would take memory for every live value at every label.
	if e.isFirst && !fl.isLoop[e.label] {
		fl.atLabel[e.label] = nil
	}
}

func (fl *flow) reject(n need, why string) {
	where := fl.reg(Reg(n.place))
	if n.place >= firstSlot {
		where = fl.mem(fl.slots[n.place-firstSlot].Mem)
	}
	fl.failAt(n.reader, "it counts on %s being in %s, but %s", fl.reg(n.value), where, why)
}
