package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/cl"
	"github.com/trefoil/trefoil/cmd/trefoil/internal/datafile"
	"github.com/trefoil/trefoil/internal/front/clc/source"
)

type runFlags struct {
	build                 buildFlags
	tables                tableFlags
	device, global, local string
	check                 string
	prints, saves         []string
	timeout               time.Duration
}

func newRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run FILE KERNEL --global N[,N[,N]] [NAME=VALUE]...",
		Short: "Run a kernel, and print or save its results",
		Long: `Run a kernel, and print or save its results.

Arguments go by parameter name, and take their types from the kernel:

  a=2.5            a number; a vector or struct takes a list
  x=1,2,3          a buffer of these numbers
  x=@data.npy      a buffer or image from a .npy, .csv, .png or .raw file
  y=zeros:1024     a buffer of that many elements; zeros:640x480 has rows
  tile=local:256   that many elements of local memory
  s=linear,repeat  a sampler
  x:uchar4=...     data of another type than the parameter's

The flags for tables apply to every .csv, .tsv and .txt file that is read, or
to one argument's, as in --header x=1.`,
		Example:           "  trefoil run saxpy.cl saxpy --global 3 a=2 x=1,2,3 y=zeros:3 --print y",
		Args:              needArgs(cobra.MinimumNArgs(2)),
		ValidArgsFunction: completeSource(&flags.build, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runStoppably(cmd.Context(), func(ctx context.Context, s *stopper) error {
				cmd.SetContext(ctx)
				return flags.run(cmd, s, args[0], args[1], args[2:])
			})
		},
	}
	cmd.Flags().StringVar(&flags.global, "global", "", "the work-items in each dimension, as `N[,N[,N]]`")
	cmd.Flags().StringVar(&flags.local, "local", "", "the size of a work-group, as `N[,N[,N]]`")
	cmd.Flags().StringArrayVar(&flags.prints, "print", nil, "write the values of `NAME` to standard output")
	cmd.Flags().StringArrayVar(&flags.saves, "save", nil, "write an argument to a .npy, .csv, .png or .raw file, as `NAME=FILE`")
	cmd.Flags().StringVar(&flags.device, "device", "", "the `DEVICE`: its number, a part of its name, cpu, gpu or fastest")
	cmd.Flags().StringVar(&flags.check, "check", "", "look for more mistakes than accesses out of bounds: `KIND` is memory, or races for those too; off looks for none")
	cmd.Flags().Lookup("check").NoOptDefVal = "memory"
	cmd.Flags().DurationVar(&flags.timeout, "timeout", 0, "stop the kernel after a `TIME`, such as 500ms or 2m")
	flags.build.addTo(cmd)
	flags.tables.addTo(cmd)
	return cmd
}

// parseSizes reads one to three positive numbers, such as 640,480 or 640x480.
func parseSizes(text string) ([]int, error) {
	var sizes []int
	for word := range strings.SplitSeq(strings.ReplaceAll(text, "x", ","), ",") {
		n, err := strconv.Atoi(word)
		sizes = append(sizes, n)
		if err != nil || n < 1 || len(sizes) > 3 {
			return nil, fmt.Errorf("%q is not one to three positive numbers", text)
		}
	}
	return sizes, nil
}

func (f *runFlags) items() (r cl.Range, global []int, err error) {
	if f.global == "" {
		return r, nil, errors.New("--global is missing: it says how many work-items to run")
	}
	global, err = parseSizes(f.global)
	if err != nil {
		return r, nil, fmt.Errorf("--global: %w", err)
	}
	if f.local == "" {
		return cl.Global(global...), global, nil
	}
	local, err := parseSizes(f.local)
	if err != nil {
		return r, nil, fmt.Errorf("--local: %w", err)
	}
	return cl.Global(global...).Local(local...), global, nil
}

func (f *runFlags) newContext() (*cl.Context, error) {
	if f.device == "" {
		return cl.NewContext()
	}
	d, err := findDevice(f.device)
	if err != nil {
		return nil, err
	}
	return cl.NewContext(d)
}

func (f *runFlags) buildKernel(cmd *cobra.Command, c *cl.Context, path, name string) (*cl.Kernel, error) {
	check, known := map[string]cl.BuildOption{"": {}, "memory": cl.Checked(), "races": cl.CheckedForRaces(), "off": cl.Unchecked()}[f.check]
	if !known {
		return nil, usageError(cmd, fmt.Errorf("--check: %q is none of memory, races and off", f.check))
	}
	program, err := c.BuildFS(source.Disk{}, path, check, cl.Flags(f.build.text()))
	if refusal, ok := errors.AsType[*cl.BuildError](err); ok && strings.TrimSpace(refusal.Log) != "" {
		showLog(cmd, refusal.Log)
		return nil, buildFailed(path)
	} else if err != nil {
		return nil, err
	}
	if log := program.Log(c.Queue().Device()); strings.Contains(log, "warning") { // some drivers chatter
		showLog(cmd, log)
	}
	return program.Kernel(name)
}

