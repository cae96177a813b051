package cpu

// This file joins a kernel to package tune, which decides what is compiled and when.

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/tune"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// tuningHost is the tune.Host of a kernel.
type tuningHost struct{ kernel *kernel }

func (tuningHost) Now() time.Duration { return time.Duration(core.Now()) }

func (h tuningHost) Compile(v abi.Variant, optional bool) (code *tune.Code, err error) {
	compile := func() error {
		body, err := h.kernel.load(v)
		if err == nil {
			code = &tune.Code{Body: body, Rivals: body.rivals}
		}
		return err
	}
	if optional {
		err = optionally(compile)
	} else {
		err = contained(compile)
	}
	return code, err
}

// cancellationCheckInterval is how often a launch that waits for a compile looks whether it has been cancelled.
const cancellationCheckInterval = 10 * time.Millisecond

func (h tuningHost) Start(work func()) tune.Wait {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		h.kernel.program.device.pool.BorrowCore(work)
	}()
	return func(cancelled *atomic.Bool) {
		tick := time.NewTicker(cancellationCheckInterval)
		defer tick.Stop()
		for cancelled == nil || !cancelled.Load() {
			select {
			case <-ended:
				return
			case <-tick.C:
			}
		}
	}
}

func bodyOf(code *tune.Code) *machineCode { return code.Body.(*machineCode) }

// newTuner gives the kernel a tuner that has no code yet.
func (k *kernel) newTuner(host tune.Host) {
	watched := worthKnowing(k.Func)
	if k.program.device.Steady {
		k.alwaysKnown, watched = watched, nil
	}
	k.tuner = tune.New(host, k.Flat, watched)
}

// chooseCode readies the launch's task for a box of some size, whose work-groups have the size local.
func (l *launch) chooseCode(local [3]uint64, size float64) (err error) {
	n, v := &l.native, l.describe(local)
	l.header.GroupSize, l.known = local, v.Known
	n.choice, err = l.kernel.tuner.Choose(v, size, l.argument, l.cancellation())
	if l.Cancelled.Load() {
		return core.ErrCancelled
	}
	if err != nil {
		return err
	}
	l.Compiling += uint64(n.choice.Waited)
	if n.choice.Ended != nil && pass.Debugging("trials") {
		fmt.Fprintf(os.Stderr, "%s: %s\n", l.kernel.Name, n.choice.Ended.Verdict())
	}
	n.launch, n.code, n.ownTallies = l, bodyOf(n.choice.Code), v.OwnTallies
	n.layout = n.code.layout
	if n.choice.Trial != nil {
		for _, rival := range n.choice.Trial.Codes {
			n.accommodate(&bodyOf(rival).layout)
		}
	}
	return nil
}

// cancellation returns the flag that ends the launch's waits for code, or nil if none can.
func (l *launch) cancellation() *atomic.Bool {
	if l.NeverCancelled {
		return nil
	}
	return &l.Cancelled
}

// accommodate makes a layout suit another code as well, so that either can run any unit.
func (l *layout) accommodate(other *layout) {
	l.scratch, l.stackSize, l.grain = max(l.scratch, other.scratch), max(l.stackSize, other.stackSize), max(l.grain, other.grain)
	for dim, step := range other.step {
		l.step[dim] = max(l.step[dim], step) // a multiple of each, as all are powers of two
	}
}
