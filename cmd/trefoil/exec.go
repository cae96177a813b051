package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// The two files of the OpenCL driver, which lie in one folder.
const (
	icdFront = "libtrefoil.so"
	icdBody  = "libtrefoil-driver.so"
)

func newExecCommand() *cobra.Command {
	var folder string
	var asGPU bool
	cmd := &cobra.Command{
		Use:   "exec [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Run a program with Trefoil as its only OpenCL platform",
		Long: `Run a program with Trefoil as its only OpenCL platform, without registering the driver.
The program takes this command's place, so its exit status is the command's.

A kernel's access out of bounds is stopped, and reported on standard error once for each
source line. It does not fail the program. TREFOIL_CHECK=off turns those checks off.

Some programs refuse a CPU, or keep their best kernels for GPUs. Try those with --as-gpu.`,
		Args: needArgs(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("as-gpu") { // otherwise the variable stays as it is
				if err := os.Setenv("TREFOIL_AS_GPU", map[bool]string{false: "0", true: "1"}[asGPU]); err != nil {
					return err
				}
			}
			return execOnTrefoil(folder, args)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&folder, "driver", "", "the `DIR` that holds "+icdFront+" (default: the installed one)")
	cmd.Flags().BoolVar(&asGPU, "as-gpu", false, "present the CPU device as a GPU, as TREFOIL_AS_GPU=1 does")
	return cmd
}

func execOnTrefoil(folder string, args []string) error {
	if runtime.GOOS != "linux" {
		return errors.New("the OpenCL driver, which exec needs, is for Linux only")
	}
	folders := []string{folder}
	if folder == "" {
		folders = driverFolders()
	}
	library, err := findDriver(folders)
	if err != nil {
		return err
	}
	program, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	// Debian's loader takes a library in the first variable. Khronos's finds no folder
	// there, and so no other driver, and takes the library from the second.
	if err := errors.Join(os.Setenv("OCL_ICD_VENDORS", library), os.Setenv("OCL_ICD_FILENAMES", library)); err != nil {
		return err
	}
	return fmt.Errorf("cannot run %s: %w", program, syscall.Exec(program, args, os.Environ()))
}

// driverFolders returns where to look: in the command's own build or installation, then in the system's.
func driverFolders() []string {
	var folders []string
	if self, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Dir(self), filepath.Join(self, "..", "..", "lib", "trefoil"))
	}
	return append(folders, "/usr/local/lib/trefoil", "/usr/lib/trefoil")
}

// findDriver returns an absolute path, since the program may change its directory.
func findDriver(folders []string) (string, error) {
	for _, folder := range folders {
		library := filepath.Join(folder, icdFront)
		if _, err := os.Stat(library); err != nil {
			continue
		}
		if _, err := os.Stat(filepath.Join(folder, icdBody)); err != nil {
			return "", fmt.Errorf("the OpenCL driver is incomplete: %w", err)
		}
		return filepath.Abs(library)
	}
	return "", fmt.Errorf("there is no %s in %s; build it with 'make icd' and name its folder with --driver, or use 'make install'",
		icdFront, strings.Join(folders, ", "))
}
