package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/link"
	"github.com/trefoil/trefoil/internal/ir"
)

// buildFlags are the flags of the commands that build a source.
type buildFlags struct {
	macros, includeDirs []string
	other               string
}

func (b *buildFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&b.macros, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	cmd.Flags().StringArrayVarP(&b.includeDirs, "include", "I", nil, "look for headers in `DIR`")
	cmd.Flags().StringVar(&b.other, "options", "", "more `OPTIONS` for the compiler, such as -cl-std=CL3.0")
}

// text returns the flags as the options of a build.
func (b *buildFlags) text() string {
	var words []string
	for _, macro := range b.macros {
		words = append(words, "-D", options.Quote(macro))
	}
	for _, dir := range b.includeDirs {
		words = append(words, "-I", options.Quote(dir))
	}
	return strings.TrimSpace(strings.Join(append(words, b.other), " "))
}

// compileForCPU compiles and links a file, and shows its messages.
func compileForCPU(cmd *cobra.Command, path, optionText string) (*ir.Module, error) {
	opts, err := options.Parse(optionText)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	beginStage(cmd, "compiling")
	m, log, err := clc.Source{Name: path, Text: string(text), FS: source.Disk{}}.Compile(requestForCPU(opts))
	showLog(cmd, log.Text)
	if err != nil && log.Text != "" {
		return nil, buildFailed(path)
	}
	if err != nil {
		return nil, err
	}
	return m, link.Complete(m, func(string) bool { return false })
}

func requestForCPU(opts *options.Options) front.Request {
	return front.Request{Options: opts, Target: cpu.New(cpu.Config{}).Info().Target()}
}

func showLog(cmd *cobra.Command, log string) {
	log = strings.TrimRight(log, " \n")
	if log != "" {
		remark(cmd, "%s", log)
	}
}

func buildFailed(path string) error { return fmt.Errorf("%s did not build", path) }

// kernelsForCompletion compiles a file quietly, and returns nothing if that fails.
func kernelsForCompletion(path string, flags *buildFlags) []*ir.Func {
	quiet := &cobra.Command{}
	quiet.SetErr(io.Discard)
	m, err := compileForCPU(quiet, path, flags.text())
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Funcs), func(f *ir.Func) bool { return !f.IsKernel() })
}

// completeSource completes FILE, then KERNEL, then the NAME= of its parameters.
func completeSource(flags *buildFlags, maxArgs int) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
		if len(args) == 0 {
			return []string{"cl"}, cobra.ShellCompDirectiveFilterFileExt
		}
		if len(args) >= maxArgs {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		directive := cobra.ShellCompDirectiveNoFileComp
		for _, f := range kernelsForCompletion(args[0], flags) {
			if len(args) == 1 {
				words = append(words, f.Name)
			} else if f.Name == args[1] {
				directive |= cobra.ShellCompDirectiveNoSpace
				for _, p := range f.Kernel.Params {
					words = append(words, cobra.CompletionWithDesc(p.Name+"=", p.TypeName))
				}
			}
		}
		return words, directive
	}
}
