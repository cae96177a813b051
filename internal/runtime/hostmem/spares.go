package hostmem

import (
	"slices"
	"sync"
	"time"
)

// Array libraries make and release a buffer for each step of an expression.
// Clearing a used one, to spare the page faults of a new one, made that 5 times as fast at 1.6 MB.
const (
	// At 24 MB, clearing on one core was slower than taking the faults on two.
	maxSpareSize = 16 << 20
	maxSpares    = 16
)

var spares struct {
	sync.Mutex
	blocks []Block // the oldest first
	expiry *time.Timer
}

func takeSpare(size int) (b Block, ok bool) {
	spares.Lock()
	for i, spare := range slices.Backward(spares.blocks) {
		if len(spare.Bytes) == size {
			b, ok = spare, true
			spares.blocks = slices.Delete(spares.blocks, i, i+1)
			break
		}
	}
	spares.Unlock()
	clear(b.Bytes)
	return b, ok
}

func keepSpare(b Block) {
	spares.Lock()
	defer spares.Unlock()
	if len(spares.blocks) == maxSpares {
		spares.blocks[0].release()
		spares.blocks = slices.Delete(spares.blocks, 0, 1)
	}
	spares.blocks = append(spares.blocks, b)
	if spares.expiry == nil {
		spares.expiry = time.AfterFunc(spareLife, releaseSpares)
	}
}

func releaseSpares() {
	spares.Lock()
	blocks := spares.blocks
	spares.blocks, spares.expiry = nil, nil
	spares.Unlock()
	for _, b := range blocks {
		b.release()
	}
}
