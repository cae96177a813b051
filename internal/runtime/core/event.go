package core

import (
	"errors"
	"sync/atomic"
	"time"
)

// Status is a command's execution status; a negative one is the Code of its failure.
type Status int32

// The statuses, in the reverse of the order in which a command has them.
const (
	Complete Status = iota
	Running
	Submitted
	Queued
)

// CommandType is a cl_command_type.
type CommandType uint32

// The types of command.
const (
	CommandNDRangeKernel CommandType = 0x11f0 + iota
	CommandTask
	CommandNativeKernel
	CommandReadBuffer
	CommandWriteBuffer
	CommandCopyBuffer
	CommandReadImage
	CommandWriteImage
	CommandCopyImage
	CommandCopyImageToBuffer
	CommandCopyBufferToImage
	CommandMapBuffer
	CommandMapImage
	CommandUnmapMemObject
	CommandMarker
	CommandAcquireGLObjects
	CommandReleaseGLObjects
	CommandReadBufferRect
	CommandWriteBufferRect
	CommandCopyBufferRect
	CommandUser
	CommandBarrier
	CommandMigrateMemObjects
	CommandFillBuffer
	CommandFillImage
	commandFreeShared
	commandCopyShared
	commandFillShared
	commandMapShared
	commandUnmapShared
	commandMigrateShared
)

// ErrCancelled is the cause of the failure of a command that was cancelled.
var ErrCancelled = errors.New("the command was cancelled")

// Event is a command and its progress, or a user event.
type Event struct {
	Object
	Context *Context
	Queue   *Queue // nil for a user event
	Type    CommandType

	status        atomic.Int32
	recycled      bool
	despiteStrays bool // see Enqueue

	// The work: a launch, a function, or for a marker neither.
	kernel *Kernel
	code   KernelCode
	launch Launch
	work   func() error
	mems   []*Mem // held until the work is done

	// Guarded by Context.graph; err and times may be read once the status is final.
	err        error
	deferred   error // inherited, but no reason not to run
	times      [Queued + 1]uint64
	order      uint64 // among the queue's commands
	blockers   int
	followsAll bool // it waits for every earlier command of its queue
	passable   bool // it is in a batch, and so may not block the commands of its own queue: see blocks
	dependents []dependent
	callbacks  []callback
	done       chan struct{}
	prev, next *Event // among the queue's unfinished commands
	nextReady  *Event
}

type dependent struct {
	event *Event
	// A command fails with one in its wait list, but not with one that
	// merely comes before it in a queue.
	sharesFailure bool
}

type callback struct {
	at   Status
	call func(Status)
}

var clockStart = time.Now()

// Now returns the time in nanoseconds on the clock that profiling uses.
func Now() uint64 { return uint64(time.Since(clockStart)) + 1 }

// NewUserEvent makes an event whose status the user sets.
func (c *Context) NewUserEvent() (*Event, error) {
	if err := c.hold(); err != nil {
		return nil, err
	}
	e := &Event{Context: c, Type: CommandUser}
	e.init(e, InvalidEvent)
	e.status.Store(int32(Submitted))
	return e, nil
}

// SetUserStatus completes a user event, or fails it with a negative status.
func (e *Event) SetUserStatus(status Status) error {
	switch {
	case e.Type != CommandUser:
		return Errorf(InvalidEvent, "the event is no user event")
	case status > Complete:
		return Errorf(InvalidValue, "a user event can only complete or fail")
	}
	e.Context.graph.Lock()
	defer e.Context.graph.Unlock()
	if e.Finished() {
		return Errorf(InvalidOperation, "the user event's status has been set already")
	}
	if status < Complete {
		e.err = Errorf(Code(status), "a user event failed with status %d", status)
	}
	e.finish()
	return nil
}

func (e *Event) destroy() {
	if e.Queue != nil {
		e.Queue.drop()
	} else {
		e.Context.drop()
	}
	if e.recycled {
		e.spare()
	}
}

// Status returns the status now.
func (e *Event) Status() Status { return Status(e.status.Load()) }

// Finished reports whether the command has completed or failed.
func (e *Event) Finished() bool { return e.Status() <= Complete }

// Err returns why the command failed, or nil if it has not.
func (e *Event) Err() error {
	if !e.Finished() {
		return nil
	}
	return e.err
}

// Done returns a channel that is closed when the command has finished.
func (e *Event) Done() <-chan struct{} {
	e.Context.graph.Lock()
	defer e.Context.graph.Unlock()
	if e.done == nil {
		e.done = make(chan struct{})
		if e.Finished() {
			close(e.done)
		}
	}
	return e.done
}

