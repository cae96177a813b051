package cpu

import (
	"sync"
	"time"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// This file joins a kernel to package confine, which says which tests a launch needs.

// confiner holds the forms of a kernel that have tests. Each is a kernel like any other, with further arguments.
type confiner struct {
	mu       sync.Mutex
	analysis *confine.Kernel // made at the first launch
	traced   *confine.Traced // in checked mode
	forms    map[*confine.Confined]*kernel
}

// compileTime is about what a small kernel's machine code costs.
const compileTime = 2 * time.Millisecond

// confinement is the part of a launch that is about its strays.
type confinement struct {
	*confine.Confined
	facts      confine.Launch
	table      confine.Table
	tableBytes []byte
	extras     []uint64
	isNew      bool // no launch with these facts has been proved lately

	// These are for checked mode. The ledger is all zero between launches, and so mostly has no pages.
	watchdog *watchdog
	ledger   hostmem.Block

	mu      sync.Mutex
	records []confine.Record
}

// confine returns the form of a kernel that keeps the launch inside its objects, and adds the arguments that this takes.
func (l *launch) confine(k *kernel) (*kernel, error) {
	c := &l.confinement
	l.Describe(&c.facts, k.Kernel.Params, k.program.device.InstructionSet.lanes())
	form, err := k.confiner.choose(k, l)
	if err != nil {
		return nil, err
	}
	if k.confiner.traced != nil {
		if err := c.lendLedger(); err != nil {
			return nil, err
		}
		c.watchdog = startWatchdog(&l.Cancelled)
	}
	if c.NeedsTable {
		globals := k.globalAddresses()
		param := func(i int) uint64 { return addressOf(&l.Args[i]) }
		c.table = c.NewTable(&c.facts, param, func(i int) uint64 { return globals[i] }, l.SharedMemory())
		c.tableBytes = c.table.AppendBytes(c.tableBytes[:0])
		c.table.Address = uint64(hostmem.Address(c.tableBytes))
	}
	c.extras = c.AppendExtras(c.extras[:0], &c.facts, c.table)
	for _, word := range c.extras {
		l.Args = append(l.Args, core.Arg{Word: word})
	}
	return form, nil
}

func (c *confinement) lendLedger() error {
	words := c.LedgerWords(&c.facts)
	if err := reserve(&c.ledger, 4*int64(words)); err != nil {
		return core.Errorf(core.OutOfHostMemory, "cannot allocate %d bytes for checked mode", 4*words)
	}
	start := unsafe.Pointer(unsafe.SliceData(c.ledger.Bytes))
	c.facts.Ledger = confine.Ledger{Address: uint64(uintptr(start)), Words: unsafe.Slice((*uint32)(start), words)}
	return nil
}

func (f *confiner) choose(k *kernel, l *launch) (_ *kernel, err error) {
	defer pass.Catch(&err)
	f.mu.Lock()
	defer f.mu.Unlock()
	c := &l.confinement
	if f.analysis != nil {
		c.Confined = f.analysis.Known(&c.facts)
	}
	c.isNew = c.Confined == nil
	if !c.isNew && f.forms[c.Confined] != nil {
		return f.forms[c.Confined], nil
	}
	start := core.Now()
	switch {
	case f.analysis != nil:
	case f.traced != nil:
		f.analysis = f.traced.Analyse(k.module)
	default:
		f.analysis = confine.Analyse(k.module, k.index)
	}
	c.Confined = f.analysis.ForNew(&c.facts, compileTime)
	if f.forms[c.Confined] == nil {
		f.forms[c.Confined] = k.formOf(c.Confined)
		l.Compiling += core.Now() - start
	}
	return f.forms[c.Confined], nil
}

func (k *kernel) formOf(c *confine.Confined) *kernel {
	m := c.Module
	if m.Funcs[k.index] == k.Func { // all is proved
		return k
	}
	if k.program.device.InstructionSet == Interpreter {
		m = pass.Table{{Name: "expand", Run: pass.Simple(confine.Expand)}}.OnKernel(m, k.index)
	}
	return k.program.newKernel(m, k.index)
}

func (l *launch) items() uint64 { return l.Global[0] * l.Global[1] * l.Global[2] }

// collectStrays empties a thread's records into the launch's, after machine code has run in groups of a size.
func (l *launch) collectStrays(t *thread) {
	if t.header().HasStrays == 0 {
		return
	}
	t.header().HasStrays = 0
	k := l.kernel
	records := unsafe.Slice((*abi.Stray)(unsafe.Pointer(&t.workspace.Bytes[t.scratch+k.args.Strays])), k.Kernel.Sites)
	for site, s := range records {
		if s.IsSet != 0 {
			l.noteStray(confine.Record{Site: site, Index: s.Index, Object: s.Object, WorkItem: s.GlobalID(t.header(), k.Flat)})
		}
	}
	clear(records)
}

// noteStray keeps, for each site and object, the stray of the work-item with the least id.
func (c *confinement) noteStray(r confine.Record) {
	c.watchdog.noteMistake()
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.records {
		if old := &c.records[i]; old.Site == r.Site && old.Object == r.Object {
			if r.IsBefore(old) {
				*old = r
			}
			return
		}
	}
	c.records = append(c.records, r)
}

// finish returns the strays, and forgets all that the launch has lent.
func (c *confinement) finish() (strays []confine.Stray) {
	if len(c.records) > 0 {
		strays = c.Strays(c.records, &c.facts, c.table)
		c.ledger.Free()
	}
	clear(c.facts.Args)
	c.watchdog.stop()
	c.Confined, c.table, c.records, c.watchdog = nil, confine.Table{}, nil, nil
	return strays
}
