//go:build unix

package differential

import (
	"encoding/binary"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/interp"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
	"github.com/trefoil/trefoil/internal/tools/kernelgen"
)

// reference is a device that shares nothing with the CPU device but the front
// end, the choice of what to fuse, and the interpreter. It knows just the arguments that kernelgen uses.
type reference struct {
	optimise *opt.Options // set to judge the optimiser apart from any back end
}

const referenceSubgroup = 4

func (reference) Info() *core.DeviceInfo {
	return &core.DeviceInfo{
		Type: core.DeviceCPU, Name: "reference", ComputeUnits: 1, SubgroupSize: referenceSubgroup,
		MaxGroupSize: 256, MaxItemSizes: [3]uint64{256, 256, 256},
		MaxAlloc: 1 << 30, ConstantMemory: 1 << 20, LocalMemory: 1 << 20, Denormals: true, ExactDivideSqrt: true,
		Extensions: []string{"cl_khr_fp64", "cl_khr_subgroups", "cl_khr_subgroup_shuffle"},
		Features: []string{
			"__opencl_c_fp64", "__opencl_c_generic_address_space",
			"__opencl_c_int64", "__opencl_c_subgroups", "__opencl_c_work_group_collective_functions",
		},
	}
}

func (reference) Implements(string) bool { return false }

func (r reference) Load(m *ir.Module, _ core.LoadOptions) (_ core.Executable, err error) {
	defer pass.Catch(&err)
	if r.optimise != nil {
		m = opt.Kernel(m, m.FuncNamed(kernelgen.KernelName), *r.optimise)
	} else {
		m = m.Clone()
		for i, f := range m.Funcs {
			m.Funcs[i] = opt.Fuse(f)
		}
	}
	if err := ir.Verify(m); err != nil {
		return nil, err
	}
	p := &referenceProgram{module: m, data: m.ProgramData()}
	p.block, err = hostmem.Alloc(int(p.data.Size))
	if err == nil {
		m.Initialise(p.data, p.block.Bytes, uint64(hostmem.Address(p.block.Bytes)))
	}
	return p, err
}

type referenceProgram struct {
	module *ir.Module
	data   ir.Segment
	block  hostmem.Block
}

func (p *referenceProgram) Close() { p.block.Free() }

func (p *referenceProgram) Kernel(index int) (core.KernelCode, error) {
	return referenceKernel{p, index}, nil
}

type referenceKernel struct {
	*referenceProgram
	index int
}

func (referenceKernel) Info() core.KernelInfo {
	return core.KernelInfo{MaxGroupSize: 256, GroupMultiple: 1}
}

func (k referenceKernel) Run(l *core.Launch) error {
	local := k.module.LocalData(k.index)
	launch := interp.Launch{
		Module: k.module, Kernel: k.index, LocalSize: local.Size, SubgroupSize: referenceSubgroup,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset,
	}
	for i, g := range k.module.Globals {
		address := uint64(local.Offsets[i])
		if g.Space != ir.Local {
			address = uint64(hostmem.Address(k.block.Bytes)) + uint64(k.data.Offsets[i])
		}
		launch.GlobalAddr = append(launch.GlobalAddr, address)
	}
	for i, p := range k.module.Funcs[k.index].Kernel.Params {
		var bytes []byte
		switch arg := &l.Args[i]; p.Kind {
		case ir.ParamBuffer:
			bytes = binary.LittleEndian.AppendUint64(nil, uint64(hostmem.Address(arg.Mem.Host())))
		case ir.ParamStruct:
			bytes = binary.LittleEndian.AppendUint64(nil, uint64(hostmem.Address(arg.Bytes)))
		case ir.ParamLocal:
			offset := ir.AlignUp(launch.LocalSize, hostmem.Align)
			bytes, launch.LocalSize = binary.LittleEndian.AppendUint64(nil, uint64(offset)), offset+int64(arg.Word)
		default:
			bytes = arg.AppendValue(nil, int(p.Layout.Size))
		}
		launch.Args = append(launch.Args, bytes)
	}
	machine, groups := interp.NewMachine(), l.Groups()
	for n := range groups[0] * groups[1] * groups[2] {
		if err := machine.RunGroup(&launch, [3]uint64{n % groups[0], n / groups[0] % groups[1], n / groups[0] / groups[1]}); err != nil {
			return err
		}
	}
	return nil
}
