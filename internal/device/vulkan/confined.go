package vulkan

import (
	"sync"
	"time"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// This file joins a kernel to package confine, which says which tests a launch needs. strays.go collects what they find.

// compileTime is about what a small kernel's shader costs on NVIDIA's driver.
const compileTime = 10 * time.Millisecond

// form is a kernel with the tests that some launches need.
type form struct {
	*spirv.Kernel
	number int // among the kernel's forms
}

// confiner holds the forms of a kernel.
type confiner struct {
	mu       sync.Mutex
	analysis *confine.Kernel // made at the first launch
	forms    map[*confine.Confined]form
}

// choose returns the form of a kernel for a launch. isNew says that no launch with these facts has been proved lately.
func (c *confiner) choose(k *spirv.Kernel, facts *confine.Launch) (_ form, isNew bool, err error) {
	defer pass.Catch(&err)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.analysis == nil {
		c.analysis, c.forms = k.Analyse(), map[*confine.Confined]form{}
	}
	confined := c.analysis.Known(facts)
	if confined == nil {
		confined, isNew = c.analysis.ForNew(facts, compileTime), true
	}
	if _, known := c.forms[confined]; !known {
		c.forms[confined] = form{k.With(confined), len(c.forms)}
	}
	return c.forms[confined], isNew, nil
}

// newLaunch is one whose facts were new. Package confine wants to know how long it takes.
type newLaunch struct {
	analysis *confine.Kernel
	items    uint64
}

// confine gives the launch a form that keeps it inside its objects, and the further inputs that this takes.
func (l *launch) confine(b *batch) error {
	w := b.nextWatch()
	l.Describe(&w.facts, l.k.params, l.k.d.target.SubgroupSize)
	chosen, isNew, err := l.k.confiner.choose(l.k.Kernel, &w.facts)
	if err != nil {
		return core.Errorf(core.OutOfResources, "%w", err)
	}
	if isNew {
		b.newLaunches = append(b.newLaunches, newLaunch{l.k.confiner.analysis, w.facts.Items()})
	}
	l.form = chosen
	if l.form.Sites() == 0 {
		return nil
	}
	if err := b.watch(l, w); err != nil {
		return core.Errorf(core.OutOfResources, "allocating memory for the checks: %w", err)
	}
	w.extras = l.form.Confined.AppendExtras(w.extras[:0], &w.facts, w.table)
	l.watch, l.MayStray = w, true
	return nil
}

// timeNewLaunches is for a batch that has just ended. Each launch is taken to have had an equal share of its time.
func (b *batch) timeNewLaunches() {
	for _, l := range b.newLaunches {
		l.analysis.Ran(l.items, time.Duration(core.Now()-b.began)/time.Duration(max(b.launches, 1)))
	}
}
