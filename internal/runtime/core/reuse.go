package core

import "sync"

// Collecting a small launch's event and buffers would be a third of its cost,
// so those that the caller gives up for good are used again.
var (
	spareEvents = sync.Pool{New: func() any { return &Event{} }}
	spareLoans  = sync.Pool{New: func() any { return &Mem{store: &storage{}} }}
)

// Recycle is Release, by a caller that will never look at the event again.
func (e *Event) Recycle() error {
	e.recycled = true
	return e.Release()
}

func (e *Event) spare() {
	*e = Event{}
	spareEvents.Put(e)
}

// Borrow is NewBuffer with MemUseHostPtr, for a buffer that lasts one launch.
// The caller must not look at it after Release.
func (c *Context) Borrow(access MemFlags, host []byte) (*Mem, error) {
	size := uint64(len(host))
	if len(c.allocators) > 0 || size == 0 || size > c.Devices[0].MaxAlloc {
		return c.NewBuffer(access|MemUseHostPtr, size, host)
	}
	if err := c.hold(); err != nil {
		return nil, err
	}
	m := spareLoans.Get().(*Mem)
	m.Context, m.Flags, m.Size, m.store.host = c, access|MemUseHostPtr, size, host
	m.init((*loan)(m), InvalidMemObject)
	return m, nil
}

type loan Mem

func (l *loan) destroy() {
	l.Context.drop()
	l.Context, l.store.host = nil, nil
	spareLoans.Put((*Mem)(l))
}
