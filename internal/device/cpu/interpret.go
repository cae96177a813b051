package cpu

import (
	"encoding/binary"
	"errors"

	"github.com/trefoil/trefoil/internal/device/cpu/pool"
	"github.com/trefoil/trefoil/internal/device/cpu/profile"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/interp"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// interpretedTask runs work-groups on the interpreter; each is a unit.
type interpretedTask struct {
	interp.Launch
	groups [3]uint64
	from   *launch
}

func (l *launch) interpret(t *thread) error {
	k := l.kernel
	// Structs and descriptors are read from this thread's workspace by all.
	if err := l.load(t, 0, k.args.End); err != nil {
		return err
	}
	task := &interpretedTask{from: l, groups: l.header.NumGroups, Launch: interp.Launch{
		Module: k.module, Kernel: k.index, GlobalAddr: k.globalAddresses(), LocalSize: l.localSize,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset,
		SubgroupSize: Interpreter.lanes(), Turns: k.Turns, Cancelled: &l.Cancelled,
		Stray: func(site int, index uint64, object int32, id [3]uint64) {
			l.noteStray(confine.Record{Site: site, Index: index, Object: object, WorkItem: id})
		},
	}}
	for i, param := range k.Kernel.Params {
		arg := t.workspace.Bytes[t.scratch+k.args.Offsets[i]:]
		if param.Kind == ir.ParamStruct || param.Kind == ir.ParamImage {
			arg = binary.LittleEndian.AppendUint64(nil, uint64(hostmem.Address(arg)))
		}
		task.Args = append(task.Args, arg[:k.Params[i].Size()])
	}
	l.job.Task, l.job.Units, l.job.UnitTime = task, task.groups[0]*task.groups[1]*task.groups[2], 0
	_, err := k.program.device.pool.Run(&l.job, t)
	return err
}

func (task *interpretedTask) Enter(t *thread) error {
	t.passTo(task.from.Owner)
	if t.machine == nil {
		t.machine = interp.NewMachine()
	}
	return nil
}

func (*interpretedTask) Leave(*thread) {}

func (task *interpretedTask) Run(t *thread, piece pool.Piece) error {
	buffer, err := task.from.printfBufferOf(t)
	if err != nil {
		return err
	}
	defer task.from.print(t)
	defer task.from.watchdog.endPiece(nil)
	defer profile.Current().Apply()
	task.from.labels.Apply()
	own := task.Launch
	own.PrintfBuffer = buffer
	for n, g := piece.First, task.groups; n < piece.Stop; n++ {
		err := t.machine.RunGroup(&own, [3]uint64{n % g[0], n / g[0] % g[1], n / g[0] / g[1]})
		if errors.Is(err, interp.ErrCancelled) {
			return core.ErrCancelled
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// flushDenormals does for the interpreter what a mode of the processor does for
// machine code: arithmetic on floats takes and gives zeros in place of denormals.
func flushDenormals(m *ir.Module, kernel int) *ir.Module {
	out := m.Clone()
	for _, index := range m.Reach(kernel) {
		f := m.Funcs[index]
		r := ir.NewRewriter(f)
		flush := func(x ir.Value) ir.Value {
			t := r.TypeOf(x)
			zero := r.Convert(ir.OpBitcast, t, r.BinaryInt(ir.OpAnd, r.Convert(ir.OpBitcast, t.AsInt(), x), 1<<31))
			return r.Select(r.Compare(ir.OpFLt, r.Unary(ir.OpFAbs, x), r.Float(t, 0x1p-126)), zero, x)
		}
		r.Visit = func(v ir.Value) bool {
			in := f.Insts[v]
			if in.Type.Elem() != ir.F32 || !roundsResult(in.Op) {
				return false
			}
			for i := range in.Op.Arity() {
				in.Args[i] = flush(r.Get(in.Args[i]))
			}
			r.Set(v, flush(r.Emit(in)))
			return true
		}
		out.Funcs[index] = r.Run()
	}
	return out
}

// roundsResult reports whether a floating-point operation computes a new number. The
// others only pick an operand, change its sign or make it whole, and are not flushed.
func roundsResult(op ir.Op) bool {
	switch op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFma, ir.OpSqrt, ir.OpRsqrt:
		return true
	}
	return false
}
