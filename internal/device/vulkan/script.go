package vulkan

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
)

// script is the commands of a batch, before they are given to Vulkan. Programs
// repeat their launches, and a command buffer that is run again as it stands
// saves an H200 a fifth of a short launch's time.
type script struct {
	steps  []step
	inputs []byte // the records of the dispatches, one after another
}

type step struct {
	kind     stepKind
	query    uint32 // of a timestamp
	pipeline *pipeline
	groups   [3]uint32
	printf   *allocation
}

type stepKind uint8

const (
	dispatchStep stepKind = iota
	barrierStep
	timestampStep
	printfStep
	hostStep // shows the host what shaders have written to its memory
)

func (c *script) clear() { c.steps, c.inputs = c.steps[:0], c.inputs[:0] }

// dispatch adds a step, and returns its record of inputs to fill.
func (c *script) dispatch(p *pipeline, groups [3]uint64) []byte {
	c.steps = append(c.steps, step{kind: dispatchStep, pipeline: p, groups: [3]uint32{uint32(groups[0]), uint32(groups[1]), uint32(groups[2])}})
	c.inputs = append(c.inputs, make([]byte, p.InputSize)...)
	return c.inputs[len(c.inputs)-p.InputSize:]
}

// recordScript makes the command buffer hold the stream's script, which it empties.
func (s *stream) recordScript() (err error) {
	defer s.script.clear()
	if len(s.script.steps) > 0 && slices.Equal(s.script.steps, s.recorded.steps) && bytes.Equal(s.script.inputs, s.recorded.inputs) {
		return nil
	}
	err = s.record(s.writeScript)
	if err == nil {
		s.script, s.recorded = s.recorded, s.script
	}
	return err
}

func (s *stream) writeScript() {
	var bound *pipeline
	inputs := s.script.inputs
	for _, step := range s.script.steps {
		switch p := step.pipeline; step.kind {
		case barrierStep:
			s.barrier(workStages, workAccess)
		case timestampStep:
			vk.CmdWriteTimestamp(s.commands, vk.PipelineStageBottomOfPipeBit, s.stamps, step.query)
		case printfStep:
			s.fetchPrintfHeader(step.printf)
		case hostStep:
			s.barrier(vk.PipelineStageHostBit, vk.AccessHostReadBit)
		case dispatchStep:
			if p != bound {
				vk.CmdBindPipeline(s.commands, vk.PipelineBindPointCompute, p.handle)
			}
			s.push(inputs[:p.InputSize], p.Indirect)
			vk.CmdDispatch(s.commands, step.groups[0], step.groups[1], step.groups[2])
			bound, inputs = p, inputs[p.InputSize:]
		}
	}
}

func (s *stream) push(record []byte, indirect bool) {
	if indirect {
		s.barrier(workStages, workAccess)
		vk.CmdUpdateBuffer(s.commands, s.inputs.slab.handle, s.inputs.start, uint64(len(record)), unsafe.Pointer(&record[0]))
		s.barrier(workStages, workAccess)
		record = binary.LittleEndian.AppendUint64(nil, s.inputs.deviceAddress())
	}
	if len(record) > 0 {
		vk.CmdPushConstants(s.commands, s.d.layout, vk.ShaderStageComputeBit, 0, uint32(len(record)), unsafe.Pointer(&record[0]))
	}
}
