package cpu

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/device/cpu/pool"
	"github.com/trefoil/trefoil/internal/device/cpu/profile"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/hostmem"
)

// launch is one run of a kernel. It is kept in a thread, to be used again.
type launch struct {
	*core.Launch
	confinement
	Args      []core.Arg // the launch's own, and then those that confinement adds
	kernel    *kernel
	header    abi.Header
	arguments []byte // the workspace up to the end of the arguments, with room for the header
	localSize int64
	known     []abi.Known
	job       pool.Job[*thread]
	native    nativeTask
	labels    profile.Labels // for all threads, while they run the kernel
	printing  sync.Mutex     // held by the thread that is writing its output
}

func (k *kernel) Run(from *core.Launch) (err error) {
	d := k.program.device
	t := d.pool.TakeThread()
	l := &t.launch
	defer func() {
		from.Strays = l.finish()
		clear(l.Args)
		l.Launch, l.kernel, l.job.Task, l.job.Cancelled, l.native = nil, nil, nil, nil, nativeTask{}
		d.pool.ReturnThread(t)
	}()
	t.passTo(from.Owner)
	l.Launch, l.Args = from, append(l.Args[:0], from.Args...)
	if confiner := k.confiner; confiner != nil {
		name := k.Name
		k, err = l.confine(k)
		if err != nil {
			return fmt.Errorf("kernel %s: %w", name, err)
		}
		if l.isNew {
			defer func(start uint64) { confiner.analysis.Ran(l.items(), time.Duration(core.Now()-from.Compiling-start)) }(core.Now() - from.Compiling)
		}
	}
	k = k.inGroupsOf(from.Local)
	l.kernel, l.labels = k, k.labeller.Labels(k.Name)
	l.job.Threads, l.job.Cancelled, l.job.InOrder = from.Units, &from.Cancelled, k.MayWait
	l.header = abi.Header{
		GlobalSize: from.Global, GlobalOffset: from.Offset, EnqueuedLocalSize: from.Local,
		NumGroups: from.Groups(), WorkDim: uint64(from.Dims), Cancelled: addressOfFlag(&from.Cancelled),
	}
	l.packArguments()
	l.header.LocalSize = uint64(l.localSize)
	if d.InstructionSet == Interpreter {
		err = l.interpret(t)
	} else {
		err = l.runNative(t)
	}
	if err != nil {
		return fmt.Errorf("kernel %s: %w", k.Name, err)
	}
	return nil
}

func (l *launch) packArguments() {
	k := l.kernel
	l.arguments = slices.Grow(l.arguments[:0], int(k.args.End))[:k.args.End]
	clear(l.arguments[k.args.Strays:])
	l.localSize = k.locals.Size
	for i := range l.Args {
		arg, param, to := &l.Args[i], &k.Kernel.Params[i], l.arguments[k.args.Offsets[i]:]
		word := arg.Word
		switch {
		case arg.Bytes != nil:
			copy(to, arg.Bytes)
			continue
		case param.Kind == ir.ParamLocal:
			word = uint64(ir.AlignUp(l.localSize, abi.LocalAlign(param)))
			l.localSize = int64(word) + ir.AlignUp(int64(arg.Word), abi.WorkspaceAlign)
		case arg.Mem != nil:
			word = addressOf(arg)
		}
		if param.Kind == ir.ParamImage {
			*(*ir.ImageDescriptor)(unsafe.Pointer(&to[0])) = arg.Mem.Image.Descriptor(word)
		} else {
			binary.LittleEndian.PutUint64(to, word)
		}
	}
}

// addressOf returns the pointer that a buffer or an image is passed as.
func addressOf(arg *core.Arg) uint64 {
	if arg.Mem == nil {
		return 0
	}
	return uint64(hostmem.Address(arg.Mem.Host())) + arg.Word
}

// load copies the header and arguments into a thread's workspace, of size bytes after the scratch memory.
func (l *launch) load(t *thread, scratch, size int64) error {
	align := l.kernel.args.Align
	if err := t.workspace.reserve(scratch + align + size); err != nil {
		return err
	}
	start := int64(hostmem.Address(t.workspace.Bytes))
	t.scratch = ir.AlignUp(start+scratch, align) - start
	copy(t.workspace.Bytes[t.scratch:], l.arguments)
	*t.header() = l.header
	buffer, err := l.printfBufferOf(t)
	t.header().PrintfBuffer = buffer
	return err
}
