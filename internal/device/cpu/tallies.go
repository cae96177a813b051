package cpu

import (
	"encoding/binary"
	"iter"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// A buffer that a kernel only adds to, such as a histogram, has its cache
// lines fought over by all threads. So each adds to a zeroed copy of its own,
// with no locks, and that to the buffer when it has finished. On two cores
// that has made a Hough transform 1.5 times as fast, and a plain histogram 17 times.

const (
	// A tally up to smallTally bytes costs less to merge than a launch does to
	// start. One up to largeTally must have fewer words than there are work-items.
	smallTally = 4 << 10
	largeTally = 1 << 20
)

func (l *launch) isWorthOwning(m *core.Mem) bool {
	items := l.Global[0] * l.Global[1] * l.Global[2]
	return hostmem.Address(m.Host())%4 == 0 && (m.Size <= smallTally || m.Size <= largeTally && m.Size/4 <= items)
}

// tallies yields the parameter of each tally, and the offset of its copy after local memory.
func (n *nativeTask) tallies() iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		offset := n.kernel.args.End + ir.AlignUp(n.localSize, abi.WorkspaceAlign) + abi.WorkspaceAlign
		for i := range n.Args {
			if n.ownTallies>>i&1 != 0 {
				if !yield(i, offset) {
					return
				}
				offset += ir.AlignUp(int64(n.Args[i].Mem.Size), abi.WorkspaceAlign)
			}
		}
	}
}

func (n *nativeTask) loadWithTallies(t *thread, size int64) error {
	for i, offset := range n.tallies() {
		size = offset + int64(n.Args[i].Mem.Size) + abi.WorkspaceAlign
	}
	if err := n.load(t, n.scratch, size); err != nil {
		return err
	}
	workspace := t.workspace.Bytes[t.scratch:]
	for i, offset := range n.tallies() {
		clear(workspace[offset:][:n.Args[i].Mem.Size])
		binary.LittleEndian.PutUint64(workspace[n.kernel.args.Offsets[i]:], uint64(hostmem.Address(workspace[offset:])))
	}
	return nil
}

// Leave adds a thread's tallies to the buffers.
func (n *nativeTask) Leave(t *thread) {
	if n.ownTallies == 0 {
		return
	}
	for i, offset := range n.tallies() {
		own, shared := t.workspace.Bytes[t.scratch+offset:], n.Args[i].Mem.Host()
		for at := 0; at+4 <= len(shared); at += 4 {
			if sum := binary.LittleEndian.Uint32(own[at:]); sum != 0 {
				atomic.AddUint32((*uint32)(unsafe.Pointer(&shared[at])), sum)
			}
		}
	}
}
