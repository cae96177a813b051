package vulkan

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Vulkan has no query for whether fma is fused, or for how well doubles are
// done, so a device is tried on cases that tell the loose answers from the exact.
var probes = [...]struct {
	op ir.Op
	t  ir.Type
}{{ir.OpFma, ir.F32}, {ir.OpFma, ir.F64}, {ir.OpFMul, ir.F64}, {ir.OpFDiv, ir.F64}, {ir.OpSqrt, ir.F64}}

// A record is three operands of 8 bytes, and then the result.
const (
	probeRecords = 256
	recordSize   = 32
)

// probeArithmetic notes what shaders must make up for, and reports whether the device's doubles can meet OpenCL's rules.
func (d *device) probeArithmetic() (doubles bool, err error) {
	count := 1
	if d.features.Features.ShaderFloat64 != 0 {
		count = len(probes)
	}
	data := probeData(count)
	if err := d.runProbes(count, data); err != nil {
		return false, err
	}
	var loose [len(probes)]bool
	for i := range count * probeRecords {
		probe, record := probes[i/probeRecords], data[i*recordSize:]
		field := func(n int) uint64 { return binary.LittleEndian.Uint64(record[8*n:]) }
		loose[i/probeRecords] = loose[i/probeRecords] || field(3) != ir.Eval(probe.op, probe.t, probe.t, field(0), field(1), field(2))
	}
	t := &d.target
	t.UnfusedFloat, t.UnfusedDouble = loose[0], loose[1]
	t.Doubles = count > 1 && !loose[2]
	t.LooseDoubleQuotients, t.LooseDoubleRoots = loose[3], loose[4]
	return t.Doubles, nil
}

func probeData(count int) []byte {
	var data []byte
	random := rand.New(rand.NewPCG(1, 1))
	for _, probe := range probes[:count] {
		for i := range probeRecords {
			x, y := 1+random.Float64(), 1+random.Float64()
			if probe.op != ir.OpFma && i%4 == 0 {
				x *= 0x1p-1040
			}
			for _, operand := range [...]float64{x, y, -x * y, 0} {
				bits := math.Float64bits(operand)
				if probe.t == ir.F32 {
					bits = uint64(math.Float32bits(float32(operand)))
				}
				data = binary.LittleEndian.AppendUint64(data, bits)
			}
		}
	}
	return data
}

// probeModule returns a kernel that does one record of each probe, given their address.
func probeModule(count int) *ir.Module {
	address := ir.KernelParam{Kind: ir.ParamValue, Layout: &ir.Layout{Size: 8, Align: 8}}
	b := ir.NewBuilder(&ir.Func{Name: "probe", Params: []ir.Type{ir.I64}, Kernel: &ir.Kernel{Params: []ir.KernelParam{address}}})
	first := b.PtrAdd(b.Convert(ir.OpIntToPtr, ir.PtrGlobal, b.Arg(0)), b.BinaryInt(ir.OpMul, b.WorkItem(ir.GlobalID, 0), recordSize))
	for i, probe := range probes[:count] {
		field := func(n int) ir.Value { return b.PtrOffset(first, int64(i*probeRecords*recordSize+8*n)) }
		in := ir.Inst{Op: probe.op, Type: probe.t}
		for n := range probe.op.Arity() {
			in.Args[n] = b.Load(probe.t, field(n), 8, 0)
		}
		b.Store(field(3), b.Emit(in), 8, 0)
	}
	return &ir.Module{Funcs: []*ir.Func{b.Finish()}}
}

func (d *device) runProbes(count int, data []byte) error {
	p, err := d.Load(probeModule(count), core.LoadOptions{Unchecked: true})
	if err != nil {
		return err
	}
	defer p.Close()
	memory, err := d.allocateWith(data)
	if err != nil {
		return err
	}
	defer memory.Free()
	if err := p.(*program).kernels[0].Run(&core.Launch{
		NDRange: core.NDRange{Dims: 1, Global: [3]uint64{probeRecords, 1, 1}, Local: [3]uint64{1, 1, 1}},
		Args:    []core.Arg{{Word: memory.deviceAddress()}},
	}); err != nil {
		return err
	}
	return memory.Read(0, data)
}
