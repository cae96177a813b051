package cl

import (
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// Command describes a launch or a transfer. It does nothing until it is given
// to [Queue.Run] or [Queue.Start], which may happen any number of times. The
// slices that it names must be left alone while it runs.
//
// The zero Command does no work: it is OpenCL's marker. Started with no events
// to wait for, it finishes after all the earlier commands of its queue.
type Command struct {
	err  error
	uses []*handle // for a launch, by parameter

	transfer *driver.Command

	kernel *Kernel
	args   []driver.Arg
	items  core.NDRange
	loans  []loan
	taken  *atomic.Bool // a launch with loans has args
}

// Fence returns a command that is like the zero [Command], and also holds back
// all later commands of its queue. Only an [OutOfOrder] queue needs one.
func Fence() Command { return Command{transfer: &driver.Command{Type: core.CommandBarrier}} }

var marker = driver.Command{Type: core.CommandMarker}

// transfer returns the command for a transfer, or for none if the region is empty.
func transfer(t core.CommandType, from, to driver.End, region [3]uint64, uses ...*handle) Command {
	if min(region[0], region[1], region[2]) == 0 {
		return Command{uses: uses}
	}
	return Command{uses: uses, transfer: &driver.Command{Type: t, From: from, To: to, Region: region}}
}
