// Package signature relates the parameters of kernels to Go. It prints them,
// and checks that a Go type has the layout of an OpenCL C type; an error names
// the first field that differs.
package signature

import (
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

// Of returns a kernel's signature, such as "scale(float a, global float* x)".
func Of(name string, params []ir.KernelParam) string {
	declared := make([]string, len(params))
	for i := range params {
		declared[i] = TypeOf(&params[i]) + " " + params[i].Name
	}
	return name + "(" + strings.Join(declared, ", ") + ")"
}

// TypeOf returns a parameter's type with its qualifiers. A constant pointer
// shows as a global one to const, which takes the same arguments.
func TypeOf(p *ir.KernelParam) string {
	switch {
	case p.Kind == ir.ParamBuffer && p.Const:
		return "global const " + p.TypeName
	case p.Kind == ir.ParamBuffer:
		return "global " + p.TypeName
	case p.Kind == ir.ParamLocal:
		return "local " + p.TypeName
	}
	return [...]string{ir.ReadOnly: "read_only ", ir.WriteOnly: "write_only ", ir.ReadWrite: "read_write "}[p.Access] + p.TypeName
}

// GoScalar returns the Go type for an ir.Layout's Scalar.
func GoScalar(scalar string) string {
	switch scalar {
	case "char":
		return "int8"
	case "uchar":
		return "uint8"
	case "short":
		return "int16"
	case "ushort", "half":
		return "uint16"
	case "int":
		return "int32"
	case "uint":
		return "uint32"
	case "long":
		return "int64"
	case "float":
		return "float32"
	case "double":
		return "float64"
	case "bool":
		return "bool"
	}
	return "uint64"
}

// Stored returns how many numbers a number or vector takes up: 4 for a float3.
func Stored(l *ir.Layout) int {
	if l.Len == 3 {
		return 4
	}
	return l.Len
}

// Builtin returns the layout of a number or vector type, such as "float4", or nil.
func Builtin(name string) *ir.Layout {
	l := &ir.Layout{Name: name, Scalar: strings.TrimRight(name, "0123456789"), Len: 1}
	switch width := name[len(l.Scalar):]; width {
	case "":
	case "2", "3", "4", "8", "16":
		l.Len, _ = strconv.Atoi(width)
	default:
		return nil
	}
	switch l.Scalar {
	case "char", "uchar":
		l.Size = 1
	case "short", "ushort", "half":
		l.Size = 2
	case "int", "uint", "float":
		l.Size = 4
	case "long", "ulong", "double":
		l.Size = 8
	default:
		return nil
	}
	l.Size *= int64(Stored(l))
	l.Align = l.Size
	return l
}
