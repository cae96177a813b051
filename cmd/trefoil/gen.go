package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/cmd/trefoil/internal/atomicfile"
	"github.com/trefoil/trefoil/cmd/trefoil/internal/gogen"
	"github.com/trefoil/trefoil/internal/front/clc"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/portable"
)

type genFlags struct {
	build               buildFlags
	output, pkg, prefix string
}

func newGenCommand() *cobra.Command {
	var flags genFlags
	cmd := &cobra.Command{
		Use:               "gen FILE",
		Short:             "Write a Go file with a program's source, its structs and a typed method for each kernel",
		Example:           "  //go:generate go run github.com/trefoil/trefoil/cmd/trefoil gen nbody.cl",
		Args:              needArgs(cobra.ExactArgs(1)),
		ValidArgsFunction: completeSource(&flags.build, 1),
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.generate(cmd, args[0]) },
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "the Go `FILE` (default NAME_cl.go beside NAME.cl)")
	cmd.Flags().StringVar(&flags.pkg, "package", "", "the Go package's `NAME` (default $GOPACKAGE, or else main)")
	cmd.Flags().StringVar(&flags.prefix, "prefix", "", "a `WORD` to start the names of the structs")
	flags.build.addTo(cmd)
	return cmd
}

func (f *genFlags) generate(cmd *cobra.Command, path string) error {
	m, err := compileForCPU(cmd, path, f.build.text())
	if err != nil {
		return err
	}
	source, err := f.selfContained(path)
	if err != nil {
		return err
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	embedded := f.build
	embedded.includeDirs = nil
	code, err := gogen.Generate(gogen.Input{
		Package: cmp.Or(f.pkg, os.Getenv("GOPACKAGE"), "main"), Name: filepath.Base(stem), Prefix: f.prefix,
		Source: source, Options: embedded.text(), Module: m,
	})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	output := cmp.Or(f.output, stem+"_cl.go")
	if info, err := os.Stat(output); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		firstLine, _, _ := bytes.Cut(code, []byte{'\n'})
		if old, err := os.ReadFile(output); err != nil || !bytes.HasPrefix(old, firstLine) {
			return fmt.Errorf("%s was not written by trefoil gen, and is left as it is", output)
		}
	}
	return atomicfile.Write(output, code)
}

// selfContained returns the source with its headers, having checked that it needs no others.
func (f *genFlags) selfContained(path string) (string, error) {
	opts, err := options.Parse(f.build.text())
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	source, err := portable.Inline(source.Disk{}, filepath.ToSlash(path), string(text), opts.IncludeDirs)
	if err != nil {
		return "", err
	}
	alone := clc.Source{Name: path, Text: source, FS: noFiles{}}
	if _, _, err := alone.Compile(requestForCPU(opts)); err != nil {
		return "", fmt.Errorf("cannot embed the headers, which must be named without macros in UTF-8 files: %w", err)
	}
	return source, nil
}

type noFiles struct{}

func (noFiles) Open(string) (fs.File, error) { return nil, fs.ErrNotExist }
