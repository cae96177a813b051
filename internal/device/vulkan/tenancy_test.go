package vulkan

import (
	"runtime"
	"testing"
)

func TestASecondOwnerWaitsForTheLaunchesThatDoNotClear(t *testing.T) {
	d := &device{}
	newBatch := func() *batch { return &batch{stream: &stream{d: d}} }
	open := newBatch()
	if open.followsOthers(1) {
		t.Fatal("the only owner's launch clears")
	}
	second := make(chan bool)
	go func() { second <- newBatch().followsOthers(2) }()
	// Once the second owner waits, the first one's new batches clear.
	for b := newBatch(); !b.followsOthers(1); b = newBatch() {
		b.admitOthers()
		runtime.Gosched()
	}
	if open.followsOthers(1) {
		t.Error("the second owner was let in before the first one's batch had ended")
	}
	open.admitOthers()
	if !<-second || !newBatch().followsOthers(1) {
		t.Error("a launch on a shared device does not clear")
	}
}
