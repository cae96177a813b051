package spirv

import (
	"encoding/binary"
	"math"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
)

// A shader tells the host of its strays in InputRecords, which has a record for each site. The first
// invocation to claim one fills it in, so all that a record says is true of one access.
//
// Each test has a copy of the code for that, and the driver takes its time over every
// access to memory. So the claim doubles as a field, and the others are stored in pairs.
const (
	idFields   = 0 // three, of 8 bytes
	indexField = 24
	// claimField is zero, or the object's number plus claimBias.
	claimField = 32
	claimBias  = math.MinInt32

	// RecordSize is the bytes of InputRecords that a site takes.
	RecordSize = 48
)

// ParseRecords returns the strays that a shader has left in its InputRecords.
func ParseRecords(data []byte) (records []confine.Record) {
	for site := range len(data) / RecordSize {
		record := data[site*RecordSize:]
		long := func(offset int) uint64 { return binary.LittleEndian.Uint64(record[offset:]) }
		if claim := int32(binary.LittleEndian.Uint32(record[claimField:])); claim != 0 {
			records = append(records, confine.Record{
				Site: site, Index: long(indexField), Object: claim - claimBias,
				WorkItem: [3]uint64{long(idFields), long(idFields + 8), long(idFields + 16)},
			})
		}
	}
	return records
}

// record writes the code for a stray. The index and the object are as an ir.OpStray has them.
func (w *checkWriter) record(site int, index, object ir.Value) {
	records, alarm := w.Arg(len(w.Params)-2), w.Arg(len(w.Params)-1)
	field := func(offset int) ir.Value { return w.PtrOffset(records, int64(site*RecordSize+offset)) }
	column := w.WorkItem(ir.GlobalID, 0)
	if w.isCoarsened {
		object, column = untagObject(w.Builder, object)
	}
	old := w.Atomic(ir.AtomicCompareExchange, field(claimField), w.BinaryInt(ir.OpAdd, object, claimBias), w.Int(ir.I32, 0))
	w.If(w.CompareInt(ir.OpEq, old, 0))
	w.Store(field(idFields), w.Build(column, w.WorkItem(ir.GlobalID, 1)), maxChunkSize, 0)
	w.Store(field(idFields+16), w.Build(w.WorkItem(ir.GlobalID, 2), w.Resize(index, ir.I64, false)), maxChunkSize, 0)
	w.Store(alarm, w.Int(ir.I32, 1), wordSize, 0)
	w.End()
}
