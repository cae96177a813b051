// Trefoil lists OpenCL devices, and runs, explains and compiles OpenCL C
// kernels. See docs/command-line.md.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "trefoil",
		Short:         "Run, explain and compile OpenCL C kernels",
		Version:       core.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v too
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		newDevicesCommand(),
		newRunCommand(),
		newExplainCommand(),
		newGenCommand(),
		newCompileCommand(),
		newReflectCommand(),
		newExecCommand(),
	)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
}

// needArgs is a cobra.PositionalArgs that shows the usage line if check fails.
func needArgs(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}

// remark writes a line to standard error, whose failure there is no way to report.
func remark(cmd *cobra.Command, format string, args ...any) {
	_, _ = fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
}

func main() {
	root, stopProgress := newRootCommand(), func() {}
	out := newStdout()
	root.SetOut(out)
	if isTerminal(os.Stderr) {
		stopProgress = showProgress(root)
	}
	err := root.Execute()
	stopProgress()
	err = errors.Join(err, out.failure)
	if err != nil {
		remark(root, "trefoil: %s", strings.TrimPrefix(err.Error(), "cl: "))
		if stopped, ok := errors.AsType[interruption](err); ok {
			stopped.exit()
		}
		os.Exit(1)
	}
}
