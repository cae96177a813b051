package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/cmd/trefoil/internal/datafile"
)

// tableFlags holds the values of each of datafile.Options. A value is for all
// tables, or as NAME=VALUE for one argument's, which takes precedence.
type tableFlags [][]string

func (f *tableFlags) addTo(cmd *cobra.Command) {
	*f = make(tableFlags, len(datafile.Options))
	for i, option := range datafile.Options {
		cmd.Flags().StringArrayVar(&(*f)[i], option.Name, nil, option.Usage)
	}
}

// applyTo gives each argument its dialect.
func (f tableFlags) applyTo(args *arguments) error {
	for i, option := range datafile.Options {
		values := map[string]string{}
		for _, text := range f[i] {
			name, value, named := strings.Cut(text, "=")
			if !named {
				name, value = "", text
			} else if args.named(name) == nil {
				return fmt.Errorf("--%s %s: there is no parameter of that name in %v", option.Name, text, args.kernel)
			}
			if err := option.Set(&datafile.Dialect{}, value); err != nil {
				return fmt.Errorf("--%s %s: %w", option.Name, text, err)
			}
			values[name] = value
		}
		for j := range args.list {
			a := &args.list[j]
			if value := cmp.Or(values[a.param.Name], values[""]); value != "" {
				_ = option.Set(&a.dialect, value) // checked above
			}
		}
	}
	return nil
}
