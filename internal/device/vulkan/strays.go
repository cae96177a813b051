package vulkan

import (
	"bytes"
	"encoding/binary"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/printf"
)

// A launch that has tests records its strays in device memory, where atomics are fast. It then also
// sets its alarm, a word in the stream's staging buffer. So if nothing strays, the host
// only looks at a word of its own memory, and the records are still zero for the next launch.

const (
	alarmSize = 4
	// alarmsStart is where they lie in the staging buffer, after what printf uses.
	alarmsStart = printf.HeaderSize
	alarmsEnd   = alarmsStart + alarmSize*core.MaxBatch
)

// watch is what a launch with tests needs. A stream keeps its watches, so that a repeated batch has the same inputs.
type watch struct {
	launch   *core.Launch
	confined *confine.Confined
	facts    confine.Launch
	extras   []uint64
	table    confine.Table

	alarm                uint64 // its device address
	records, tableMemory *allocation
	tableBytes           []byte // that tableMemory holds
}

// nextWatch returns the first that the batch does not use yet.
func (b *batch) nextWatch() *watch {
	if b.watched == len(b.watches) {
		b.watches = append(b.watches, &watch{})
	}
	return b.watches[b.watched]
}

// alarm returns the word of the batch's nth watch.
func (b *batch) alarm(n int) []byte { return b.staging.mapped[alarmsStart+alarmSize*n:][:alarmSize] }

// watch gives a launch the next watch, which has its facts already.
func (b *batch) watch(l *launch, w *watch) (err error) {
	if _, err := b.stage(alarmsEnd); err != nil {
		return err
	}
	if size := uint64(l.form.Sites() * spirv.RecordSize); w.records == nil || w.records.end-w.records.start < size {
		w.dropRecords()
		w.records, err = b.d.allocateWith(make([]byte, (size+allocationUnit-1)&^(allocationUnit-1)))
	}
	w.table = confine.Table{}
	if err == nil && l.form.Confined.NeedsTable {
		err = w.placeTable(l)
	}
	if err != nil {
		return err
	}
	clear(b.alarm(b.watched))
	w.launch, w.confined, w.alarm = l.Launch, l.form.Confined, b.staging.address+uint64(alarmsStart+alarmSize*b.watched)
	b.watched++
	return nil
}

func (w *watch) dropRecords() {
	if w.records != nil {
		w.records.Free()
		w.records = nil
	}
}

// placeTable tells the device what memory the launch may reach through pointers of unknown origin.
func (w *watch) placeTable(l *launch) error {
	param := func(i int) uint64 { return l.addressOf(l.Args[i].Mem) }
	global := func(i int) uint64 { return l.k.address + uint64(l.k.offsets[i]) }
	w.table = l.form.Confined.NewTable(&w.facts, param, global, nil)
	if data := w.table.AppendBytes(nil); !bytes.Equal(data, w.tableBytes) {
		memory, err := l.k.d.allocateWith(data)
		if err != nil {
			return err
		}
		if w.tableMemory != nil {
			w.tableMemory.Free()
		}
		w.tableMemory, w.tableBytes = memory, data
	}
	w.table.Address = w.tableMemory.deviceAddress()
	return nil
}

// collectStrays leaves them in the batch's launches, once it has ended.
func (b *batch) collectStrays() {
	for n, w := range b.watches[:b.watched] {
		if b.err == nil && binary.LittleEndian.Uint32(b.alarm(n)) != 0 {
			b.err = w.report()
		}
		if b.err != nil { // they may not be zero
			w.dropRecords()
		}
		w.launch, w.confined, w.table = nil, nil, confine.Table{}
	}
}

func (w *watch) report() error {
	data := make([]byte, w.records.end-w.records.start)
	if err := w.records.Read(0, data); err != nil {
		return err
	}
	w.launch.Strays = w.confined.Strays(spirv.ParseRecords(data), &w.facts, w.table)
	return w.records.Fill(0, uint64(len(data)), []byte{0})
}
