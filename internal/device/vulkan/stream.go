package vulkan

import "github.com/trefoil/trefoil/internal/device/vulkan/vk"

// stream is what one goroutine needs to give the device work and wait for it.
// Streams are pooled, and last as long as the device.
type stream struct {
	d        *device
	pool     vk.CommandPool
	commands vk.CommandBuffer
	submission

	script, recorded script // the next commands of a batch, and those that the command buffer holds

	// These are made when first needed.
	staging buffer
	stamps  vk.QueryPool
	inputs  *allocation // for those that do not fit the push constants
	watches []*watch
}

func (d *device) takeStream() (*stream, error) {
	d.idleMutex.Lock()
	defer d.idleMutex.Unlock()
	n := len(d.idle)
	if n == 0 {
		return d.newStream()
	}
	s := d.idle[n-1]
	d.idle = d.idle[:n-1]
	return s, nil
}

// maxIdleStaging is how many idle streams keep their staging buffers: enough for two transfers at full speed.
const maxIdleStaging = 2 * maxCopiers

func (s *stream) giveBack() {
	d := s.d
	d.idleMutex.Lock()
	defer d.idleMutex.Unlock()
	d.idle = append(d.idle, s)
	if older := len(d.idle) - 1 - maxIdleStaging; older >= 0 {
		d.freeBuffer(d.idle[older].staging)
		d.idle[older].staging = buffer{}
		d.idle[older].recorded.clear() // it may name that buffer
	}
}

// withStream lends a stream.
func (d *device) withStream(use func(s *stream) error) error {
	s, err := d.takeStream()
	if err != nil {
		return err
	}
	defer s.giveBack()
	return use(s)
}

func (d *device) newStream() (*stream, error) {
	s := &stream{d: d}
	result := vk.CreateCommandPool(d.handle, &vk.CommandPoolCreateInfo{
		SType: vk.StructureTypeCommandPoolCreateInfo, Flags: vk.CommandPoolCreateTransientBit, QueueFamilyIndex: uint32(d.family),
	}, &s.pool)
	if result != vk.Success {
		return nil, failure("making a command pool", result)
	}
	result = vk.AllocateCommandBuffers(d.handle, &vk.CommandBufferAllocateInfo{
		SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: s.pool, CommandBufferCount: 1,
	}, &s.commands)
	if result != vk.Success {
		vk.DestroyCommandPool(d.handle, s.pool)
		return nil, failure("making a command buffer", result)
	}
	s.describe(&d.queue, &s.commands)
	return s, nil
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

// record replaces the stream's commands, which must have ended.
func (s *stream) record(write func()) error {
	s.recorded.clear()
	result := vk.ResetCommandPool(s.d.handle, s.pool, 0)
	if result == vk.Success {
		result = vk.BeginCommandBuffer(s.commands, &vk.CommandBufferBeginInfo{SType: vk.StructureTypeCommandBufferBeginInfo})
	}
	if result == vk.Success {
		write()
		result = vk.EndCommandBuffer(s.commands)
	}
	return failure("recording commands", result)
}

func (s *stream) submit() error {
	return failure("submitting commands", s.d.queue.submit(&s.submission))
}

func (s *stream) wait() error { return failure("running commands", s.d.queue.wait(&s.submission)) }

// run records commands and waits for them.
func (s *stream) run(write func()) error {
	err := s.record(write)
	if err == nil {
		err = s.submit()
	}
	if err == nil {
		err = s.wait()
	}
	return err
}
