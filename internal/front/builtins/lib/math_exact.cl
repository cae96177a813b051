// Maths functions that are exact or correctly rounded: signs, rounding, exponents and remainders.

#include "math_real.h"

BUILTIN real fabs(real x) { return FABS(x); }
BUILTIN real ceil(real x) { return __ir_ceil(x); }
BUILTIN real floor(real x) { return __ir_floor(x); }
BUILTIN real trunc(real x) { return __ir_ftrunc(x); }
BUILTIN real rint(real x) { return __ir_rint(x); }
BUILTIN real sqrt(real x) { return __ir_sqrt(x); }
BUILTIN real fmin(real x, real y) { return __ir_fmin(x, y); }
BUILTIN real fmax(real x, real y) { return __ir_fmax(x, y); }
BUILTIN real fma(real a, real b, real c) { return __ir_fma(a, b, c); }
BUILTIN real mad(real a, real b, real c) { return __ir_mad(a, b, c); }
BUILTIN real fdim(real x, real y) { return x <= y ? 0 : x - y; }
BUILTIN real nan(word code) { return as_real(as_word(REAL_NAN) | (code & FRACTION_MASK)); }

BUILTIN real copysign(real x, real y)
{
    return as_real((as_word(x) & ~SIGN_BIT) | (as_word(y) & SIGN_BIT));
}

BUILTIN real round(real x)
{
    // A whole half would carry the number just below one half up to 1.
    real nearly_half = as_real(as_word((real)0.5f) - 1);
    return __ir_ftrunc(x + TIMES_SIGN_OF(nearly_half, x));
}

// Where denormal numbers are flushed they compare as zero, yet pass through a choice unchanged.
// Functions that choose therefore compare bits.
#define MAGNITUDE(x) ((signed_word)(as_word(x) & ~SIGN_BIT))
#define RANK(x) (as_word(x) & SIGN_BIT ? -MAGNITUDE(x) : MAGNITUDE(x))

BUILTIN real maxmag(real x, real y)
{
    real larger = MAGNITUDE(x) > MAGNITUDE(y) ? x : y;
    return MAGNITUDE(x) == MAGNITUDE(y) || larger != larger ? __ir_fmax(x, y) : larger;
}

BUILTIN real minmag(real x, real y)
{
    return MAGNITUDE(x) < MAGNITUDE(y) ? x : MAGNITUDE(y) < MAGNITUDE(x) ? y : __ir_fmin(x, y);
}

BUILTIN real nextafter(real x, real y)
{
    signed_word from = RANK(x), to = RANK(y);
    real next = as_real(as_word(x) + ((from < to) == (from > 0) ? (word)1 : ~(word)0));
    next = from == 0 ? TIMES_SIGN_OF(as_real((word)1), y) : next;
    next = from == to ? y : next;
    return x != x || y != y ? x + y : next;
}

BUILTIN real modf(real x, real *whole)
{
    real integer = __ir_ftrunc(x);
    *whole = integer;
    return copysign(x == integer ? 0 : x - integer, x);
}

BUILTIN real fract(real x, real *whole)
{
    real integer = __ir_floor(x), rest = x - integer;
    *whole = integer;
    rest = AT_MOST(rest, as_real(as_word((real)1) - 1));
    return x == 0 || FABS(x) == REAL_INFINITY ? as_real(as_word(x) & SIGN_BIT) : rest;
}

HELPER bool is_finite_nonzero(real x) { return FABS(x) < REAL_INFINITY && x != 0; }

HELPER real normalized(real x)
{
    return FABS(x) < SMALLEST_NORMAL ? x * POWER_OF_TWO(DENORMAL_SHIFT) : x;
}

// Returns floor(log2 |x|) for finite x other than zero.
HELPER int exponent_of(real x)
{
    int field = (int)(as_word(FABS(normalized(x))) >> FRACTION_BITS);
    return field - (FABS(x) < SMALLEST_NORMAL ? BIAS + DENORMAL_SHIFT : BIAS);
}

BUILTIN int ilogb(real x)
{
    int special = x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
    int exponent = exponent_of(x);
    return is_finite_nonzero(x) ? exponent : special;
}

BUILTIN real logb(real x)
{
    real special = x == 0 ? -REAL_INFINITY : x * x;
    real exponent = exponent_of(x);
    return is_finite_nonzero(x) ? exponent : special;
}

