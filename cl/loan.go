package cl

import (
	"errors"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// loan is a Go slice that a kernel takes for a buffer.
type loan struct {
	param int
	data  []byte
}

// lent is Go memory during one launch.
type lent struct {
	loan    // the first that names it
	written bool
	copied  bool
	mem     driver.Mem
}

// usualLoans is how many slices a launch can take without allocating.
const usualLoans = 8

func same(a, b []byte) bool { return &a[0] == &b[0] && len(a) == len(b) }

func overlap(a, b []byte) bool {
	p, q := hostmem.Address(a), hostmem.Address(b)
	return p < q+uintptr(len(b)) && q < p+uintptr(len(a))
}

// planLoans appends to plan, deciding which slices must be copied. Arguments that
// are the same slice share their memory, so that the kernel sees them alias everywhere.
func (k *Kernel) planLoans(plan []lent, loans []loan, inPlace bool) ([]lent, error) {
	for _, l := range loans {
		p := &k.params[l.param]
		i := slices.IndexFunc(plan, func(m lent) bool { return same(m.data, l.data) })
		if i < 0 {
			i, plan = len(plan), append(plan, lent{loan: l})
		}
		m := &plan[i]
		m.written = m.written || !p.Const
		m.copied = m.copied || !inPlace || !aligned(l.data, p.Layout)
	}
	for i, a := range plan {
		for _, b := range plan[:i] {
			if (a.written || b.written) && overlap(a.data, b.data) {
				return nil, k.argError(a.param,
					errors.New("it partly overlaps the slice for "+k.params[b.param].Name+", and one of them is not const"))
			}
		}
	}
	return plan, nil
}

func aligned(data []byte, element *ir.Layout) bool {
	return element == nil || hostmem.Address(data)%uintptr(max(element.Align, 1)) == 0
}

// argsToComplete returns the arguments of one launch, in which to fill in the
// loans. The first launch takes the command's own, and later ones copy the rest.
func (c *Command) argsToComplete() []driver.Arg {
	if !c.taken.Swap(true) {
		return c.args
	}
	args, loans := make([]driver.Arg, len(c.args)), c.loans
	for i := range args {
		if len(loans) > 0 && loans[0].param == i {
			loans = loans[1:]
		} else {
			args[i] = c.args[i]
		}
	}
	return args
}

// launchWithLoans starts a launch on buffers that last as long as it does:
// the slices themselves if the device can work in them, or else copies.
func (q *Queue) launchWithLoans(c *Command, order driver.Order) (Event, error) {
	plan, err := c.kernel.planLoans(make([]lent, 0, usualLoans), c.loans, q.device.driver.InHostMemory())
	if err != nil {
		return Event{}, err
	}
	self := &q.Context().self
	if err := self.use(); err != nil {
		return Event{}, err
	}
	defer self.done()
	defer releaseLoans(plan)
	args := c.argsToComplete()
	for i := range plan {
		m := &plan[i]
		if err := m.makeBuffer(self.object.(driver.Context)); err != nil {
			return Event{}, fromDriver(err)
		}
		for _, l := range c.loans {
			if !same(l.data, m.data) {
				continue
			}
			args[l.param], err = c.kernel.driver.Arg(l.param, m.mem)
			if err != nil {
				return Event{}, fromDriver(err)
			}
		}
	}
	if slices.ContainsFunc(plan, func(m lent) bool { return m.copied }) {
		return q.launchBetweenCopies(c, args, plan, order.After)
	}
	return q.started(q.own().Launch(c.kernel.driver, args, c.items, order))
}

func (m *lent) makeBuffer(c driver.Context) (err error) {
	// A const slice is not copied back, and may overlap others or be a string's
	// bytes. So a kernel that casts the const away must not write to it.
	access := core.MemReadOnly
	if m.written {
		access = core.MemReadWrite
	}
	var mem driver.Mem
	if m.copied {
		mem, err = c.NewBuffer(access, uint64(len(m.data)), nil)
	} else {
		mem, err = c.(driver.Borrower).Borrow(access, m.data)
	}
	if err == nil {
		m.mem = mem
	}
	return err
}

func releaseLoans(plan []lent) {
	for _, m := range plan {
		if m.mem != nil {
			m.mem.Release()
		}
	}
}

func (q *Queue) launchBetweenCopies(c *Command, args []driver.Arg, plan []lent, after []driver.Event) (Event, error) {
	own, order := q.own(), driver.Order{After: after}
	e := Event{context: q.Context(), more: &eventParts{}}
	var err error
	step := func(next driver.Event, failure error) {
		err = failure
		if err == nil {
			e.more.steps, e.last, order.After = append(e.more.steps, next), next, []driver.Event{next}
		}
	}
	for _, m := range plan {
		if m.copied && err == nil {
			step(own.Enqueue(&driver.Command{Type: core.CommandWriteBuffer, From: driver.End{Host: m.data}, To: driver.End{Mem: m.mem}}, order))
		}
	}
	if err == nil {
		step(own.Launch(c.kernel.driver, args, c.items, order))
		if err == nil {
			e.more.launch = e.last
		}
	}
	order.DespiteStrays = true // the other results reach the slices, as they do without copies
	for _, m := range plan {
		if m.copied && m.written && err == nil {
			step(own.Enqueue(&driver.Command{Type: core.CommandReadBuffer, From: driver.End{Mem: m.mem}, To: driver.End{Host: m.data}}, order))
		}
	}
	if err != nil {
		if e.more.launch != nil { // copies in are harmless, and cancelling them would fail the next Finish
			e.cancelSteps()
		}
		return Event{}, fromDriver(err)
	}
	return e, nil
}
