package cl

import (
	"errors"
	"slices"

	"github.com/trefoil/trefoil/internal/core"
	"github.com/trefoil/trefoil/internal/driver"
	"github.com/trefoil/trefoil/internal/hostmem"
	"github.com/trefoil/trefoil/internal/ir"
)

// loan is a Go slice that a kernel takes for a buffer.
type loan struct {
	param int
	data  []byte
}

// lent is Go memory during one launch.
type lent struct {
	data    []byte
	params  []int
	written bool
	copied  bool
	mem     driver.Mem
}

func overlap(a, b []byte) bool {
	p, q := hostmem.Address(a), hostmem.Address(b)
	return p < q+uintptr(len(b)) && q < p+uintptr(len(a))
}

// planLoans decides which slices must be copied. Arguments that are the same
// slice share their memory, so that the kernel sees them alias everywhere.
func (k *Kernel) planLoans(loans []loan, inPlace bool) ([]lent, error) {
	var plan []lent
	for _, l := range loans {
		p := &k.params[l.param]
		i := slices.IndexFunc(plan, func(m lent) bool { return &m.data[0] == &l.data[0] && len(m.data) == len(l.data) })
		if i < 0 {
			i, plan = len(plan), append(plan, lent{data: l.data})
		}
		m := &plan[i]
		m.params, m.written = append(m.params, l.param), m.written || !p.Const
		m.copied = m.copied || !inPlace || !aligned(l.data, p.Layout)
	}
	for i, a := range plan {
		for _, b := range plan[:i] {
			if (a.written || b.written) && overlap(a.data, b.data) {
				return nil, k.argError(a.params[0],
					errors.New("it partly overlaps the slice for "+k.params[b.params[0]].Name+", and one of them is not const"))
			}
		}
	}
	return plan, nil
}

func aligned(data []byte, element *ir.Layout) bool {
	return element == nil || hostmem.Address(data)%uintptr(max(element.Align, 1)) == 0
}

// launchWithLoans starts a launch on buffers that last as long as it does:
// the slices themselves if the device can work in them, or else copies.
func (q *Queue) launchWithLoans(c *Command, after []driver.Event) (Event, error) {
	plan, err := c.kernel.planLoans(c.loans, q.device.driver.InHostMemory())
	if err != nil {
		return Event{}, err
	}
	self := &q.Context().self
	if err := self.use(); err != nil {
		return Event{}, err
	}
	defer self.done()
	args := slices.Clone(c.args)
	for i := range plan {
		m := &plan[i]
		flags, host := core.MemUseHostPtr, m.data
		if m.copied {
			flags, host = 0, nil
		}
		if m.mem, err = self.object.(driver.Context).NewBuffer(flags, uint64(len(m.data)), host); err != nil {
			return Event{}, fromDriver(err)
		}
		defer m.mem.Release()
		for _, param := range m.params {
			if args[param], err = c.kernel.driver.Arg(param, m.mem); err != nil {
				return Event{}, fromDriver(err)
			}
		}
	}
	return q.launchBetweenCopies(c, args, plan, after)
}

func (q *Queue) launchBetweenCopies(c *Command, args []driver.Arg, plan []lent, after []driver.Event) (Event, error) {
	own := q.handle.object.(driver.Queue)
	e := Event{context: q.Context(), more: &eventParts{}}
	var err error
	step := func(next driver.Event, failure error) {
		if err = failure; err == nil {
			e.more.steps, e.last, after = append(e.more.steps, next), next, []driver.Event{next}
		}
	}
	for _, m := range plan {
		if m.copied && err == nil {
			step(own.Enqueue(&driver.Command{Type: core.CommandWriteBuffer, From: driver.End{Host: m.data}, To: driver.End{Mem: m.mem}}, after))
		}
	}
	if err == nil {
		step(own.Launch(c.kernel.driver, args, c.items, after))
		e.more.launch = e.last
	}
	for _, m := range plan {
		if m.copied && m.written && err == nil {
			step(own.Enqueue(&driver.Command{Type: core.CommandReadBuffer, From: driver.End{Mem: m.mem}, To: driver.End{Host: m.data}}, after))
		}
	}
	if err != nil {
		e.cancelSteps()
		return Event{}, fromDriver(err)
	}
	return e, nil
}
