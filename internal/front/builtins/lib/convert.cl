// Explicit conversions: convert_D[N][_sat][mode](S[N]) for every destination D and source S.

#include "gentype.h"
#include "rounding.h"

// Conversions for which the rounding mode makes no difference.

#define PLAIN(mode, N, D, S) D##N convert_##D##N##mode(S##N x) { return CAST(D, N, x); }
#define PLAIN_WIDTH(N, D, S) FOR_MODES(PLAIN, N, D, S)
#define EXACT(D, S) FOR_WIDTHS(PLAIN_WIDTH, D, S)

// Integer to integer. Each bound is applied, in the source type, only if the source can pass it.

#define SATURATED(mode, N, D, S)                                                           \
    D##N convert_##D##N##_sat##mode(S##N x)                                                \
    {                                                                                      \
        x = (long)LOWEST(D) > (long)LOWEST(S) ? __ir_maxs(x, (S##N)(S)LOWEST(D)) : x;         \
        x = (ulong)HIGHEST(D) < (ulong)HIGHEST(S) ? LESSER(S, x, (S##N)(S)HIGHEST(D)) : x;    \
        return CAST(D, N, x);                                                              \
    }
#define LESSER(S, x, y) (LOWEST(S) < 0 ? __ir_mins(x, y) : __ir_minu(x, y))
#define SATURATED_WIDTH(N, D, S) FOR_MODES(SATURATED, N, D, S)
#define INTEGER_FROM_INTEGER(D, S) EXACT(D, S) FOR_WIDTHS(SATURATED_WIDTH, D, S)

#define FROM_INTEGER(S, Signed, Unsigned)                            \
    INTEGER_FROM_INTEGER(char, S) INTEGER_FROM_INTEGER(uchar, S)     \
    INTEGER_FROM_INTEGER(short, S) INTEGER_FROM_INTEGER(ushort, S)   \
    INTEGER_FROM_INTEGER(int, S) INTEGER_FROM_INTEGER(uint, S)       \
    INTEGER_FROM_INTEGER(long, S) INTEGER_FROM_INTEGER(ulong, S)

FOR_INTEGERS(FROM_INTEGER)

// Floating point to integer: round to a whole number, then cast. The cast itself truncates.

#define WHOLE(x) (x)
#define WHOLE_rtz(x) (x)
#define WHOLE_rte(x) __ir_rint(x)
#define WHOLE_rtp(x) __ir_ceil(x)
#define WHOLE_rtn(x) __ir_floor(x)

// The first value past the top of an integer type: a power of two, so exact in F.
#define LIMIT(F, T) ((F)(HIGHEST(T) / 2 + 1) * 2)

// Where S holds D's bounds exactly, saturation is a clamp, and fmax takes a NaN to the lower bound:
// for an unsigned D that is the zero required. Via is the type that processors convert to.
#define CLAMPED(mode, N, D, Via, S)                                                                \
    D##N convert_##D##N##mode(S##N x) { return CAST(D, N, CAST(Via, N, WHOLE##mode(x))); }         \
    D##N convert_##D##N##_sat##mode(S##N x)                                                        \
    {                                                                                              \
        S##N number = LOWEST(D) == 0 ? x : x == x ? x : (S##N)0;                                   \
        S##N within = __ir_fmin(__ir_fmax(number, (S##N)(S)LOWEST(D)), (S##N)(S)HIGHEST(D));             \
        return CAST(D, N, CAST(Via, N, WHOLE##mode(within)));                                      \
    }
#define CLAMPED_WIDTH(N, D, Via, S) FOR_MODES(CLAMPED, N, D, Via, S)
#define NARROW_FROM_FLOAT(D, Via, S) FOR_WIDTHS(CLAMPED_WIDTH, D, Via, S)

// Otherwise the upper bound is put in after the cast.
#define CAPPED(mode, N, D, S)                                                    \
    D##N convert_##D##N##mode(S##N x) { return CAST(D, N, WHOLE##mode(x)); }     \
    D##N convert_##D##N##_sat##mode(S##N x) { return __truncate_to_##D(WHOLE##mode(x)); }
#define CAPPED_WIDTH(N, D, S) FOR_MODES(CAPPED, N, D, S)
#define WIDE_FROM_FLOAT(D, S)                                       \
    ELEMENTWISE D __truncate_to_##D(S x)                            \
    {                                                               \
        S number = LOWEST(D) == 0 || x == x ? x : (S)0;             \
        D cast = (D)__ir_fmax(number, (S)LOWEST(D));                \
        return x >= LIMIT(S, D) ? HIGHEST(D) : cast;                \
    }                                                               \
    FOR_WIDTHS(CAPPED_WIDTH, D, S)

#define FROM_FLOAT(S, Signed, Unsigned)                                    \
    NARROW_FROM_FLOAT(char, int, S) NARROW_FROM_FLOAT(uchar, int, S)       \
    NARROW_FROM_FLOAT(short, int, S) NARROW_FROM_FLOAT(ushort, int, S)     \
    WIDE_FROM_FLOAT(long, S) WIDE_FROM_FLOAT(ulong, S)

FOR_FLOATS(FROM_FLOAT)
WIDE_FROM_FLOAT(int, float)
WIDE_FROM_FLOAT(uint, float)
NARROW_FROM_FLOAT(int, int, double)
NARROW_FROM_FLOAT(uint, uint, double)

// To floating point. The cast rounds to nearest; converting back shows which way it went.

#define DIRECTED(mode, N, D, S) D##N convert_##D##N##mode(S##N x) { return __to_##D##mode(x); }
#define INEXACT_WIDTH(N, D, S) PLAIN(, N, D, S) PLAIN(_rte, N, D, S) FOR_DIRECTED_MODES(DIRECTED, N, D, S)

#define ROUND_INTEGER(mode, D, Bits, S)                                       \
    ELEMENTWISE D __to_##D##mode(S x)                                         \
    {                                                                         \
        D nearest = (D)x;                                                     \
        S back = (S)nearest;                                                  \
        bool fits = nearest < LIMIT(D, S);                                    \
        bool above = !fits || back > x, below = fits && back < x;             \
        Bits bits = as_##Bits(nearest);                                       \
        return as_##D(CORRECT##mode(bits, above, below));                     \
    }
#define FLOAT_FROM_INTEGER(D, Bits, S) FOR_DIRECTED_MODES(ROUND_INTEGER, D, Bits, S) FOR_WIDTHS(INEXACT_WIDTH, D, S)

// A GPU may flush a denormal float as it converts either way, so one is made from its bits: a
// whole number of the smallest.
#define ROUND_DOUBLE(mode, D)                                                 \
    ELEMENTWISE D __to_##D##mode(double x)                                    \
    {                                                                         \
        D nearest = (D)x;                                                     \
        bool above = nearest > x, below = nearest < x;                        \
        int bits = as_int(nearest), sign = as_long(x) < 0 ? INT_MIN : 0;      \
        int denormal = sign | (int)__ir_fabs(WHOLE##mode(x * 0x1p149));       \
        bits = CORRECT##mode(bits, above, below);                             \
        return as_##D(__ir_fabs(x) < 0x1p-126 ? denormal : bits);             \
    }

EXACT(float, char) EXACT(float, uchar) EXACT(float, short) EXACT(float, ushort) EXACT(float, float)
FLOAT_FROM_INTEGER(float, int, int)
FLOAT_FROM_INTEGER(float, int, uint)
FLOAT_FROM_INTEGER(float, int, long)
FLOAT_FROM_INTEGER(float, int, ulong)
FOR_DIRECTED_MODES(ROUND_DOUBLE, float)
FOR_WIDTHS(INEXACT_WIDTH, float, double)

EXACT(double, char) EXACT(double, uchar) EXACT(double, short) EXACT(double, ushort)
EXACT(double, int) EXACT(double, uint) EXACT(double, float) EXACT(double, double)
FLOAT_FROM_INTEGER(double, long, long)
FLOAT_FROM_INTEGER(double, long, ulong)
