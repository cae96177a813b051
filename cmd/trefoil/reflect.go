package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/compiler"
)

func newReflectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "reflect FILE",
		Short:             "Print where a SPIR-V module's kernels expect their arguments",
		Long:              "Print the descriptor map of a module made by trefoil compile or by clspv.\nFILE may be - for standard input.",
		Args:              needArgs(cobra.ExactArgs(1)),
		ValidArgsFunction: cobra.FixedCompletions([]string{"spv"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			module, err := readInput(cmd, args[0])
			if err != nil {
				return err
			}
			reflection, err := compiler.Reflect(module)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if !asJSON {
				_, err := io.WriteString(cmd.OutOrStdout(), reflection.DescriptorMap())
				return err
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(reflection)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
