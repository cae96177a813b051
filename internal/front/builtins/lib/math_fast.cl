// The float functions that trade accuracy for speed: the __relaxed_ forms that stand in for the
// plain ones under -cl-unsafe-math-optimizations, and the native_ and half_ forms.

#include "math_real.h"
#include "math_reduce.h"

// Returns x * 2^n, given rounded = n + ROUNDER, if that is a normal number or exactly 2^128.
HELPER float add_to_exponent(float x, float rounded)
{
    return as_float(as_uint(x) + (as_uint(rounded) << FRACTION_BITS));
}

BUILTIN float __relaxed_exp(float x)
{
    float below = AT_MOST(x, 128 * LN2), rounded = FMA(below, LOG2_E, ROUNDER);
    float r = FMA(rounded - ROUNDER, -LN2, below);
    float result = add_to_exponent(FMA(EXP_POLY(r), r, 1), rounded);
    return x < -126 * LN2 ? 0 : result;
}

BUILTIN float __relaxed_exp2(float x)
{
    float below = AT_MOST(x, 128), rounded = below + ROUNDER, r = below - (rounded - ROUNDER);
    float result = add_to_exponent(FMA(EXP2_POLY(r), r, 1), rounded);
    return x < -126 ? 0 : result;
}

BUILTIN float __relaxed_exp10(float x) { return __relaxed_exp2(x * LOG2_10); }

// The relaxed bounds leave a polynomial no room here, but they admit a GPU's own instruction.
BUILTIN float __relaxed_log(float x) { return log(x); }
BUILTIN float __relaxed_log2(float x) { return log2(x); }

// Returns (sin x, cos x) with an absolute error of about 2^-20, plus half an ulp of x.
HELPER pair fast_sine_and_cosine(float x)
{
    float rounded = FMA(x, ONE_OVER_PI, ROUNDER), r = FMA(rounded - ROUNDER, -PI, x), z = r * r;
    uint sign = as_uint(rounded) << 31;
    return (pair)(as_float(as_uint(r) ^ sign) * FMA(FAST_SIN_POLY(z), z, 1),
                  as_float(as_uint(FMA(FAST_COS_POLY(z), z, 1)) ^ sign));
}

BUILTIN float __relaxed_sin(float x) { return fast_sine_and_cosine(x).x; }
BUILTIN float __relaxed_cos(float x) { return fast_sine_and_cosine(x).y; }

BUILTIN float __relaxed_sincos(float x, float *cosine)
{
    pair both = fast_sine_and_cosine(x);
    *cosine = both.y;
    return both.x;
}

BUILTIN float __relaxed_tan(float x)
{
    pair both = fast_sine_and_cosine(x);
    return both.x / both.y;
}

// A device may have its own native_log2, without the relative accuracy that half_powr needs.
HELPER float fast_log2(float x)
{
    pair split = split_for_log(x);
    return FMA(FAST_LOG2_POLY(split.x), split.x, split.y);
}

BUILTIN float native_log2(float x) { return fast_log2(x); }
BUILTIN float __relaxed_powr(float x, float y) { return __relaxed_exp2(y * native_log2(x)); }

HELPER float signed_power(float x, float y, bool odd)
{
    float result = __relaxed_powr(FABS(x), y);
    return y == 2 ? x * x : y == 0 ? 1 : odd ? TIMES_SIGN_OF(result, x) : result;
}

BUILTIN float __relaxed_pow(float x, float y)
{
    return signed_power(x, y, 2 * __ir_rint(0.5f * y) != y);
}

BUILTIN float __relaxed_pown(float x, int n) { return signed_power(x, (float)n, (n & 1) != 0); }

BUILTIN float __relaxed_rootn(float x, int n)
{
    return TIMES_SIGN_OF(__relaxed_powr(FABS(x), 1 / (float)n), x);
}

BUILTIN float native_exp(float x) { return __relaxed_exp(x); }
BUILTIN float native_exp2(float x) { return __relaxed_exp2(x); }
BUILTIN float native_exp10(float x) { return __relaxed_exp10(x); }
BUILTIN float native_log(float x) { return native_log2(x) * LN2; }
BUILTIN float native_log10(float x) { return native_log2(x) * LOG10_2; }
BUILTIN float native_powr(float x, float y) { return __relaxed_powr(x, y); }
BUILTIN float native_sin(float x) { return __relaxed_sin(x); }
BUILTIN float native_cos(float x) { return __relaxed_cos(x); }
BUILTIN float native_tan(float x) { return __relaxed_tan(x); }
BUILTIN float native_divide(float x, float y) { return __ir_fdiv_approx(x, y); }
BUILTIN float native_recip(float x) { return __ir_fdiv_approx(1.0f, x); }
BUILTIN float native_sqrt(float x) { return __ir_sqrt_approx(x); }
BUILTIN float native_rsqrt(float x) { return __ir_rsqrt_approx(x); }

// The half_ forms may be 8192 ulp off and may flush denormal numbers, but keep the special cases.

BUILTIN float half_exp2(float x)
{
    float below = AT_MOST(x, 128), rounded = below + ROUNDER, r = below - (rounded - ROUNDER);
    float result = add_to_exponent(FMA(HALF_EXP2_POLY(r), r, 1), rounded);
    return x >= -126 ? result : AT_LEAST(x, 0);
}

BUILTIN float half_log2(float x)
{
    pair split = split_for_log(x);
    return FMA(HALF_LOG2_POLY(split.x), split.x, split.y);
}

HELPER pair half_sine_and_cosine(float x)
{
    // Any bounded result will do for larger finite arguments; infinities must give NaN.
    pair angle = reduce_angle(FABS(x) > LARGE_ANGLE ? x * 0 : x);
    float r = angle.x, z = r * r;
    return rotate_to_quadrant(angle, r * FMA(HALF_SIN_POLY(z), z, 1), FMA(HALF_COS_POLY(z), z, 1));
}

BUILTIN float half_tan(float x)
{
    pair both = half_sine_and_cosine(x);
    return both.x / both.y;
}

BUILTIN float half_sin(float x) { return half_sine_and_cosine(x).x; }
BUILTIN float half_cos(float x) { return half_sine_and_cosine(x).y; }
BUILTIN float half_exp(float x) { return half_exp2(x * LOG2_E); }
BUILTIN float half_exp10(float x) { return half_exp2(x * LOG2_10); }
BUILTIN float half_log(float x) { return half_log2(x) * LN2; }
BUILTIN float half_log10(float x) { return half_log2(x) * LOG10_2; }
BUILTIN float half_powr(float x, float y) { return half_exp2(y * fast_log2(x)); }
// An estimated reciprocal of a huge y would be zero though the quotient is not.
BUILTIN float half_divide(float x, float y) { return x / y; }
BUILTIN float half_recip(float x) { return native_recip(x); }
BUILTIN float half_sqrt(float x) { return native_sqrt(x); }
BUILTIN float half_rsqrt(float x) { return native_rsqrt(x); }
