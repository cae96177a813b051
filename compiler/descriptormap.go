package compiler

import (
	"fmt"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

// DescriptorMap returns the lines that clspv-reflection prints. Device
// addresses and texel buffers, which that leaves out, get lines of the same form.
func (r *Reflection) DescriptorMap() string {
	var out strings.Builder
	for _, s := range r.Samplers {
		fmt.Fprintf(&out, "sampler,%d,samplerExpr,%q%s\n", s.Mask, samplerExpression(s.Mask), s.Descriptor.fields())
	}
	for _, c := range r.Constants {
		place := c.Descriptor.fields()
		if c.Descriptor == nil {
			place = fmt.Sprintf(",offset,%d", c.Offset)
		}
		fmt.Fprintf(&out, "constant%s,kind,%s,hexbytes,%x\n", place, c.Kind, c.Data)
	}
	for _, p := range r.PushConstants {
		fmt.Fprintf(&out, "pushconstant,name,%s,offset,%d,size,%d\n", p.Name, p.Offset, p.Size)
	}
	for _, k := range r.Kernels {
		fmt.Fprintf(&out, "kernel_decl,%s\n", k.Name)
		for _, a := range k.Args {
			fmt.Fprintf(&out, "kernel,%s,arg,%s,argOrdinal,%d%s\n", k.Name, a.Name, a.Ordinal, a.fields())
		}
	}
	for _, s := range r.SpecConstants {
		fmt.Fprintf(&out, "spec_constant,%s,spec_id,%d\n", s.Name, s.ID)
	}
	return out.String()
}

func (d *Descriptor) fields() string {
	if d == nil {
		return ""
	}
	return fmt.Sprintf(",descriptorSet,%d,binding,%d", d.Set, d.Binding)
}

func (a *Arg) fields() string {
	if a.Kind == Local {
		return fmt.Sprintf(",argKind,local,arrayElemSize,%d,arrayNumElemSpecId,%d", a.ElementSize, a.SpecID)
	}
	text := fmt.Sprintf("%s,offset,%d,argKind,%s", a.Descriptor.fields(), a.Offset, a.Kind)
	if a.Kind.hasSize() {
		text += fmt.Sprintf(",argSize,%d", a.Size)
	}
	return text
}

func samplerExpression(mask uint32) string {
	coordinates, addressing, filter := "FALSE", "NONE", "NEAREST"
	if mask&ir.SamplerNormalized != 0 {
		coordinates = "TRUE"
	}
	switch mask & (ir.SamplerRepeat | ir.SamplerMirroredRepeat) {
	case ir.SamplerClampToEdge:
		addressing = "CLAMP_TO_EDGE"
	case ir.SamplerClamp:
		addressing = "CLAMP"
	case ir.SamplerRepeat:
		addressing = "REPEAT"
	case ir.SamplerMirroredRepeat:
		addressing = "MIRRORED_REPEAT"
	}
	if mask&ir.SamplerLinear != 0 {
		filter = "LINEAR"
	}
	return "CLK_NORMALIZED_COORDS_" + coordinates + "|CLK_ADDRESS_" + addressing + "|CLK_FILTER_" + filter
}
