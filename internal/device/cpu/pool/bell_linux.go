package pool

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// bell wakes sleeping workers. It is a futex, since Go's scheduler wakes one
// thread after another: that adds 170 µs to a launch on 16 cores.
type bell struct {
	rings    atomic.Uint32
	sleepers atomic.Int32
	ringer   atomic.Int32 // the core from which they were last woken
}

const futexWaitPrivate, futexWakePrivate = 128, 129

// ring wakes up to a number of sleepers. Workers that are spinning see the count of rings change.
func (b *bell) ring(wanted int) {
	b.rings.Add(1)
	if b.sleepers.Load() > 0 {
		b.ringer.Store(currentCore())
		_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&b.rings)), futexWakePrivate, uintptr(wanted))
	}
}

// sleep waits for the ring after the one seen. It may return sooner.
func (b *bell) sleep(seen uint32) {
	b.sleepers.Add(1)
	waitOnFutex(&b.rings, seen)
	b.sleepers.Add(-1)
	leaveCore(b.ringer.Load())
}

func yieldThread() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// waitOnFutex sleeps while a word has a value. It lets other goroutines have its processor at once,
// which an ordinary system call may do only 10 ms later. The stack must not grow in between.
//
//go:nosplit
//go:norace
//go:noinline
func waitOnFutex(word *atomic.Uint32, value uint32) {
	entersyscallblock()
	_, _, _ = unix.RawSyscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWaitPrivate, uintptr(value), 0, 0, 0)
	exitsyscall()
}
