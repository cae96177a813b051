package pool

import (
	"runtime"
	"testing"
	"unsafe"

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
		leaveCore(core)
		if currentCore() != core {
			moves++
		}
	}
	if err := unix.SchedGetaffinity(0, &after); err != nil || after != before {
		t.Errorf("the affinity went from %v to %v: %v", before, after, err)
	}
	if before.Count() > 1 && !hasCallFilter() && moves < tries/2 {
		t.Errorf("the thread moved %d times of %d", moves, tries)
	}
}

func TestAThreadThatMayNotSetItsAffinityLives(t *testing.T) {
	runtime.LockOSThread() // for good, so that the filter ends with the test
	instructions := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_SCHED_SETAFFINITY, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_KILL_PROCESS},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	filter := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	if _, _, failure := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter))); failure != 0 {
		t.Fatal(failure)
	}
	if !hasCallFilter() {
		t.Error("the filter was not noticed")
	}
	for range 100 {
		leaveCore(currentCore())
	}
}
