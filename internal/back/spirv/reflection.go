package spirv

import (
	"encoding/hex"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
)

// ReflectionSet is the name of the instruction set, less its version.
const ReflectionSet = "NonSemantic.ClspvReflection."

// reflector writes reflection instructions, whose numbers are all constants.
type reflector struct{ *spv.Module }

func (r reflector) add(instruction uint32, operands ...spv.ID) spv.ID {
	head := []uint32{r.Import(ReflectionSet + "5"), instruction}
	return r.Define(&r.Trailer, spv.OpExtInst, r.Type(spv.OpTypeVoid), append(head, operands...)...)
}

func (r reflector) numbers(to []spv.ID, numbers ...uint32) []spv.ID {
	for _, n := range numbers {
		to = append(to, r.Uint(n))
	}
	return to
}

func (c *clspvModule) reflect(out *spv.Module, functions []spv.ID) {
	r := reflector{out}
	r.Extend("SPV_KHR_non_semantic_info", 6)
	for binding, bits := range c.samplers {
		r.add(spv.ReflectLiteralSampler, r.numbers(nil, 0, uint32(binding), bits)...)
	}
	data := func() spv.ID {
		if len(c.table.data) >= 2*(spv.MaxWords-2) {
			unsupported(c.entries[0].f, "%d bytes of constants are more than the reflection can hold", len(c.table.data))
		}
		return r.String(hex.EncodeToString(c.table.data))
	}
	if c.ConstantsInBuffer && len(c.table.data) > 0 && !c.DeviceAddresses {
		r.add(spv.ReflectConstantDataStorageBuffer, r.Uint(c.constantSet), r.Uint(0), data())
	}
	for i, e := range c.entries {
		c.reflectKernel(r, e, functions[i])
	}
	for _, value := range c.pushed {
		operands := r.numbers(nil, uint32(value.offset), uint32(value.size))
		if value.kind == spv.ReflectConstantDataPointerPushConstant {
			operands = append(operands, data())
		}
		r.add(value.kind, operands...)
	}
	if !c.allSizesFixed() {
		r.add(spv.ReflectSpecConstantWorkgroupSize, r.numbers(nil, 0, 1, 2)...)
	}
	if id, ok := c.queryIDs[ir.GlobalOffset]; ok {
		r.add(spv.ReflectSpecConstantGlobalOffset, r.numbers(nil, id, id+1, id+2)...)
	}
	if id, ok := c.queryIDs[ir.WorkDim]; ok {
		r.add(spv.ReflectSpecConstantWorkDim, r.Uint(id))
	}
}

func (c *clspvModule) reflectKernel(r reflector, e *entry, function spv.ID) {
	k := e.f.Kernel
	kernel := r.add(spv.ReflectKernel, function, r.String(e.f.Name), r.Uint(uint32(len(k.Params))), r.Uint(0), r.String(k.Attributes))
	if size := k.RequiredSize; size[0] != 0 {
		r.add(spv.ReflectPropertyRequiredWorkgroupSize, r.numbers([]spv.ID{kernel}, uint32(size[0]), uint32(size[1]), uint32(size[2]))...)
	}
	for _, a := range e.arguments {
		p := &k.Params[a.ordinal]
		info := []spv.ID{r.String(p.Name)}
		if c.ArgInfo {
			info = r.numbers(append(info, r.String(p.TypeName)), qualifiers(p, e.f.Params[a.ordinal])...)
		}
		operands := r.numbers(r.numbers([]spv.ID{kernel}, uint32(a.ordinal)), a.operands...)
		r.add(a.kind, append(operands, r.add(spv.ReflectArgumentInfo, info...))...)
	}
	for _, q := range e.formats {
		r.add(q.kind, r.numbers([]spv.ID{kernel}, uint32(q.ordinal), uint32(q.offset), wordSize)...)
	}
}

// qualifiers returns the address, access and type qualifiers as clGetKernelArgInfo numbers them.
func qualifiers(p *ir.KernelParam, t ir.Type) []uint32 {
	const global, local, constant, private = 0x119b, 0x119c, 0x119d, 0x119e
	address := uint32(private)
	switch {
	case p.Kind == ir.ParamLocal:
		address = local
	case p.Kind == ir.ParamBuffer && t == ir.PtrConstant:
		address = constant
	case p.Kind == ir.ParamBuffer || p.Kind == ir.ParamImage:
		address = global
	}
	access := [...]uint32{ir.ReadOnly: 0x11a0, ir.WriteOnly: 0x11a1, ir.ReadWrite: 0x11a2, ir.AccessNone: 0x11a3}[p.Access]
	var flags uint32
	for bit, has := range [...]bool{p.Const || address == constant, p.Restrict, p.Volatile} {
		if has {
			flags |= 1 << bit
		}
	}
	return []uint32{address, access, flags}
}
