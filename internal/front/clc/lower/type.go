package lower

import (
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/types"
	"github.com/trefoil/trefoil/internal/ir"
)

func space(s types.Space) ir.Space {
	return [...]ir.Space{
		types.Private: ir.Private, types.Global: ir.GlobalSpace, types.Constant: ir.Constant,
		types.Local: ir.Local, types.Generic: ir.Generic,
	}[s]
}

// valueType returns the type of an rvalue that is not a record.
func valueType(t *types.Type) ir.Type {
	if t.Kind == types.Bool {
		return ir.Bool
	}
	return storedType(t)
}

// storedType returns the type that holds t in memory and across a call.
func storedType(t *types.Type) ir.Type {
	switch t.Kind {
	case types.Void:
		return ir.Void
	case types.Bool, types.Char, types.UChar:
		return ir.I8
	case types.Short, types.UShort, types.Half:
		return ir.I16
	case types.Int, types.UInt:
		return ir.I32
	case types.Long, types.ULong, types.Event:
		return ir.I64
	case types.Float:
		return ir.F32
	case types.Double:
		return ir.F64
	case types.Sampler:
		return ir.Sampler
	case types.Image:
		return ir.Image
	case types.Vector:
		return storedType(t.Elem).Vec(int(t.Len))
	case types.Pointer:
		return space(t.Elem.Space).Ptr()
	case types.Atomic:
		return storedType(t.Elem)
	}
	panic("lower: no value has the type " + t.String())
}

// kernel returns what the host needs to know about f.
func (u *unit) kernel(f *types.Func) *ir.Kernel {
	k := &ir.Kernel{
		Params:        make([]ir.KernelParam, len(f.Params)),
		RequiredSize:  f.RequiredSize,
		Attributes:    f.Attributes,
		UniformGroups: u.Options.Version < options.CL20 || u.Options.UniformWorkGroupSize,
		ArgInfo:       u.Options.KernelArgInfo,
	}
	for i, v := range f.Params {
		k.Params[i] = u.kernelParam(v)
	}
	return k
}

func (u *unit) kernelParam(v *types.Var) ir.KernelParam {
	t := v.Type
	p := ir.KernelParam{Name: v.Name, TypeName: t.ArgumentName()}
	switch t.Kind {
	case types.Pointer:
		p.Kind, p.Layout = ir.ParamBuffer, u.layout(t.Elem)
		if t.Elem.Space == types.Local {
			p.Kind = ir.ParamLocal
		}
		p.Const = t.Elem.Qualifiers&types.ConstQualified != 0 || t.Elem.Space == types.Constant
		p.Volatile = t.Elem.Qualifiers&types.Volatile != 0
		p.Restrict = t.Qualifiers&types.Restrict != 0
	case types.Image:
		p.Kind = ir.ParamImage
		p.Access = [...]ir.Access{types.ReadOnly: ir.ReadOnly, types.WriteOnly: ir.WriteOnly, types.ReadWrite: ir.ReadWrite}[t.Access]
		p.Image = [...]ir.ImageKind{
			types.Image1D: ir.Image1D, types.Image1DArray: ir.Image1DArray, types.Image1DBuffer: ir.Image1DBuffer,
			types.Image2D: ir.Image2D, types.Image2DDepth: ir.Image2D, types.Image3D: ir.Image3D,
			types.Image2DArray: ir.Image2DArray, types.Image2DArrayDepth: ir.Image2DArray,
		}[t.Shape]
	case types.Sampler:
		p.Kind = ir.ParamSampler
	case types.Record:
		p.Kind, p.Layout = ir.ParamStruct, u.recordLayout(t)
	default:
		p.Kind, p.Layout = ir.ParamValue, u.layout(t)
	}
	return p
}

// layoutKey identifies a record under one of its names.
type layoutKey struct {
	record *types.Layout
	name   string
}

// layout describes t to the host, or returns nil if t is incomplete or an empty record.
func (u *unit) layout(t *types.Type) *ir.Layout {
	if t.Kind == types.Void || t.Kind == types.Record && t.Size() == 0 && len(t.Layout.Fields) == 0 {
		return nil
	}
	if t.Kind == types.Record {
		return u.recordLayout(t)
	}
	l := &ir.Layout{Name: t.ArgumentName(), Size: t.Size(), Align: t.Align(), Len: 1}
	switch t.Kind {
	case types.Array:
		l.Len, l.Elem = int(max(t.Len, 0)), u.layout(t.Elem)
		if l.Elem == nil {
			return nil
		}
	case types.Vector:
		l.Len, l.Scalar = int(t.Len), scalarName(t.Elem)
		if t.Len > 4 {
			l.Len = paddedLen(storedType(t)) // hosts know only OpenCL's own lengths
		}
	case types.Atomic:
		l.Scalar = scalarName(t.Elem)
	default:
		l.Scalar = scalarName(t)
	}
	return l
}

// recordLayout describes a record once. Sharing keeps records that nest many
// times over from costing more than their declarations.
func (u *unit) recordLayout(t *types.Type) *ir.Layout {
	key := layoutKey{t.Layout, t.ArgumentName()}
	if known := u.layouts[key]; known != nil {
		return known
	}
	if u.layouts == nil {
		u.layouts = map[layoutKey]*ir.Layout{}
	}
	l := &ir.Layout{Name: key.name, Size: t.Size(), Align: t.Align(), Union: t.Layout.Union}
	u.layouts[key] = l
	for _, field := range t.Layout.Fields {
		if inner := u.layout(field.Type); inner != nil {
			l.Fields = append(l.Fields, ir.Field{Name: field.Name, Offset: field.Offset, Layout: inner})
		}
	}
	return l
}

func scalarName(t *types.Type) string {
	if !t.IsArithmetic() {
		return "pointer"
	}
	return [...]string{
		types.Bool: "bool", types.Char: "char", types.UChar: "uchar", types.Short: "short", types.UShort: "ushort",
		types.Int: "int", types.UInt: "uint", types.Long: "long", types.ULong: "ulong",
		types.Half: "half", types.Float: "float", types.Double: "double",
	}[t.Kind]
}