// Cancel asks for the command not to start, or for a running launch to stop
// as soon as its device can. If that happens, the command fails with ErrCancelled.
func (e *Event) Cancel() { e.launch.Cancelled.Store(true) }

// Wait returns when the command has finished, with Err. Meanwhile the caller
// may run it, and those before it in its queue.
func (e *Event) Wait() error {
	e.Help()
	if !e.Finished() {
		<-e.Done()
	}
	return e.err
}

// Help is the first half of Wait. It runs the command, and those before it
// in its queue, unless they are blocked or another goroutine is running them.
func (e *Event) Help() {
	if e.Queue != nil {
		e.Queue.helpUntil(e)
	}
}

// WaitAll waits for events of one context.
func WaitAll(events []*Event) error {
	if len(events) == 0 {
		return Errorf(InvalidValue, "there are no events to wait for")
	}
	for _, e := range events {
		if e.Context != events[0].Context {
			return Errorf(InvalidContext, "the events belong to different contexts")
		}
	}
	var failure error
	for _, e := range events {
		if err := e.Wait(); err != nil && failure == nil {
			failure = &Error{ExecStatusErrorForEventsInWaitList, err}
		}
	}
	return failure
}

// AddCallback has call run, on a goroutine of its own, once the event has
// reached a status. It is given that status, or that of a failure.
func (e *Event) AddCallback(at Status, call func(Status)) error {
	if at < Complete || at > Submitted {
		return Errorf(InvalidValue, "no callback can wait for status %d", at)
	}
	if err := e.hold(); err != nil {
		return err
	}
	e.Context.graph.Lock()
	defer e.Context.graph.Unlock()
	e.callbacks = append(e.callbacks, callback{at, call})
	e.startCallbacks()
	return nil
}

func (e *Event) startCallbacks() {
	status := e.Status()
	waiting := e.callbacks[:0]
	for _, c := range e.callbacks {
		if status > c.at {
			waiting = append(waiting, c)
			continue
		}
		if status < Complete {
			c.at = status
		}
		go func() {
			defer e.drop()
			c.call(c.at)
		}()
	}
	e.callbacks = waiting
}

// Times returns when the command was queued, submitted, started and ended.
func (e *Event) Times() (queued, submitted, started, ended uint64, err error) {
	if e.Status() != Complete || e.times[Queued] == 0 {
		return 0, 0, 0, 0, Errorf(ProfilingInfoNotAvailable, "times are known for complete commands of a profiling queue")
	}
	return e.times[Queued], e.times[Submitted], e.times[Running] + e.launch.Compiling, e.times[Complete], nil
}

// advance moves the event to a status. The caller holds the graph's lock.
func (e *Event) advance(status Status) {
	if e.times[Queued] != 0 && status >= Complete && e.times[status] == 0 {
		e.times[status] = Now()
	}
	e.status.Store(int32(status))
	if len(e.callbacks) > 0 {
		e.startCallbacks()
	}
}

// finish gives the event its last status and unblocks what waits for it. The
// caller holds the graph's lock.
func (e *Event) finish() {
	e.advance(Status(CodeOf(e.err)))
	if e.done != nil {
		close(e.done)
	}
	for _, d := range e.dependents {
		if d.sharesFailure {
			d.event.inheritFailure(e)
		}
		if e.blocks(d) {
			d.event.unblock()
			d.event.Queue.ensureRunner()
		}
	}
	e.dependents = nil
}

func (e *Event) blocks(d dependent) bool {
	return !e.passable || d.event.Queue != e.Queue || d.sharesFailure && e.launch.MayStray && e.Context.opts.Tolerate == nil
}

func (e *Event) letQueuePass() {
	e.passable = true
	for _, d := range e.dependents {
		if !e.blocks(d) {
			d.event.unblock()
			d.event.Queue.ensureRunner()
		}
	}
}

// waitFor makes e wait for another event. The caller holds the graph's lock.
func (e *Event) waitFor(other *Event, sharesFailure bool) {
	if !other.Finished() {
		other.dependents = append(other.dependents, dependent{e, sharesFailure})
		if other.blocks(dependent{e, sharesFailure}) {
			e.blockers++
		}
	} else if sharesFailure {
		e.inheritFailure(other)
	}
}

func (e *Event) inheritFailure(other *Event) {
	switch {
	case other.err == nil || e.err != nil:
	case CodeOf(other.err) == ExecStatusErrorForEventsInWaitList:
		e.err = other.err
	case e.despiteStrays && hasStrayed(other.err):
		e.deferred = other.err
	default:
		e.err = Errorf(ExecStatusErrorForEventsInWaitList, "an event in the wait list failed: %w", other.err)
	}
}

func (e *Event) unblock() {
	e.blockers--
	if e.blockers == 0 {
		e.Queue.makeReady(e)
	}
}
