// Logarithms and inverse hyperbolic functions.

#include "math_real.h"
#include "math_reduce.h"

// Returns ln(1 + f) for an f from split_for_log.
HELPER real log_near_one(real f)
{
#if IS_FLOAT
    return FMA(f * f, LOG_POLY(f), f);
#else
    // A division saves thirteen terms: ln(1 + f) = 2 atanh(s), and 2s = f - sf.
    real s = f / (f + 2), z = s * s;
    return FMA(s, FMA(z, ATANH_POLY(z), -f), f);
#endif
}

BUILTIN real log(real x)
{
    pair split = split_for_log(x);
    return FMA(split.y, LN2, log_near_one(split.x));
}

BUILTIN real log2(real x)
{
    pair split = split_for_log(x);
    return FMA(log_near_one(split.x), LOG2_E, split.y);
}

BUILTIN real log10(real x)
{
    pair split = split_for_log(x);
    // The second part of log10(2) makes powers of ten exact; an infinite exponent must not meet it.
    real correction = FABS(split.y) < REAL_INFINITY ? split.y * LOG10_2_2 : 0;
    return FMA(split.y, LOG10_2, FMA(log_near_one(split.x), LOG10_E, correction));
}

BUILTIN real log1p(real x)
{
    pair split = split_for_log(x + 1);
    // Work out f again from x, unless x is so large that adding 1 lost nothing that matters.
    real scale = as_real(as_word((ROUNDER + BIAS) - split.y) << FRACTION_BITS);
    real f = FABS(split.y) <= FRACTION_BITS + 1 ? FMA(x, scale, scale - 1) : split.x;
    real result = FMA(split.y, LN2, log_near_one(f));
    return x == 0 ? x : result;
}

// Beyond this, asinh(x) and acosh(x) are ln(2x), and x^2 might overflow.
#define ASYMPTOTIC POWER_OF_TWO(FRACTION_BITS + 2)

BUILTIN real asinh(real x)
{
    real a = FABS(x), excess = FMA(a, a / (1 + __ir_sqrt(FMA(a, a, 1))), a);
    bool large = a > ASYMPTOTIC;
    return TIMES_SIGN_OF(log1p(large ? a : excess) + (large ? LN2 : 0), x);
}

BUILTIN real acosh(real x)
{
    real t = x < 1 ? REAL_NAN : x - 1, excess = t + __ir_sqrt(FMA(t, t, t + t));
    bool large = x > ASYMPTOTIC;
    return log1p(large ? x : excess) + (large ? LN2 : 0);
}

BUILTIN real atanh(real x)
{
    real a = FABS(x);
    return TIMES_SIGN_OF(0.5f * log1p((a + a) / (1 - a)), x);
}

#if IS_FLOAT
#include "math_log.cl"
#endif
