package types

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// cFunction describes a function of <math.h>, which has a form for double and, with the suffixes f and l,
// for float and long double.
type cFunction struct {
	// name is that of OpenCL's function, where the two differ.
	name string
	// signature has a letter for the result and then for each parameter: f for the floating type,
	// i for int, l for long, p for a pointer and s for a string.
	signature string
}

func cFunctionNamed(name string) cFunction {
	switch name {
	case "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "ceil", "cos", "cosh", "erf", "erfc", "exp", "exp2",
		"exp10", "expm1", "fabs", "floor", "lgamma", "log", "log10", "log1p", "log2", "logb", "rint", "round", "sin",
		"sinh", "sqrt", "tan", "tanh", "tgamma", "trunc":
		return cFunction{name, "ff"}
	case "atan2", "copysign", "fdim", "fmax", "fmin", "fmod", "hypot", "nextafter", "pow", "remainder":
		return cFunction{name, "fff"}
	case "fma":
		return cFunction{name, "ffff"}
	case "nearbyint", "roundeven":
		return cFunction{"rint", "ff"}
	case "ldexp", "scalbn":
		return cFunction{"ldexp", "ffi"}
	case "powi":
		return cFunction{"pown", "ffi"}
	case "frexp", "modf":
		return cFunction{name, "ffp"}
	case "remquo":
		return cFunction{name, "fffp"}
	case "ilogb", "signbit":
		return cFunction{name, "if"}
	case "lrint", "llrint", "lround", "llround":
		return cFunction{strings.TrimLeft(name, "l"), "lf"}
	case "inf", "huge_val":
		return cFunction{"inf", "f"}
	case "nan", "nans":
		return cFunction{name, "fs"}
	}
	return cFunction{}
}

// mathsForm returns the form for a function of <math.h>, or nil.
func mathsForm(short string) func(gnuCall) *Expr {
	switch short {
	case "isnan", "isinf", "isfinite", "isnormal", "signbit":
		return func(g gnuCall) *Expr { return g.with(1, g.classify) }
	case "isgreater", "isgreaterequal", "isless", "islessequal", "islessgreater", "isunordered":
		return func(g gnuCall) *Expr { return g.with(2, g.classify) }
	}
	f, isFloat := cFunctionNamed(short), false
	if f.name == "" && (strings.HasSuffix(short, "f") || strings.HasSuffix(short, "l")) {
		f, isFloat = cFunctionNamed(short[:len(short)-1]), strings.HasSuffix(short, "f")
	}
	if f.name == "" {
		return nil
	}
	return func(g gnuCall) *Expr {
		real := g.widestFloat()
		if isFloat {
			real = floatType
		}
		return g.with(len(f.signature)-1, func(arguments []*Expr) *Expr { return g.callC(f, real, arguments) })
	}
}

func isVectorValue(e *Expr) bool { return e.Type.Kind == Vector }

// callC converts the arguments as C's prototype does, so that exactly one of OpenCL's overloads fits.
func (g gnuCall) callC(f cFunction, real *Type, arguments []*Expr) *Expr {
	switch {
	case f.name == "inf":
		return g.constant(g.pos, real, floatBits(math.Inf(1), real))
	case f.signature == "fs":
		return g.nan(real, f.name == "nans", arguments[0])
	case slices.ContainsFunc(arguments, isVectorValue):
		return g.callLibrary(g.pos, f.name, arguments...)
	}
	types := map[byte]*Type{'f': real, 'i': intType, 'l': basic(Long)}
	for i, argument := range arguments {
		if t := types[f.signature[1+i]]; t != nil {
			arguments[i] = g.assignable(argument, t, passing)
		}
	}
	return g.convert(g.foldedLibraryCall(f.name, arguments), types[f.signature[0]])
}

func (g gnuCall) foldedLibraryCall(name string, arguments []*Expr) *Expr {
	e := g.callLibrary(g.pos, name, arguments...)
	if e.Op != Call {
		return e
	}
	return g.foldedGNUCall(e)
}

// classify checks isnan, isless and their kin, which take any floating type.
func (g gnuCall) classify(arguments []*Expr) *Expr {
	if t := commonType(arguments[0].Type, arguments[len(arguments)-1].Type.Scalar()); t.IsFloating() {
		for i, argument := range arguments {
			if !isVectorValue(argument) {
				arguments[i] = g.assignable(argument, t, passing)
			}
		}
	}
	return g.foldedLibraryCall(g.short, arguments)
}

// nan returns the NaN whose payload a string spells as an integer.
func (g gnuCall) nan(t *Type, signalling bool, text *Expr) *Expr {
	digits, known := g.constantString(text)
	payload, err := strconv.ParseUint(cmp.Or(string(digits), "0"), 0, 64)
	if !known || err != nil {
		return g.badf(text.Pos, "%s%s takes a constant string that is empty or an integer", gnuPrefix, g.short)
	}
	infinity := floatBits(math.Inf(1), t)
	quietBit := (infinity & -infinity) >> 1
	payload &= quietBit - 1
	if signalling {
		// With no payload it would be an infinity, so clang sets the next bit.
		return g.constant(g.pos, t, infinity|cmp.Or(payload, quietBit>>1))
	}
	return g.constant(g.pos, t, infinity|quietBit|payload)
}
