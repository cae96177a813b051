package confine

import "time"

// A proof takes some microseconds, which a stream of brief and ever different launches would feel.
// Once that has cost as much as a compile, such launches get the form that needs none.

// briefRatio is how many times as long as its proof a launch must run, to be worth one.
const briefRatio = 20

// proofCosts is what a kernel's proofs have taken, beside its launches.
type proofCosts struct {
	last, wasted time.Duration
	briefItems   uint64 // the largest launch that has been brief
}

// Items returns the number of work-items.
func (l *Launch) Items() uint64 { return l.Global[0] * l.Global[1] * l.Global[2] }

// ForNew chooses between For and ForAny, for a launch that is not Known. It is given about how long
// the device takes to compile a kernel. The device should then tell Ran how long the launch took.
func (k *Kernel) ForNew(l *Launch, compileTime time.Duration) *Confined {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.costs.wasted >= compileTime && l.Items() <= k.costs.briefItems {
		return k.forAny()
	}
	start, before := time.Now(), k.current
	if k.forLaunch(l) == before { // else the time includes writing the tests
		k.costs.last = time.Since(start)
	}
	return k.current
}

// Ran is told how long a launch took whose form came from ForNew.
func (k *Kernel) Ran(items uint64, took time.Duration) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if c := &k.costs; took < briefRatio*c.last {
		c.wasted, c.briefItems = c.wasted+c.last, max(c.briefItems, items)
	} else {
		c.briefItems = min(c.briefItems, items-1)
	}
}
