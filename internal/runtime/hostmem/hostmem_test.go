package hostmem

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"testing"
)

var edgeSizes = []int{0, 1, Align, Align + 1, 4096, maxSmall, maxSmall + 1, hugePage - 1, hugePage, hugePage + 1}

// filled returns a new block with every byte set, having checked what Alloc promises.
func filled(t *testing.T, size int, b byte) Block {
	block, err := Alloc(size)
	switch {
	case err != nil:
		t.Error(err)
	case len(block.Bytes) != size || size > 0 && Address(block.Bytes)%Align != 0:
		t.Errorf("a block of %d bytes has %d, at %#x", size, len(block.Bytes), Address(block.Bytes))
	case bytes.Count(block.Bytes, []byte{0}) != size:
		t.Errorf("a new block of %d bytes is not zero", size)
	}
	copy(block.Bytes, bytes.Repeat([]byte{b}, size))
	return block
}

func TestBlocksAreAlignedZeroedAndApart(t *testing.T) {
	var threads sync.WaitGroup
	for thread := range 3 {
		threads.Go(func() {
			for range 2 { // the second round reuses what the first freed
				var blocks []Block
				mark := func(i int) byte { return byte(1 + thread*len(edgeSizes) + i) }
				for i, size := range edgeSizes {
					blocks = append(blocks, filled(t, size, mark(i)))
				}
				for i := range blocks {
					if b := blocks[i].Bytes; bytes.Count(b, []byte{mark(i)}) != len(b) {
						t.Errorf("a block of %d bytes overlaps another", len(b))
					}
					blocks[i].Free()
				}
			}
		})
	}
	threads.Wait()
}

func TestFreeingTwiceFreesOnce(t *testing.T) {
	block := filled(t, 100, 1)
	address := Address(block.Bytes)
	block.Free()
	block.Free()
	a, b := filled(t, Align, 2), filled(t, Align, 3)
	defer a.Free()
	defer b.Free()
	if Address(a.Bytes) != address || Address(b.Bytes) == address {
		t.Errorf("after freeing %#x, the next blocks are %#x and %#x", address, Address(a.Bytes), Address(b.Bytes))
	}
}

func TestLargeBlocksStartInDifferentCacheSets(t *testing.T) {
	releaseSpares()
	seen := map[uintptr]bool{}
	for range colours {
		block, err := Alloc(hugePage)
		if err != nil {
			t.Fatal(err)
		}
		defer block.Free()
		seen[Address(block.Bytes)%4096] = true
	}
	if len(seen) != colours {
		t.Errorf("%d blocks start at only %d offsets within a page", colours, len(seen))
	}
}

func TestALargeBlockIsKeptOnlyUntilSparesAreReleased(t *testing.T) {
	const size = maxSmall + 12345
	reuses := func() bool {
		block := filled(t, size, 1)
		defer block.Free()
		return !block.isNew
	}
	// The timer may come between two uses, but not between each of several.
	if !slices.Contains([]bool{reuses(), reuses(), reuses()}, true) {
		t.Error("a freed block was not used again")
	}
	releaseSpares()
	if reuses() {
		t.Error("a released block was used again")
	}
}

func TestTouchingLosesNoWriteAndEndsWithTheBlock(t *testing.T) {
	for extra := range 20 {
		block, err := Alloc(maxSpareSize/2 + extra*maxSpareSize/16)
		if err != nil {
			t.Fatal(err)
		}
		block.TouchSoon()
		tail := block.Bytes[len(block.Bytes)-4*touchStep:]
		for i := range tail {
			tail[i] = 7
		}
		if n := bytes.Count(tail, []byte{7}); n != len(tail) {
			t.Errorf("%d of %d bytes were kept", n, len(tail))
		}
		block.Free() // a touch after this would fault
	}
	if touchSome() {
		t.Error("a freed block is still to be touched")
	}
}

func TestOnlySoMuchUnusedMemoryIsTouched(t *testing.T) {
	const size = maxSpareSize + 1
	touched := 0
	for range 2 * maxTouched / size {
		block, err := Alloc(size)
		if err != nil {
			t.Fatal(err)
		}
		defer block.Free()
		block.TouchSoon()
		if block.isTouched {
			touched += size
		}
	}
	if touched > maxTouched || touched == 0 && runtime.NumCPU() > 1 {
		t.Errorf("%d bytes are touched", touched)
	}
}
