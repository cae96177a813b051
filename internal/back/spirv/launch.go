package spirv

import (
	"encoding/binary"
	"slices"
	"strconv"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Kernel is a kernel on its way to our own Vulkan device.
type Kernel struct {
	// Ungrouped says that nothing it does depends on its work-groups, so that any will do.
	Ungrouped bool
	// Strides marks the integer parameters for which FourTimes is worth knowing.
	Strides []bool
	// Bounds marks those for which Exactly is, if they are small.
	Bounds        []bool
	PrivateMemory int64

	m *ir.Module
	f *ir.Func
}

// preparation steers the optimiser for both layouts. Fusing the first of two products
// costs an H100 19% in the yardstick's mandelbrot, and 2% in its nbody.
var preparation = opt.Options{InlineAll: true, FuseSecond: true}

// Prepare does the work that all shaders of a linked module's kernel share.
func Prepare(m *ir.Module, kernel int) (k *Kernel, err error) {
	defer catch(&err)
	m = opt.Prepare(m, kernel, preparation)
	f := opt.Sweep(m.Funcs[kernel])
	k = &Kernel{Ungrouped: !observesGroups(f), Strides: findStrides(f), Bounds: findBounds(f), m: m, f: f}
	for v := range f.Len() {
		if in := f.At(v); in.Op == ir.OpSlotAddr {
			k.PrivateMemory += f.Slots[in.Imm].Size
		}
	}
	return k, nil
}

// Variant is what a shader takes for granted about its launches.
type Variant struct {
	Local [3]uint32
	// Regrouped is for an Ungrouped kernel and ids under 2^31. Local is then the
	// device's own choice, and need not divide the global size. Along x, each
	// group takes as many work-items as the input EnqueuedLocalSize says: its own
	// width, or Shader.Items times that.
	Regrouped bool
	Wide      bool // ids or sizes need more than 32 bits
	Distinct  bool // no two buffer arguments overlap
	// Facts has, by parameter: the size of a local argument, the bits of a
	// sampler, the ImageFact of an image, or FourTimes or Exactly. Others are zero.
	Facts []uint64
}

// AppendKey appends bytes that tell a kernel's variants apart.
func (v *Variant) AppendKey(key []byte) []byte {
	for _, holds := range [...]bool{v.Regrouped, v.Wide, v.Distinct} {
		key = strconv.AppendBool(key, holds)
	}
	for _, n := range v.Local {
		key = binary.AppendUvarint(key, uint64(n))
	}
	for _, fact := range v.Facts {
		key = binary.AppendUvarint(key, fact)
	}
	return key
}

// InputKind says what the host must put in the block.
type InputKind uint8

// The kinds of input. Addresses take 8 bytes.
const (
	InputValue   InputKind = iota // the bytes of argument Index
	InputBuffer                   // the address of argument Index
	InputImage                    // the ir.ImageDescriptor of argument Index
	InputProgram                  // the address of the module's ProgramData
	InputPrintf                   // the address of the printf buffer
	// InputQuery is Query in dimension Index. For GlobalID and GroupID it is that
	// of the dispatch's first work-item, since a launch may take several dispatches.
	InputQuery
)

// Input is part of the block.
type Input struct {
	Kind         InputKind
	Query        ir.Query
	Index        int
	Offset, Size int
}

// Shader is a module with one entry point, named as its kernel, and no descriptors.
type Shader struct {
	Code []uint32
	// Inputs make up a block of BlockSize bytes. That is the push constants, or if
	// Indirect lies at the device address that they hold, aligned to 128 bytes.
	Inputs    []Input
	BlockSize int
	Indirect  bool
	Items     int // work-items that an invocation can take on
}

// Device is a Target for Shader.
type Device struct {
	Target
	PushConstants int // bytes
	SubgroupSize  int
	// MaxUnrolledAccesses is that of opt.Options, for a driver that is slow to compile accesses.
	MaxUnrolledAccesses int
}

// Shader compiles the kernel for some launches.
func (k *Kernel) Shader(d Device, v Variant) (s *Shader, err error) {
	defer catch(&err)
	s = &Shader{Items: 1}
	options := opt.Options{InlineAll: true, DistinctBuffers: v.Distinct, MaxUnrolledAccesses: d.MaxUnrolledAccesses}
	f := opt.Sweep(pass.Table{
		{Name: "conceal", Run: pass.Simple(func(f *ir.Func) *ir.Func { return concealBounds(f, k.Bounds, &d.Target) })},
		{Name: "specialise", Run: pass.Simple(func(f *ir.Func) *ir.Func { return specialise(f, &d, &v) })},
		{Name: "quadruple", Optional: true, Run: pass.Simple(func(f *ir.Func) *ir.Func { return quadruple(f, v.Facts) })},
		opt.Refine(options),
		opt.Sink(options),
		{Name: "align", Optional: true, Run: pass.Simple(func(f *ir.Func) *ir.Func { return align(f, v.Facts) }), Then: pass.Table{
			{Name: "widen", Optional: true, Run: pass.Simple(func(f *ir.Func) *ir.Func { return widen(f, options) })},
			opt.Hoist(options),
		}},
	}.On(k.m, k.f))
	if v.Regrouped {
		together := false
		if !pass.Debugging("no-coarsen") {
			s.Items, together = coarsening(f)
		}
		pass.Stage("regroup", f, func() { f = opt.Sweep(regroup(f, v.Local, s.Items, together)) })
	}
	out := spv.NewModule(d.Version)
	fr := s.layOut(k.m, f, &d, &v)
	fr.repeatable = slices.Contains(k.Strides, true) || slices.Contains(k.Bounds, true)
	addKernel(out, k.m, f, fr)
	s.Code = out.Words()
	return s, nil
}

// specialise puts in the constants that a variant knows.
func specialise(f *ir.Func, d *Device, variant *Variant) *ir.Func {
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		x := ir.None
		switch in := f.At(v); in.Op {
		case ir.OpWorkItem:
			switch q, dim := in.Query(); {
			case q == ir.LocalSize:
				x = r.Int(ir.I64, int64(variant.Local[dim]))
			case q == ir.LocalID && variant.Local[dim] == 1:
				x = r.Int(ir.I64, 0)
			case q == ir.SubgroupSize:
				x = r.Int(ir.I64, int64(d.SubgroupSize))
			}
		case ir.OpArg:
			if fact := variant.Facts[in.Imm]; f.Kernel.Params[in.Imm].Kind == ir.ParamValue && fact >= Exactly(0) {
				x = r.Const(in.Type, fact-Exactly(0))
			}
		case ir.OpSamplerBits:
			if sampler := f.At(in.Args[0]); sampler.Op == ir.OpArg {
				x = r.Const(ir.I32, variant.Facts[sampler.Imm])
			}
		case ir.OpLoad:
			base, offset := analysis.SplitOffset(f, in.Args[0])
			offset -= int64(unsafe.Offsetof(ir.ImageDescriptor{}.Order))
			if image := f.At(f.At(base).Args[0]); f.Op(base) == ir.OpImageData && image.Op == ir.OpArg && offset >= 0 {
				x = r.Const(in.Type, variant.Facts[image.Imm]>>(8*offset))
			}
		}
		if x != ir.None {
			r.Set(v, x)
		}
		return x != ir.None
	}
	return r.Run()
}

