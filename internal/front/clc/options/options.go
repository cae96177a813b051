// Package options parses the option strings of clBuildProgram,
// clCompileProgram and clLinkProgram, and describes the device that a program
// is compiled for. An option that it does not know is an error that names it.
package options

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
)

// Version is a version of OpenCL C, as __OPENCL_C_VERSION__ gives it.
type Version int

// The versions that -cl-std can name.
const (
	CL10 Version = 100
	CL11 Version = 110
	CL12 Version = 120
	CL20 Version = 200
	CL30 Version = 300
)

// String returns the version as "1.2".
func (v Version) String() string { return fmt.Sprintf("%d.%d", v/100, v/10%10) }

// Macro is one -D or -U option.
type Macro struct {
	// Name includes the parameter list of a function-like macro.
	Name, Value string
	Undefine    bool
}

// Options is a parsed option string. Options that imply others have set them.
type Options struct {
	// Version is CL12 unless -cl-std says otherwise.
	Version     Version
	Macros      []Macro
	IncludeDirs []string

	// WarningRules holds each -Wno-NAME and -Wno-error=NAME, in order.
	WarningRules []source.WarningRule

	NoWarnings        bool // -w
	WarningsAreErrors bool // -Werror
	OptDisable        bool // -cl-opt-disable
	KernelArgInfo     bool // -cl-kernel-arg-info
	Check             bool // -trefoil-check
	Races             bool // -trefoil-check=races
	Unchecked         bool // -trefoil-check=off

	SinglePrecisionConstant bool // -cl-single-precision-constant
	ExactDivideSqrt         bool // -cl-fp32-correctly-rounded-divide-sqrt
	DenormsAreZero          bool // -cl-denorms-are-zero
	NoSignedZeros           bool // -cl-no-signed-zeros
	UnsafeMath              bool // -cl-unsafe-math-optimizations
	FiniteMathOnly          bool // -cl-finite-math-only
	FastRelaxedMath         bool // -cl-fast-relaxed-math
	UniformWorkGroupSize    bool // -cl-uniform-work-group-size

	CreateLibrary bool // -create-library
}

// Parse parses the options of a build or a compilation.
func Parse(text string) (*Options, error) {
	words, err := split(text)
	if err != nil {
		return nil, err
	}
	return ParseWords(words)
}

// ParseWords is Parse for options that a shell has already split.
func ParseWords(words []string) (*Options, error) {
	o := &Options{Version: CL12}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if len(word) < 2 || word[0] != '-' || !strings.Contains("DUI", word[1:2]) {
			if err := o.setCompileFlag(word); err != nil {
				return nil, err
			}
			continue
		}
		value := word[2:]
		if value == "" {
			i++
			if i == len(words) {
				return nil, fmt.Errorf("option '%s' needs a value", word)
			}
			value = words[i]
		}
		if word[1] == 'I' {
			o.IncludeDirs = append(o.IncludeDirs, value)
		} else if err := o.addMacro(word[:2], value); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// ParseLink parses the options of clLinkProgram.
func ParseLink(text string) (*Options, error) {
	words, err := split(text)
	if err != nil {
		return nil, err
	}
	o, forLibrary := &Options{Version: CL12}, false
	for _, word := range words {
		switch {
		case word == "-create-library":
			o.CreateLibrary = true
		case word == "-enable-link-options":
			forLibrary = true
		case !o.setSharedFlag(word):
			return nil, fmt.Errorf("unknown link option '%s'", word)
		}
	}
	if forLibrary && !o.CreateLibrary {
		return nil, errors.New("option '-enable-link-options' needs '-create-library'")
	}
	return o, nil
}

func (o *Options) addMacro(option, definition string) error {
	name, value, hasValue := strings.Cut(definition, "=")
	if !hasValue {
		value = "1"
	}
	if name == "" || name[0] != '_' && name[0] != '$' && name[0] < 0x80 && (name[0]|0x20 < 'a' || name[0]|0x20 > 'z') {
		return fmt.Errorf("option '%s %s': a macro name must be an identifier", option, definition)
	}
	o.Macros = append(o.Macros, Macro{Name: name, Value: value, Undefine: option == "-U"})
	return nil
}

func (o *Options) setCompileFlag(word string) error {
	if name, ok := strings.CutPrefix(word, "-cl-std="); ok {
		for _, v := range [...]Version{CL10, CL11, CL12, CL20, CL30} {
			if strings.EqualFold(name, "CL"+v.String()) {
				o.Version = v
				return nil
			}
		}
		return fmt.Errorf("option '%s': the versions are CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0", word)
	}
	switch word {
	case "-w":
		o.NoWarnings = true
	case "-Werror", "-Wno-error":
		o.WarningsAreErrors = word == "-Werror"
	case "-cl-opt-disable", "-O0":
		o.OptDisable = true
	case "-trefoil-check=races":
		o.Check, o.Races = true, true
	case "-trefoil-check":
		o.Check = true
	case "-cl-kernel-arg-info":
		o.KernelArgInfo = true
	case "-cl-single-precision-constant":
		o.SinglePrecisionConstant = true
	case "-cl-uniform-work-group-size":
		o.UniformWorkGroupSize = true
	case "-cl-fp32-correctly-rounded-divide-sqrt":
		o.ExactDivideSqrt = true
	case "-cl-mad-enable", "-cl-strict-aliasing", "-O1", "-O2", "-O3", "-gline-tables-only":
		// These permit or ask for nothing that is not done anyway.
	default:
		if name, ok := strings.CutPrefix(word, "-Wno-error="); ok {
			o.WarningRules = append(o.WarningRules, source.WarningRule{Name: name, Treatment: source.KeepWarning})
		} else if name, ok := strings.CutPrefix(word, "-Wno-"); ok {
			o.WarningRules = append(o.WarningRules, source.WarningRule{Name: name, Treatment: source.Ignore})
		} else if !strings.HasPrefix(word, "-W") && !o.setSharedFlag(word) {
			return fmt.Errorf("unknown build option '%s'", word)
		}
	}
	return nil
}

// setSharedFlag applies an option that both compiling and linking accept, and
// reports whether word is one.
func (o *Options) setSharedFlag(word string) bool {
	switch word {
	case "-cl-fast-relaxed-math":
		o.FastRelaxedMath, o.FiniteMathOnly = true, true
		fallthrough
	case "-cl-unsafe-math-optimizations":
		o.UnsafeMath, o.NoSignedZeros = true, true
	case "-cl-finite-math-only":
		o.FiniteMathOnly = true
	case "-cl-no-signed-zeros", "-cl-no-signed-zeroes":
		o.NoSignedZeros = true
	case "-cl-denorms-are-zero":
		o.DenormsAreZero = true
	case "-trefoil-check=off":
		o.Unchecked = true
	case "-g", "-cl-no-subgroup-ifp":
		// Line numbers are always kept, and only kernels that may need independent forward progress pay for it.
	default:
		return false
	}
	return true
}
