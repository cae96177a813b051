package token

import "strings"

// Attribute returns the name of an attribute, less any __ on both sides, and
// whether the compiler knows it. __has_attribute and the type checker both ask here.
func Attribute(spelling string) (name string, known bool) {
	if name = spelling; len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		name = name[2 : len(name)-2]
	}
	switch name {
	case "aligned", "packed", "overloadable", "noinline", "always_inline", "ext_vector_type", "vector_size",
		"opencl_unroll_hint", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint",
		// The rest are hints that change no result.
		"endian", "nosvm", "unused", "maybe_unused", "used", "const", "pure", "nothrow", "noreturn", "deprecated",
		"fallthrough", "may_alias", "convergent", "noduplicate", "nodebug", "hot", "cold", "flatten", "leaf", "nonnull",
		"optnone", "visibility", "warn_unused_result", "format", "annotate", "gnu_inline", "artificial":
		return name, true
	}
	return name, false
}
