package vulkan

import (
	"math"
	"time"

	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
)

// stream is what one goroutine needs to give the device work and wait for it.
// Streams are pooled, and last as long as the device.
type stream struct {
	d        *device
	pool     vk.CommandPool
	commands vk.CommandBuffer
	done     vk.Fence

	staging buffer
	block   *allocation // for arguments that do not fit the push constants

	// If the commands are one dispatch, a launch that repeats it spares recording: 4 of its 23 µs on an H200.
	recorded        dispatch
	inputs, scratch []byte
}

// withStream lends a stream.
func (d *device) withStream(use func(s *stream) error) (err error) {
	s := &stream{d: d}
	d.idleMutex.Lock()
	if n := len(d.idle); n > 0 {
		s, d.idle = d.idle[n-1], d.idle[:n-1]
	}
	d.idleMutex.Unlock()
	if s.done == 0 {
		if err := s.open(); err != nil {
			return err
		}
	}
	err = use(s)
	d.idleMutex.Lock()
	d.idle = append(d.idle, s)
	d.idleMutex.Unlock()
	return err
}

func (s *stream) open() error {
	d := s.d
	result := vk.CreateCommandPool(d.handle, &vk.CommandPoolCreateInfo{
		SType: vk.StructureTypeCommandPoolCreateInfo, Flags: vk.CommandPoolCreateTransientBit, QueueFamilyIndex: uint32(d.family),
	}, &s.pool)
	if result != vk.Success {
		return failure("making a command pool", result)
	}
	result = vk.AllocateCommandBuffers(d.handle, &vk.CommandBufferAllocateInfo{
		SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: s.pool, CommandBufferCount: 1,
	}, &s.commands)
	if result == vk.Success {
		result = vk.CreateFence(d.handle, &vk.FenceCreateInfo{SType: vk.StructureTypeFenceCreateInfo}, &s.done)
	}
	if result != vk.Success {
		vk.DestroyCommandPool(d.handle, s.pool)
	}
	return failure("making a command buffer", result)
}

const (
	workStages = vk.PipelineStageComputeShaderBit | vk.PipelineStageTransferBit
	workWrites = vk.AccessShaderWriteBit | vk.AccessTransferWriteBit
	workAccess = workWrites | vk.AccessShaderReadBit | vk.AccessTransferReadBit
)

// barrier shows what earlier work has written to later accesses at some stages.
func (s *stream) barrier(stages, access uint32) {
	vk.CmdPipelineBarrier(s.commands, workStages, stages, 0,
		1, &vk.MemoryBarrier{SType: vk.StructureTypeMemoryBarrier, SrcAccessMask: workWrites, DstAccessMask: access}, 0, nil, 0, nil)
}

// run records commands and waits for them. Submitting shows them all work that has been waited for.
func (s *stream) run(record func()) error {
	s.recorded = dispatch{}
	result := vk.ResetCommandPool(s.d.handle, s.pool, 0)
	if result == vk.Success {
		result = vk.BeginCommandBuffer(s.commands, &vk.CommandBufferBeginInfo{SType: vk.StructureTypeCommandBufferBeginInfo})
	}
	if result == vk.Success {
		record()
		result = vk.EndCommandBuffer(s.commands)
	}
	if result != vk.Success {
		return failure("recording commands", result)
	}
	return s.runAgain()
}

// runAgain is run for the commands that were last recorded.
func (s *stream) runAgain() error {
	result := s.submit()
	if result == vk.Success {
		result = s.wait()
	}
	return failure("running commands", result)
}

func (s *stream) submit() vk.Result {
	if result := vk.ResetFences(s.d.handle, 1, &s.done); result != vk.Success {
		return result
	}
	s.d.queueMutex.Lock()
	defer s.d.queueMutex.Unlock()
	return vk.QueueSubmit(s.d.queue, 1, &vk.SubmitInfo{SType: vk.StructureTypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &s.commands}, s.done)
}

// pollingTime is how long to look for the end of work before sleeping. Waking
// takes 30 µs or more, which after this long no longer shows.
const pollingTime = 20 * time.Millisecond

func (s *stream) wait() vk.Result {
	// A software driver needs the processor itself.
	for start := time.Now(); !s.d.isSoftware() && time.Since(start) < pollingTime; {
		if result := vk.GetFenceStatus(s.d.handle, s.done); result != vk.NotReady {
			return result
		}
	}
	return vk.WaitForFences(s.d.handle, 1, &s.done, vk.True, math.MaxUint64)
}
