package vulkan

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
)

// queue is the device's one Vulkan queue. Its submissions are numbered, and a
// timeline semaphore counts those that have ended.
type queue struct {
	device   vk.Device
	handle   vk.Queue
	timeline vk.Semaphore
	polls    bool

	mu        sync.Mutex
	submitted uint64
	fence     vk.Fence
	lost      atomic.Bool
	sleepers  chan struct{} // a place for each goroutine that waits in the driver
}

// maxSleepers bounds the threads that many busy command queues take, since Go never ends a thread.
const maxSleepers = 32

func (q *queue) open(device vk.Device, h *hardware) error {
	// A software driver needs the processor itself.
	q.device, q.polls = device, !h.isSoftware()
	q.sleepers = make(chan struct{}, maxSleepers)
	vk.GetDeviceQueue(device, uint32(h.family), 0, &q.handle)
	err := vk.CreateFence(device, &vk.FenceCreateInfo{SType: vk.StructureTypeFenceCreateInfo, Flags: vk.FenceCreateSignaledBit}, &q.fence).Err()
	if err != nil {
		return err
	}
	return vk.CreateSemaphore(device, &vk.SemaphoreCreateInfo{
		SType: vk.StructureTypeSemaphoreCreateInfo,
		PNext: unsafe.Pointer(&vk.SemaphoreTypeCreateInfo{SType: vk.StructureTypeSemaphoreTypeCreateInfo, SemaphoreType: vk.SemaphoreTypeTimeline}),
	}, &q.timeline).Err()
}

// submission is one command buffer's way through the queue, kept so that no launch allocates it.
type submission struct {
	number, ended uint64 // its own, and the last that it has seen to end
	info          vk.SubmitInfo
	signal        vk.TimelineSemaphoreSubmitInfo
}

func (s *submission) describe(q *queue, commands *vk.CommandBuffer) {
	s.signal = vk.TimelineSemaphoreSubmitInfo{
		SType: vk.StructureTypeTimelineSemaphoreSubmitInfo, SignalSemaphoreValueCount: 1, PSignalSemaphoreValues: &s.number,
	}
	s.info = vk.SubmitInfo{
		SType: vk.StructureTypeSubmitInfo, PNext: unsafe.Pointer(&s.signal),
		CommandBufferCount: 1, PCommandBuffers: commands, SignalSemaphoreCount: 1, PSignalSemaphores: &q.timeline,
	}
}

func (q *queue) submit(s *submission) vk.Result {
	if q.lost.Load() {
		return vk.ErrorDeviceLost
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.submitted++
	s.number = q.submitted
	return vk.QueueSubmit(q.handle, 1, &s.info, 0)
}

// pollingTime is how long to look for the end of work before sleeping. Waking
// takes 25 µs or more, which after this long no longer shows.
const pollingTime = 20 * time.Millisecond

// wait returns when a submission has ended, and so shows its writes to later ones.
func (q *queue) wait(s *submission) vk.Result {
	result := vk.GetSemaphoreCounterValue(q.device, q.timeline, &s.ended)
	for start := time.Now(); result == vk.Success && s.ended < s.number; {
		if !q.polls || time.Since(start) > pollingTime {
			result = q.sleep(s.number)
		}
		if result == vk.Success {
			result = vk.GetSemaphoreCounterValue(q.device, q.timeline, &s.ended)
		}
	}
	// A driver may end the waits on a lost device by counting to the top.
	if result == vk.ErrorDeviceLost || s.ended == math.MaxUint64 {
		q.lost.Store(true)
		return vk.ErrorDeviceLost
	}
	return result
}

// napTime is how long to sleep before asking whether the device is still there.
const napTime = 100 * time.Millisecond

// sleep waits a while for a submission to end. After a fault NVIDIA's driver (580)
// only lets waits for a semaphore time out, so after a nap it also looks at a fence behind all the work.
func (q *queue) sleep(number uint64) vk.Result {
	q.sleepers <- struct{}{}
	defer func() { <-q.sleepers }()
	result := vk.WaitSemaphores(q.device, &vk.SemaphoreWaitInfo{
		SType: vk.StructureTypeSemaphoreWaitInfo, SemaphoreCount: 1, PSemaphores: &q.timeline, PValues: &number,
	}, uint64(napTime))
	if result != vk.Timeout {
		return result
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	result = vk.WaitForFences(q.device, 1, &q.fence, vk.True, uint64(time.Microsecond))
	if result == vk.Success {
		result = vk.ResetFences(q.device, 1, &q.fence)
		if result == vk.Success {
			result = vk.QueueSubmit(q.handle, 0, nil, q.fence)
		}
	}
	return min(result, vk.Success)
}
