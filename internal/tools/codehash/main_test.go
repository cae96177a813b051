package main

import (
	"strings"
	"testing"
)

func hashes(t *testing.T, body string) string {
	var out strings.Builder
	p := program{name: "k.cl", source: "kernel void k(global int *a) {" + body + "}"}
	if err := p.printHashes(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOnlyOtherCodeChangesTheHash(t *testing.T) {
	first := hashes(t, "a[get_global_id(0)] += 3;")
	if same := hashes(t, "size_t i = get_global_id(0);\n a[i] += 3;"); same != first {
		t.Errorf("the same code has two hashes:\n%s%s", first, same)
	}
	if hashes(t, "a[get_global_id(0)] *= 3;") == first {
		t.Error("other code has the same hash")
	}
}
