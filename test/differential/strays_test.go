//go:build unix

package differential

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/tools/straygen"
)

const (
	// guardSize is the least number of bytes on each side of a buffer that must not change.
	guardSize = 2 * core.BaseAlign
	guardByte = 0xc5
)

// strayRunner runs straygen's cases on a device.
type strayRunner struct {
	*device
	// misstate is a fault to plant: the device is told that each buffer has so many more bytes than it has.
	misstate int
	held     []interface{ Release() error }
}

// check builds a case, and judges each of its launches.
func (r *strayRunner) check(c *straygen.Case) (err error) {
	defer time.AfterFunc(patience, func() { panic(fmt.Sprintf("%s does not finish:\n%s", r.name, c)) }).Stop()
	defer func() {
		for _, o := range slices.Backward(r.held) {
			err = errors.Join(err, o.Release())
		}
		r.held = nil
	}()
	program, err := r.queue.Context.NewProgram(clc.Source{Name: "case.cl", Text: c.Source})
	if err != nil {
		return err
	}
	r.held = append(r.held, program)
	if err := program.Build(nil, straygen.Options+" "+r.options); err != nil {
		return fmt.Errorf("build: %w", err)
	}
	kernel, err := program.NewKernel(straygen.KernelName)
	if err != nil {
		return err
	}
	r.held = append(r.held, kernel)
	for i, l := range c.Launches {
		if err := r.launch(kernel, l); err != nil {
			return fmt.Errorf("launch %d: %w", i, err)
		}
	}
	return nil
}

func (r *strayRunner) launch(kernel *core.Kernel, l *straygen.Launch) (err error) {
	args, guarded := make([]core.Arg, len(l.Args)), make([][]byte, len(l.Args))
	var wholes []*core.Mem
	for i, arg := range l.Args {
		switch arg.Kind {
		case straygen.Value:
			args[i], err = kernel.ValueArg(i, arg.Data)
		case straygen.Local:
			args[i], err = kernel.LocalArg(i, uint64(len(arg.Data)))
		case straygen.Null:
			args[i], err = kernel.MemArg(i, nil)
		default:
			var whole, buffer *core.Mem
			guarded[i], whole, buffer, err = r.guardedBuffer(i, arg)
			if err == nil {
				wholes = append(wholes, whole)
				args[i], err = kernel.MemArg(i, buffer)
			}
		}
		if err != nil {
			return err
		}
	}
	if _, err := r.queue.Launch(kernel, args, core.NDRange{Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset}, core.Enqueue{}); err != nil {
		return err
	}
	reports, err := reportsIn(r.queue.Finish())
	if err != nil {
		return err
	}
	if _, err := r.queue.Migrate(wholes, core.MigrateToHost, core.Enqueue{Blocking: true}); err != nil {
		return err
	}
	after := make([][]byte, len(l.Args))
	for i, all := range guarded {
		if all == nil {
			continue
		}
		end := guardSize + len(l.Args[i].Data)
		after[i] = all[guardSize:end]
		if guards := slices.Concat(all[:guardSize], all[end:]); bytes.Count(guards, []byte{guardByte}) != len(guards) {
			err = errors.Join(err, fmt.Errorf("a guard byte of %s has changed", l.Args[i].Name))
		}
	}
	return errors.Join(err, l.Judge(after, reports, r.options == checked))
}

// guardedBuffer makes an argument's buffer between guard bytes. Those of a sub-buffer are in its parent, and so on any device.
func (r *strayRunner) guardedBuffer(index int, arg straygen.Arg) (guarded []byte, whole, buffer *core.Mem, err error) {
	guarded = bytes.Repeat([]byte{guardByte}, int(ir.AlignUp(int64(len(arg.Data)), core.BaseAlign))+2*guardSize)
	copy(guarded[guardSize:], arg.Data)
	guarded, err = r.place(index, guarded, index%2 == 0)
	if err != nil {
		return nil, nil, nil, err
	}
	flags, size := core.MemFlags(0), uint64(max(len(arg.Data)+r.misstate, 1))
	if arg.IsReadOnly {
		flags = core.MemReadOnly
	}
	hold := func(m *core.Mem, err error) (*core.Mem, error) {
		if err == nil {
			r.held = append(r.held, m)
		}
		return m, err
	}
	if arg.Kind == straygen.Buffer {
		buffer, err = hold(r.queue.Context.NewBuffer(flags|core.MemUseHostPtr, size, guarded[guardSize:]))
		return guarded, buffer, buffer, err
	}
	whole, err = hold(r.queue.Context.NewBuffer(core.MemUseHostPtr, uint64(len(guarded)), guarded))
	if err == nil {
		buffer, err = hold(whole.NewSubBuffer(flags, guardSize, size))
	}
	return guarded, whole, buffer, err
}

