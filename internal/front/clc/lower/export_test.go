package lower

import "testing"

// LimitNesting makes chains and lists flat from a lesser depth than usual, until the test ends.
func LimitNesting(t *testing.T, depth int) {
	t.Helper()
	usual := maxNested
	maxNested = depth
	t.Cleanup(func() { maxNested = usual })
}
