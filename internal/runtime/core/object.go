package core

import "sync/atomic"

// OnDestroy, if set before any object is made, is told the Handle of each
// object that has one when the object dies.
var OnDestroy func(handle uintptr)

// Object is the reference count at the head of every OpenCL object. An object
// lives while its user, another object or an unfinished command needs it.
type Object struct {
	// Handle is the front's name for the object. Set it before sharing the object.
	Handle uintptr

	refs    atomic.Int32 // the user's
	holds   atomic.Int32 // the user's and ours
	owner   interface{ destroy() }
	invalid Code
}

func (o *Object) init(owner interface{ destroy() }, invalid Code) {
	o.owner, o.invalid = owner, invalid
	o.refs.Store(1)
	o.holds.Store(1)
}

// Header returns o, so that fronts can treat all kinds of object alike.
func (o *Object) Header() *Object { return o }

// RefCount returns the number of the user's references.
func (o *Object) RefCount() int { return int(o.refs.Load()) }

// Alive reports whether the object has not been destroyed.
func (o *Object) Alive() bool { return o.holds.Load() > 0 }

// Retain adds a reference of the user's.
func (o *Object) Retain() error {
	if err := o.hold(); err != nil {
		return err
	}
	o.refs.Add(1)
	return nil
}

// Release takes a reference of the user's away.
func (o *Object) Release() error {
	if !addIfPositive(&o.refs, -1) {
		return o.released()
	}
	o.drop()
	return nil
}

func (o *Object) released() error { return Errorf(o.invalid, "the object has been released") }

func (o *Object) hold() error {
	if !addIfPositive(&o.holds, 1) {
		return o.released()
	}
	return nil
}

func (o *Object) drop() {
	if o.holds.Add(-1) != 0 {
		return
	}
	o.owner.destroy()
	if OnDestroy != nil && o.Handle != 0 {
		OnDestroy(o.Handle)
	}
}

func addIfPositive(count *atomic.Int32, delta int32) bool {
	for {
		n := count.Load()
		if n <= 0 {
			return false
		}
		if count.CompareAndSwap(n, n+delta) {
			return true
		}
	}
}
