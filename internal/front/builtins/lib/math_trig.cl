// Sine, cosine and tangent.
//
// Each function computes both sine and cosine without a branch and then repairs large arguments, so
// that calls with the same argument are the same expressions and are computed once.

#include "math_real.h"
#include "math_reduce.h"

HELPER pair sine_and_cosine(pair angle)
{
    real r = angle.x, z = r * r;
    return rotate_to_quadrant(angle, r * FMA(SIN_POLY(z), z, 1), FMA(COS_POLY(z), z, 1));
}

// Does the work of reduce_angle for finite x > LARGE_ANGLE, by the method of Payne and Hanek:
// multiply the significand by just those bits of 2/pi that affect the product modulo 4.
HELPER pair reduce_large_angle(real x)
{
    word significand = (as_word(x) & FRACTION_MASK) | (FRACTION_MASK + 1);
    word first_bit = (as_word(x) >> FRACTION_BITS) - (BIAS + FRACTION_BITS - WORD_BITS + 2);
    word last_word = first_bit / WORD_BITS + 3, shift = first_bit % WORD_BITS;

    // The words slide through a window, which is faster across lanes than four gathers.
    word w0 = 0, w1 = 0, w2 = 0, w3 = 0;
#define SLIDE(index, bits) \
    if (index <= last_word) { w0 = w1; w1 = w2; w2 = w3; w3 = bits; }
    TWO_OVER_PI_WORDS(SLIDE)
    w0 = w0 << shift | w1 >> 1 >> (WORD_BITS - 1 - shift);
    w1 = w1 << shift | w2 >> 1 >> (WORD_BITS - 1 - shift);
    w2 = w2 << shift | w3 >> 1 >> (WORD_BITS - 1 - shift);

    // high:low counts quarter turns with two bits before the point; low is read as signed.
    word carried = __ir_mulhiu(significand, w2), low = significand * w1 + carried;
    word high = significand * w0 + __ir_mulhiu(significand, w1) + (low < carried ? 1 : 0);
    high += low >> (WORD_BITS - 1);
    word quadrant = (high + (SIGN_BIT >> 2)) >> (WORD_BITS - 2);
    signed_word rest = (signed_word)(high - (quadrant << (WORD_BITS - 2)));

    real head = rest;
    real tail = FMA((signed_word)low, POWER_OF_TWO(-WORD_BITS), rest - (signed_word)head);
    real r = FMA(head, QUARTER_TURN, FMA(head, QUARTER_TURN_2, tail * QUARTER_TURN));
    return (pair)(r * POWER_OF_TWO(2 - WORD_BITS), as_real(as_word(ROUNDER) | quadrant));
}

// Returns the sine or the cosine of an x beyond LARGE_ANGLE.
__attribute__((noinline)) real __sine_of_large(real x, int want_cosine)
{
    pair both = sine_and_cosine(reduce_large_angle(FABS(x)));
    real result = want_cosine ? both.y : TIMES_SIGN_OF(both.x, x);
    return FABS(x) < REAL_INFINITY ? result : REAL_NAN;
}

BUILTIN real sin(real x)
{
    real result = sine_and_cosine(reduce_angle(x)).x;
    if (FABS(x) > LARGE_ANGLE)
        result = __sine_of_large(x, 0);
    return result;
}

BUILTIN real cos(real x)
{
    real result = sine_and_cosine(reduce_angle(x)).y;
    if (FABS(x) > LARGE_ANGLE)
        result = __sine_of_large(x, 1);
    return result;
}

BUILTIN real sincos(real x, real *cosine)
{
    pair both = sine_and_cosine(reduce_angle(x));
    if (FABS(x) > LARGE_ANGLE)
        both = (pair)(__sine_of_large(x, 0), __sine_of_large(x, 1));
    *cosine = both.y;
    return both.x;
}

BUILTIN real tan(real x)
{
    real cosine, sine = sincos(x, &cosine);
    return sine / cosine;
}

// Returns (sinpi x, cospi x), with the signs of zero that the specification prescribes.
HELPER pair sine_and_cosine_pi(real x)
{
    real within_turn = FMA(__ir_rint(0.5f * x), -2, x), rounded = FMA(within_turn, 2, ROUNDER);
    real r = FMA(rounded - ROUNDER, -0.5f, within_turn), z = r * r;
    real sine = FMA(r, PI, r * FMA(SINPI_POLY(z), z, PI_2));
    pair both = rotate_to_quadrant((pair)(r, rounded), sine, FMA(COSPI_POLY(z), z, 1));
    return (pair)(both.x == 0 ? as_real(as_word(x) & SIGN_BIT) : both.x, both.y == 0 ? 0 : both.y);
}

BUILTIN real sinpi(real x) { return sine_and_cosine_pi(x).x; }
BUILTIN real cospi(real x) { return sine_and_cosine_pi(x).y; }

BUILTIN real tanpi(real x)
{
    pair both = sine_and_cosine_pi(x);
    return both.x / both.y;
}

#if IS_FLOAT
#include "math_trig.cl"
#endif
