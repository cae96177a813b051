package tune

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"
)

const (
	// stintTime is about how long one code is timed before the next is.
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

// Trial finds the fastest of several codes for one kind of launch, on real work. They give the same results,
// so a thread may run any of a launch's units with any code. In a round, it times each code on a stint of
// neighbouring units, which are likely to be alike. Clear losers drop out, and the medians of the rounds decide.
type Trial struct {
	Codes  []*Code // the incumbent first
	host   Host
	winner atomic.Pointer[Code]
	out    atomic.Uint32 // a bit for each code that has lost

	mu     sync.Mutex
	leader int         // the code that the others are compared with
	rounds [][]float64 // the time of a unit, by code; 0 once it is out
}

// Round is one thread's progress through the codes of a trial, which it keeps between launches. The zero value is ready.
type Round struct {
	trial     weak.Pointer[Trial] // so that a thread keeps no released program alive
	number    int
	stints    int       // that are over, in this round
	warm      bool      // the next code has just run, so what is timed gains from its prefetches and not from another's
	short     bool      // some stint was not long
	units     uint64    // in a stint
	unitTimes []float64 // by code, in nanoseconds
}

func newTrial(host Host, incumbent *Code, rivals []*Code) *Trial {
	return &Trial{Codes: append([]*Code{incumbent}, rivals...), host: host}
}

// Run divides the units from first up to stop among the codes, and calls do for each range, in order.
func (t *Trial) Run(r *Round, first, stop uint64, do func(code *Code, first, stop uint64) error) error {
	if r.trial.Value() != t {
		*r = Round{trial: weak.Make(t), units: 1, unitTimes: make([]float64, len(t.Codes))}
	}
	for first < stop {
		if winner := t.winner.Load(); winner != nil {
			return do(winner, first, stop)
		}
		// Going first may help or harm, so each round begins with another code.
		if i := (r.stints + r.number) % len(t.Codes); t.isIn(i) {
			units := r.units
			if !r.warm {
				units = (units + 1) / 2
			}
			units = min(units, stop-first)
			start := t.host.Now()
			if err := do(t.Codes[i], first, first+units); err != nil {
				return err
			}
			took := max(t.host.Now()-start, 1)
			first += units
			r.warm = !r.warm && took < longStint
			if r.warm { // that was only the warming up
				continue
			}
			r.unitTimes[i], r.short = float64(took)/float64(units), r.short || took < longStint
		}
		r.stints++
		if r.stints == len(t.Codes) {
			if r.number > 0 || !r.short { // else the caches were cold, and the round only sizes the stints
				t.record(r.unitTimes, !r.short)
			}
			r.units = max(uint64(float64(stintTime)/slices.Max(r.unitTimes)), 1)
			r.stints, r.number, r.short, r.unitTimes = 0, r.number+1, false, make([]float64, len(t.Codes))
		}
	}
	return nil
}

func (t *Trial) isIn(code int) bool { return t.out.Load()>>code&1 == 0 }

// ratios returns a code's time over another's in each round, from the least.
func (t *Trial) ratios(code, other int) (ratios []float64) {
	for _, times := range t.rounds {
		if times[code] > 0 && times[other] > 0 {
			ratios = append(ratios, times[code]/times[other])
		}
	}
	slices.Sort(ratios)
	return ratios
}

// record takes the times of a round, and names the winner when it can.
func (t *Trial) record(unitTimes []float64, long bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rounds = append(t.rounds, unitTimes)
	rounds := len(t.rounds)
	loses := func(code, other int) bool {
		least := t.ratios(code, other)[0]
		return rounds > 1 && least > clearLoss || long && least > clearLongLoss
	}
	for i := range t.Codes {
		if t.isIn(i) && loses(t.leader, i) {
			t.leader = i
		}
	}
	best, bestRatio, rivals := t.leader, winningRatio, 0
	for i := range t.Codes {
		if i == t.leader || !t.isIn(i) {
			continue
		}
		ratios := t.ratios(i, t.leader)
		if loses(i, t.leader) || rounds >= roundsOfGrace && ratios[rounds/4] > winningRatio {
			t.out.Or(1 << i)
			continue
		}
		rivals++
		if median := ratios[rounds/2]; median < bestRatio {
			best, bestRatio = i, median
		}
	}
	if rivals == 0 || rounds >= maxRounds || long && rounds >= maxLongRounds {
		t.winner.CompareAndSwap(nil, t.Codes[best])
	}
}

// Verdict names the winner of a trial that has ended, and gives each rival's median time over the incumbent's.
func (t *Trial) Verdict() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := fmt.Sprintf("%s wins;", t.winner.Load().variant.Strategy)
	for i := 1; i < len(t.Codes); i++ {
		if ratios := t.ratios(i, 0); len(ratios) > 0 {
			text += fmt.Sprintf(" %s %.2f", t.Codes[i].variant.Strategy, ratios[len(ratios)/2])
		}
	}
	return text
}