func (s *Shader) addInput(block place, in Input, align int64) place {
	in.Offset = int(ir.AlignUp(int64(s.BlockSize), align))
	s.Inputs, s.BlockSize = append(s.Inputs, in), in.Offset+in.Size
	return place{block.object, int64(in.Offset)}
}

// layOut fills in the inputs that f uses, and returns its frame.
func (s *Shader) layOut(m *ir.Module, f *ir.Func, d *Device, variant *Variant) *frame {
	const addressSize, maxAlign = 8, 128
	fr := newFrame(d.Target, m, f)
	block := fr.add(object{class: pushConstants, space: ir.Constant})
	addressed := func(kind InputKind, index int, space ir.Space) place {
		address := s.addInput(block, Input{Kind: kind, Index: index, Size: addressSize}, addressSize)
		return fr.add(object{class: physical, space: space, address: address})
	}
	w := workItems{local: variant.Local, t: ir.I32, inputs: map[[2]int]place{}}
	if variant.Wide {
		w.t = ir.I64
	}
	var program place
	data := m.ProgramData()
	for v := range f.Len() {
		switch in := f.At(v); in.Op {
		case ir.OpArg:
			i, p := int(in.Imm), &f.Kernel.Params[in.Imm]
			switch p.Kind {
			case ir.ParamBuffer:
				fr.args[i] = addressed(InputBuffer, i, in.Type.Space())
			case ir.ParamLocal:
				fr.args[i] = fr.add(object{name: p.Name, class: workgroup, space: ir.Local, size: int64(variant.Facts[i])})
			case ir.ParamImage:
				fr.args[i] = s.addInput(block, Input{Kind: InputImage, Index: i, Size: int(unsafe.Sizeof(ir.ImageDescriptor{}))}, addressSize)
			case ir.ParamSampler:
				fr.args[i] = s.addInput(block, Input{Kind: InputValue, Index: i, Size: wordSize}, wordSize)
			default:
				fr.args[i] = s.addInput(block, Input{Kind: InputValue, Index: i, Size: int(p.Layout.Size)}, min(p.Layout.Align, maxAlign))
			}
		case ir.OpGlobalAddr:
			if g := m.Globals[in.Imm]; g.Space == ir.Local {
				fr.globals[in.Imm] = fr.addLocal(g)
				continue
			}
			if program.object == nil {
				program = addressed(InputProgram, 0, ir.GlobalSpace)
			}
			fr.globals[in.Imm] = place{program.object, data.Offsets[in.Imm]}
		case ir.OpPrintfBuffer:
			fr.printf = addressed(InputPrintf, 0, ir.GlobalSpace)
		case ir.OpWorkItem:
			if q, dim := in.Query(); q != ir.LocalID {
				w.inputs[[2]int{int(q), dim}] = s.addInput(block, Input{Kind: InputQuery, Query: q, Index: dim, Size: w.t.Size()}, int64(w.t.Size()))
			}
		case ir.OpSubgroupShuffle, ir.OpSubgroupBarrier:
			w.flat = true
		}
	}

	s.BlockSize = int(ir.AlignUp(int64(s.BlockSize), wordSize))
	block.size = int64(s.BlockSize)
	if s.Indirect = s.BlockSize > d.PushConstants; s.Indirect {
		block.class, block.address = physical, fr.add(object{class: pushConstants, space: ir.Constant, size: addressSize})
	}
	if fr.query, fr.groupSize = w.query, w.local; w.flat {
		fr.groupSize = [3]uint32{w.local[0] * w.local[1] * w.local[2], 1, 1}
	}
	return fr
}

// workItems answers queries from Vulkan's ids and the block.
type workItems struct {
	local  [3]uint32
	t      ir.Type
	inputs map[[2]int]place // by query and dimension
	// flat makes the Vulkan work-group one row, the only shape whose sub-groups
	// are consecutive local ids on every driver.
	flat bool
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
	if !w.flat {
		return l.SmallWorkItem(ir.LocalID, dim, int64(w.local[dim])-1)
	}
	id := l.builtIn(ir.LocalID, 0)
	for _, size := range w.local[:dim] {
		id = l.BinaryInt(ir.OpDivU, id, int64(size))
	}
	return l.BinaryInt(ir.OpRemU, id, int64(w.local[dim]))
}
