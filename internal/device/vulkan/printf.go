package vulkan

import (
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/printf"
)

// The launches of a batch share one printf buffer. The batch's last command copies the buffer's
// header to the host, so launches that print nothing cost no further trip to the device.

const (
	// printfBufferSize gives each launch of a full batch the room that the device promises.
	printfBufferSize = core.MaxBatch * core.PrintfBufferSize
	// keptPrintfBuffers serves a queue, which fills one batch while another runs.
	keptPrintfBuffers = 2
)

// printfBuffers is the empty buffers that a device keeps.
type printfBuffers struct {
	sync.Mutex
	idle []*allocation
}

func (d *device) takePrintfBuffer() (*allocation, error) {
	kept := &d.printfBuffers
	kept.Lock()
	defer kept.Unlock()
	if n := len(kept.idle); n > 0 {
		a := kept.idle[n-1]
		kept.idle = kept.idle[:n-1]
		return a, nil
	}
	a, err := d.allocate(printfBufferSize)
	if err != nil {
		a, err = d.allocate(core.PrintfBufferSize) // losses are still reported
	}
	if err != nil {
		return nil, core.Errorf(core.OutOfResources, "allocating the printf buffer: %w", err)
	}
	if err := resetPrintfBuffer(a); err != nil {
		a.Free()
		return nil, err
	}
	return a, nil
}

func resetPrintfBuffer(a *allocation) error {
	return a.Write(0, printf.Header(int(a.end-a.start)))
}

func (d *device) keepPrintfBuffer(a *allocation) {
	kept := &d.printfBuffers
	kept.Lock()
	defer kept.Unlock()
	if len(kept.idle) == keptPrintfBuffers {
		a.Free()
		return
	}
	kept.idle = append(kept.idle, a)
}

// printing is the launches of a batch that may print, and their buffer.
type printing struct {
	buffer   *allocation
	launches []*core.Launch
	programs []*program
}

// letPrint gives a launch the batch's buffer.
func (b *batch) letPrint(l *launch) (err error) {
	p := &b.printing
	if p.buffer == nil {
		if _, err := b.stage(printf.HeaderSize); err != nil {
			return err
		}
		p.buffer, err = b.d.takePrintfBuffer()
		if err != nil {
			return err
		}
	}
	l.printf, p.launches = p.buffer, append(p.launches, l.Launch)
	if !slices.Contains(p.programs, l.k.program) {
		p.programs = append(p.programs, l.k.program)
	}
	return nil
}

// fetchPrintfHeader records the copy of a buffer's header to the staging buffer.
func (s *stream) fetchPrintfHeader(buffer *allocation) {
	s.barrier(workStages, workAccess)
	s.copy(s.staging.handle, 0, buffer.slab.handle, buffer.start, printf.HeaderSize)
	s.barrier(vk.PipelineStageHostBit, vk.AccessHostReadBit)
}

// print writes what the batch's launches have printed, once it has ended, and gives up the buffer.
func (b *batch) print() {
	p := &b.printing
	if p.buffer == nil {
		return
	}
	if header := b.staging.mapped[:printf.HeaderSize]; b.err == nil && !printf.IsEmpty(header) {
		b.err = p.drain(min(printf.Extent(header), int(p.buffer.end-p.buffer.start)))
	}
	if b.err != nil {
		p.buffer.Free()
		return
	}
	b.d.keepPrintfBuffer(p.buffer)
}

func (p *printing) drain(extent int) error {
	records := make([]byte, extent)
	if err := p.buffer.Read(0, records); err != nil {
		return err
	}
	// The launches have one queue, and so one output. Records do not say whose they are, so a loss is every launch's.
	first := p.launches[0]
	first.Print(records, p.stringAt)
	for _, l := range p.launches {
		l.Lost = first.Lost
	}
	return resetPrintfBuffer(p.buffer)
}

func (p *printing) stringAt(address uint64) (string, bool) {
	for _, program := range p.programs {
		if text, ok := printf.StringAt(program.initial, address-program.address); ok {
			return text, true
		}
	}
	return "", false
}
