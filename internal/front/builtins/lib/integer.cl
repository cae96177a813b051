// Integer functions.

#include "gentype.h"

// Functions that differ only in the instruction that signedness picks.
#define ORDERED(T, U, sign)                                                              \
    ELEMENTWISE T min(T x, T y) { return __ir_min##sign(x, y); }                         \
    ELEMENTWISE T max(T x, T y) { return __ir_max##sign(x, y); }                         \
    ELEMENTWISE T clamp(T x, T low, T high) { return __ir_min##sign(__ir_max##sign(x, low), high); } \
    ELEMENTWISE U abs_diff(T x, T y) { return (U)__ir_max##sign(x, y) - (U)__ir_min##sign(x, y); }

#define OF_SIZE(S, U)                           \
    ORDERED(S, U, s)                            \
    ORDERED(U, U, u)                            \
    ELEMENTWISE U abs(S x) { return __ir_abs(x); } \
    ELEMENTWISE U abs(U x) { return x; }

OF_SIZE(char, uchar)
OF_SIZE(short, ushort)
OF_SIZE(int, uint)
OF_SIZE(long, ulong)

// 8- and 16-bit functions work in the 32-bit type W, where nothing overflows.
#define NARROW(T, U, W)                                                                      \
    static T saturate_##T(int x) { return clamp(x, (int)LOWEST(T), (int)HIGHEST(T)); }       \
    ELEMENTWISE T add_sat(T x, T y) { return saturate_##T(x + y); }                          \
    ELEMENTWISE T sub_sat(T x, T y) { return saturate_##T(x - y); }                          \
    ELEMENTWISE T mad_sat(T x, T y, T z) { return clamp((W)x * y + z, (W)LOWEST(T), (W)HIGHEST(T)); } \
    ELEMENTWISE T hadd(T x, T y) { return (x + y) >> 1; }                                    \
    ELEMENTWISE T rhadd(T x, T y) { return (x + y + 1) >> 1; }                               \
    ELEMENTWISE T mul_hi(T x, T y) { return (W)x * y >> BITS(T); }                           \
    ELEMENTWISE T clz(T x) { return __ir_clz((uint)(U)x) - (32 - BITS(T)); }                 \
    ELEMENTWISE T ctz(T x) { return __ir_ctz((uint)x | 1u << BITS(T)); }                     \
    ELEMENTWISE T popcount(T x) { return __ir_popcount((uint)(U)x); }                        \
    ELEMENTWISE T rotate(T x, T count)                                                       \
    {                                                                                        \
        uint bits = (U)x, left = count & (BITS(T) - 1);                                      \
        return bits << left | bits >> (BITS(T) - left);                                      \
    }

NARROW(char, uchar, int)
NARROW(uchar, uchar, uint)
NARROW(short, ushort, int)
NARROW(ushort, ushort, uint)

#define WIDE(T, sign)                                                  \
    ELEMENTWISE T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }  \
    ELEMENTWISE T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); } \
    ELEMENTWISE T mul_hi(T x, T y) { return __ir_mulhi##sign(x, y); }  \
    ELEMENTWISE T clz(T x) { return __ir_clz(x); }                     \
    ELEMENTWISE T ctz(T x) { return __ir_ctz(x); }                     \
    ELEMENTWISE T popcount(T x) { return __ir_popcount(x); }           \
    ELEMENTWISE T rotate(T x, T count) { return __ir_rotl(x, count); }

#define WIDE_OF_SIZE(S, U)                                                        \
    WIDE(S, s)                                                                    \
    WIDE(U, u)                                                                    \
    ELEMENTWISE U add_sat(U x, U y) { return __ir_minu(x, ~y) + y; }              \
    ELEMENTWISE U sub_sat(U x, U y) { return __ir_maxu(x, y) - y; }               \
    ELEMENTWISE U mad_sat(U x, U y, U z)                                          \
    {                                                                             \
        U sum = add_sat(x * y, z);                                                \
        return __ir_mulhiu(x, y) == 0 ? sum : HIGHEST(U);                         \
    }                                                                             \
    /* The end of the range on the same side of zero as x. */                     \
    HELPER S extreme(S x) { return (x >> (BITS(S) - 1)) ^ HIGHEST(S); }           \
    ELEMENTWISE S add_sat(S x, S y)                                               \
    {                                                                             \
        S sum = (U)x + (U)y, limit = extreme(x);                                  \
        return ((sum ^ x) & (sum ^ y)) < 0 ? limit : sum;                         \
    }                                                                             \
    ELEMENTWISE S sub_sat(S x, S y)                                               \
    {                                                                             \
        S difference = (U)x - (U)y, limit = extreme(x);                           \
        return ((x ^ y) & (x ^ difference)) < 0 ? limit : difference;             \
    }                                                                             \
    /* The double-width sum fits if its high half only repeats the low half's sign. */ \
    ELEMENTWISE S mad_sat(S x, S y, S z)                                          \
    {                                                                             \
        U low = (U)x * (U)y + (U)z;                                               \
        S high = __ir_mulhis(x, y) + (z >> (BITS(S) - 1)) + (low < (U)z);         \
        S limit = extreme(high);                                                  \
        return high == (S)low >> (BITS(S) - 1) ? (S)low : limit;                  \
    }

WIDE_OF_SIZE(int, uint)
WIDE_OF_SIZE(long, ulong)

#define WITH_SCALARS(N, T)                                   \
    T##N min(T##N x, T y) { return min(x, (T##N)y); }        \
    T##N max(T##N x, T y) { return max(x, (T##N)y); }        \
    T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }

#define EVERY_INTEGER(T, S, U)                                            \
    ELEMENTWISE T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; } \
    FOR_VECTORS(WITH_SCALARS, T)

FOR_INTEGERS(EVERY_INTEGER)

#define UPSAMPLE(S, U, WideS, WideU)                                                      \
    ELEMENTWISE WideS upsample(S high, U low) { return (WideU)high << BITS(S) | low; }    \
    ELEMENTWISE WideU upsample(U high, U low) { return (WideU)high << BITS(S) | low; }

UPSAMPLE(char, uchar, short, ushort)
UPSAMPLE(short, ushort, int, uint)
UPSAMPLE(int, uint, long, ulong)

// Operands beyond 24 bits give an implementation-defined result: here, the 32-bit product.
#define FAST_24(T)                                          \
    ELEMENTWISE T mul24(T x, T y) { return x * y; }         \
    ELEMENTWISE T mad24(T x, T y, T z) { return x * y + z; }

FAST_24(int)
FAST_24(uint)
