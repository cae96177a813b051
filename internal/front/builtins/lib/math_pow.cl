// Powers and roots.

#include "math_real.h"
#include "math_reduce.h"

BUILTIN real rsqrt(real x) { return __ir_rsqrt(x); }

BUILTIN real cbrt(real x)
{
    // |x| = v 2^(3n), where v = (1 + f) 2^j and j is -1, 0 or 1.
    pair split = split_for_log(FABS(x));
    real rounder = ROUNDER + BIAS, f = split.x;
    real rounded = FMA(split.y, ONE_THIRD, rounder), j = FMA(rounded - rounder, -3, split.y);
    real v = (f + 1) * (j < 0 ? (real)0.5f : j + 1);

    // Newton's method needs no division when it starts from the inverse root.
    real inverse = INVERSE_CBRT_POLY(f) * (j < 0 ? CBRT_2 : j > 0 ? CBRT_HALF : 1);
#if !IS_FLOAT
    inverse = FMA(FMA(v * inverse, -inverse * inverse, 1), inverse * ONE_THIRD, inverse);
#endif
    real slope = inverse * inverse, root = v * slope;
    root = FMA(FMA(root * root, -root, v), slope * ONE_THIRD, root);

    root *= as_real(as_word(rounded) << FRACTION_BITS);
    return FABS(split.y) < REAL_INFINITY ? TIMES_SIGN_OF(root, x) : x + x;
}

BUILTIN real hypot(real x, real y)
{
    real a = FABS(x), b = FABS(y), size = a + b;
    real up = PICK(0x1p90f, 0x1p600), down = PICK(0x1p-90f, 0x1p-600);
    bool large = size > PICK(0x1p50f, 0x1p400), small = size < PICK(0x1p-50f, 0x1p-400);
    real scale = large ? down : small ? up : 1, unscale = large ? up : small ? down : 1;
    real u = a * scale, v = b * scale, result = __ir_sqrt(FMA(u, u, v * v)) * unscale;
    return a == REAL_INFINITY || b == REAL_INFINITY ? REAL_INFINITY : result;
}

HELPER bool is_positive_finite(real x) { return x > 0 && x < REAL_INFINITY; }

// Returns the limit of a^y where a is zero or either is infinite, and NaN where there is none.
HELPER real limit_of_power(real a, real y)
{
    real direction = y * (a == 0 ? -REAL_INFINITY : a - 1);
    return direction < 0 ? 0 : direction + direction;
}

BUILTIN real powr(real x, real y)
{
    real result = exp2_of_product(y, log2_extended(x), (real)1);
    if (!(is_positive_finite(x) && FABS(y) < REAL_INFINITY))
        result = x < 0 ? REAL_NAN : limit_of_power(x, y);
    return result;
}

BUILTIN real pow(real x, real y)
{
    real a = FABS(x), result = exp2_of_product(y, log2_extended(a), (real)1);
    if (!(is_positive_finite(x) && FABS(y) < REAL_INFINITY)) {
        bool ordinary = is_positive_finite(a) && FABS(y) < REAL_INFINITY;
        bool integer = __ir_rint(y) == y, odd = integer && 2 * __ir_rint(0.5f * y) != y;
        real limit = limit_of_power(a, y);
        result = ordinary ? (integer ? result : REAL_NAN) : limit;
        result = y == 0 || x == 1 || (a == 1 && integer) ? 1 : result;
        result = odd ? TIMES_SIGN_OF(result, x) : result;
    }
    // With a literal 2, the commonest exponent, everything above folds away.
    return y == 2 ? x * x : result;
}

// Returns x^(y (1 + y_error)) for finite y other than zero, keeping the sign of x if n is odd.
HELPER real signed_power(real x, real y, real y_error, int n)
{
    real a = FABS(x);
    pair logarithm = log2_extended(a);
    logarithm.y = FMA(logarithm.x, y_error, logarithm.y);
    real result = exp2_of_product(y, logarithm, (real)1), limit = limit_of_power(a, y);
    return FLIP_SIGN(is_positive_finite(a) ? result : limit, as_word(x) & (word)n << (WORD_BITS - 1));
}

BUILTIN real pown(real x, int n)
{
    real y = n;
    // A float cannot hold every int, but it can hold the low byte and the rest apart.
    real y_error = PICK((((real)(n & ~0xff) - y) + (real)(n & 0xff)) / y, 0);
    real result = signed_power(x, y, y_error, n);
    return n == 0 ? 1 : n == 2 ? x * x : result;
}

BUILTIN real rootn(real x, int n)
{
    real y = 1 / (real)n, result = signed_power(x, y, FMA(-y, n, 1), n);
    return n == 0 || (x < 0 && (n & 1) == 0) ? REAL_NAN : result;
}

#if IS_FLOAT
#include "math_pow.cl"
#endif
