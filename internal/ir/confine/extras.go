package confine

import "github.com/trefoil/trefoil/internal/ir"

// extra is a parameter that the tests add to the kernel. The host works out its value, so that the code need not.
type extra struct {
	kind         extraKind
	param        int
	scale, spill int64 // as of a subscript
	axis         ir.Axis
	given        *func(*Launch) uint64 // its value, if it is a Tracer's own
}

type extraKind uint8

const (
	indexLimit extraKind = iota // the least index that is a stray
	imageExtent
	tableLength
	// The rest have 64 bits.
	bytesBefore
	bytesInAll
	bytesWritable
	tableAddress
	ledgerAddress
)

func (e extra) valueType() ir.Type {
	if e.kind < bytesBefore {
		return ir.I32
	}
	return ir.I64
}

// AppendExtras appends the values of the kernel's further parameters. The table matters only if it NeedsTable.
func (c *Confined) AppendExtras(words []uint64, l *Launch, table Table) []uint64 {
	for _, e := range c.extras {
		words = append(words, e.value(l, table))
	}
	return words
}

func (e extra) value(l *Launch, table Table) uint64 {
	if e.given != nil {
		return (*e.given)(l)
	}
	switch e.kind {
	case tableAddress:
		return table.Address
	case ledgerAddress:
		return l.Ledger.Address
	case tableLength:
		return uint64(len(table.Entries))
	}
	switch arg := &l.Args[e.param]; {
	case e.kind == indexLimit:
		return uint64(max(int64(arg.Size)/e.scale-e.spill, 0))
	case e.kind == imageExtent:
		return uint64(arg.Extents[e.axis])
	case e.kind == bytesBefore:
		return arg.Before
	case e.kind == bytesWritable && arg.IsReadOnly:
		return 0
	default:
		return arg.Size
	}
}

// extra returns an added parameter of the kernel.
func (w *writer) extra(e extra) ir.Value {
	if _, known := w.extraParams[e]; !known {
		layout := &ir.Layout{Name: "uint", Scalar: "uint", Size: 4, Align: 4, Len: 1}
		if e.valueType() == ir.I64 {
			layout = &ir.Layout{Name: "ulong", Scalar: "ulong", Size: 8, Align: 8, Len: 1}
		}
		w.extraParams[e], w.extras = len(w.Params), append(w.extras, e)
		w.Params, w.Kernel.Params = append(w.Params, e.valueType()), append(w.Kernel.Params, ir.KernelParam{Kind: ir.ParamValue, Layout: layout})
	}
	return w.Arg(w.extraParams[e])
}
