package interp

import (
	"sync/atomic"
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
)

// area is aligned memory on Go's heap, which never moves it.
type area struct {
	bytes       []byte
	start, size uint64
}

func (a *area) resize(size, align int64) {
	a.bytes = resized(a.bytes, int(size+align))
	address := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(a.bytes))))
	a.start, a.size = (address+uint64(align)-1)&-uint64(align), uint64(size)
}

// at returns a kernel's address as a pointer. It may be wild, so use it at
// once: the collector must not meet it. It is reinterpreted, since -race rejects
// any conversion that makes a pointer into Go's heap from a number.
func at[T any](address uint64) *T {
	word := uintptr(address)
	return *(**T)(unsafe.Pointer(&word))
}

// holds reports whether the size bytes at address lie in the work-item's
// private memory or its group's local memory, whichever space names. Any other
// space is what remains.
func (m *Machine) holds(it *workItem, space ir.Space, address, size uint64) bool {
	within := func(start, length uint64) bool {
		return length > 0 && size <= length && address-start <= length-size
	}
	private, local := within(it.private, uint64(m.privateSize)), within(m.local.start, m.local.size)
	switch space {
	case ir.Private:
		return private
	case ir.Local:
		return local
	default:
		return !private && !local
	}
}

// atomicUpdate applies an atomic operation to an integer of type t, and returns its old value.
func atomicUpdate(kind ir.AtomicKind, t ir.Type, address, value, expected uint64) uint64 {
	for {
		var old uint64
		if t == ir.I32 {
			old = uint64(atomic.LoadUint32(at[uint32](address)))
		} else {
			old = atomic.LoadUint64(at[uint64](address))
		}
		next := value
		switch {
		case kind == ir.AtomicLoad, kind == ir.AtomicCompareExchange && old != expected:
			return old
		case kind.Combines():
			next = ir.Eval(kind.Op(), t, t, old, value, 0)
		}
		if t == ir.I32 && atomic.CompareAndSwapUint32(at[uint32](address), uint32(old), uint32(next)) ||
			t == ir.I64 && atomic.CompareAndSwapUint64(at[uint64](address), old, next) {
			return old
		}
	}
}
