package cpu

import (
	"github.com/trefoil/trefoil/internal/back/machine"
	"github.com/trefoil/trefoil/internal/back/spmd"
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/jit"
	"github.com/trefoil/trefoil/internal/ir/interp"
	"github.com/trefoil/trefoil/internal/ir/pass"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// machineCode is a variant as one strategy compiles it.
type machineCode struct {
	*machine.Code
	layout
	memory   *jit.Code
	vectorIR *interp.Vectorised // in place of memory: see Config.InterpretVectors
	rivals   []abi.Strategy
	itemTime atomicFloat // the nanoseconds that a work-item last took, or if the kernel is not flat a group
}

// layout is what a launch must know of the code that it runs.
type layout struct {
	scratch   int64
	stackSize int
	step      [3]uint64 // the size of a unit of work
	grain     uint64    // the least size along the lanes
	order     [3]int    // the dimensions, from the one along which units are neighbours
	dims      [3]int    // as in spmd.Program
}

func (k *kernel) load(v abi.Variant) (*machineCode, error) {
	program, code, err := k.compile(v)
	if err != nil {
		return nil, err
	}
	loaded := &machineCode{Code: code, rivals: program.Rivals}
	if k.program.device.InterpretVectors {
		loaded.vectorIR, err = k.decodeVectorIR(program.Module)
		if err != nil {
			return nil, err
		}
	} else {
		loaded.memory, err = jit.Load(code.Bytes)
		if err != nil {
			return nil, core.Errorf(core.OutOfHostMemory, "cannot map machine code: %w", err)
		}
		k.announce(code, loaded.memory)
	}
	code.Bytes = nil
	loaded.layout = layout{scratch: program.Scratch, stackSize: code.StackSize, step: [3]uint64{1, 1, 1}, grain: 1, order: [3]int{0, 1, 2}}
	if k.Flat {
		loaded.step, loaded.grain, loaded.order, loaded.dims = program.Tile, program.Grain, program.Dims, program.Dims
		if program.Plan.RowsFirst {
			loaded.order[0], loaded.order[1] = loaded.order[1], loaded.order[0]
		}
	}
	return loaded, nil
}

func (k *kernel) compile(v abi.Variant) (program *spmd.Program, code *machine.Code, err error) {
	defer pass.Catch(&err)
	backend := k.program.device.backend(k.program.opts.FlushDenormals)
	program = spmd.Vectorise(k.module, k.index, k.globalAddresses(), backend.Capabilities(), v)
	if tamper := k.program.device.Tamper; tamper != nil {
		program.Module = tamper(program.Module, k.index)
	}
	if k.program.device.InterpretVectors {
		return program, &machine.Code{}, nil
	}
	if program.Plan.IsHalved {
		backend = backend.Halved()
	}
	return program, backend.Compile(program.Module, k.index), nil
}
