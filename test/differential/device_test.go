//go:build unix

package differential

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/tools/kernelgen"
)

// device runs cases on one back end, one at a time.
type device struct {
	name     string
	options  string
	usual    *device     // for a variant whose Relaxed results must agree with another device's: that device
	confined *device     // for the reference: what takes its place if a case strays
	config   *cpu.Config // nil unless it is the CPU device
	queue    *core.Queue
	arenas   [][]byte // by argument; each lies between pages that fault
}

// confines reports whether it is the CPU device with the usual checks, no more and no fewer.
func (d *device) confines() bool { return d.config != nil && !strings.Contains(d.options, checked) }

// arenaSize is enough for the largest buffer of a case.
const arenaSize = 1 << 20

func newDevice(t testing.TB, name, options string, backend core.Backend) *device {
	d := core.NewDevice(backend)
	context, err := core.NewContext([]*core.Device{d}, core.ContextOptions{})
	if err != nil {
		t.Fatal(err)
	}
	queue, err := context.NewQueue(d, 0)
	if err != nil {
		t.Fatal(err)
	}
	return &device{name: name, options: options, queue: queue}
}

// place copies an argument's data to the start or the end of its arena, so
// that an access from a lane that should be idle faults.
func (d *device) place(index int, data []byte, atEnd bool) ([]byte, error) {
	for page := os.Getpagesize(); len(d.arenas) <= index; {
		mapping, err := unix.Mmap(-1, 0, arenaSize+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err != nil {
			return nil, err
		}
		arena := mapping[page:][:arenaSize]
		if err := unix.Mprotect(arena, unix.PROT_READ|unix.PROT_WRITE); err != nil {
			return nil, err
		}
		d.arenas = append(d.arenas, arena)
	}
	arena := d.arenas[index]
	if atEnd {
		arena = arena[arenaSize-len(data):]
	}
	return arena[:copy(arena, data)], nil
}

// binaries holds one case's programs by their options. All devices share the front end, so it need run only once.
type binaries map[string][]byte

func (d *device) build(c kernelgen.Case, built binaries) (*core.Program, error) {
	context, options := d.queue.Context, c.Options()+" "+d.options
	if !d.queue.Device.ExactDivideSqrt { // lavapipe divides exactly, though Vulkan does not promise it
		options = strings.Replace(options, "-cl-fp32-correctly-rounded-divide-sqrt", "", 1)
	}
	if binary := built[options]; binary != nil {
		program, _, err := context.NewProgramFromBinaries([]*core.Device{d.queue.Device}, [][]byte{binary})
		if err != nil {
			return nil, err
		}
		return program, program.Build(nil, options)
	}
	program, err := context.NewProgram(clc.Source{Name: "case.cl", Text: c.Source})
	if err != nil {
		return nil, err
	}
	if err := program.Build(nil, options); err != nil {
		return program, err
	}
	record, err := program.Record(d.queue.Device)
	if err == nil {
		built[options] = record.Binary()
	}
	return program, err
}

// run returns each argument's data after the launch, good until the next run.
func (d *device) run(c kernelgen.Case, before [][]byte, binaries binaries) (after [][]byte, err error) {
	var objects []interface{ Release() error }
	defer func() {
		for _, o := range objects {
			err = errors.Join(err, o.Release())
		}
	}()
	context := d.queue.Context
	program, err := d.build(c, binaries)
	if program != nil {
		objects = append(objects, program)
	}
	if err != nil {
		return nil, fmt.Errorf("build: %w", err)
	}
	kernel, err := program.NewKernel(kernelgen.KernelName)
	if err != nil {
		return nil, fmt.Errorf("kernel: %w", err)
	}
	objects = append(objects, kernel)

	after, args := make([][]byte, len(c.Args)), make([]core.Arg, len(c.Args))
	for i, arg := range c.Args {
		after[i], err = d.place(i, before[i], c.Seed%4 != 0)
		if err != nil {
			return nil, err
		}
		switch size := uint64(len(after[i])); {
		case arg.IsBuffer():
			var buffer *core.Mem
			buffer, err = context.NewBuffer(core.MemUseHostPtr, size, after[i])
			if err == nil {
				objects = append(objects, buffer)
				args[i], err = kernel.MemArg(i, buffer)
			}
		case arg.Kind == kernelgen.Alias:
			args[i] = args[i-1]
		case arg.Kind == kernelgen.Local:
			args[i], err = kernel.LocalArg(i, size)
		default:
			args[i], err = kernel.ValueArg(i, after[i])
		}
		if err != nil {
			return nil, err
		}
	}
	r := core.NDRange{Dims: len(c.Global), Global: triple(c.Global), Local: triple(c.Local), Offset: triple(c.Offset)}
	_, err = d.queue.Launch(kernel, args, r, core.Enqueue{})
	if err == nil {
		err = d.queue.Finish()
	}
	if c.Strays && errors.As(err, new(*core.StrayError)) {
		err = nil
	}
	for i := 0; i < len(args) && err == nil; i++ {
		if buffer := args[i].Mem; buffer != nil {
			_, err = d.queue.Migrate([]*core.Mem{buffer}, core.MigrateToHost, core.Enqueue{Blocking: true})
		}
	}
	if err != nil {
		return nil, fmt.Errorf("launch: %w", err)
	}
	return after, nil
}

func triple(sizes []int) (all [3]uint64) {
	for d, size := range sizes {
		all[d] = uint64(size)
	}
	return all
}
