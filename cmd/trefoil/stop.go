package main

// This file ends a command early, on Ctrl-C or when its time is up, without leaving a file half written.

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// stopGrace is how long stopped work has to return. The CPU device needs a few
// milliseconds, but a build, a read from a pipe or a launch on a GPU cannot be stopped at all.
const stopGrace = 500 * time.Millisecond

// interruption is the error of a command that a signal has stopped.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string { return "stopped by a signal: " + i.signal.String() }

// exit ends the process by the signal itself, since only then does a shell stop the script or loop around it.
func (i interruption) exit() {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(i.signal) == nil {
		time.Sleep(time.Second) // the signal may go to another thread
	}
	os.Exit(128 + int(i.signal)) // what a shell would report
}

// stopper is how work that may be stopped deals with runStoppably.
type stopper struct {
	stop context.CancelCauseFunc
	// saving is held while a file is written. The command does not end meanwhile.
	saving sync.Mutex
}

// runStoppably returns work's error, or as soon as it can the reason why it was stopped.
// The work may then still be going on, so the process should end.
func runStoppably(ctx context.Context, work func(context.Context, *stopper) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	signals := make(chan os.Signal, 1)
	for _, s := range [...]os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if !signal.Ignored(s) { // as SIGINT is for a script's background job
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	s, ended := &stopper{stop: stop}, make(chan error, 1)
	go func() { ended <- work(ctx, s) }()
	select {
	case err := <-ended:
		return err
	case received := <-signals:
		stop(interruption{received.(syscall.Signal)})
	case <-ctx.Done():
	}
	signal.Stop(signals) // a second Ctrl-C ends the process at once
	select {
	case <-ended:
	case <-time.After(stopGrace):
		s.saving.Lock() // for good, so that no other file is begun
	}
	return context.Cause(ctx)
}
