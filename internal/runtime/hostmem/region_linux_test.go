package hostmem

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func mustAlloc(t testing.TB, size int) Block {
	b, err := Alloc(size)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func freeAll(blocks []Block) {
	for i := range blocks {
		blocks[i].Free()
	}
}

func countMappings(t *testing.T) int {
	text, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Count(text, []byte("\n"))
}

// isResident reports on the page that a byte lies on.
func isResident(p *byte) bool {
	var state byte
	page := uintptr(unsafe.Pointer(p)) &^ uintptr(pageSize-1)
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, page, 1, uintptr(unsafe.Pointer(&state)))
	return errno == 0 && state&1 != 0
}

func TestHalfAMillionBlocksTakeFewMappings(t *testing.T) {
	sizes := []int{100, 40 << 10, maxSmall, 40 << 10, 3000, 70 << 10, 40 << 10, hugePage}
	before := countMappings(t)
	check := func(when string, most int) {
		if n := countMappings(t) - before; n > most {
			t.Errorf("%s there are %d more mappings, want at most %d", when, n, most)
		}
	}
	blocks := make([]Block, 500_000)
	for i := range blocks {
		blocks[i] = mustAlloc(t, sizes[i%len(sizes)])
	}
	check("with all blocks", 3*maxAloneHuge)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	freeAll(blocks[:len(blocks)/2])
	check("with every other block", 3*maxAloneHuge)
	freeAll(blocks)
	releaseIdle()
	check("at the end", reservedMappings+50) // the Go heap has grown
	if small.mapped != 0 || large.mapped != 0 || alone.Load() != 0 {
		t.Errorf("regions of %d and %d bytes and %d guarded blocks are left", small.mapped, large.mapped, alone.Load())
	}
}

// crowd makes large blocks go into regions until the test ends.
func crowd(t *testing.T) {
	releaseIdle()
	alone.Add(maxAloneHuge)
	t.Cleanup(func() { alone.Add(-maxAloneHuge) })
}

func TestFreedPagesGoBackBesideBlocksThatStay(t *testing.T) {
	crowd(t)
	for _, size := range []int{256, 3000, maxSmall, maxSmall + 1} {
		blocks := make([]Block, 1<<20/size)
		for i := range blocks {
			blocks[i] = filled(t, size, 1)
		}
		middle := &blocks[len(blocks)/2].Bytes[0]
		if !isResident(middle) {
			t.Fatal("a page that was written is not resident")
		}
		freeAll(blocks[1 : len(blocks)-1])
		for deadline := time.Now().Add(time.Minute); isResident(middle); time.Sleep(spareLife / 20) {
			if time.Now().After(deadline) {
				t.Fatalf("freed blocks of %d bytes stay resident", size)
			}
		}
		for _, kept := range []Block{blocks[0], blocks[len(blocks)-1]} {
			if bytes.Count(kept.Bytes, []byte{1}) != size {
				t.Errorf("a block of %d bytes lost its content", size)
			}
		}
		freeAll(blocks)
	}
}

func TestPackedBlocksStayZeroAndApartAcrossSweeps(t *testing.T) {
	crowd(t)
	random := rand.New(rand.NewPCG(3, 4))
	blocks := make([]Block, 200)
	defer freeAll(blocks)
	for step := range 10_000 {
		i := random.IntN(len(blocks))
		mark := byte(i + 1)
		if b := blocks[i].Bytes; bytes.Count(b, []byte{mark}) != len(b) {
			t.Fatalf("a block of %d bytes has changed", len(b))
		}
		blocks[i].Free()
		if step%50 == 0 {
			releaseIdle()
		}
		if random.IntN(3) > 0 {
			blocks[i] = filled(t, random.IntN(Align<<random.IntN(11)), mark)
		}
	}
}

// inOwnProcess reports whether the test has a process to itself. If not, it runs the test in one.
func inOwnProcess(t *testing.T) bool {
	const inChild = "HOSTMEM_TEST_CHILD"
	if os.Getenv(inChild) != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), inChild+"=1", "GOMAXPROCS=2")
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// footprint returns the process's bytes of addresses and of resident memory.
func footprint(t testing.TB) (mapped, resident int) {
	text, err := os.ReadFile("/proc/self/statm")
	if _, scanErr := fmt.Sscan(string(text), &mapped, &resident); err != nil || scanErr != nil {
		t.Fatal(err, scanErr)
	}
	return mapped * pageSize, resident * pageSize
}

func TestAHostThatHasTakenMostMappingsKeepsSome(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	var taken [][]byte
	for stripes := mapStripes(256); stripes != nil; stripes = mapStripes(256) {
		taken = append(taken, stripes)
		if len(taken)*256 > 2<<20 {
			t.Skip("vm.max_map_count is too high to reach")
		}
	}
	if err := unix.Munmap(taken[0]); err != nil {
		t.Fatal(err)
	}
	for range 2000 {
		mustAlloc(t, 40<<10)
	}
	if mapStripes(reservedMappings/4) == nil {
		t.Error("the blocks have left hardly a mapping")
	}
}

func TestALimitGivesAnErrorAndLeavesRoomForGo(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	const room = 1 << 30
	mapped, _ := footprint(t)
	limit := uint64(mapped + room)
	if err := unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: limit, Max: limit}); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{8 << 10, 40 << 10, 3 << 20} {
		var blocks []Block
		b, err := Alloc(size)
		for ; err == nil; b, err = Alloc(size) {
			blocks = append(blocks, b)
		}
		if held := len(blocks) * size; !errors.Is(err, errLimit) || held < room/4 {
			t.Errorf("after %d bytes in blocks of %d: %v", held, size, err)
		}
		runtime.KeepAlive(make([]byte, 40<<20))
		freeAll(blocks)
		runtime.GC()
	}
}

// BenchmarkKeptAfterFreeing reports the part of 256 MiB of blocks that is still resident a moment after they were freed.
func BenchmarkKeptAfterFreeing(b *testing.B) {
	const total = 256 << 20
	for _, size := range []int{2 << 10, maxSmall, 40 << 10, 1 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			blocks := make([]Block, total/size)
			debug.FreeOSMemory()
			_, before := footprint(b)
			for b.Loop() {
				for i := range blocks {
					blocks[i] = mustAlloc(b, size)
					clear(blocks[i].Bytes)
				}
				freeAll(blocks)
			}
			time.Sleep(2 * spareLife)
			debug.FreeOSMemory()
			_, after := footprint(b)
			b.ReportMetric(float64(after-before)/total, "kept")
		})
	}
}

func BenchmarkAllocAndFree(b *testing.B) {
	for _, size := range []int{256, 4 << 10, maxSmall, 1 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				block := mustAlloc(b, size)
				block.Bytes[0] = 1
				block.Free()
			}
		})
	}
}
