package cpu

import (
	"slices"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
)

func newTestTrial(count int) *trial {
	var codes []*machineCode
	for i := range count {
		codes = append(codes, &machineCode{layout: layout{scratch: int64(100 * i), step: [3]uint64{8 << i, 4 >> i, 1}}, strategy: abi.Strategy(i)})
	}
	return newTrial(codes[0], codes[1:])
}

func TestTrialChoosesByMedians(t *testing.T) {
	for name, test := range map[string]struct {
		times          func(round int) []float64
		winner, rounds int
		long           bool
	}{
		"clear losers end it early":    {func(int) []float64 { return []float64{10, 13, 90} }, 0, 2, false},
		"a tie changes nothing":        {func(int) []float64 { return []float64{100, 99, 101} }, 0, roundsOfGrace, false},
		"the fastest wins":             {func(int) []float64 { return []float64{100, 90, 85} }, 2, maxRounds, false},
		"a clear winner ends it early": {func(int) []float64 { return []float64{10, 8, 6} }, 2, 2, false},
		"one long round may do":        {func(int) []float64 { return []float64{20, 10, 40} }, 1, 1, true},
		"long rounds are few":          {func(int) []float64 { return []float64{11, 10, 40} }, 1, maxLongRounds, true},
		"interruptions are ignored": {func(round int) []float64 {
			return [][]float64{{10, 800, 11}, {10, 8, 11}, {900, 8, 11}, {10, 8, 11}}[round%4]
		}, 1, maxRounds, false},
	} {
		trial, rounds := newTestTrial(3), 0
		for ; trial.winner.Load() == nil && rounds <= maxRounds; rounds++ {
			trial.record(test.times(rounds), test.long)
		}
		if winner := slices.Index(trial.codes, trial.winner.Load()); winner != test.winner || rounds != test.rounds {
			t.Errorf("%s: code %d won after %d rounds, want %d after %d", name, winner, rounds, test.winner, test.rounds)
		}
	}
}

func TestTrialRunsEachUnitOnceAndTriesEachCode(t *testing.T) {
	trial, next, tried := newTestTrial(3), uint64(0), map[*machineCode]bool{}
	if want := (layout{scratch: 200, step: [3]uint64{32, 4, 1}}); trial.layout != want {
		t.Errorf("the layout is %v, want %v", trial.layout, want)
	}
	var r round
	for piece := uint64(1); piece < 100; piece++ {
		stop := next + piece
		err := trial.run(&r, next, stop, func(code *machineCode, first, end uint64) error {
			if first != next || end <= first {
				t.Fatalf("ran units %d to %d, after %d", first, end, next)
			}
			next, tried[code] = end, true
			return nil
		})
		if err != nil || next != stop {
			t.Fatalf("stopped at unit %d of %d, with %v", next, stop, err)
		}
	}
	if len(tried) != 3 || trial.winner.Load() == nil {
		t.Errorf("tried %d codes, and the winner is %v", len(tried), trial.winner.Load())
	}
}

func TestResultsHoldWhileStrategiesTakeTurns(t *testing.T) {
	const items = 1<<16 + 5 // enough for the first launch to be sampled
	b := newBench(t, Config{Steady: true, Trials: true}, `kernel void k(global int *out, int n) {
		int i = get_global_id(0), squares[8];
		for (int j = 0; j < n; j++) squares[j] = j * j;
		for (int j = 0; j < i % 8; j++) out[i] += squares[(i + j) % n];
	}`)
	out := b.ints(items)
	for launches := 1; launches <= 4; launches++ {
		b.start(items, out, 7)
		b.check(t, out, func(i int) (sum int) {
			for j := range i % 8 {
				sum += launches * ((i + j) % 7) * ((i + j) % 7)
			}
			return sum
		})
	}
}