BUILTIN real frexp(real x, int *exponent)
{
    bool ordinary = is_finite_nonzero(x);
    int e = exponent_of(x) + 1;
    word fraction = as_word(normalized(x)) & (SIGN_BIT | FRACTION_MASK);
    *exponent = ordinary ? e : 0;
    // The sum changes only a denormal number that counts as zero.
    return ordinary ? as_real(fraction | as_word((real)0.5f)) : x + x;
}

BUILTIN real ldexp(real x, int n)
{
    // The last factor takes as much of n as it can. An earlier product is then inexact only if the
    // result is zero or infinite anyway, so nothing is rounded twice.
    int last = __ir_mins(__ir_maxs(n, 1 - BIAS), BIAS);
    int middle = __ir_mins(__ir_maxs(n - last, 1 - BIAS), BIAS);
    int first = __ir_mins(__ir_maxs(n - last - middle, 1 - BIAS), BIAS);
    return x * POWER_OF_TWO(first) * POWER_OF_TWO(middle) * POWER_OF_TWO(last);
}

// The quotient bits found by one division: few enough for ROUNDER, even if division is 2.5 ulp off.
#define QUOTIENT_STEP (FRACTION_BITS - 4)
// The quotient bits that remquo must report.
#define QUOTIENT_BITS 7

// Scales a tiny rest and divisor up, and their unit down, so that no difference of theirs is
// denormal and might be flushed.
HELPER void magnify(real *rest, real *divisor, real *unit)
{
    real factor = POWER_OF_TWO(2 * DENORMAL_SHIFT);
    if (__ir_fmax(FABS(*rest), *divisor) < SMALLEST_NORMAL * factor) {
        *rest *= factor;
        *divisor *= factor;
        *unit *= 1 / factor;
    }
}

// Returns |x| mod |y| and |y|, both in multiples of *unit, and leaves the low QUOTIENT_BITS of the
// quotient in those of *quotient. Each step subtracts the nearest multiple of a scaled y, which a
// fused multiply-add does exactly.
HELPER pair modulus(real x, real y, uint *quotient, real *unit)
{
    real divisor = FABS(y);
    real rest = FABS(x) < REAL_INFINITY && divisor > 0 ? FABS(x) : REAL_NAN;
    uint bits = 0;
    *unit = 1;
    magnify(&rest, &divisor, unit);
    while (FABS(rest) > divisor * POWER_OF_TWO(QUOTIENT_STEP)) {
        int shift = exponent_of(rest) - exponent_of(divisor) - (QUOTIENT_STEP - 1);
        real scaled = ldexp(divisor, shift), rounded = rest / scaled + ROUNDER;
        rest = FMA(ROUNDER - rounded, scaled, rest);
        bits += (uint)as_word(rounded) << __ir_mins(shift, QUOTIENT_BITS);
        magnify(&rest, &divisor, unit);
    }
    real rounded = rest / divisor + ROUNDER;
    rest = rounded == ROUNDER ? rest : FMA(ROUNDER - rounded, divisor, rest);
    *quotient = bits + (uint)as_word(rounded) - (rest < 0 ? 1 : 0);
    return (pair)(rest < 0 ? rest + divisor : rest, divisor);
}

BUILTIN real fmod(real x, real y)
{
    uint quotient;
    real unit, rest = modulus(x, y, &quotient, &unit).x;
    return TIMES_SIGN_OF(rest * unit, x);
}

BUILTIN real remquo(real x, real y, int *quo)
{
    uint quotient;
    real unit;
    pair both = modulus(x, y, &quotient, &unit);
    real rest = both.x, divisor = both.y, twice = rest + rest;
    bool up = twice > divisor || (twice == divisor && (quotient & 1) != 0);
    int low = rest == rest ? (int)(quotient + (up ? 1 : 0)) & ((1 << QUOTIENT_BITS) - 1) : 0;
    *quo = (x < 0) != (y < 0) ? -low : low;
    return TIMES_SIGN_OF((up ? rest - divisor : rest) * unit, x);
}

BUILTIN real remainder(real x, real y)
{
    int quotient;
    return remquo(x, y, &quotient);
}

#if IS_FLOAT
#include "math_exact.cl"
#endif
