// Exponentials and hyperbolic functions. Each splits its result into 2^n and a polynomial.

#include "math_real.h"
#include "math_reduce.h"

HELPER real within(real x, real limit)
{
    x = AT_LEAST(x, -limit);
    return AT_MOST(x, limit);
}

BUILTIN real exp(real x)
{
    x = within(x, PICK(110, 750));
    real rounded = FMA(x, LOG2_E, EXPONENT_ROUNDER), n = rounded - EXPONENT_ROUNDER;
    real r = FMA(n, -LN2_2, FMA(n, -LN2, x));
    return scale_by_rounded(FMA(EXP_POLY(r), r, 1), rounded);
}

BUILTIN real exp2(real x)
{
    x = within(x, PICK(160, 1100));
    real rounded = x + EXPONENT_ROUNDER, r = x - (rounded - EXPONENT_ROUNDER);
    return scale_by_rounded(FMA(EXP2_POLY(r), r, 1), rounded);
}

BUILTIN real exp10(real x)
{
    x = within(x, PICK(50, 330));
    real rounded = FMA(x, LOG2_10, EXPONENT_ROUNDER), n = rounded - EXPONENT_ROUNDER;
    real r = FMA(n, -LOG10_2_2, FMA(n, -LOG10_2, x));
    return scale_by_rounded(FMA(EXP10_POLY(r), r, 1), rounded);
}

// Beyond this, e^-x vanishes beside 1.
#define SATURATED 40

// Returns (e^x - 1) / 2 for x from -SATURATED to just past overflow. Halving keeps 2^n finite.
HELPER real half_of_expm1(real x)
{
    real rounder = ROUNDER + (BIAS - 1);
    real rounded = FMA(x, LOG2_E, rounder), n = rounded - rounder;
    real scale = as_real(as_word(rounded) << FRACTION_BITS);
    real high = FMA(n, -LN2, x), low = n * -LN2_2, r = high + low;
    return FMA(FMA(r * r, EXPM1_POLY(r), low), scale, FMA(high, scale, scale - 0.5f));
}

BUILTIN real expm1(real x)
{
    real above = AT_LEAST(x, -SATURATED);
    real result = 2 * half_of_expm1(AT_MOST(above, PICK(89, 710)));
    return FABS(x) < NEGLIGIBLE ? x : result;
}

BUILTIN real tanh(real x)
{
    real twice = 2 * FABS(x), t = half_of_expm1(AT_MOST(twice, SATURATED));
    real result = TIMES_SIGN_OF(t / (t + 1), x);
    return FABS(x) < NEGLIGIBLE ? x : result;
}

// Returns (sinh a, cosh a) for a >= 0, by the addition formulas for a = n ln 2 + r.
HELPER pair hyperbolic(real a)
{
    a = AT_MOST(a, PICK(89.5f, 710.6));
    real rounder = ROUNDER + (BIAS - 2);
    real rounded = FMA(a, LOG2_E, rounder), n = rounded - rounder;
    real r = FMA(n, -LN2_2, FMA(n, -LN2, a)), z = r * r;
    real sinh_r = FMA(r * z, SINH_POLY(z), r), cosh_r_less_1 = z * COSH_POLY(z);

    // Quarters of 2^n and 2^-n, so that the first is finite whenever the results are.
    word rising = as_word(rounded) << FRACTION_BITS;
    real falling = a < SATURATED ? as_real(2 * as_word((real)0.25f) - rising) : 0;
    real sum = as_real(rising) + falling, difference = as_real(rising) - falling;
    return (pair)(2 * FMA(difference, cosh_r_less_1, FMA(sum, sinh_r, difference)),
                  2 * (sum + FMA(sum, cosh_r_less_1, difference * sinh_r)));
}

BUILTIN real sinh(real x)
{
    real result = TIMES_SIGN_OF(hyperbolic(FABS(x)).x, x);
    return FABS(x) < NEGLIGIBLE ? x : result;
}

BUILTIN real cosh(real x) { return hyperbolic(FABS(x)).y; }

#if IS_FLOAT
#include "math_exp.cl"
#endif
