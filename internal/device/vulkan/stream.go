package vulkan

import (
	"math"
	"runtime"
	"time"
	"unsafe"

	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
)

// stream is what one goroutine needs to give the device work and wait for it.
// Streams are pooled, and last as long as the device.
type stream struct {
	d        *device
	pool     vk.CommandPool
	commands vk.CommandBuffer
	timeline vk.Semaphore
	tick     uint64 // of the last submission

	staging buffer
	block   *allocation // for arguments that do not fit the push constants
	bytes   []byte      // in which to gather arguments
}

// withStream lends a stream.
func (d *device) withStream(use func(s *stream) error) (err error) {
	s := &stream{d: d}
	d.idleMutex.Lock()
	if n := len(d.idle); n > 0 {
		s, d.idle = d.idle[n-1], d.idle[:n-1]
	}
	d.idleMutex.Unlock()
	if s.timeline == 0 {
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
		SType: vk.StructureTypeCommandPoolCreateInfo, Flags: vk.CommandPoolCreateResetCommandBufferBit, QueueFamilyIndex: uint32(d.family),
	}, &s.pool)
	if result != vk.Success {
		return failure("making a command pool", result)
	}
	result = vk.AllocateCommandBuffers(d.handle, &vk.CommandBufferAllocateInfo{
		SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: s.pool, CommandBufferCount: 1,
	}, &s.commands)
	if result == vk.Success {
		result = vk.CreateSemaphore(d.handle, &vk.SemaphoreCreateInfo{
			SType: vk.StructureTypeSemaphoreCreateInfo,
			PNext: unsafe.Pointer(&vk.SemaphoreTypeCreateInfo{SType: vk.StructureTypeSemaphoreTypeCreateInfo, SemaphoreType: vk.SemaphoreTypeTimeline}),
		}, &s.timeline)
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

// run records commands, which see all finished work, and waits for them.
func (s *stream) run(record func()) error {
	result := vk.BeginCommandBuffer(s.commands, &vk.CommandBufferBeginInfo{
		SType: vk.StructureTypeCommandBufferBeginInfo, Flags: vk.CommandBufferUsageOneTimeSubmitBit,
	})
	if result == vk.Success {
		s.barrier(workStages, workAccess)
		record()
		result = vk.EndCommandBuffer(s.commands)
	}
	if result == vk.Success {
		result = s.submit()
	}
	if result == vk.Success {
		result = s.wait()
	}
	return failure("running commands", result)
}

func (s *stream) submit() vk.Result {
	s.tick++
	s.d.queueMutex.Lock()
	defer s.d.queueMutex.Unlock()
	return vk.QueueSubmit(s.d.queue, 1, &vk.SubmitInfo{
		SType: vk.StructureTypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &s.commands,
		SignalSemaphoreCount: 1, PSignalSemaphores: &s.timeline,
		PNext: unsafe.Pointer(&vk.TimelineSemaphoreSubmitInfo{
			SType: vk.StructureTypeTimelineSemaphoreSubmitInfo, SignalSemaphoreValueCount: 1, PSignalSemaphoreValues: &s.tick,
		}),
	}, 0)
}

// pollingTime is how long to look for the end of work before sleeping. Waking
// takes up to 0.2 ms, which after this long no longer shows.
const pollingTime = 20 * time.Millisecond

func (s *stream) wait() vk.Result {
	// A software driver needs the processor itself.
	reached := new(uint64)
	for start := time.Now(); !s.d.isSoftware() && time.Since(start) < pollingTime; runtime.Gosched() {
		if result := vk.GetSemaphoreCounterValue(s.d.handle, s.timeline, reached); result != vk.Success || *reached == s.tick {
			return result
		}
		if *reached > s.tick {
			return vk.ErrorDeviceLost // drivers signal everything when they give up
		}
	}
	return vk.WaitSemaphores(s.d.handle, &vk.SemaphoreWaitInfo{
		SType: vk.StructureTypeSemaphoreWaitInfo, SemaphoreCount: 1, PSemaphores: &s.timeline, PValues: &s.tick,
	}, math.MaxUint64)
}
