package cpu

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestLeavingACoreKeepsTheAffinity(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		t.Fatal(err)
	}
	const tries = 100 // the system may move the thread too
	moves := 0
	for range tries {
		core := currentCore()
		if leaveCore(core); currentCore() != core {
			moves++
		}
	}
	if err := unix.SchedGetaffinity(0, &after); err != nil || after != before {
		t.Errorf("the affinity went from %v to %v: %v", before, after, err)
	}
	if before.Count() > 1 && moves < tries/2 {
		t.Errorf("the thread moved %d times of %d", moves, tries)
	}
}
