package straygen

import "slices"

// This file runs a launch in Go.

// run is the state of one launch.
type run struct {
	*setting
	trips  int
	strays []stray
	// A run that is fitting has no memory. It notes what each access would touch, and reads what would be there at first.
	isFitting bool
	touches   []touch
}

// group is a work-group.
type group struct {
	*run
	groupID, size [3]int64
	items         []*item
	serial, phase int32 // the group's number, and how many barriers it has passed
}

// item is a work-item.
type item struct {
	*group
	localID               [3]int64
	number, numberInGroup int64
	values                []int64
	addresses             []address
	memories              []*memory // by object
	ownTrips              int
}

func (it *item) globalID(dim int) int64 {
	return it.offset[dim] + it.groupID[dim]*it.local[dim] + it.localID[dim]
}

var queries = map[string]func(it *item, dim int) int64{
	"global_id":           (*item).globalID,
	"local_id":            func(it *item, dim int) int64 { return it.localID[dim] },
	"group_id":            func(it *item, dim int) int64 { return it.groupID[dim] },
	"global_size":         func(it *item, dim int) int64 { return it.global[dim] },
	"global_offset":       func(it *item, dim int) int64 { return it.offset[dim] },
	"local_size":          func(it *item, dim int) int64 { return it.size[dim] },
	"enqueued_local_size": func(it *item, dim int) int64 { return it.local[dim] },
	"num_groups":          func(it *item, dim int) int64 { return it.groups()[dim] },
}

// These bound the trips of all loops, for one work-item and for a launch. The first lets a char go right round.
const (
	maxOwnTrips = 300
	maxTrips    = 2500
)

func (it *item) countTrip() {
	it.trips++
	it.ownTrips++
	discardIf(it.trips > maxTrips || it.ownTrips > maxOwnTrips)
}

// each runs a statement for every work-item, and then passes a barrier.
func (g *group) each(s stmt) {
	for _, it := range g.items {
		s(it)
	}
	g.phase++
}

func volume(size [3]int64) int64 { return size[0] * size[1] * size[2] }

// placeIn returns the ids of the nth point of a range.
func placeIn(size [3]int64, n int64) [3]int64 {
	return [3]int64{n % size[0], n / size[0] % size[1], n / size[0] / size[1]}
}

// execute runs a launch, and returns the memory of the objects that outlast it.
func (g *generator) execute(r *run) []*memory {
	// renewed returns a copy of some memories, with new ones for the objects of some spaces.
	renewed := func(old []*memory, spaces ...string) []*memory {
		if r.isFitting {
			return nil
		}
		all := make([]*memory, len(g.objects))
		copy(all, old)
		for i, o := range g.objects {
			if slices.Contains(spaces, homes[o.home].space) {
				all[i] = newMemory(o, r.sizes[i])
			}
		}
		return all
	}
	lasting := renewed(nil, "global", "constant")
	for n := range volume(r.groups()) {
		group, memories := &group{run: r, groupID: placeIn(r.groups(), n), serial: int32(n)}, renewed(lasting, "local")
		for dim, id := range group.groupID {
			group.size[dim] = min(r.local[dim], r.global[dim]-id*r.local[dim])
		}
		for k := range volume(group.size) {
			it := &item{
				group: group, localID: placeIn(group.size, k), numberInGroup: k,
				values: make([]int64, g.slots), addresses: make([]address, g.pointerSlots), memories: renewed(memories, "private"),
			}
			for dim := 2; dim >= 0; dim-- {
				it.number = it.number*r.global[dim] + it.globalID(dim) - r.offset[dim]
			}
			group.items = append(group.items, it)
		}
		for _, stage := range g.stages {
			stage(group)
		}
	}
	return lasting
}

// reach returns where an access goes. If that is outside its object, it notes a stray and returns no memory.
func (it *item) reach(a *access, writes bool) (_ *memory, offset int64) {
	at := a.start(it)
	if it.isFitting {
		it.touches = append(it.touches, touch{at, a.bytes})
		return nil, at.offset
	}
	size := it.sizes[at.object.number]
	isInside := at.offset >= 0 && at.offset <= size-a.bytes
	if isInside && (!writes || !it.isReadOnly[at.object.number]) {
		return it.memories[at.object.number], at.offset + a.skip
	}
	discardIf(a.isDivisible && !isInside && at.offset > -a.bytes && at.offset < size)
	id := [3]int64{it.globalID(0), it.globalID(1), it.globalID(2)}
	it.strays = append(it.strays, stray{a, size, deed{at.object, at.offset, id, writes}})
	return nil, 0
}

// maxScalars is the most that an access moves.
const maxScalars = 8

func (it *item) load(a *access) (scalars [maxScalars]int64) {
	m, offset := it.reach(a, false)
	t := a.moved.integer
	for k := range a.moved.count {
		if it.isFitting {
			o := it.touches[len(it.touches)-1].object
			scalars[k] = t.wrap(o.initial(offset/o.element.integer.size() + k))
		} else if m != nil {
			scalars[k] = m.read(it, offset+k*t.size(), t)
		}
	}
	return scalars
}

func (it *item) store(a *access, x, step int64) {
	if m, offset := it.reach(a, true); m != nil {
		for k := range a.moved.count {
			m.write(it, offset+k*a.moved.integer.size(), a.moved.integer, x+k*step)
		}
	}
}
