package cpu

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/ir/pass"
)

const (
	// stintTime is about how long one code is timed before the next has its turn.
	stintTime = 100 * time.Microsecond
	// longStint needs no warming up, and is too long to repeat often.
	longStint = time.Millisecond

	// The rounds after which the medians decide, and after which a rival that seldom wins is out.
	maxRounds, maxLongRounds, roundsOfGrace = 15, 3, 5
	// A code is out when it has been this much slower in each of two rounds or more, or in one long one.
	clearLoss, clearLongLoss = 1.2, 1.5
	// A rival must be this much faster to win, or noise would choose.
	winningRatio = 0.96
)

// trial finds the fastest of several codes for one variant, on real work. They
// give the same results, so each thread lets them take neighbouring units in
// turn. A round compares each with the leader; medians of rounds decide.
type trial struct {
	layout                // that suits all the codes
	codes  []*machineCode // the incumbent first
	winner atomic.Pointer[machineCode]
	out    atomic.Uint32 // a bit for each code that has lost

	mu     sync.Mutex
	leader int
	rounds [][]float64 // the time of a unit, by code; 0 once it is out
}

// round is a thread's progress through the codes of a trial.
type round struct {
	trial     *trial
	number    int
	turn      int
	warm      bool      // the code whose turn it is has run, so what is timed gains from its prefetches and not from another's
	short     bool      // some stint was not long
	units     uint64    // in a stint
	unitTimes []float64 // by code, in nanoseconds
}

func newTrial(incumbent *machineCode, rivals []*machineCode) *trial {
	t := &trial{codes: append([]*machineCode{incumbent}, rivals...)}
	t.order, t.dims = incumbent.order, incumbent.dims
	for _, code := range t.codes {
		t.scratch, t.stackSize, t.grain = max(t.scratch, code.scratch), max(t.stackSize, code.stackSize), max(t.grain, code.grain)
		for d, step := range code.step {
			t.step[d] = max(t.step[d], step) // a multiple of each, as all are powers of two
		}
	}
	return t
}

// run does a range of units with the codes whose turn it is.
func (t *trial) run(r *round, first, stop uint64, do func(code *machineCode, first, stop uint64) error) error {
	if r.trial != t {
		*r = round{trial: t, units: 1, unitTimes: make([]float64, len(t.codes))}
	}
	for first < stop {
		if winner := t.winner.Load(); winner != nil {
			return do(winner, first, stop)
		}
		// Going first may help or harm, so the order turns.
		if i := (r.turn + r.number) % len(t.codes); t.isIn(i) {
			units := r.units
			if !r.warm {
				units = (units + 1) / 2
			}
			units = min(units, stop-first)
			start := time.Now()
			if err := do(t.codes[i], first, first+units); err != nil {
				return err
			}
			took := max(time.Since(start), 1)
			if first, r.warm = first+units, !r.warm && took < longStint; r.warm {
				continue
			}
			r.unitTimes[i], r.short = float64(took)/float64(units), r.short || took < longStint
		}
		if r.turn++; r.turn == len(t.codes) {
			if r.number > 0 || !r.short { // else it is cold, and only sizes the stints
				t.record(r.unitTimes, !r.short)
			}
			r.units = max(uint64(float64(stintTime)/slices.Max(r.unitTimes)), 1)
			r.turn, r.number, r.short, r.unitTimes = 0, r.number+1, false, make([]float64, len(t.codes))
		}
	}
	return nil
}

func (t *trial) isIn(code int) bool { return t.out.Load()>>code&1 == 0 }

// ratios returns a code's times over another's, from the least.
func (t *trial) ratios(code, other int) (ratios []float64) {
	for _, times := range t.rounds {
		if times[code] > 0 && times[other] > 0 {
			ratios = append(ratios, times[code]/times[other])
		}
	}
	slices.Sort(ratios)
	return ratios
}

// record takes the times of a round, and names the winner when it can.
func (t *trial) record(unitTimes []float64, long bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rounds = append(t.rounds, unitTimes)
	rounds := len(t.rounds)
	loses := func(code, other int) bool {
		least := t.ratios(code, other)[0]
		return rounds > 1 && least > clearLoss || long && least > clearLongLoss
	}
	for i := range t.codes {
		if t.isIn(i) && loses(t.leader, i) {
			t.leader = i
		}
	}
	best, bestRatio, rivals := t.leader, winningRatio, 0
	for i := range t.codes {
		if i == t.leader || !t.isIn(i) {
			continue
		}
		ratios := t.ratios(i, t.leader)
		if loses(i, t.leader) || rounds >= roundsOfGrace && ratios[rounds/4] > winningRatio {
			t.out.Or(1 << i)
			continue
		}
		if rivals++; ratios[rounds/2] < bestRatio {
			best, bestRatio = i, ratios[rounds/2]
		}
	}
	if rivals == 0 || rounds >= maxRounds || long && rounds >= maxLongRounds {
		t.winner.CompareAndSwap(nil, t.codes[best])
	}
}

func (t *trial) report(kernel string) {
	if !pass.Debugging("trials") {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	text := fmt.Sprintf("%s: %s wins;", kernel, t.winner.Load().strategy)
	for i := 1; i < len(t.codes); i++ {
		if ratios := t.ratios(i, 0); len(ratios) > 0 {
			text += fmt.Sprintf(" %s %.2f", t.codes[i].strategy, ratios[len(ratios)/2])
		}
	}
	fmt.Fprintln(os.Stderr, text)
}
