package spirv

import (
	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
)

// subgroupQueries are the built-ins that Vulkan must answer when the device is
// not known. The library makes all the other sub-group functions from these.
var subgroupQueries = map[string]uint32{
	"get_max_sub_group_size": spv.BuiltInSubgroupSize,
	"get_sub_group_size":     activeInvocations,
	"get_sub_group_id":       spv.BuiltInSubgroupId,
	"get_sub_group_local_id": spv.BuiltInSubgroupLocalInvocationId,
}

// activeInvocations is no built-in of Vulkan's, whose size counts the idle lanes of a short sub-group.
const activeInvocations = 1 << 31

// subgroupQuery answers at the start of the kernel, where all of a sub-group is together.
func (e *emitter) subgroupQuery(name uint32) spv.ID {
	key, word := variableKey{variant: name}, e.typeOf(ir.I32)
	switch {
	case e.variables[key] != 0:
	case name == activeInvocations:
		e.requireSubgroups(spv.CapabilityGroupNonUniformArithmetic)
		e.variables[key] = e.Define(&e.prologue, spv.OpGroupNonUniformIAdd, word, e.Uint(spv.ScopeSubgroup), spv.GroupOperationReduce, e.Uint(1))
	default:
		e.requireSubgroups(spv.CapabilityGroupNonUniform)
		e.loadBuiltIn(name, word)
	}
	return e.variables[key]
}

func (e *emitter) requireSubgroups(capability uint32) {
	if e.Version < spv.Version(1, 3) {
		unsupported(e.f, "sub-group and work-group functions need -spv-version=1.3 or later")
	}
	e.Require(capability)
}
