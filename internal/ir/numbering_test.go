package ir

import (
	"strings"
	"testing"
)

func TestStoredOperationsKeepTheirNumbers(t *testing.T) {
	const version1 = "nop const undef arg slotaddr globaladdr workitem printfbuffer block if loop else end param result break continue " +
		"return unreachable call add sub mul mulhis mulhiu divs divu rems remu and or xor shl shrs shru rotl mins minu maxs maxu abs clz ctz " +
		"popcount fadd fsub fmul fdiv fneg fabs fma sqrt rsqrt fmin fmax floor ceil ftrunc rint eq ne lts les ltu leu feq fne flt fle select " +
		"trunc zext sext fconvert stof utof ftos ftou bitcast halftofloat floattohalf ptrcast ptrtoint inttoptr splat build extract " +
		"ptradd inspace load store atomic fence barrier subgroupbarrier subgroupshuffle imagedata samplerbits makesampler"
	for number, name := range strings.Fields(version1) {
		if got := storedOps.values[number].String(); got != name {
			t.Errorf("stored number %d was %s, and is now %s", number, name, got)
		}
	}
}

func TestAllThatAFrontEndMakesCanBeStored(t *testing.T) {
	for op := range numOps {
		isAddedLater := op.IsVectorised() || op == OpCheck || op == OpStray
		if isStored := storedOps.numbers[op] != 0; isStored == isAddedLater {
			t.Errorf("%s: has a stored number %v, is made only by later passes %v", op, isStored, isAddedLater)
		}
	}
	if len(storedQueries.values) != int(numQueries) || len(storedAtomics.values) != int(numAtomicKinds) || len(storedScalars.values) != int(numScalarTypes) {
		t.Error("a query, a kind of atomic or a type has no stored number")
	}
}
