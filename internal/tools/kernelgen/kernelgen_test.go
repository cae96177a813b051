package kernelgen

import (
	"encoding/binary"
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestSeedDecidesTheCase(t *testing.T) {
	for seed := range uint64(50) {
		c := Generate(seed, Lax).Case()
		again, err := Parse(Generate(seed, Lax).Case().String())
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(c, again) || !reflect.DeepEqual(c.Data(), again.Data()) {
			t.Fatalf("seed %d gives two cases:\n%s\n%s", seed, c, again)
		}
	}
}

func TestKernelsCoverTheLanguage(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(400) {
		all.WriteString(Generate(seed, Lax).Case().String())
	}
	for _, feature := range []string{
		"break;", "continue;", "return;", "goto", "switch", "do {", "barrier(", "local float", "noinline", "union",
		"double", "uchar4", "atomic_min", "vload3", "vstore", "*pointer", "order[gid]", `"Offset"`, `"Local":[8,8]`,
		"twin[gid]", "work_group_", "goto again", "FP_CONTRACT ON", `"Relaxed"`, "else if", "turned(&", "divisor(x", "_overflow", "vstore_half_rtp",
	} {
		if !strings.Contains(all.String(), feature) {
			t.Errorf("no kernel has %s", feature)
		}
	}
}

func TestPortableGroupsAreUniform(t *testing.T) {
	for seed := range uint64(200) {
		c := Generate(seed, Portable).Case()
		for d, size := range c.Local {
			if c.Global[d]%size != 0 {
				t.Errorf("seed %d: global size %d, local size %d", seed, c.Global, c.Local)
			}
		}
	}
}

func TestShrinkKeepsOnlyWhatMatters(t *testing.T) {
	const culprit = "atomic_inc(&tickets[0])"
	for seed := uint64(0); ; seed++ {
		k := Generate(seed, Lax)
		if !strings.Contains(k.Case().Source, culprit) || k.fixedLocalSize || k.launch.Local == nil {
			continue
		}
		c := k.Shrink(func(c Case) bool { return strings.Contains(c.Source, culprit) })
		if !strings.Contains(c.Source, culprit) || strings.Count(c.Source, "\n") > 20 || product(c.Global) != 1 {
			t.Errorf("seed %d shrinks to:\n%s", seed, c)
		}
		return
	}
}

func TestAFailedClaimIsAnErrorEvenIfBothAgree(t *testing.T) {
	c, failed := Case{Args: []Arg{{Kind: Claims, Scalar: "uint"}}}, [][]byte{{0, 0, 0, 0, 7, 0, 0, 0}}
	if err := c.Compare(failed, failed); err == nil || !strings.Contains(err.Error(), "line 7") {
		t.Errorf("got %v", err)
	}
}

func TestCompareForgivesOnlyNaNPayloads(t *testing.T) {
	nan, minusZero := math.Float32bits(float32(math.NaN())), uint32(1<<31)
	for _, c := range []struct {
		scalar    string
		got, want uint32
		same      bool
	}{
		{"float", nan, nan | minusZero | 1, true},
		{"uint", nan, nan | 1, false},
		{"float", nan, 0, false},
		{"float", 0, nan, false},
		{"float", 0, minusZero, false},
		{"uchar", 7, 7, true},
		{"uchar", 7, 7 | minusZero, false},
	} {
		data := func(bits uint32) [][]byte { return [][]byte{binary.LittleEndian.AppendUint32(nil, bits)} }
		err := Case{Args: []Arg{{Name: "x", Scalar: c.scalar}}}.Compare(data(c.got), data(c.want))
		if (err == nil) != c.same {
			t.Errorf("%s %#x and %#x: %v", c.scalar, c.got, c.want, err)
		}
	}
}
