// Lets one text define a maths function for both float and double.
//
// A math_*.cl file includes this header first and itself last. On the first pass `real` is float
// and PICK chooses its first argument; on the second they are double and the second argument.

#ifndef PICK
#define PICK(single, twice) single

#include "math_coefficients.h"

#define IS_FLOAT PICK(1, 0)
#define real PICK(float, double)
#define word PICK(uint, ulong)
#define signed_word PICK(int, long)
#define as_real PICK(as_float, as_double)
#define as_word PICK(as_uint, as_ulong)
// An unevaluated sum x + y, or two results.
#define pair PICK(float2, double2)

#define WORD_BITS PICK(32, 64)
#define FRACTION_BITS PICK(23, 52)
#define BIAS PICK(127, 1023)
#define SIGN_BIT ((word)1 << (WORD_BITS - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define SMALLEST_NORMAL PICK(0x1p-126f, 0x1p-1022)
// 2^n, for the exponent of a normal number.
#define POWER_OF_TWO(n) as_real((word)((n) + BIAS) << FRACTION_BITS)
// Scaling by 2^DENORMAL_SHIFT makes any denormal number normal.
#define DENORMAL_SHIFT (FRACTION_BITS + 1)
// Below this, x^2 vanishes beside x.
#define NEGLIGIBLE PICK(0x1p-25f, 0x1p-54)
#define REAL_INFINITY ((real)INFINITY)
#define REAL_NAN as_real(~SIGN_BIT & ~(FRACTION_MASK >> 1))

// Adding this rounds a small number to an integer and leaves that integer in the sum's low bits,
// which spares the conversions that are slow on 64-bit lanes.
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)

#define FMA(a, b, c) __ir_fma((real)(a), (real)(b), (real)(c))
#define FABS(x) __ir_fabs(x)
// Unlike fmin and fmax, these keep a NaN in x.
#define AT_MOST(x, limit) ((real)(limit) < (x) ? (real)(limit) : (x))
#define AT_LEAST(x, limit) ((real)(limit) > (x) ? (real)(limit) : (x))
// Negates x if the top bit of `bits` is set.
#define FLIP_SIGN(x, bits) as_real(as_word(x) ^ ((bits) & SIGN_BIT))
#define TIMES_SIGN_OF(x, source) FLIP_SIGN(x, as_word(source))

#define BUILTIN __attribute__((elementwise))
#define HELPER static __attribute__((overloadable))

#else
#undef PICK
#define PICK(single, twice) twice
#endif
