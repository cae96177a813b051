// Package interp runs kernels by interpreting their IR, optimised or not. It
// is the oracle for the back ends, and the fallback on processors without one.
//
// It takes a verified module and one work-group of a launch, and returns an
// error if the kernel faults. Work-items run one at a time, each until it must
// wait for others, so no result depends on the masks that back ends use.
//
// Pointers are addresses in this process. A Machine owns private and local
// memory; the caller owns the rest, and keeps it alive and in place.
//
// For tests it also runs what the vectoriser makes of a kernel: see Vectorised.
package interp

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/ir"
)

// Launch is a kernel with its arguments and sizes.
type Launch struct {
	Module *ir.Module
	Kernel int // index into Module.Funcs

	// Args holds each parameter's bytes: a value; the 8-byte address of a
	// buffer, a struct or an ir.ImageDescriptor; the 8-byte offset of a local
	// parameter into the group's local memory; or 4 bytes of sampler bits.
	Args [][]byte

	// GlobalAddr holds the address of each of the module's globals, or for a
	// local one its offset into the group's local memory.
	GlobalAddr []uint64

	LocalSize             int64 // bytes of local memory
	Dims                  int
	Global, Local, Offset [3]uint64
	SubgroupSize          int
	Turns                 bool // sub-groups may wait for each other, so none may run for ever
	PrintfBuffer          uint64

	// Stray is told of each ir.OpStray, with the work-item's global id.
	Stray func(site int, index uint64, object int32, id [3]uint64)

	// Cancelled, if not nil, ends the group with ErrCancelled soon after it becomes true.
	Cancelled *atomic.Bool
}

// ErrCancelled is the outcome of a group that was left unfinished: see Launch.Cancelled.
var ErrCancelled = errors.New("the launch was cancelled")

// neverCancelled stands in for a nil Launch.Cancelled.
var neverCancelled atomic.Bool

const (
	// keptPrograms bounds the decoded kernels that a Machine remembers, and so
	// the modules that it keeps alive.
	keptPrograms = 8

	// maxStateBytes bounds the registers and private memory of a group: Go ends
	// the process if an allocation fails.
	maxStateBytes = 1 << 31

	// turnLength is how many jumps a sub-group makes before the next has its turn.
	turnLength = 1000

	// pollsPerYield lets other goroutines run about once a millisecond in a tight loop. Go itself would wait for 10 ms.
	pollsPerYield = 1 << 15

	// minAlign suits the widest vector, to which a local parameter may point.
	minAlign = 128
)

// Machine runs one work-group at a time. Each thread needs its own.
type Machine struct {
	programs []*program // the most recently used first
	*program

	local, private area
	registers      []uint64
	items          []workItem
	running        *workItem
	size, firstID  [3]uint64 // the group's local size, and its first global id
	turns          bool
	jumps          int // in this turn
	fence          atomic.Uint32
	cancelled      *atomic.Bool
	stray          func(site int, index uint64, object int32, id [3]uint64)
	polls          uint32
}

// workItem is all that a work-item needs in order to go on.
type workItem struct {
	registers []uint64
	private   uint64  // the address of its private memory
	pc        int32   // the next instruction
	calls     []int32 // return addresses
	state     state
	localID   [3]uint64
}

type state uint8

const (
	runnable state = iota
	awaitsSubgroup
	awaitsGroup
	finished
)

// failure is the panic of a kernel that breaks a rule.
type failure string

// NewMachine returns an idle machine.
func NewMachine() *Machine { return &Machine{} }

// Forget drops all the data that earlier groups have left in local and private memory.
func (m *Machine) Forget() { *m = Machine{programs: m.programs} }

// poll abandons the group if the launch has been cancelled. Every work-item, jump and call begins with it.
func (m *Machine) poll() {
	m.polls++
	if m.polls%pollsPerYield == 0 || m.cancelled.Load() {
		m.yieldOrStop()
	}
}

func (m *Machine) yieldOrStop() {
	if m.cancelled.Load() {
		panic(ErrCancelled)
	}
	runtime.Gosched()
}

