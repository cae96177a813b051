//go:build !linux

package cpu

import "runtime"

func usableCores() int { return runtime.NumCPU() }

// identify gives modest figures, since only Linux is asked for the real ones.
func identify() processor {
	return processor{name: runtime.GOARCH + " CPU", clockMHz: 1000, cacheSize: 1 << 20, memory: 4 << 30}
}
