package preprocess

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// gnuMacro returns the body of one of GCC's macros about the target, such as __INT_MAX__, given its name
// without the outer underscores. Portable headers compare them in #if, where a missing one is 0.
func (p *preprocessor) gnuMacro(name string) string {
	switch name {
	case "LITTLE_ENDIAN", "STRICT_ANSI", "FLT_HAS_INFINITY", "FLT_HAS_QUIET_NAN":
		return "1"
	case "STDC_HOSTED", "FLT_EVAL_METHOD":
		return "0"
	case "LP64":
		return when(p.Target.AddressBits == 64, "1")
	case "OPTIMIZE":
		return when(!p.Options.OptDisable, "1")
	case "FINITE_MATH_ONLY":
		return strconv.FormatUint(truth(p.Options.FiniteMathOnly).bits, 10)
	case "BYTE_ORDER", "ORDER_LITTLE_ENDIAN":
		return "1234"
	case "ORDER_BIG_ENDIAN":
		return "4321"
	case "ORDER_PDP_ENDIAN":
		return "3412"
	case "CHAR_BIT", "SIZEOF_DOUBLE":
		return "8"
	case "BIGGEST_ALIGNMENT":
		return "16"
	case "SIZEOF_FLOAT":
		return "4"
	case "FLT_DENORM_MIN":
		return "0x1p-149f"
	case "DBL_DENORM_MIN":
		return when(p.Target.Has("cl_khr_fp64"), "0x1p-1074")
	}
	if strings.HasPrefix(name, "FLT_") || strings.HasPrefix(name, "DBL_") {
		return p.predefinedBody(name)
	}
	return p.integerMacro(name)
}

// floatClassMacro returns the body of __FPCLASS_ followed by class, which is a bit for __builtin_isfpclass.
func floatClassMacro(class string) string {
	bit := slices.Index([]string{
		"SNAN", "QNAN", "NEGINF", "NEGNORMAL", "NEGSUBNORMAL", "NEGZERO", "POSZERO", "POSSUBNORMAL", "POSNORMAL", "POSINF",
	}, class)
	if bit < 0 {
		return ""
	}
	return strconv.Itoa(1 << bit)
}

// integerMacro knows SIZEOF_T, T_WIDTH, T_MAX and T_TYPE for each integer type T.
func (p *preprocessor) integerMacro(name string) string {
	if typeName, ok := strings.CutPrefix(name, "SIZEOF_"); ok {
		bits, _ := p.integerType(strings.TrimSuffix(typeName, "_T"))
		return when(bits > 0, strconv.Itoa(bits/8))
	}
	cut := strings.LastIndexByte(name, '_')
	bits, unsigned := p.integerType(name[:max(cut, 0)])
	if bits == 0 {
		return ""
	}
	switch name[cut+1:] {
	case "WIDTH":
		return strconv.Itoa(bits)
	case "MAX":
		largest := uint64(math.MaxUint64) >> (64 - bits)
		if !unsigned {
			largest /= 2
		}
		return strconv.FormatUint(largest, 10) + when(unsigned && bits >= 32, "U") + when(bits == 64, "L")
	case "TYPE":
		return when(unsigned, "unsigned ") + map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}[bits]
	}
	return ""
}

// integerType describes a type by its name in GCC's macros. bits is 0 for any other name.
func (p *preprocessor) integerType(name string) (bits int, unsigned bool) {
	unsigned = strings.HasPrefix(name, "UINT")
	if unsigned {
		name = name[1:]
	}
	switch name {
	case "SCHAR", "INT8", "INT_LEAST8", "INT_FAST8":
		bits = 8
	case "SHRT", "SHORT", "INT16", "INT_LEAST16", "INT_FAST16":
		bits = 16
	case "INT", "INT32", "INT_LEAST32", "INT_FAST32", "WCHAR":
		bits = 32
	case "LONG", "LONG_LONG", "INTMAX", "INT64", "INT_LEAST64", "INT_FAST64":
		bits = 64
	case "SIZE", "PTRDIFF", "INTPTR", "POINTER":
		bits = p.Target.AddressBits
	}
	return bits, unsigned || name == "SIZE"
}
