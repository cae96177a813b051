package cpu

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/ir/opt"
)

const (
	// stintTime is about how long one code is timed before the next has its turn.
	stintTime = 100 * time.Microsecond
	maxRounds = 15
	// A rival is out when it has been this much slower in each of two rounds or more.
	clearLoss = 1.2
	// A rival must be this much faster to win, or noise would choose.
	winningRatio = 0.96
)

// trial finds the fastest of several codes for one variant, on real work. They
// give the same results, so each thread lets them take neighbouring units in
// turn. A round compares each with the incumbent; medians of rounds decide.
type trial struct {
	layout                // that suits all the codes
	codes  []*machineCode // the incumbent first
	winner atomic.Pointer[machineCode]
	out    atomic.Uint32 // a bit for each code that has lost

	mu     sync.Mutex
	ratios [][]float64 // by code: its time over the incumbent's, in each round
}

// round is a thread's progress through the codes of a trial.
type round struct {
	trial     *trial
	number    int
	turn      int
	warm      bool      // the code whose turn it is has run, so what is timed gains from its prefetches and not from another's
	unitTimes []float64 // by code, in nanoseconds
}

func newTrial(incumbent *machineCode, rivals []*machineCode) *trial {
	t := &trial{codes: append([]*machineCode{incumbent}, rivals...), ratios: make([][]float64, 1+len(rivals))}
	t.order = incumbent.order
	for _, code := range t.codes {
		t.scratch, t.stackSize = max(t.scratch, code.scratch), max(t.stackSize, code.stackSize)
		for d, step := range code.step {
			t.step[d] = max(t.step[d], step) // a multiple of each, as all are powers of two
		}
	}
	return t
}

// run does a range of units with the codes whose turn it is.
func (t *trial) run(r *round, first, stop uint64, do func(code *machineCode, first, stop uint64) error) error {
	if r.trial != t {
		*r = round{trial: t, unitTimes: make([]float64, len(t.codes))}
	}
	for first < stop {
		if winner := t.winner.Load(); winner != nil {
			return do(winner, first, stop)
		}
		// Going first may help or harm, so the order turns.
		if i := (r.turn + r.number) % len(t.codes); t.out.Load()>>i&1 == 0 {
			units := uint64(1)
			if r.unitTimes[0] > 0 {
				units = min(max(uint64(float64(stintTime)/r.unitTimes[0]), 1), stop-first)
			}
			if !r.warm {
				units = (units + 1) / 2
			}
			start := time.Now()
			if err := do(t.codes[i], first, first+units); err != nil {
				return err
			}
			took := max(time.Since(start), 1)
			if first, r.warm = first+units, !r.warm; r.warm {
				continue
			}
			r.unitTimes[i] = float64(took) / float64(units)
		}
		if r.turn++; r.turn == len(t.codes) {
			if r.number > 0 { // the first is cold, and only sizes the stints
				t.record(r.unitTimes)
			}
			r.turn, r.number = 0, r.number+1
		}
	}
	return nil
}

// record takes the times of a round, and names the winner when it can.
func (t *trial) record(unitTimes []float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	best, bestRatio, undecided := t.codes[0], winningRatio, false
	for i := 1; i < len(t.codes); i++ {
		if t.out.Load()>>i&1 != 0 {
			continue
		}
		ratios := append(t.ratios[i], unitTimes[i]/unitTimes[0])
		slices.Sort(ratios)
		t.ratios[i] = ratios
		if len(ratios) > 1 && ratios[0] > clearLoss {
			t.out.Or(1 << i)
			continue
		}
		undecided = undecided || len(ratios) < maxRounds
		if median := ratios[len(ratios)/2]; median < bestRatio {
			best, bestRatio = t.codes[i], median
		}
	}
	if !undecided {
		t.winner.CompareAndSwap(nil, best)
	}
}

func (t *trial) report(kernel string) {
	if !opt.Debugging("trials") {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	text := fmt.Sprintf("%s: %s wins;", kernel, t.winner.Load().strategy)
	for i, ratios := range t.ratios {
		if len(ratios) > 0 {
			text += fmt.Sprintf(" %s %.2f", t.codes[i].strategy, ratios[len(ratios)/2])
		}
	}
	fmt.Fprintln(os.Stderr, text)
}