// RunGroup runs the work-group with the given id to its end.
func (m *Machine) RunGroup(l *Launch, group [3]uint64) error {
	if err := m.load(l.Module, l.Kernel); err != nil {
		return err
	}
	count := 1
	for d := range m.size {
		local := max(l.Local[d], 1)
		m.size[d] = min(local, max(l.Global[d], 1)-group[d]*local)
		m.firstID[d] = l.Offset[d] + group[d]*local
		count *= int(m.size[d])
	}

	// Only work-items that wait for each other need to exist at once.
	batch, subgroup := 1, max(l.SubgroupSize, 1)
	m.turns = l.Turns
	if m.hasBarrier || l.Turns {
		batch = count
	} else if m.hasSubgroupOps {
		batch = min(subgroup, count)
	}
	if err := m.prepare(l, group, batch); err != nil {
		return err
	}
	return m.runItems(count, subgroup)
}

// runItems runs all the work-items of a group, in batches of the size that prepare has made room for.
func (m *Machine) runItems(count, subgroup int) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if problem := recover(); problem != nil {
			err = m.explain(problem)
		}
	}()
	var id [3]uint64
	batch := len(m.items)
	for first := 0; first < count; first += batch {
		items := m.items[:min(batch, count-first)]
		for i := range items {
			m.start(&items[i], id)
			for d := range id {
				id[d]++
				if id[d] < m.size[d] {
					break
				}
				id[d] = 0
			}
		}
		m.runTogether(items, subgroup)
	}
	return nil
}

func (m *Machine) load(module *ir.Module, kernel int) error {
	at := slices.IndexFunc(m.programs, func(p *program) bool { return p.module == module && p.kernel == kernel })
	if at < 0 {
		p, err := decode(module, kernel, false)
		if err != nil {
			return err
		}
		at = min(len(m.programs), keptPrograms-1)
		m.programs = append(m.programs[:at], p)
	}
	m.program = m.programs[at]
	copy(m.programs[1:], m.programs[:at])
	m.programs[0] = m.program
	return nil
}

