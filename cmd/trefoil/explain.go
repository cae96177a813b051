package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/internal/device/cpu"
	"github.com/trefoil/trefoil/internal/runtime/signature"
)

type explainFlags struct {
	build   buildFlags
	local   string
	ir, asm bool
}

func newExplainCommand() *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain FILE [KERNEL]",
		Short: "Show how the CPU device vectorises each line of a kernel",
		Long: `Show how the CPU device vectorises each line of a kernel: how many work-items
run at once, which accesses are contiguous or gathered, and which branches diverge.

The code is shown without bounds checks. A launch adds them to the accesses that
its sizes and arguments do not prove safe, and explain knows no launch.`,
		Args:              needArgs(cobra.RangeArgs(1, 2)),
		ValidArgsFunction: completeSource(&flags.build, 2),
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.explain(cmd, args[0], args[1:]) },
	}
	cmd.Flags().StringVar(&flags.local, "local", "", "the size of a work-group, as `N[,N[,N]]`")
	cmd.Flags().BoolVar(&flags.ir, "ir", false, "list the vectorised IR")
	cmd.Flags().BoolVar(&flags.asm, "asm", false, "list the machine code")
	flags.build.addTo(cmd)
	return cmd
}

func (f *explainFlags) localSize() (local [3]uint64, err error) {
	if f.local == "" {
		return local, nil
	}
	sizes, err := parseSizes(f.local)
	if err != nil {
		return local, fmt.Errorf("--local: %w", err)
	}
	for d, n := range append(sizes, 1, 1)[:3] {
		local[d] = uint64(n)
	}
	return local, nil
}

// explain reports on the kernel that is wanted, or with none on all.
func (f *explainFlags) explain(cmd *cobra.Command, path string, wanted []string) error {
	local, err := f.localSize()
	if err != nil {
		return err
	}
	m, err := compileForCPU(cmd, path, f.build.text())
	if err != nil {
		return err
	}
	var names, reports []string
	for i, k := range m.Funcs {
		if !k.IsKernel() {
			continue
		}
		names = append(names, k.Name)
		if len(wanted) > 0 && k.Name != wanted[0] {
			continue
		}
		e, err := cpu.Explain(m, i, local)
		if err != nil {
			return fmt.Errorf("kernel %s: %w", k.Name, err)
		}
		reports = append(reports, f.report(signature.Of(k.Name, k.Kernel.Params), e))
	}
	switch {
	case len(names) == 0:
		return fmt.Errorf("%s has no kernels", path)
	case len(reports) == 0:
		return fmt.Errorf("there is no kernel named %q; the program has %s", wanted[0], strings.Join(names, ", "))
	}
	_, err = io.WriteString(cmd.OutOrStdout(), strings.Join(reports, "\n"))
	remark(cmd, "note: this is the code without bounds checks, which each launch adds where it needs them")
	return err
}

func (f *explainFlags) report(kernel string, e *cpu.Explanation) string {
	text := fmt.Sprintf("kernel %s\n%s: width %d (%d x %d lanes)\n%s", kernel, e.InstructionSet, e.Lanes*e.Vectors, e.Vectors, e.Lanes, annotate(e.Notes))
	if f.ir {
		text += "\n" + e.IR
	}
	if f.asm {
		text += "\n" + disassemble(e.Code)
	}
	return text
}

// annotate shows each line that has notes, which are in order, with the notes under it.
func annotate(notes []cpu.Note) string {
	var out strings.Builder
	var lines []string
	var last cpu.Note
	for _, n := range notes {
		if n.File != last.File {
			text, _ := os.ReadFile(n.File) // #line may name a file that is not there
			lines = strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n")
			fmt.Fprintf(&out, "\n%s\n", printable(n.File))
		}
		if n.Line > 0 && (n.File != last.File || n.Line != last.Line) {
			var code string
			if n.Line <= len(lines) {
				code = printable(strings.TrimSpace(lines[n.Line-1]))
			}
			fmt.Fprintf(&out, "%5d  %s\n", n.Line, code)
		}
		last = n
		if n.Line > 0 {
			out.WriteString("         > ")
		}
		out.WriteString(n.Text + "\n")
	}
	return out.String()
}

// printable keeps a source from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
