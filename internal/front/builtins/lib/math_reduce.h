// The argument reductions that several families of maths functions share. Like its users, this
// header is read once for each precision.

// Rounds like ROUNDER, and biases the integer in the low bits for scale_by_rounded.
#define EXPONENT_ROUNDER (ROUNDER + 2 * BIAS)

// Returns x * 2^n, given rounded = n + EXPONENT_ROUNDER and |n| <= 2 * BIAS - 2. Two factors reach
// both the denormal numbers and infinity with a single rounding.
HELPER real scale_by_rounded(real x, real rounded)
{
    word both = as_word(rounded), first = both >> 1;
    return x * as_real(first << FRACTION_BITS) * as_real((both - first) << FRACTION_BITS);
}

// Returns (f, e) such that x = (1 + f) 2^e and sqrt(1/2) <= 1 + f < sqrt(2), for a normal x > 0.
HELPER pair split_normal(real x)
{
    real integers = POWER_OF_TWO(FRACTION_BITS);
    word shifted = as_word(x) + (as_word((real)1) - as_word(SQRT_HALF));
    real f = as_real((shifted & FRACTION_MASK) + as_word(SQRT_HALF)) - 1;
    return (pair)(f, as_real(shifted >> FRACTION_BITS | as_word(integers)) - (integers + BIAS));
}

// Extends split_normal to every x. For zero, infinite, negative and NaN arguments f is some finite
// number and e is the logarithm's special value.
HELPER pair split_for_log(real x)
{
    pair split = split_normal(x);
    // Adding one to the exponent carries infinities and NaNs into the sign, or out of it.
    word step = as_word(SMALLEST_NORMAL);
    if ((signed_word)(as_word(x) + step) < (signed_word)(2 * step)) {
        split = split_normal(x * POWER_OF_TWO(DENORMAL_SHIFT));
        real e = x < SMALLEST_NORMAL ? split.y - DENORMAL_SHIFT : x;
        split.y = x > 0 ? e : x == 0 ? -REAL_INFINITY : REAL_NAN;
    }
    return split;
}

// Returns log2(x) as a sum good to about 5 bits more than float, or 10 more than double, for
// finite x > 0. The second part may reach 1% of the first.
HELPER pair log2_extended(real x)
{
    pair split = split_for_log(x);
    real f = split.x, e = split.y;

    // ln(1 + f) = 2 atanh(s), where s = f / (2 + f).
    real inverse = 1 / (f + 2);
    real s = f * inverse, z = s * s;
    real s_error = FMA(-s, f, FMA(-2, s, f)) * inverse * (2 * LOG2_E);

    real high = FMA(s, 2 * LOG2_E, e);
    real low = FMA(s, 2 * LOG2_E, e - high) + FMA(s, 2 * LOG2_E_2, s_error);
#if IS_FLOAT
    return (pair)(high, FMA(z, FMA(s, POW_LOG2_POLY(z), s_error), low));
#else
    // Exponents are eight times larger, so the cubic term needs its rounding errors too.
    real cube = z * s, cube_error = FMA(FMA(s, s, -z), s, FMA(z, s, -cube));
    real sum = FMA(cube, LOG2_CUBIC, high);
    low += FMA(cube, LOG2_CUBIC, high - sum);
    low = FMA(cube_error, LOG2_CUBIC, FMA(FMA(z, z, z), s_error, low));
    return (pair)(sum, FMA(cube, FMA(z, POW_LOG2_QUINTIC_POLY(z), LOG2_CUBIC_2), low));
#endif
}

// Returns factor * 2^(y * logarithm) for finite arguments.
HELPER real exp2_of_product(real y, pair logarithm, real factor)
{
    real limit = 2 * BIAS - 2, estimate = y * (logarithm.x + logarithm.y);
    real above = AT_LEAST(estimate, -limit);
    real rounded = AT_MOST(above, limit) + EXPONENT_ROUNDER;
    real r = FMA(y, logarithm.y, FMA(y, logarithm.x, EXPONENT_ROUNDER - rounded));
    r = FABS(estimate) < limit ? r : 0;
    return scale_by_rounded(FMA(POW_EXP2_POLY(r), r, 1) * factor, rounded);
}

// An angle of n quarter turns and a rest of at most about pi/4 is carried as the pair
// (rest, n + ROUNDER). This reduction is good for |x| up to LARGE_ANGLE.
#define LARGE_ANGLE PICK(0x1p17f, 0x1p36)
HELPER pair reduce_angle(real x)
{
    real rounded = FMA(x, 2 * ONE_OVER_PI, ROUNDER), n = rounded - ROUNDER;
    return (pair)(FMA(n, -QUARTER_TURN_3, FMA(n, -QUARTER_TURN_2, FMA(n, -QUARTER_TURN, x))), rounded);
}

// Returns the sine and cosine of a reduced angle, given those of its rest.
HELPER pair rotate_to_quadrant(pair angle, real sine, real cosine)
{
    word n = as_word(angle.y), half_turn = n << (WORD_BITS - 2);
    bool odd = (n & 1) != 0;
    return (pair)(FLIP_SIGN(odd ? cosine : sine, half_turn), FLIP_SIGN(odd ? -sine : cosine, half_turn));
}
