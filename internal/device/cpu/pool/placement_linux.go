package pool

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// currentCore returns the number of the thread's core, plus one; or 0.
func currentCore() int32 {
	var number int32
	if _, _, failure := unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&number)), 0, 0); failure != 0 {
		return 0
	}
	return number + 1
}

// leaveCore moves the thread elsewhere if it is on a core. Linux may wake a thread beside
// the one that woke it, and leave both there for milliseconds while another core is idle.
// The move is made by narrowing the affinity for a moment. Under seccomp, as in most containers, the thread stays.
func leaveCore(core int32) {
	if core == 0 || currentCore() != core {
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed unix.CPUSet
	if hasCallFilter() || unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	others := allowed
	others.Clear(int(core - 1))
	if err := unix.SchedSetaffinity(0, &others); err == nil {
		_ = unix.SchedSetaffinity(0, &allowed) // it has just been allowed
	}
}

// hasCallFilter reports whether the thread may be under seccomp. Such a filter cannot be read,
// and one that is common among systemd's services kills a process that sets its affinity.
func hasCallFilter() bool {
	mode, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	return err != nil || mode != 0
}
