package preprocess

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trefoil/trefoil/internal/front/clc/options"
)

// predefinedMacro returns the macro that OpenCL C gives a name, or nil.
func (p *preprocessor) predefinedMacro(name string) *macro {
	if isComputed(name) {
		return &macro{computed: true}
	}
	if c := name[0]; c >= 'a' && !strings.HasPrefix(name, "cl") && name != "kernel_exec" {
		return nil
	}
	definition := p.predefinedFunction(name)
	if definition == "" {
		body := p.predefinedBody(name)
		if body == "" {
			return nil
		}
		definition = " " + body
	}
	return p.readMacro(&lexer{p: p, text: definition, inDirective: true})
}

// predefinedFunction returns the parameters and body of a function-like macro, or "".
func (p *preprocessor) predefinedFunction(name string) string {
	switch name {
	case "kernel_exec", "__kernel_exec":
		return "(n, type) __kernel __attribute__((work_group_size_hint(n, 1, 1))) __attribute__((vec_type_hint(type)))"
	case "ATOMIC_VAR_INIT":
		return when(p.Options.Version >= options.CL20, "(value) (value)")
	}
	return ""
}

func when(condition bool, body string) string {
	if condition {
		return body
	}
	return ""
}

// predefinedBody returns the body of an object-like macro, or "".
func (p *preprocessor) predefinedBody(name string) string {
	switch name {
	case "__OPENCL_VERSION__":
		return "300"
	case "__OPENCL_C_VERSION__":
		return strconv.Itoa(int(p.Options.Version))
	case "CL_VERSION_1_0", "CL_VERSION_1_1", "CL_VERSION_1_2", "CL_VERSION_2_0", "CL_VERSION_3_0":
		return strings.ReplaceAll(strings.TrimPrefix(name, "CL_VERSION_"), "_", "") + "0"
	case "__ENDIAN_LITTLE__", "__STDC__", "__TREFOIL__":
		return "1"
	case "_LP64":
		return p.gnuMacro("LP64")
	case "__VERSION__":
		return `"Trefoil"`
	case "__TIMESTAMP__":
		return time.Now().Format(`"Mon Jan _2 15:04:05 2006"`)
	case "__opencl_c_int64":
		return when(slices.Contains(p.Target.Features, name), "1")
	case "__STDC_VERSION__":
		return "199901L"
	case "__DATE__":
		return time.Now().Format(`"Jan _2 2006"`)
	case "__TIME__":
		return time.Now().Format(`"15:04:05"`)
	case "NULL":
		return "((void *)0)"
	case "__IMAGE_SUPPORT__":
		return when(p.Target.Images, "1")
	case "__FAST_RELAXED_MATH__":
		return when(p.Options.FastRelaxedMath, "1")
	case "__ATOMIC_RELAXED", "__ATOMIC_CONSUME", "__ATOMIC_ACQUIRE", "__ATOMIC_RELEASE", "__ATOMIC_ACQ_REL", "__ATOMIC_SEQ_CST":
		orders := []string{"RELAXED", "CONSUME", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"}
		return strconv.Itoa(slices.Index(orders, strings.TrimPrefix(name, "__ATOMIC_")))
	case "__OPENCL_MEMORY_SCOPE_WORK_ITEM", "__OPENCL_MEMORY_SCOPE_WORK_GROUP", "__OPENCL_MEMORY_SCOPE_DEVICE",
		"__OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES", "__OPENCL_MEMORY_SCOPE_SUB_GROUP":
		scopes := []string{"WORK_ITEM", "WORK_GROUP", "DEVICE", "ALL_SVM_DEVICES", "SUB_GROUP"}
		return strconv.Itoa(slices.Index(scopes, strings.TrimPrefix(name, "__OPENCL_MEMORY_SCOPE_")))
	case "FP_FAST_FMAF":
		return "1"
	case "FP_FAST_FMA":
		return when(p.Target.Has("cl_khr_fp64"), "1")
	case "ATOMIC_FLAG_INIT":
		return when(p.Options.Version >= options.CL20, "0")
	}
	switch prefix, rest, _ := strings.Cut(name, "_"); prefix {
	case "cl", "cles":
		return when(slices.Contains(p.Target.Extensions, name), "1")
	case "":
		if slices.Contains(p.Target.Features, name) {
			return when(p.Options.Version >= options.CL20, "1")
		}
		if class, ok := strings.CutPrefix(name, "__FPCLASS_"); ok {
			return floatClassMacro(class)
		}
		if len(name) > 4 && name[1] == '_' && strings.HasSuffix(name, "__") {
			return p.gnuMacro(name[2 : len(name)-2])
		}
		return ""
	case "CLK":
		return flagMacro(rest)
	case "M":
		return p.mathConstant(rest)
	case "HALF":
		return when(p.Target.Has("cl_khr_fp16"), limitMacro(name))
	case "DBL":
		return when(p.Target.Has("cl_khr_fp64"), limitMacro(name))
	}
	return limitMacro(name)
}

// mathConstant returns the body of M_PI, M_PI_F, M_PI_H and their like.
func (p *preprocessor) mathConstant(name string) string {
	suffix := ""
	if base, ok := strings.CutSuffix(name, "_F"); ok {
		name, suffix = base, "f"
	} else if base, ok := strings.CutSuffix(name, "_H"); ok && p.Target.Has("cl_khr_fp16") {
		name, suffix = base, "h"
	}
	digits := mathMacro(name)
	return when(digits != "", digits+suffix)
}
