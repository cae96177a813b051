package vulkan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Host memory goes through staging buffers in pieces. One core copies far
// slower than the bus does, so several take turns with it.
const (
	minStaging = 64 << 10
	minPiece   = 512 << 10
	maxPiece   = 4 << 20
	maxCopiers = 8
)

// stage returns at least size bytes of the staging buffer.
func (s *stream) stage(size int) ([]byte, error) {
	if len(s.staging.mapped) < size {
		larger, err := s.d.newBuffer(1<<bits.Len(uint(max(size, minStaging)-1)), true)
		if err != nil {
			return nil, core.Errorf(core.OutOfHostMemory, "allocating a staging buffer: %w", err)
		}
		s.d.freeBuffer(s.staging)
		s.staging = larger
	}
	return s.staging.mapped[:size], nil
}

func (s *stream) copy(to vk.Buffer, toOffset uint64, from vk.Buffer, fromOffset, size uint64) {
	vk.CmdCopyBuffer(s.commands, from, to, 1, &vk.BufferCopy{SrcOffset: fromOffset, DstOffset: toOffset, Size: size})
}

// inPieces calls move on each piece of some host memory, with its offset and as much staging memory.
func (d *device) inPieces(host []byte, move func(s *stream, offset uint64, piece, staged []byte) error) error {
	copiers := max(min(runtime.GOMAXPROCS(0), runtime.NumCPU(), maxCopiers, len(host)/minPiece), 1)
	size := min((len(host)+copiers-1)/copiers, maxPiece)
	var next atomic.Int64
	work := func(s *stream) (err error) {
		// A C caller's pointer may be a stray one, and core catches panics only on its own goroutine.
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() {
			if problem := recover(); problem != nil {
				err = core.Errorf(core.OutOfResources, "copying host memory: %v", problem)
			}
		}()
		for {
			start := int(next.Add(int64(size))) - size
			if start >= len(host) {
				return nil
			}
			piece := host[start:min(start+size, len(host))]
			staged, err := s.stage(len(piece))
			if err == nil {
				err = move(s, uint64(start), piece, staged)
			}
			if err != nil {
				return err
			}
		}
	}
	var others sync.WaitGroup
	problems := make([]error, copiers)
	for i := 1; i < copiers; i++ {
		others.Go(func() { problems[i] = d.withStream(work) })
	}
	problems[0] = d.withStream(work)
	others.Wait()
	return cmp.Or(problems...)
}

func (a *allocation) Read(offset uint64, to []byte) error {
	return a.d.inPieces(to, func(s *stream, at uint64, piece, staged []byte) error {
		err := s.run(func() {
			s.copy(s.staging.handle, 0, a.slab.handle, a.start+offset+at, uint64(len(piece)))
			s.barrier(vk.PipelineStageHostBit, vk.AccessHostReadBit)
		})
		if err == nil {
			copy(piece, staged)
		}
		return err
	})
}

func (a *allocation) Write(offset uint64, from []byte) error {
	return a.d.inPieces(from, func(s *stream, at uint64, piece, staged []byte) error {
		copy(staged, piece)
		return s.run(func() { s.copy(a.slab.handle, a.start+offset+at, s.staging.handle, 0, uint64(len(piece))) })
	})
}

func (a *allocation) Copy(offset uint64, source *allocation, fromOffset, size uint64) error {
	return a.d.withStream(func(s *stream) error {
		return s.run(func() { s.copy(a.slab.handle, a.start+offset, source.slab.handle, source.start+fromOffset, size) })
	})
}

func (a *allocation) Fill(offset, size uint64, pattern []byte) error {
	const word = 4
	handle, start := a.slab.handle, a.start+offset
	return a.d.withStream(func(s *stream) error {
		if len(pattern) <= word && (offset|size)%word == 0 {
			return s.run(func() {
				vk.CmdFillBuffer(s.commands, handle, start, size, binary.LittleEndian.Uint32(bytes.Repeat(pattern, word)))
			})
		}
		seed, err := s.stage(int(min(size, minStaging)))
		if err != nil {
			return err
		}
		copy(seed, bytes.Repeat(pattern, len(seed)/len(pattern)))
		return s.run(func() {
			s.copy(handle, start, s.staging.handle, 0, uint64(len(seed)))
			for done := uint64(len(seed)); done < size; done *= 2 {
				s.barrier(workStages, workAccess)
				s.copy(handle, start+done, handle, start, min(done, size-done))
			}
		})
	})
}
