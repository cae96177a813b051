package table

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTableAgreesWithMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[ab\x00]{0,4}`)
		entries := rapid.MapOf(word, word).Draw(t, "entries")
		table := Build(entries)
		keys := slices.Collect(table.Keys())
		if want := slices.Sorted(maps.Keys(entries)); !slices.Equal(keys, want) {
			t.Fatalf("keys are %q, want %q", keys, want)
		}
		for _, key := range append(keys, word.Draw(t, "other")) {
			if got := table.Lookup(key); got != entries[key] {
				t.Fatalf("Lookup(%q) = %q, want %q", key, got, entries[key])
			}
		}
	})
}