// prepare makes room for a batch of work-items, and gives them the values that
// do not depend on their ids.
func (m *Machine) prepare(l *Launch, group [3]uint64, batch int) error {
	stride, registers := ir.AlignUp(m.privateSize, m.align), int(m.numRegisters)
	if stride+8*int64(registers) > maxStateBytes/int64(batch) {
		return fmt.Errorf("%d work-items with %d bytes of private memory each are too many to interpret", batch, stride)
	}
	m.cancelled, m.stray = cmp.Or(l.Cancelled, &neverCancelled), l.Stray
	m.local.resize(l.LocalSize, m.align)
	m.private.resize(stride*int64(batch), m.align)
	m.registers = resized(m.registers, registers*batch)
	m.items = resized(m.items, batch)

	shared := m.registers[:len(m.constants)]
	copy(shared, m.constants)
	m.setArguments(l, shared)
	for _, in := range m.groupInputs {
		shared[in.register] = m.groupInput(l, group, &in.Inst)
	}
	for i := range m.items {
		it := &m.items[i]
		it.registers = m.registers[i*registers:][:registers]
		it.private = m.private.start + uint64(i)*uint64(stride)
		copy(it.registers, shared)
		for _, slot := range m.slots {
			it.registers[slot.register] = it.private + uint64(slot.offset)
		}
	}
	return nil
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (m *Machine) setArguments(l *Launch, registers []uint64) {
	for i, t := range m.module.Funcs[m.kernel].Params {
		size := t.Elem().Size()
		for c := range t.Len() {
			var bits uint64
			for b, x := range l.Args[i][c*size:][:size] {
				bits |= uint64(x) << (8 * b)
			}
			if t == ir.PtrLocal {
				bits += m.local.start
			}
			registers[int(m.parameters[i])+c] = bits
		}
	}
}

func (m *Machine) groupInput(l *Launch, group [3]uint64, in *ir.Inst) uint64 {
	switch {
	case in.Op == ir.OpPrintfBuffer:
		return l.PrintfBuffer
	case in.Op == ir.OpGlobalAddr && in.Type == ir.PtrLocal:
		return m.local.start + l.GlobalAddr[in.GlobalIndex()]
	case in.Op == ir.OpGlobalAddr:
		return l.GlobalAddr[in.GlobalIndex()]
	}
	query, d := in.Query()
	global, local := max(l.Global[d], 1), max(l.Local[d], 1)
	switch query {
	case ir.GroupID:
		return group[d]
	case ir.GlobalSize:
		return global
	case ir.LocalSize:
		return m.size[d]
	case ir.EnqueuedLocalSize:
		return local
	case ir.NumGroups:
		return (global-1)/local + 1
	case ir.GlobalOffset:
		return l.Offset[d]
	case ir.WorkDim:
		return uint64(l.Dims)
	default:
		return uint64(max(l.SubgroupSize, 1))
	}
}

func (m *Machine) start(it *workItem, localID [3]uint64) {
	m.poll()
	it.pc, it.calls, it.state, it.localID = 0, it.calls[:0], runnable, localID
	for d, id := range localID {
		it.registers[localIDRegister+d] = id
		it.registers[globalIDRegister+d] = m.firstID[d] + id
	}
}

// runTogether runs work-items to their end, from barrier to barrier.
func (m *Machine) runTogether(items []workItem, subgroup int) {
	for waiting := true; waiting; {
		for paused := true; paused; {
			paused = false
			for members := range slices.Chunk(items, subgroup) {
				paused = m.runSubgroup(members) || paused
			}
		}
		waiting = false
		for i := range items {
			if items[i].state == awaitsGroup {
				items[i].state, waiting = runnable, true
			}
		}
	}
}

// runSubgroup runs a sub-group until each member has finished or awaits the
// work-group, or its turn is over. Of those that await the sub-group, the hindmost
// go on together, so that they meet the others wherever their paths join.
func (m *Machine) runSubgroup(items []workItem) (paused bool) {
	for m.jumps = 0; ; {
		var hindmost *workItem
		for i := range items {
			it := &items[i]
			if it.state == runnable {
				m.running = it
				it.state = m.execute(it)
				if it.state == runnable {
					return true
				}
			}
			if it.state == awaitsSubgroup && (hindmost == nil || it.compare(hindmost) < 0) {
				hindmost = it
			}
		}
		if hindmost == nil {
			return false
		}
		in := &m.code[hindmost.pc-1]
		for i := range items {
			it := &items[i]
			if it.state != awaitsSubgroup || it.compare(hindmost) != 0 {
				continue
			}
			it.state = runnable
			if in.op == opShuffle {
				it.registers[in.dst] = items[it.registers[in.b]%uint64(len(items))].registers[in.a]
			}
		}
	}
}

// compare orders work-items by their place in the kernel, as if all calls were inlined.
func (it *workItem) compare(other *workItem) int {
	for depth := 0; ; depth++ {
		a, b := it.placeAt(depth), other.placeAt(depth)
		if a != b || depth == len(it.calls) {
			return int(a - b)
		}
	}
}

func (it *workItem) placeAt(depth int) int32 {
	if depth < len(it.calls) {
		return it.calls[depth]
	}
	return it.pc
}

// explain turns the running work-item's panic into an error.
func (m *Machine) explain(problem any) error {
	if err, ok := problem.(error); ok && errors.Is(err, ErrCancelled) {
		return err
	}
	it := m.running
	what, ok := problem.(failure)
	if !ok {
		in := &m.code[it.pc-1]
		if _, isRuntime := problem.(runtime.Error); !isRuntime || !in.op.accessesMemory() {
			panic(problem)
		}
		what = failure(fmt.Sprintf("invalid memory access at address %#x", it.registers[in.a]+in.imm))
	}
	// Built-ins have no positions, so blame the innermost call that has one.
	where := ""
	for depth := len(it.calls); depth >= 0 && where == ""; depth-- {
		where = m.module.Where(m.positions[it.placeAt(depth)-1])
	}
	if where != "" {
		where += ": "
	}
	if m.isVectorised { // it runs many work-items at once
		return fmt.Errorf("%s%s", where, what)
	}
	id := it.localID
	return fmt.Errorf("%swork-item (%d, %d, %d): %s", where, m.firstID[0]+id[0], m.firstID[1]+id[1], m.firstID[2]+id[2], what)
}
