package tune

import (
	"slices"
	"testing"
)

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
		trial, rounds := newTrial(nil, &Code{}, []*Code{{}, {}}), 0
		for ; trial.winner.Load() == nil && rounds <= maxRounds; rounds++ {
			trial.record(test.times(rounds), test.long)
		}
		if winner := slices.Index(trial.Codes, trial.winner.Load()); winner != test.winner || rounds != test.rounds {
			t.Errorf("%s: code %d won after %d rounds, want %d after %d", name, winner, rounds, test.winner, test.rounds)
		}
	}
}
