package core

import (
	"cmp"

	"github.com/trefoil/trefoil/internal/ir"
)

// eachResource visits the objects that a command needs until its work is
// done, while visit returns true.
func (e *Event) eachResource(visit func(*Object) bool) {
	if e.kernel != nil && !visit(&e.kernel.Object) {
		return
	}
	for _, m := range e.mems {
		if !visit(&m.Object) {
			return
		}
	}
	for i := range e.launch.Args {
		if m := e.launch.Args[i].Mem; m != nil && !visit(&m.Object) {
			return
		}
	}
}

func (e *Event) holdResources() error {
	if err := e.Queue.hold(); err != nil {
		return err
	}
	var err error
	held := 0
	e.eachResource(func(o *Object) bool {
		err = o.hold()
		if err == nil {
			held++
		}
		return err == nil
	})
	if err != nil {
		e.eachResource(func(o *Object) bool {
			held--
			if held >= 0 {
				o.drop()
			}
			return held > 0
		})
		e.Queue.drop()
	}
	return err
}

// conclude takes the outcome of a command's work. It lets go of the resources
// before the command is seen to finish, so that releasing a buffer after a wait
// destroys it at once.
func (e *Event) conclude(err error) error {
	if lost := e.takeLostOutput(); err == nil {
		err = lost
	}
	if strayed := e.takeStrays(); err == nil {
		err = strayed
	}
	e.eachResource(func(o *Object) bool {
		o.drop()
		return true
	})
	for _, m := range e.launch.reached {
		m.drop()
	}
	e.kernel, e.code, e.work, e.mems, e.launch.Args, e.launch.reached = nil, nil, nil, nil, nil, nil
	if err == nil {
		return nil
	}
	if notify := e.Context.opts.Notify; notify != nil {
		notify(err.Error())
	}
	return &Error{CodeOf(err), err}
}

func (e *Event) doWork() (err error) {
	defer contain(&err, OutOfResources, "running a command")
	switch {
	case e.launch.Cancelled.Load():
		return ErrCancelled
	case e.code != nil:
		if err := e.fetchArgs(); err != nil {
			return err
		}
		return e.code.Run(&e.launch)
	case e.work != nil:
		return e.work()
	}
	return nil
}

func (e *Event) fetchArgs() error {
	if len(e.Context.allocators) == 0 {
		return nil
	}
	for i, arg := range e.launch.Args {
		if arg.Mem == nil {
			continue
		}
		// Flags and qualifiers are the user's word that the kernel only reads.
		param := &e.kernel.Params[i]
		reads := arg.Mem.Flags&MemReadOnly != 0 || param.Const || param.Access == ir.ReadOnly
		if err := arg.Mem.acquire(e.Queue.place, 0, arg.Mem.Size, !reads); err != nil {
			return err
		}
	}
	return nil
}

// acquire makes a range current at a place, and if it will be written, only there.
func (m *Mem) acquire(p place, offset, size uint64, writes bool) error {
	err := m.store.fetch(p, m.base+offset, size)
	if err == nil && writes {
		m.store.noteWrite(p, m.base+offset, size)
	}
	return err
}

func (q *Queue) checkMems(mems ...*Mem) error {
	for _, m := range mems {
		if m.Context != q.Context {
			return Errorf(InvalidContext, "the memory object and the queue belong to different contexts")
		}
	}
	return nil
}

func (q *Queue) submitWork(t CommandType, opts Enqueue, work func() error, mems ...*Mem) (*Event, error) {
	return q.submit(&Event{Type: t, work: work, mems: mems}, opts)
}

// RunOnHost enqueues a function, which may read and write the Host bytes of
// the memory objects: a native kernel, for one.
func (q *Queue) RunOnHost(t CommandType, mems []*Mem, run func() error, opts Enqueue) (*Event, error) {
	if err := q.checkMems(mems...); err != nil {
		return nil, err
	}
	if t == CommandNativeKernel && q.Device.Type != DeviceCPU {
		return nil, Errorf(InvalidOperation, "%s runs no native kernels", q.Device.Name)
	}
	return q.submitWork(t, opts, func() error {
		for _, m := range mems {
			if err := m.acquire(onHost, 0, m.Size, true); err != nil {
				return err
			}
		}
		return run()
	}, mems...)
}

// MigrateFlags is a cl_mem_migration_flags.
type MigrateFlags uint64

// The flags of Migrate.
const (
	MigrateToHost           MigrateFlags = 1 << 0
	MigrateContentUndefined MigrateFlags = 1 << 1
)

func (f MigrateFlags) check(objects int) error {
	if objects == 0 || f&^(MigrateToHost|MigrateContentUndefined) != 0 {
		return Errorf(InvalidValue, "migration needs memory objects and known flags")
	}
	return nil
}

// Migrate moves memory objects to the queue's device, or to the host.
func (q *Queue) Migrate(mems []*Mem, flags MigrateFlags, opts Enqueue) (*Event, error) {
	if err := cmp.Or(q.checkMems(mems...), flags.check(len(mems))); err != nil {
		return nil, err
	}
	to, move := q.place, (*storage).fetch
	if flags&MigrateToHost != 0 {
		to = onHost
	}
	if flags&MigrateContentUndefined != 0 {
		move = (*storage).claim
	}
	return q.submitWork(CommandMigrateMemObjects, opts, func() error {
		for _, m := range mems {
			if err := move(m.store, to, m.base, m.Size); err != nil {
				return err
			}
		}
		return nil
	}, mems...)
}
