// Common functions.

#include "gentype.h"

#define WITH_SCALARS(N, T)                                                          \
    T##N min(T##N x, T y) { return min(x, (T##N)y); }                               \
    T##N max(T##N x, T y) { return max(x, (T##N)y); }                               \
    T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }   \
    T##N mix(T##N x, T##N y, T a) { return mix(x, y, (T##N)a); }                    \
    T##N step(T edge, T##N x) { return step((T##N)edge, x); }                       \
    T##N smoothstep(T from, T to, T##N x) { return smoothstep((T##N)from, (T##N)to, x); }

// min and max are the comparisons that the specification gives, not fmin and fmax: sparing NaN
// operands would cost extra instructions.
#define COMMON(T, S, U)                                                                 \
    ELEMENTWISE T min(T x, T y) { return y < x ? y : x; }                               \
    ELEMENTWISE T max(T x, T y) { return x < y ? y : x; }                               \
    ELEMENTWISE T clamp(T x, T low, T high) { return __ir_fmin(__ir_fmax(x, low), high); } \
    ELEMENTWISE T degrees(T x) { return x * (T)57.295779513082320877; }                 \
    ELEMENTWISE T radians(T x) { return x * (T)0.017453292519943295769; }               \
    ELEMENTWISE T mix(T x, T y, T a) { return __ir_mad(y - x, a, x); }                  \
    ELEMENTWISE T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }                  \
    ELEMENTWISE T smoothstep(T from, T to, T x)                                         \
    {                                                                                   \
        T t = clamp((x - from) / (to - from), (T)0, (T)1);                              \
        return t * t * __ir_mad(t, (T)-2, (T)3);                                        \
    }                                                                                   \
    ELEMENTWISE T sign(T x)                                                             \
    {                                                                                   \
        T zero = x == 0 ? x : (T)0;                                                     \
        T other = x < 0 ? (T)-1 : zero;                                                 \
        return x > 0 ? (T)1 : other;                                                    \
    }                                                                                   \
    FOR_VECTORS(WITH_SCALARS, T)

FOR_FLOATS(COMMON)
