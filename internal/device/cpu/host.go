package cpu

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/klauspost/cpuid/v2"
	"github.com/pbnjay/memory"
)

// Cores is how many threads the device has by default. Go's own figure follows the
// affinity mask and the cgroup's quota. A front may lower it before devices are found.
var Cores = min(runtime.GOMAXPROCS(0), runtime.NumCPU())

// processor is what the machine says of itself.
type processor struct {
	name      string
	isAMD     bool
	clockMHz  int
	cacheSize uint64 // of the last level
	memory    uint64
}

// host has modest figures where the machine gives none.
var host = sync.OnceValue(func() processor {
	facts := &cpuid.CPU
	p := processor{
		name:      cmp.Or(facts.BrandName, runtime.GOARCH+" CPU"),
		isAMD:     facts.VendorID == cpuid.AMD,
		clockMHz:  cmp.Or(clockMHz(), int(facts.Hz/1e6), 1000),
		cacheSize: uint64(max(facts.Cache.L3, facts.Cache.L2, 1<<20)),
		memory:    cmp.Or(memory.TotalMemory(), 4<<30),
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		p.memory = min(p.memory, limit)
	}
	return p
})

// clockMHz asks Linux, since AMD's processors do not tell. It returns 0 if there is no answer.
func clockMHz() (mhz int) {
	file, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 512) // the whole takes milliseconds on a large machine
	n, _ := file.Read(start)
	_, rest, _ := strings.Cut(string(start[:n]), "cpu MHz")
	_, _ = fmt.Sscanf(rest, " : %d", &mhz)
	return mhz
}
