//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"runtime"
	"runtime/metrics"
	"sync"

	"github.com/trefoil/trefoil/internal/device/cpu"
)

// spareProcessors lets a worker start at once. A thread that is in a kernel, or back in
// the host, keeps its processor until Go's monitor notices, which can take milliseconds.
const spareProcessors = 3

// A callback takes a thread while it runs, and Go never ends one. So only this many run at once.
const maxCallbacks, maxCallbacksUnderLimit = 64, 2

// callbackThreads has a place for each event callback that is running.
var callbackThreads = make(chan struct{}, maxCallbacks)

// fitThreads keeps the driver to the threads that the process can afford; 0 means any number.
func fitThreads(affordable int) {
	if affordable > 0 {
		cpu.Cores = min(cpu.Cores, (affordable-C.FIXED_THREADS)/C.THREADS_PER_CORE)
		callbackThreads = make(chan struct{}, maxCallbacksUnderLimit)
	}
	runtime.GOMAXPROCS(cpu.Cores + spareProcessors)
	if affordable > 0 {
		startThreads(C.FIXED_THREADS + C.THREADS_PER_CORE*cpu.Cores)
	}
}

// startThreads makes the runtime start its threads while there is room for them. It keeps
// idle threads for good, and ends the process if it needs another that cannot start.
func startThreads(total int) {
	var holders sync.WaitGroup
	release := make(chan struct{})
	for countThreads() < total {
		holding := make(chan struct{})
		holders.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			close(holding)
			<-release
		})
		<-holding
	}
	close(release)
	holders.Wait()
}

func countThreads() int {
	sample := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
