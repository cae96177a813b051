package hostmem

import (
	"math"
	"os"
	"runtime/debug"
	"testing"
	"unsafe"
)

func TestBesideABlockOnlyAStoreFaults(t *testing.T) {
	size := 4 * max(maxSmall, os.Getpagesize())
	block := filled(t, size, 1)
	defer block.Free()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for _, past := range []int{0, guardSize - 1, -size - 1, -size - guardSize} {
		stray := (*byte)(unsafe.Add(unsafe.Pointer(&block.Bytes[0]), size+past))
		if *stray != 0 {
			t.Errorf("a load %d bytes past the end gave %d", past, *stray)
		}
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("a store %d bytes past the end went through", past)
				}
			}()
			*stray = 1
		}()
	}
}

func TestTooMuchIsAnError(t *testing.T) {
	for _, size := range []int{math.MaxInt / 2, math.MaxInt} {
		if _, err := Alloc(size); err == nil {
			t.Errorf("%d bytes were allocated", size)
		}
	}
}
