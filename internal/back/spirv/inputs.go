package spirv

import (
	"unsafe"

	"github.com/trefoil/trefoil/internal/ir"
)

// This file has the layout for our own Vulkan device, which uses no descriptors. The host writes all
// that a dispatch needs into one record of inputs, and buffers are reached by device address.

// InputKind says what the host must put in the record.
type InputKind uint8

// The kinds of input. Addresses take 8 bytes.
const (
	InputValue   InputKind = iota // the bytes of argument Index
	InputBuffer                   // the address of argument Index
	InputImage                    // the ir.ImageDescriptor of argument Index
	InputProgram                  // the address of the module's ProgramData
	InputPrintf                   // the address of the printf buffer
	// InputRecords is the address of RecordSize zeros for each of the kernel's Sites: see ParseRecords.
	// A shader that writes there also sets the word at InputAlarm to 1.
	InputRecords
	InputAlarm
	// InputQuery is Query in dimension Index. For GlobalID and GroupID it is that
	// of the dispatch's first work-item, since a launch may take several dispatches.
	InputQuery
)

// Input is a field of the record.
type Input struct {
	Kind         InputKind
	Query        ir.Query
	Index        int
	Offset, Size int
}

func (s *Shader) addInput(record place, in Input, align int64) place {
	in.Offset = int(ir.AlignUp(int64(s.InputSize), align))
	s.Inputs, s.InputSize = append(s.Inputs, in), in.Offset+in.Size
	return place{record.object, int64(in.Offset)}
}

// layOut gives a place to everything that f uses, and lists those that the host must fill in as the shader's inputs.
func (s *Shader) layOut(lay *layout, m *ir.Module, f *ir.Func, d *Device, variant *Variant) {
	const addressSize, maxAlign = 8, 128
	record := lay.add(object{class: pushConstants, space: ir.Constant})
	addressed := func(kind InputKind, index int, space ir.Space) place {
		address := s.addInput(record, Input{Kind: kind, Index: index, Size: addressSize}, addressSize)
		return lay.add(object{class: physical, space: space, address: address})
	}
	w := workItems{local: variant.Local, t: ir.I32, inputs: map[[2]int]place{}}
	if variant.Wide {
		w.t = ir.I64
	}
	var program place
	data, ownParams := m.ProgramData(), len(lay.args)
	lay.args = forEachParam(f, lay.args)
	for v := range f.Len() {
		switch in := f.At(v); in.Op {
		case ir.OpArg:
			i := in.ArgIndex()
			if i >= ownParams { // writeChecks has added it
				lay.args[i] = addressed(InputRecords+InputKind(i-ownParams), 0, ir.GlobalSpace)
				lay.args[i].holdsRecords = true
				continue
			}
			switch p := &f.Kernel.Params[i]; p.Kind {
			case ir.ParamBuffer:
				lay.args[i] = addressed(InputBuffer, i, in.Type.Space())
			case ir.ParamLocal:
				lay.args[i] = lay.add(object{name: p.Name, class: workgroup, space: ir.Local, size: int64(variant.Facts[i])})
			case ir.ParamImage:
				lay.args[i] = s.addInput(record, Input{Kind: InputImage, Index: i, Size: int(unsafe.Sizeof(ir.ImageDescriptor{}))}, addressSize)
			case ir.ParamSampler:
				lay.args[i] = s.addInput(record, Input{Kind: InputValue, Index: i, Size: wordSize}, wordSize)
			default:
				lay.args[i] = s.addInput(record, Input{Kind: InputValue, Index: i, Size: int(p.Layout.Size)}, min(p.Layout.Align, maxAlign))
			}
		case ir.OpGlobalAddr:
			index := in.GlobalIndex()
			if g := m.Globals[index]; g.Space == ir.Local {
				lay.globals[index] = lay.addLocal(g)
				continue
			}
			if program.object == nil {
				program = addressed(InputProgram, 0, ir.GlobalSpace)
			}
			lay.globals[index] = place{program.object, data.Offsets[index]}
		case ir.OpPrintfBuffer:
			lay.printf = addressed(InputPrintf, 0, ir.GlobalSpace)
		case ir.OpWorkItem:
			if q, dim := in.Query(); q != ir.LocalID {
				w.inputs[[2]int{int(q), dim}] = s.addInput(record, Input{Kind: InputQuery, Query: q, Index: dim, Size: w.t.Size()}, int64(w.t.Size()))
			}
		case ir.OpSubgroupShuffle, ir.OpSubgroupBarrier:
			w.isOneRow = true
		}
	}

	s.InputSize = int(ir.AlignUp(int64(s.InputSize), wordSize))
	record.size = int64(s.InputSize)
	s.Indirect = s.InputSize > d.PushConstants
	if s.Indirect {
		record.class, record.address = physical, lay.add(object{class: pushConstants, space: ir.Constant, size: addressSize})
	}
	lay.query, lay.groupSize = w.query, w.local
	if w.isOneRow {
		lay.groupSize = [3]uint32{w.local[0] * w.local[1] * w.local[2], 1, 1}
	}
}

// workItems answers queries from Vulkan's ids and the inputs.
type workItems struct {
	local  [3]uint32
	t      ir.Type
	inputs map[[2]int]place // by query and dimension
	// isOneRow gives the Vulkan work-group all its invocations along x. Only then
	// are its sub-groups runs of consecutive local ids on every driver, as OpenCL's must be.
	isOneRow bool
}

func (w *workItems) query(l *lowerer, q ir.Query, dim int) ir.Value {
	if q == ir.LocalID {
		return w.localID(l, dim)
	}
	input := l.read(w.inputs[[2]int{int(q), dim}], w.t)
	within := l.builtIn(ir.GroupID, dim)
	switch q {
	case ir.GlobalID:
		within = l.Binary(ir.OpAdd, l.BinaryInt(ir.OpMul, within, int64(w.local[dim])), w.localID(l, dim))
	case ir.GroupID:
	default:
		return input
	}
	return l.Binary(ir.OpAdd, l.Resize(within, w.t, false), input)
}

func (w *workItems) localID(l *lowerer, dim int) ir.Value {
	if !w.isOneRow {
		return l.SmallWorkItem(ir.LocalID, dim, int64(w.local[dim])-1)
	}
	id := l.builtIn(ir.LocalID, 0)
	for _, size := range w.local[:dim] {
		id = l.BinaryInt(ir.OpDivU, id, int64(size))
	}
	return l.BinaryInt(ir.OpRemU, id, int64(w.local[dim]))
}
