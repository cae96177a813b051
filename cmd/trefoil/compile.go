package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/cmd/trefoil/internal/atomicfile"
	"github.com/trefoil/trefoil/compiler"
	"github.com/trefoil/trefoil/internal/front/clspvflags"
)

func newCompileCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compile FILE [-o OUTPUT] [FLAG]...",
		Short: "Compile OpenCL C to SPIR-V for Vulkan, as clspv does",
		Long: `Compile OpenCL C to SPIR-V for Vulkan, with clspv's flags, layout and reflection.
FILE and OUTPUT may be - for standard input and output.

  -o OUTPUT                            default a.spv, or a.spvinc
  --output-format=spv|c                binary, or the initialiser of a C array
  -D NAME[=VALUE], -I DIR, -cl-std=CL3.0, -cl-fast-relaxed-math and the like
  -cl-native-math                      use the driver's maths, however loose
  -spv-version=1.0|1.3|1.4|1.5|1.6     default 1.0
  -arch=spirv32|spirv64                the width of size_t; default 32
  -pod-pushconstant, -pod-ubo          where plain data goes; default where it fits
  -max-pushconstant-size=BYTES         default 128
  -cluster-pod-kernel-args=0           give each plain-data argument its own binding
  -constant-args-ubo                   constant pointers are uniform buffers
  -module-constants-in-storage-buffer  the host supplies the program's constants
  -distinct-kernel-descriptor-sets     each kernel has its own set
  -physical-storage-buffers            pointers are device addresses
  -global-offset                       support global offsets
  -cl-kernel-arg-info                  reflect types, and unused arguments
  -int8=0, -fp64=0, -no-8bit-storage=ssbo, -no-16bit-storage=ssbo
                                       do without these features of a device`,
		Example: "  trefoil compile blur.cl -o blur.spv -DRADIUS=3 -pod-ubo",
		// clspv's long flags have one dash.
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     cobra.FixedCompletions([]string{"cl"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := parseCompileArgs(args)
			switch {
			case job.help:
				return cmd.Help()
			case err != nil:
				return usageError(cmd, err)
			}
			return job.run(cmd)
		},
	}
}

type compileJob struct {
	input, output, format string
	flags                 []string
	help                  bool
}

func parseCompileArgs(args []string) (job compileJob, err error) {
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		own := map[string]*string{"o": &job.output, "output-format": &job.format}[name]
		switch {
		case args[i] == "-" || !strings.HasPrefix(args[i], "-"):
			if job.input != "" {
				return job, fmt.Errorf("one file at a time, not %s and %s", job.input, args[i])
			}
			job.input = args[i]
		case name == "h" || name == "help":
			job.help = true
		case own != nil && hasValue:
			*own = value
		case own == nil && !clspvflags.TakesValue(args[i]):
			job.flags = append(job.flags, args[i])
		case i+1 == len(args):
			return job, fmt.Errorf("%s needs a value", args[i])
		case own != nil:
			i++
			*own = args[i]
		default:
			job.flags = append(job.flags, args[i], args[i+1])
			i++
		}
	}
	if job.input == "" {
		return job, errors.New("no file to compile")
	}
	job.format = cmp.Or(job.format, "spv")
	if job.format != "spv" && job.format != "c" {
		return job, fmt.Errorf("--output-format: %q is not one of spv, c", job.format)
	}
	return job, nil
}

// readInput reads a file, or for "-" standard input.
func readInput(cmd *cobra.Command, path string) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(cmd.InOrStdin())
	}
	return os.ReadFile(path)
}

func (job *compileJob) run(cmd *cobra.Command) error {
	text, err := readInput(cmd, job.input)
	if err != nil {
		return err
	}
	name := job.input
	if name == "-" {
		name = "stdin.cl"
	}
	beginStage(cmd, "compiling")
	module, err := compiler.Compile(compiler.Source{Name: name, Text: string(text)}, job.flags...)
	if failure, ok := errors.AsType[*compiler.Error](err); ok {
		showLog(cmd, failure.Log)
		return buildFailed(name)
	} else if err != nil {
		return err
	}
	showLog(cmd, module.Log)

	data, output := module.Bytes(), cmp.Or(job.output, "a.spv")
	if job.format == "c" {
		data, output = []byte{'{'}, cmp.Or(job.output, "a.spvinc")
		for _, word := range module.Code {
			data = append(strconv.AppendUint(data, uint64(word), 10), ",\n"...)
		}
		data[len(data)-2] = '}'
	}
	if output == "-" {
		_, err := cmd.OutOrStdout().Write(data)
		return err
	}
	if sameFile(job.input, output) {
		return fmt.Errorf("%s is the source, and cannot be the output", output)
	}
	return atomicfile.Write(output, data)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
