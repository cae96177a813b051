// The error and gamma functions.

#include "math_real.h"
#include "math_reduce.h"

BUILTIN real erf(real x)
{
    real a = FABS(x), z = x * x, beyond = AT_MOST(a, PICK(4, 6)) - 1;
    real outer = 1 - exp(PICK(FLOAT_LOG_ERFC_POLY(beyond), DOUBLE_LOG_ERFC_POLY(beyond)));
    real inner = a * ERF_POLY(z);
    return TIMES_SIGN_OF(a < 1 ? inner : a > PICK(4, 6) ? 1 : outer, x);
}

BUILTIN real erfc(real x)
{
    real a = AT_MOST(FABS(x), 28), inverse = 1 / (a + ERFC_CENTRE), t = (a - ERFC_CENTRE) * inverse;
    real z = a * a, factor = ERFC_POLY(t) * inverse;
    // The exponential would magnify the rounding of a^2, so undo that to first order.
    real result = FMA(FMA(-a, a, z), factor, factor) * exp(-z);
    return a < NEGLIGIBLE ? 1 : x < 0 ? 2 - result : result;
}

// From here on Stirling's formula serves; below, the recurrence gamma(x + 1) = x gamma(x).
#define STIRLING_LIMIT 8

// For |x| < STIRLING_LIMIT, returns (p, q) such that gamma(x) is p / (1 + q) if x > 1/2, and
// 1 / (p (1 + q)) otherwise. Every factor of p is exact.
HELPER pair gamma_by_recurrence(real x)
{
    real r = x - __ir_rint(x), product = 1;
    for (real factor = x - 1; factor > r; factor -= 1)
        product *= factor;
    for (real factor = x; factor <= r; factor += 1)
        product *= factor;
    return (pair)(product, r * INVERSE_GAMMA_POLY(r));
}

HELPER bool is_nonpositive_integer(real x) { return x <= 0 && __ir_rint(x) == x; }

BUILTIN real tgamma(real x)
{
    real result;
    if (FABS(x) < STIRLING_LIMIT) {
        pair parts = gamma_by_recurrence(x);
        result = x > 0.5f ? parts.x / (1 + parts.y) : 1 / FMA(parts.x, parts.y, parts.x);
    } else {
        // gamma(a) = (a / e)^(a - 1/2) factor, and gamma(-a) gamma(a) = pi / (a sinpi(-a)).
        real a = AT_MOST(FABS(x), PICK(50, 200)), inverse = 1 / a, factor = STIRLING_POLY(inverse);
        pair logarithm = log2_extended(a);
        real high = logarithm.x - LOG2_E;
        real low = ((logarithm.x - high) - LOG2_E) + (logarithm.y - LOG2_E_2);
        if (x < 0)
            factor = PI / (a * sinpi(x) * factor);
        result = exp2_of_product(TIMES_SIGN_OF(a - 0.5f, x), (pair)(high, low), factor);
    }
    return x != 0 && is_nonpositive_integer(x) ? REAL_NAN : result;
}

BUILTIN real lgamma_r(real x, int *sign)
{
    real a = FABS(x), result;
    if (a < STIRLING_LIMIT) {
        pair parts = gamma_by_recurrence(x);
        real of_product = log(FABS(parts.x));
        result = (x > 0.5f ? of_product : -of_product) - log1p(parts.y);
    } else {
        real inverse = 1 / a, factor = STIRLING_POLY(inverse);
        if (x < 0)
            factor *= a * FABS(sinpi(x)) * ONE_OVER_PI;
        result = TIMES_SIGN_OF(FMA(a - 0.5f, log(a) - 1, log(factor)), x);
    }
    bool pole = is_nonpositive_integer(x);
    bool negative = x < 0 && 2 * __ir_floor(0.5f * __ir_floor(x)) != __ir_floor(x);
    *sign = pole ? 0 : negative ? -1 : 1;
    return pole ? REAL_INFINITY : result;
}

BUILTIN real lgamma(real x)
{
    int sign;
    return lgamma_r(x, &sign);
}

#if IS_FLOAT
#include "math_special.cl"
#endif
