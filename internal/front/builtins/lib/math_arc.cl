// Inverse trigonometric functions. The helpers take the result's unit as the size of one radian and
// of a right angle in it, which serves both the plain and the ...pi forms.

#include "math_real.h"

#define RADIANS (real)1, PI / 2
#define HALF_TURNS ONE_OVER_PI, (real)0.5f

// Returns asin(a) for a <= 1/2, and above that acos(a) / 2, which is asin(sqrt((1 - a) / 2)).
HELPER real reduced_arcsine(real a)
{
    bool steep = a > 0.5f;
    real z = steep ? FMA(a, -0.5f, 0.5f) : a * a, root = __ir_sqrt(z), r = steep ? root : a;
    return FMA(r * z, ASIN_POLY(z), r);
}

HELPER real arcsine(real x, real radian, real right_angle)
{
    real a = FABS(x), angle = reduced_arcsine(a);
    return TIMES_SIGN_OF(a > 0.5f ? FMA(angle, -2 * radian, right_angle) : angle * radian, x);
}

HELPER real arccosine(real x, real radian, real right_angle)
{
    real a = FABS(x), angle = TIMES_SIGN_OF(reduced_arcsine(a), x);
    real base = a > 0.5f ? (x < 0 ? 2 * right_angle : 0) : right_angle;
    return FMA(angle, a > 0.5f ? 2 * radian : -radian, base);
}

// Returns atan(r) for 0 <= r <= 1.
HELPER real reduced_arctangent(real r)
{
    real z = r * r;
    return FMA(r * z, ATAN_POLY(z), r);
}

HELPER real arctangent(real x, real radian, real right_angle)
{
    real a = FABS(x), inverse = 1 / a, angle = reduced_arctangent(a > 1 ? inverse : a);
    return TIMES_SIGN_OF(a > 1 ? FMA(angle, -radian, right_angle) : angle * radian, x);
}

HELPER real direction(real y, real x, real radian, real right_angle)
{
    real across = FABS(x), up = FABS(y);
    bool steep = up > across;
    real angle = reduced_arctangent((steep ? across : up) / (steep ? up : across)) * radian;
    // Two zeros or two infinities have no quotient.
    angle = up == across ? (up == 0 ? 0 : 0.5f * right_angle) : angle;
    angle = TIMES_SIGN_OF(angle, x);
    real base = (as_word(x) & SIGN_BIT) != 0 ? 2 * right_angle : 0;
    return TIMES_SIGN_OF(steep ? right_angle - angle : base + angle, y);
}

BUILTIN real asin(real x) { return arcsine(x, RADIANS); }
BUILTIN real acos(real x) { return arccosine(x, RADIANS); }
BUILTIN real atan(real x) { return arctangent(x, RADIANS); }
BUILTIN real atan2(real y, real x) { return direction(y, x, RADIANS); }
BUILTIN real asinpi(real x) { return arcsine(x, HALF_TURNS); }
BUILTIN real acospi(real x) { return arccosine(x, HALF_TURNS); }
BUILTIN real atanpi(real x) { return arctangent(x, HALF_TURNS); }
BUILTIN real atan2pi(real y, real x) { return direction(y, x, HALF_TURNS); }

#if IS_FLOAT
#include "math_arc.cl"
#endif
