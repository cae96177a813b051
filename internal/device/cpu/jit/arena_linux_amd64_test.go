package jit

import (
	"bytes"
	"encoding/binary"
	"os"
	"runtime"
	"testing"

	"github.com/trefoil/trefoil/internal/runtime/hostmem"
	"github.com/trefoil/trefoil/internal/runtime/spans"
)

func countMappings(t *testing.T) int {
	text, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Count(text, []byte("\n"))
}

func TestScatteredCodeRunsAndTakesNoMoreMappings(t *testing.T) {
	const pieces = 1000
	memory, err := hostmem.Alloc(4096)
	if err != nil {
		t.Fatal(err)
	}
	defer memory.Free()
	result := hostmem.Address(memory.Bytes)
	for _, isShared := range []bool{false, true} {
		a, err := newArena(pieces*os.Getpagesize(), isShared)
		if err != nil {
			t.Fatal(err)
		}
		before := countMappings(t)
		var loaded []*spans.Span[*arena]
		for i := range uint32(pieces) {
			code := append(binary.LittleEndian.AppendUint32([]byte{0xc7, 0x07}, i), 0xc3) // mov dword [rdi], i; ret
			s := a.take(len(code))
			if err := a.edit(pagesOf(s), func(view []byte) { copy(view, code) }); err != nil {
				t.Fatal(err)
			}
			loaded = append(loaded, s)
		}
		if a.take(1) != nil {
			t.Error("a full arena lent more")
		}
		for i := 0; i < pieces; i += 2 {
			freed := pagesOf(loaded[i])
			a.release(loaded[i])
			if freed[0] != 0 {
				t.Fatalf("shared %v: the page of piece %d was not discarded", isShared, i)
			}
			kept := Code{memory: pagesOf(loaded[i+1])}
			kept.Call(0, result+4096, result, Mode{})
			if got := binary.LittleEndian.Uint32(memory.Bytes); got != uint32(i+1) {
				t.Fatalf("shared %v: piece %d stored %d", isShared, i+1, got)
			}
		}
		if more := countMappings(t) - before; more > 20 { // Go's heap may grow
			t.Errorf("shared %v: there are %d more mappings", isShared, more)
		}
	}
}

func TestOnlyCodeThatIsKeptForeverOutlivesItsOwner(t *testing.T) {
	const ret = 0xc3
	load := func(keep bool) []byte {
		code, err := Load([]byte{ret})
		if err != nil {
			t.Fatal(err)
		}
		if keep {
			code.KeepForever()
		}
		return code.memory
	}
	kept := load(true)
	for range 3 { // each of these is discarded no sooner than the first would have been
		for dropped := load(false); dropped[0] == ret; {
			runtime.GC()
		}
	}
	if kept[0] != ret {
		t.Error("the code that was to be kept has been discarded")
	}
}