func (f *runFlags) run(cmd *cobra.Command, s *stopper, path, name string, words []string) (err error) {
	items, global, err := f.items()
	if err != nil {
		return usageError(cmd, err)
	}
	if f.timeout < 0 {
		return usageError(cmd, errors.New("--timeout must not be negative"))
	}
	c, err := f.newContext()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	c.SetOutput(cmd.OutOrStdout())

	beginStage(cmd, "building")
	start := time.Now()
	kernel, err := f.buildKernel(cmd, c, path, name)
	if err != nil {
		return err
	}
	compileTime := time.Since(start)
	beginStage(cmd, "reading the arguments")
	args, err := parseArguments(cmd, c, kernel, words, f.tables)
	if err != nil {
		return err
	}
	outputs, err := f.outputs(args)
	if err != nil {
		return err
	}

	beginStage(cmd, "running "+name)
	start = time.Now()
	if err := f.launch(cmd, s, c.Queue(), name, kernel.Call(items, args.values()...)); err != nil {
		return withoutResults(err, outputs)
	}
	remark(cmd, "compiled in %.2f ms, ran in %.2f ms on %s", milliseconds(compileTime), milliseconds(time.Since(start)), c.Queue().Device())

	beginStage(cmd, "writing the results")
	// One output that fails must not lose the others.
	for _, o := range outputs {
		err = errors.Join(err, o.write(cmd, s, c.Queue(), global, len(f.prints) > 1))
	}
	return err
}

// launch runs the kernel. The timeout stops the whole command, since not every device can stop a launch.
func (f *runFlags) launch(cmd *cobra.Command, s *stopper, q *cl.Queue, name string, call cl.Command) error {
	if f.timeout > 0 {
		late := fmt.Errorf("kernel %s was stopped: it had not finished after %v (--timeout)", name, f.timeout)
		defer time.AfterFunc(f.timeout, func() { s.stop(late) }).Stop()
	}
	return q.Run(cmd.Context(), call)
}

// withoutResults adds to a report of strays that the results are withheld. They would look right, and not be.
func withoutResults(err error, outputs []output) error {
	if _, strayed := errors.AsType[*cl.StrayError](err); strayed && len(outputs) > 0 {
		return fmt.Errorf("%w\nno results were printed or saved", err)
	}
	return err
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// output is an argument to save, or without a path to print.
type output struct {
	*argument
	path string
}

// outputs checks --print and --save, so that a mistake costs no run.
func (f *runFlags) outputs(args *arguments) ([]output, error) {
	var outputs []output
	for i, text := range append(slices.Clone(f.saves), f.prints...) {
		flag, name, path := "--print", text, ""
		if i < len(f.saves) {
			flag = "--save"
			name, path, _ = strings.Cut(text, "=")
			if path == "" {
				return nil, fmt.Errorf("--save takes NAME=FILE, not %q", text)
			}
			if err := datafile.CheckName(path); err != nil {
				return nil, err
			}
		}
		arg := args.named(name)
		if arg == nil || arg.read == nil {
			return nil, fmt.Errorf("%s %s: there is no buffer or image of that name in %v", flag, name, args.kernel)
		}
		outputs = append(outputs, output{arg, path})
	}
	return outputs, nil
}

func (o output) write(cmd *cobra.Command, s *stopper, q *cl.Queue, global []int, labelled bool) error {
	if err := q.Run(cmd.Context(), *o.read); err != nil {
		return err
	}
	a := *o.array
	if o.path == "" {
		text := a.Text(' ')
		if labelled {
			text = append([]byte(o.param.Name+":\n"), text...)
		}
		_, err := cmd.OutOrStdout().Write(text)
		return err
	}
	// A plain buffer is as wide and high as the launch.
	if strings.EqualFold(filepath.Ext(o.path), ".png") && len(a.Shape) == 1 && len(global) == 2 && a.Len()%global[0] == 0 && a.Len()/global[0]%global[1] == 0 {
		a.Shape = []int{global[1], global[0], a.Len() / global[0] / global[1]}
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	return datafile.Save(o.path, &a)
}
