package cl

import (
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/trefoil/trefoil/internal/front/clc/options"
)

// BuildOption is an option of [Context.Build].
type BuildOption struct {
	_          [0]func() // not comparable, so that a later option may hold a slice or a function
	text       string
	background bool
	unchecked  bool
}

// Flags passes options as a C program would, such as "-cl-mad-enable -w".
func Flags(text string) BuildOption { return BuildOption{text: text} }

// Define defines a macro. A float keeps its precision and type, so float32(2)
// is 2e+00f; an integer is its number, even if it has a String method; a bool is
// 1 or 0; anything else is as [fmt.Print] shows it.
func Define(name string, value any) BuildOption {
	text := fmt.Sprint(value)
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Bool:
		text = "0"
		if v.Bool() {
			text = "1"
		}
	case v.CanInt():
		text = strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		text = strconv.FormatUint(v.Uint(), 10)
	case v.Kind() == reflect.Float32:
		text = floatLiteral(v.Float(), 32, "f")
	case v.Kind() == reflect.Float64:
		text = floatLiteral(v.Float(), 64, "")
	}
	return Flags("-D " + options.Quote(name+"="+text))
}

func floatLiteral(x float64, bits int, suffix string) string {
	switch {
	case math.IsNaN(x):
		return "NAN"
	case math.IsInf(x, 1):
		return "INFINITY"
	case math.IsInf(x, -1):
		return "-INFINITY"
	}
	return strconv.FormatFloat(x, 'e', -1, bits) + suffix
}

// IncludeDir adds a directory in which to look for headers: within the file
// system of [Context.BuildFS], or else on disk.
func IncludeDir(dir string) BuildOption { return Flags("-I " + options.Quote(dir)) }

// Standard chooses the version of OpenCL C, such as "3.0". The default is 1.2.
func Standard(version string) BuildOption { return Flags("-cl-std=CL" + version) }

// FastMath lets the compiler trade the accuracy of floating point for speed.
func FastMath() BuildOption { return Flags("-cl-fast-relaxed-math") }

// WarningsAsErrors fails a build that has warnings.
func WarningsAsErrors() BuildOption { return Flags("-Werror") }

// Unchecked builds kernels whose accesses are not confined to their objects: see
// [StrayError]. A mistake in one can then read or damage any of the process's memory.
// [Checked] overrides it. Other vendors' drivers ignore it, since they confine nothing anyway.
func Unchecked() BuildOption { return BuildOption{unchecked: true} }

// Checked builds kernels that also look for misaligned accesses, uninitialised
// memory and divergent barriers, and run slower. A launch with such a mistake fails
// with a [*StrayError] that gives the line and the work-item. It needs Trefoil's CPU device.
func Checked() BuildOption { return Flags("-trefoil-check") }

// CheckedForRaces is [Checked] with data races found too, which is much slower.
func CheckedForRaces() BuildOption { return Flags("-trefoil-check=races") }

// InBackground makes a build return at once. The program's methods then wait
// for the compiler and report its failure; see also [Program.Wait].
func InBackground() BuildOption { return BuildOption{background: true} }
