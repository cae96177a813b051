package straygen

import (
	"strings"
	"testing"
)

func TestSeedDecidesTheCase(t *testing.T) {
	for seed := range uint64(30) {
		if c, again := Generate(seed).String(), Generate(seed).String(); c != again {
			t.Fatalf("seed %d gives two cases:\n%s\n%s", seed, c, again)
		}
	}
}

// Kernels with no one right result are discarded, which must not leave a feature out altogether.
func TestKernelsCoverTheLanguage(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(300) {
		all.WriteString(Generate(seed).String())
	}
	for _, feature := range []string{
		"break;", "continue;", "return;", "return h;", "do {", "for (;;", ">>=", "barrier(", "noinline", "private[]", "same", "(ulong)m",
		"generic ", "local int", "private int", "constant int", "Record n", "three_", "float", "vload3", "vstore4", "atomic_add", "] += ",
		"get_group_id(2)", "read-only", ": 0 bytes", "launch 2",
	} {
		if !strings.Contains(all.String(), feature) {
			t.Errorf("no kernel has %s", feature)
		}
	}
}
