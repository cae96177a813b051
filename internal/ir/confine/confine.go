// Package confine keeps each access of a kernel inside the object that its pointer came from.
//
// It takes a kernel that opt.Prepare has readied with KeepsStrays, and the facts of a launch. It returns a
// kernel that computes the same, except that an access outside its object, a stray, does not happen:
// a read gives zero, a write is dropped, and the device is told. It knows no device.
//
// Most accesses need no test, since the launch's sizes and arguments prove that they stay inside.
// With 1024 work-items, n = 1000, and buffers of 1000 elements, only the table's index is tested here:
//
//	if (i < n)                             if (i < n)
//	    out[i] = table[in[i]];      =>         out[i] = load.checked table[in[i]] (check in[i] table_length)
//
//	objects.go     what a pointer can point into, and origins.go which of those each may
//	sites.go       the places that need a proof or a test
//	prove.go       decides, for a launch, how each is tested
//	brief.go       spares launches that are shorter than their proofs
//	instrument.go  writes the tests, with extents.go, lookup.go for pointers of unknown origin, and extras.go
//	expand.go      makes branches of them, for a device that does not know checked accesses
//	report.go      puts a stray into words
//	trace.go       lends all this to package check, which adds tests of its own, and ledger.go counts their failures
package confine

import (
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Launch is what a run of the kernel is given.
type Launch struct {
	Dims                  int
	Global, Local, Offset [3]uint64
	SubgroupSize          int
	Args                  []Arg
	Ledger                Ledger // in checked mode: see LedgerWords
}

// Arg is an argument. The parameter's kind says which fields count.
type Arg struct {
	Word  uint64 // a value of up to 8 bytes
	Bytes []byte // a longer one
	// A pointer is Before bytes into an object of Size bytes. A null one has no size.
	Before, Size uint64
	IsReadOnly   bool
	Extents      [ir.AxisWrites]int32 // of an image

	// Only checked mode needs these. Start is the low bits of the object's address.
	IsWriteOnly bool
	Start       uint64
}

// Kernel is a kernel with what has been found about it. Several goroutines may use it at once.
type Kernel struct {
	*survey

	mu      sync.Mutex
	prover  *prover
	current *Confined // has all the tests that any launch so far has needed
	changes int       // of current
	general *Confined
	recent  [][]uint64 // the facts of launches for which current will do, the latest first
	facts   []uint64
	costs   proofCosts
}

const (
	// maxChanges bounds how often a kernel is compiled again because a launch needs more tests.
	maxChanges = 8
	// keptLaunches is how many different launches may take turns, and none be proved twice.
	keptLaunches = 8
)

// Analyse studies a kernel of a prepared module. Like all passes, it and the methods of Kernel panic if they fail: see pass.Catch.
func Analyse(m *ir.Module, kernel int) *Kernel { return analyse(m, kernel, nil) }

func analyse(m *ir.Module, kernel int, traced *Traced) *Kernel {
	k := &Kernel{}
	pass.Stage("survey", m.Funcs[kernel], func() {
		k.survey = newSurvey(m, m.Reach(kernel), traced)
		k.prover = newProver(k.survey)
	})
	return k
}

// For returns a form of the kernel that confines a launch. Launches mostly get the same one, so a device can keep its code.
func (k *Kernel) For(l *Launch) *Confined {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.forLaunch(l)
}

func (k *Kernel) forLaunch(l *Launch) *Confined {
	if k.isProved(l) {
		return k.current
	}
	var tests []test
	if k.current != nil {
		tests = k.current.tests
	}
	pass.Stage("prove", k.module.Funcs[k.kernel], func() { tests = k.prover.prove(l, tests) })
	switch {
	case k.current != nil && slices.Equal(tests, k.current.tests):
	case k.changes == maxChanges:
		k.current = k.forAny()
	default:
		k.current = instrument(k.survey, slices.Clone(tests))
		k.changes, k.recent = k.changes+1, nil // a new test may not suit an old launch
	}
	k.remember()
	return k.current
}

// Known returns what For would, if that takes no proof; else nil.
func (k *Kernel) Known(l *Launch) *Confined {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.isProved(l) {
		return k.current
	}
	return nil
}

// ForAny returns a form of the kernel that confines every launch. It has more tests, but suits launches that are shorter than their proofs.
func (k *Kernel) ForAny() *Confined {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.forAny()
}

func (k *Kernel) forAny() *Confined {
	if k.general == nil {
		pass.Stage("prove", k.module.Funcs[k.kernel], func() { k.general = instrument(k.survey, slices.Clone(k.prover.prove(nil, nil))) })
	}
	return k.general
}

// isProved reports whether the current form is known to do for a launch, whose facts it leaves in k.facts.
func (k *Kernel) isProved(l *Launch) bool {
	if k.current != nil && k.current == k.general {
		return true
	}
	k.facts = k.prover.appendFacts(k.facts[:0], l)
	return slices.ContainsFunc(k.recent, func(old []uint64) bool { return slices.Equal(old, k.facts) })
}

func (k *Kernel) remember() {
	if len(k.recent) < keptLaunches {
		k.recent = append(k.recent, nil)
	}
	oldest := k.recent[len(k.recent)-1]
	copy(k.recent[1:], k.recent)
	k.recent[0], k.facts = k.facts, oldest
}

// Confined is a kernel with tests.
type Confined struct {
	// Module is prepared too, and its functions and globals have their old indices.
	// The kernel has further parameters, all integers, whose values AppendExtras gives.
	Module *ir.Module
	// NeedsTable says that the kernel has pointers of unknown origin, which it looks up in a Table.
	NeedsTable bool

	*survey
	tests   []test // by site
	extras  []extra
	reports []report // by ir.Inst.Site

	hasLedger bool
}