// reportsIn returns the strays of a launch that has failed with them, and any other failure as it is.
func reportsIn(failure error) (reports []straygen.Report, err error) {
	strayed, ok := errors.AsType[*core.StrayError](failure)
	if !ok {
		return nil, failure
	}
	for _, s := range strayed.Strays {
		reports = append(reports, straygen.Report{Line: s.Line, Object: s.Name, Offset: s.Offset, Size: s.Size, Writes: s.Writes, WorkItem: s.WorkItem})
	}
	return reports, nil
}

func confiningDevices(t *testing.T) []*device {
	// The one that is no CPU device is a reference, and confines nothing. Some of these kernels have races.
	isUnfit := func(d *device) bool { return d.config == nil || d.options == checkedForRaces || d.options == unchecked }
	return slices.DeleteFunc(newSubjects(t).all(), isUnfit)
}

func TestPlantedStrays(t *testing.T) { runPlantedStrays(t, confiningDevices(t), *kernels) }

func TestRareStrays(t *testing.T) {
	devices := confiningDevices(t)
	for seed, what := range map[uint64]string{
		9012078: "a stray in serial code, after an earlier lane's atomic",
		9017719: "a stray load from where the loop's stray store went",
	} {
		for _, d := range devices {
			if err := (&strayRunner{device: d}).check(straygen.Generate(seed)); err != nil {
				t.Errorf("%s, on %s: %v", what, d.name, err)
			}
		}
	}
}

// runPlantedStrays gives each kernel to one of the devices, in turn.
func runPlantedStrays(t *testing.T, devices []*device, count uint64) {
	seed, failures, launches, lines := *first, 0, 0, 0
	for ; seed < *first+count && failures < *maxFailures; seed++ {
		c, subjects := straygen.Generate(seed), devices
		if !*allVariants {
			subjects = devices[seed%uint64(len(devices)):][:1]
		}
		for _, l := range c.Launches {
			launches, lines = launches+1, lines+len(l.StrayLines())
		}
		for _, d := range subjects {
			if err := (&strayRunner{device: d}).check(c); err != nil {
				failures++
				t.Errorf("seed %d on %s: %v\n%s", seed, d.name, err, c)
				break
			}
		}
	}
	t.Logf("%d of %d kernels failed; their %d launches had %d lines that strayed", failures, seed-*first, launches, lines)
}

func TestFaultsOfConfinementAreSeen(t *testing.T) {
	d := newCPU(t, "faulty", "", cpu.Config{})
	for _, planted := range []struct {
		name     string
		misstate int
		prefix   string // of the source
		want     []string
	}{
		{"limits too high", 8, "", []string{"a guard byte", "not reported", "wrong result", "wrong details"}},
		{"limits too low", -1, "", []string{"false report", "wrong result"}},
		{"lines off by one", 0, "\n", []string{"false report", "not reported"}},
	} {
		for seed := uint64(0); seed < 200 && len(planted.want) > 0; seed++ {
			c := straygen.Generate(seed)
			c.Source = planted.prefix + c.Source
			if err := (&strayRunner{device: d, misstate: planted.misstate}).check(c); err != nil {
				planted.want = slices.DeleteFunc(planted.want, func(words string) bool { return strings.Contains(err.Error(), words) })
			}
		}
		if len(planted.want) > 0 {
			t.Errorf("%s: no failure says %q", planted.name, planted.want)
		}
	}
}
