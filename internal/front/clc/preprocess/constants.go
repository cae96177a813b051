package preprocess

import (
	"slices"
	"strconv"
)

// Each function here returns the body of a macro, or "" for any other name.

// limitMacro knows the limits of the arithmetic types.
func limitMacro(name string) string {
	switch name {
	case "CHAR_BIT":
		return "8"
	case "SCHAR_MAX", "CHAR_MAX":
		return "127"
	case "SCHAR_MIN", "CHAR_MIN":
		return "(-128)"
	case "UCHAR_MAX":
		return "255"
	case "SHRT_MAX":
		return "32767"
	case "SHRT_MIN":
		return "(-32768)"
	case "USHRT_MAX":
		return "65535"
	case "INT_MAX", "FP_ILOGBNAN":
		return "2147483647"
	case "INT_MIN", "FP_ILOGB0":
		return "(-2147483647 - 1)"
	case "UINT_MAX":
		return "0xffffffffU"
	case "LONG_MAX":
		return "0x7fffffffffffffffL"
	case "LONG_MIN":
		return "(-0x7fffffffffffffffL - 1)"
	case "ULONG_MAX":
		return "0xffffffffffffffffUL"
	case "FLT_RADIX", "DBL_RADIX", "HALF_RADIX":
		return "2"
	case "FLT_DIG":
		return "6"
	case "FLT_MANT_DIG":
		return "24"
	case "FLT_MAX_10_EXP":
		return "38"
	case "FLT_MAX_EXP":
		return "128"
	case "FLT_MIN_10_EXP":
		return "(-37)"
	case "FLT_MIN_EXP":
		return "(-125)"
	case "FLT_MAX", "MAXFLOAT":
		return "0x1.fffffep127f"
	case "FLT_MIN":
		return "0x1p-126f"
	case "FLT_EPSILON":
		return "0x1p-23f"
	case "DBL_DIG":
		return "15"
	case "DBL_MANT_DIG":
		return "53"
	case "DBL_MAX_10_EXP":
		return "308"
	case "DBL_MAX_EXP":
		return "1024"
	case "DBL_MIN_10_EXP":
		return "(-307)"
	case "DBL_MIN_EXP":
		return "(-1021)"
	case "DBL_MAX":
		return "0x1.fffffffffffffp1023"
	case "DBL_MIN":
		return "0x1p-1022"
	case "DBL_EPSILON":
		return "0x1p-52"
	case "HALF_DIG":
		return "3"
	case "HALF_MANT_DIG":
		return "11"
	case "HALF_MAX_10_EXP":
		return "4"
	case "HALF_MAX_EXP":
		return "16"
	case "HALF_MIN_10_EXP":
		return "(-4)"
	case "HALF_MIN_EXP":
		return "(-13)"
	case "HALF_MAX":
		return "0x1.ffcp15h"
	case "HALF_MIN":
		return "0x1p-14h"
	case "HALF_EPSILON":
		return "0x1p-10h"
	case "HUGE_VALF":
		return "(__builtin_huge_valf())"
	case "HUGE_VAL":
		return "(__builtin_huge_val())"
	case "INFINITY":
		return "(__builtin_inff())"
	case "NAN":
		return `(__builtin_nanf(""))`
	}
	return ""
}

// mathMacro knows the mathematical constants, by their names after "M_".
func mathMacro(name string) string {
	switch name {
	case "E":
		return "2.718281828459045235360"
	case "LOG2E":
		return "1.442695040888963407360"
	case "LOG10E":
		return "0.434294481903251827651"
	case "LN2":
		return "0.693147180559945309417"
	case "LN10":
		return "2.302585092994045684018"
	case "PI":
		return "3.141592653589793238463"
	case "PI_2":
		return "1.570796326794896619231"
	case "PI_4":
		return "0.785398163397448309616"
	case "1_PI":
		return "0.318309886183790671538"
	case "2_PI":
		return "0.636619772367581343076"
	case "2_SQRTPI":
		return "1.128379167095512573896"
	case "SQRT2":
		return "1.414213562373095048802"
	case "SQRT1_2":
		return "0.707106781186547524401"
	}
	return ""
}

// The channel orders and data types of images, in the order of their values.
var (
	channelOrders = [...]string{
		"R", "A", "RG", "RA", "RGB", "RGBA", "BGRA", "ARGB", "INTENSITY", "LUMINANCE",
		"Rx", "RGx", "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA", "ABGR",
	}
	channelTypes = [...]string{
		"SNORM_INT8", "SNORM_INT16", "UNORM_INT8", "UNORM_INT16", "UNORM_SHORT_565", "UNORM_SHORT_555",
		"UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8",
		"UNSIGNED_INT16", "UNSIGNED_INT32", "HALF_FLOAT", "FLOAT", "UNORM_INT24", "UNORM_INT_101010_2",
	}
)

const firstChannelOrder, firstChannelType = 0x10B0, 0x10D0

// flagMacro knows the fence, sampler and image constants, by their names after "CLK_".
func flagMacro(name string) string {
	switch name {
	case "LOCAL_MEM_FENCE":
		return "1"
	case "GLOBAL_MEM_FENCE":
		return "2"
	case "IMAGE_MEM_FENCE":
		return "4"
	case "NORMALIZED_COORDS_FALSE", "ADDRESS_NONE":
		return "0"
	case "NORMALIZED_COORDS_TRUE":
		return "1"
	case "ADDRESS_CLAMP_TO_EDGE":
		return "2"
	case "ADDRESS_CLAMP":
		return "4"
	case "ADDRESS_REPEAT":
		return "6"
	case "ADDRESS_MIRRORED_REPEAT":
		return "8"
	case "FILTER_NEAREST":
		return "0x10"
	case "FILTER_LINEAR":
		return "0x20"
	}
	if i := slices.Index(channelOrders[:], name); i >= 0 {
		return strconv.Itoa(firstChannelOrder + i)
	}
	if i := slices.Index(channelTypes[:], name); i >= 0 {
		return strconv.Itoa(firstChannelType + i)
	}
	return ""
}
