// A Go program that loads the driver must keep its preemption and its panics.
package main

import (
	"log"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/ebitengine/purego"
)

func main() {
	library, err := purego.Dlopen(os.Args[1], purego.RTLD_NOW)
	if err != nil {
		log.Fatal(err)
	}
	var getPlatforms func(n uint32, platforms *uintptr, count *uint32) int32
	purego.RegisterLibFunc(&getPlatforms, library, "clIcdGetPlatformIDsKHR")
	runtime.LockOSThread()
	var count uint32
	if status := getPlatforms(0, nil, &count); status != 0 || count != 1 {
		log.Fatalf("status %d, %d platforms", status, count)
	}

	// Only a signal can stop this loop for the collector.
	var collected atomic.Bool
	go func() {
		time.Sleep(10 * time.Millisecond)
		runtime.GC()
		collected.Store(true)
	}()
	for !collected.Load() {
	}

	defer func() {
		if recover() == nil {
			log.Fatal("a nil dereference did not panic")
		}
	}()
	var missing *int
	log.Print(*missing)
}
