package spirv

import (
	"math"
	"strings"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
)

// builtInName returns the name in a built-in's symbol, such as "fmin(float,float)".
func builtInName(symbol string) string {
	name, _, _ := strings.Cut(symbol, "(")
	return name
}

// nativeFunction is result * op(argument * x), in the driver's own precision.
type nativeFunction struct {
	op               uint32
	argument, result float32
}

// findNative returns Vulkan's form of a single-precision function.
func findNative(name string) (nativeFunction, bool) {
	f := nativeFunction{argument: 1, result: 1}
	switch name {
	case "sin":
		f.op = spv.GLSLSin
	case "cos":
		f.op = spv.GLSLCos
	case "tan":
		f.op = spv.GLSLTan
	case "exp":
		f.op = spv.GLSLExp
	case "exp2":
		f.op = spv.GLSLExp2
	case "exp10":
		f.op, f.argument = spv.GLSLExp2, math.Ln10/math.Ln2
	case "log":
		f.op = spv.GLSLLog
	case "log2":
		f.op = spv.GLSLLog2
	case "log10":
		f.op, f.result = spv.GLSLLog2, math.Ln2/math.Ln10
	case "powr":
		f.op = spv.GLSLPow
	}
	return f, f.op != 0
}

// nativeMaths returns the form of a built-in, and whether its precision is
// what the program asked for: that of a native_ function or of relaxed maths.
func nativeMaths(symbol string) (f nativeFunction, found, permitted bool) {
	if !strings.HasSuffix(symbol, "(float)") && !strings.HasSuffix(symbol, "(float,float)") {
		return f, false, false
	}
	name, permitted := strings.CutPrefix(builtInName(symbol), "native_")
	if !permitted {
		name, permitted = strings.CutPrefix(name, "__relaxed_")
	}
	f, found = findNative(name)
	return f, found, found && permitted
}

// IsNative reports whether a built-in should stay a declaration, for Vulkan to do.
func IsNative(symbol string) bool {
	_, _, permitted := nativeMaths(symbol)
	return permitted
}

func (e *emitter) native(call ir.Value) spv.ID {
	in := e.f.At(call)
	symbol, t, args := e.m.Funcs[in.Callee()].Name, in.Type, e.f.Operands(call)
	if name, ok := subgroupQueries[builtInName(symbol)]; ok {
		return e.subgroupQuery(name)
	}
	f, found, _ := nativeMaths(symbol)
	if !found {
		return e.imageFunction(builtInName(symbol), in, args)
	}
	scaled := func(x spv.ID, factor float32) spv.ID {
		if factor == 1 {
			return x
		}
		return e.op(spv.OpFMul, t, x, e.constant(t, uint64(math.Float32bits(factor))))
	}
	ids := e.values(args)
	ids[0] = scaled(ids[0], f.argument)
	return scaled(e.glsl(f.op, t, ids...), f.result)
}
