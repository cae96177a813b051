package token

import "strings"

// AttributeClass says what the compiler does with an attribute.
type AttributeClass uint8

// The classes of attribute.
const (
	// UnknownAttribute is ignored with a warning.
	UnknownAttribute AttributeClass = iota
	// HintAttribute changes no result, and is ignored in silence.
	HintAttribute
	// ObeyedAttribute has an effect.
	ObeyedAttribute
	// RefusedAttribute would change results but is not implemented, so it is an error.
	RefusedAttribute
)

// Supported is the answer of __has_attribute.
func (c AttributeClass) Supported() bool { return c == HintAttribute || c == ObeyedAttribute }

// Attribute returns the name of an attribute, less any __ on both sides, and its class.
// __has_attribute, the parser and the type checker all ask here.
func Attribute(spelling string) (name string, class AttributeClass) {
	name = spelling
	if len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		name = name[2 : len(name)-2]
	}
	switch name {
	case "aligned", "packed", "mode", "ext_vector_type", "vector_size", "transparent_union",
		"overloadable", "noinline", "always_inline", "weak", "selectany", "common", "internal_linkage", "alias", "weakref",
		"opencl_private", "opencl_global", "opencl_constant", "opencl_local",
		"opencl_unroll_hint", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint":
		return name, ObeyedAttribute
	case "cleanup":
		return name, RefusedAttribute
	}
	if isHint(name) {
		return name, HintAttribute
	}
	return name, UnknownAttribute
}

// BracketedAttribute returns the class of [[vendor::spelling]], or of [[spelling]] if vendor is "". In that form
// an attribute with an effect needs the name of its own vendor: clang ignores [[packed]] and [[clang::packed]].
func BracketedAttribute(vendor, spelling string) AttributeClass {
	name, class := Attribute(spelling)
	isGNU, isClang := vendor == "gnu" || vendor == "__gnu__", vendor == "clang" || vendor == "_Clang"
	var known bool
	switch name {
	case "noinline", "always_inline":
		known = isGNU || isClang
	case "overloadable", "ext_vector_type", "internal_linkage", "opencl_private", "opencl_global", "opencl_constant", "opencl_local":
		known = isClang
	case "opencl_unroll_hint", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint":
	default:
		known = isGNU || class == HintAttribute
	}
	if !known {
		return UnknownAttribute
	}
	return class
}

func isHint(name string) bool {
	switch name {
	case "endian", "nosvm",
		// For warnings and tools.
		"unused", "maybe_unused", "nodiscard", "likely", "unlikely", "deprecated", "unavailable", "availability", "warning", "error", "diagnose_if",
		"warn_unused_result", "warn_unused", "format", "format_arg", "sentinel", "fallthrough", "flag_enum",
		"enum_extensibility", "designated_init", "noderef", "analyzer_noreturn", "annotate", "nodebug", "artificial",
		"no_sanitize", "no_sanitize_address", "no_sanitize_memory", "no_sanitize_thread", "no_instrument_function",
		"no_profile_instrument_function", "no_stack_protector", "no_split_stack", "no_address_safety_analysis",
		"no_thread_safety_analysis", "disable_sanitizer_instrumentation", "xray_always_instrument", "xray_never_instrument",
		"speculative_load_hardening", "no_speculative_load_hardening", "nouwtable", "counted_by", "nonstring", "suppress",
		// For an optimiser.
		"const", "pure", "nothrow", "noreturn", "leaf", "malloc", "alloc_size", "alloc_align", "nonnull", "returns_nonnull",
		"assume_aligned", "align_value", "noescape", "may_alias", "assume", "convergent", "noconvergent", "noduplicate",
		"nomerge", "hot", "cold", "flatten", "optnone", "minsize", "gnu_inline", "no_builtin", "musttail", "not_tail_called",
		"returns_twice", "disable_tail_calls", "uninitialized", "loader_uninitialized", "target", "min_vector_width", "code_align",
		// For a linker, or about calling conventions.
		"used", "retain", "visibility", "section", "nocommon", "cdecl", "stdcall", "fastcall",
		"regparm", "vectorcall", "regcall", "preserve_most", "preserve_all", "sysv_abi", "ms_abi", "ms_struct",
		// For other vendors' devices.
		"intel_reqd_sub_group_size", "amdgpu_flat_work_group_size", "amdgpu_waves_per_eu", "amdgpu_num_sgpr",
		"amdgpu_num_vgpr", "amdgpu_max_num_work_groups", "launch_bounds", "qcom_reqd_sub_group_size",
		"max_work_group_size", "max_global_work_dim", "num_simd_work_items", "num_compute_units", "uses_global_work_offset":
		return true
	}
	return strings.HasPrefix(name, "xcl_")
}
