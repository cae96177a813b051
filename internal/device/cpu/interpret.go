package cpu

import (
	"encoding/binary"

	"github.com/trefoil/trefoil/internal/hostmem"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/interp"
)

// interpretedTask runs work-groups on the interpreter; each is a unit.
type interpretedTask struct {
	interp.Launch
	groups [3]uint64
}

func (l *launch) interpret(t *thread) error {
	k := l.kernel
	// Structs and descriptors are read from this thread's block by all.
	if err := l.load(t, 0, k.args.End); err != nil {
		return err
	}
	task := &interpretedTask{groups: l.header.NumGroups, Launch: interp.Launch{
		Module: k.module, Kernel: k.index, GlobalAddr: k.globalAddresses(), LocalSize: l.localSize,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset,
		SubgroupSize: Interpreter.lanes(), PrintfBuffer: l.header.PrintfBuffer,
	}}
	for i, param := range k.Kernel.Params {
		arg := t.block.Bytes[k.args.Offsets[i]:]
		if param.Kind == ir.ParamStruct || param.Kind == ir.ParamImage {
			arg = binary.LittleEndian.AppendUint64(nil, uint64(hostmem.Address(arg)))
		}
		task.Args = append(task.Args, arg[:k.Params[i].Size()])
	}
	l.job.task, l.job.units, l.job.unitTime = task, task.groups[0]*task.groups[1]*task.groups[2], 0
	_, err := k.program.device.pool.run(&l.job, t)
	return err
}

func (*interpretedTask) enter(t *thread) error {
	if t.machine == nil {
		t.machine = interp.NewMachine()
	}
	return nil
}

func (*interpretedTask) leave(*thread) {}

func (task *interpretedTask) run(t *thread, first, stop uint64) error {
	for n, g := first, task.groups; n < stop; n++ {
		if err := t.machine.RunGroup(&task.Launch, [3]uint64{n % g[0], n / g[0] % g[1], n / g[0] / g[1]}); err != nil {
			return err
		}
	}
	return nil
}
