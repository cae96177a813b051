// Geometric functions.

#include "gentype.h"

// A sum of squares below TINY may have lost bits to underflow, and an infinite one may have
// overflowed. Scaling the vector by GROW or SHRINK brings either into the safe range.
// Idle lanes grow, since shrinking would make denormals, over which Intel's cores take 30 times as long.
#define TINY_float 0x1p-100f
#define GROW_float 0x1p100f
#define SHRINK_float 0x1p-66f
#define TINY_double 0x1p-960
#define GROW_double 0x1p600
#define SHRINK_double 0x1p-514

#define LENGTHS(N, T)                                                     \
    T length(T##N p)                                                      \
    {                                                                     \
        T squares = dot(p, p), undo = 1;                                  \
        bool huge = squares == HIGHEST(T);                                \
        if (huge || squares < TINY_##T) {                                 \
            p *= huge ? SHRINK_##T : GROW_##T;                            \
            undo = huge ? 1 / SHRINK_##T : 1 / GROW_##T;                  \
            squares = dot(p, p);                                          \
        }                                                                 \
        return __ir_sqrt(squares) * undo;                                 \
    }                                                                     \
    T distance(T##N p, T##N q) { return length(p - q); }                  \
    T##N normalize(T##N p)                                                \
    {                                                                     \
        T squares = dot(p, p);                                            \
        bool huge = squares == HIGHEST(T);                                \
        if (huge || squares < TINY_##T) {                                 \
            p *= huge ? SHRINK_##T : GROW_##T;                            \
            if (dot(p, p) == HIGHEST(T))                                  \
                p = __infinite_direction(p);                              \
            squares = __ir_fmax(dot(p, p), TINY_##T); /* zeros stay zeros */ \
        }                                                                 \
        return p * __ir_rsqrt(squares);                                   \
    }

#define GEOMETRIC(T, S, U)                                                          \
    T dot(T p, T q) { return p * q; }                                               \
    T dot(T##2 p, T##2 q) { return __ir_mad(p.y, q.y, p.x * q.x); }                 \
    T dot(T##3 p, T##3 q) { return __ir_mad(p.z, q.z, __ir_mad(p.y, q.y, p.x * q.x)); } \
    T dot(T##4 p, T##4 q) { return __ir_mad(p.w, q.w, dot(p.xyz, q.xyz)); }         \
    /* Unfused, so that the product of a vector with itself is exactly zero. */     \
    T##3 cross(T##3 p, T##3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; }            \
    T##4 cross(T##4 p, T##4 q) { return (T##4)(cross(p.xyz, q.xyz), (T)0); }        \
    T length(T p) { return __ir_fabs(p); }                                          \
    T distance(T p, T q) { return __ir_fabs(p - q); }                               \
    T normalize(T p) { return p == p ? sign(p) : p; }                               \
    /* What normalize puts in place of a component when the vector has an infinite one. */ \
    ELEMENTWISE T __infinite_direction(T x)                                         \
    {                                                                               \
        T unit = x < 0 ? (T)-1 : (T)1, zero = x * 0;                                \
        return __ir_fabs(x) == HIGHEST(T) ? unit : zero;                            \
    }                                                                               \
    LENGTHS(2, T) LENGTHS(3, T) LENGTHS(4, T)

FOR_FLOATS(GEOMETRIC)

#define FAST(T)                                                   \
    float fast_length(T p) { return half_sqrt(dot(p, p)); }       \
    float fast_distance(T p, T q) { return fast_length(p - q); }  \
    T fast_normalize(T p)                                         \
    {                                                             \
        float squares = dot(p, p), scale = half_rsqrt(squares);   \
        return p * (squares < FLT_MIN ? 1.0f : scale);            \
    }

FAST(float)
FAST(float2)
FAST(float3)
FAST(float4)
