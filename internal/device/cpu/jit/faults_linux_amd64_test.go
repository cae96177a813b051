package jit

import (
	"runtime"
	"testing"
)

var nowhere *int

func TestGoKeepsItsOwnFaultsBeforeAnyCodeIsLoaded(t *testing.T) {
	ContainFaults()
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil dereference did not panic")
		}
	}()
	t.Log(*nowhere)
}
