package icdhost

import (
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// action is the kernel's struct sigaction, of which only the start is looked at.
type action struct {
	handler uintptr
	_       [4]uint64
}

const (
	signalCount  = 32 // drivers leave the real-time ones alone
	ignoreSignal = 1  // SIG_IGN; SIG_DFL is below it
)

var signals struct {
	sync.Mutex
	saved [signalCount]action
	fault atomic.Uintptr // saved[SIGSEGV].handler
}

func sigaction(signal syscall.Signal, set, get *action) {
	// It fails only for the signals that cannot be handled.
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), 8, 0, 0)
}

// saveSignals notes the handlers from before any driver was loaded.
var saveSignals = sync.OnceFunc(func() {
	for s := syscall.Signal(1); s < signalCount; s++ {
		sigaction(s, nil, &signals.saved[s])
	}
	signals.fault.Store(signals.saved[syscall.SIGSEGV].handler)
})

// restoreSignals removes the handlers that C code has installed, and accepts
// the changes that Go code has made. It leaves SIGFPE, which Go does not need
// and with which PoCL survives a kernel's division by zero.
func restoreSignals() {
	signals.Lock()
	defer signals.Unlock()
	for s := syscall.Signal(1); s < signalCount; s++ {
		var now action
		sigaction(s, nil, &now)
		switch {
		case s == syscall.SIGFPE || now.handler == signals.saved[s].handler:
		case now.handler <= ignoreSignal && s != syscall.SIGSEGV && s != syscall.SIGBUS, runtime.FuncForPC(now.handler) != nil:
			signals.saved[s] = now
		default:
			sigaction(s, &signals.saved[s], nil)
		}
	}
	signals.fault.Store(signals.saved[syscall.SIGSEGV].handler)
}

// checkSignals is restoreSignals for the price of one system call, since the
// drivers that take any signal take SIGSEGV.
func checkSignals() {
	var now action
	sigaction(syscall.SIGSEGV, nil, &now)
	if now.handler != signals.fault.Load() {
		restoreSignals()
	}
}
