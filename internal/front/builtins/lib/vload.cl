// Vector loads and stores. Each is one access that needs only its element's alignment.

#include "gentype.h"
#include "rounding.h"

#define VECTOR_ACCESS(N, T)                                                                       \
    typedef T##N __attribute__((aligned(sizeof(T)))) packed_##T##N;                               \
    T##N vload##N(size_t offset, const T *p) { return *(const packed_##T##N *)(p + offset * N); } \
    T##N vload##N(size_t offset, constant T *p) { return *(constant packed_##T##N *)(p + offset * N); } \
    void vstore##N(T##N data, size_t offset, T *p) { *(packed_##T##N *)(p + offset * N) = data; }

#define ACCESS_OF_TYPE(T, S, U) FOR_VECTORS(VECTOR_ACCESS, T)

FOR_TYPES(ACCESS_OF_TYPE)

// Halves in memory, floats or doubles in the kernel.

ELEMENTWISE float __from_half(ushort bits) { return __ir_halftofloat(bits); }

// Truncates x and sets the last bit if that lost anything. Rounding the result to half then gives
// what rounding x directly would, in every mode.
static float round_to_odd(double x)
{
    float truncated = convert_float_rtz(x);
    return as_float(as_int(truncated) | (truncated != x));
}

ELEMENTWISE ushort __to_half(float x) { return __ir_floattohalf(x); }
ELEMENTWISE ushort __to_half_rte(float x) { return __ir_floattohalf(x); }

// Bits are compared, since a GPU compares a denormal float as zero.
#define DIRECTED_HALF(mode, T)                                       \
    ELEMENTWISE ushort __to_half##mode(T x)                          \
    {                                                                \
        ushort nearest = __ir_floattohalf(x);                        \
        int bits = (short)nearest;                                   \
        T back = __ir_halftofloat(nearest);                          \
        int outwards = x == x ? as_uint(back) - as_uint(x) : 0;      \
        int upwards = bits < 0 ? -outwards : outwards;               \
        bool above = upwards > 0, below = upwards < 0;               \
        return CORRECT##mode(bits, above, below);                    \
    }
#define HALF_THROUGH_FLOAT(mode, T) \
    ELEMENTWISE ushort __to_half##mode(T x) { return __to_half##mode(round_to_odd(x)); }

FOR_DIRECTED_MODES(DIRECTED_HALF, float)
FOR_MODES(HALF_THROUGH_FLOAT, double)

// An access to the N halves at p + offset * step, through the type Bits.
#define LOAD_HALVES(name, N, Bits, step, space)                                     \
    float##N name##N(size_t offset, space half *p)                                  \
    {                                                                               \
        return __from_half(*(space Bits *)((space ushort *)p + offset * step));     \
    }
#define STORE_HALVES(mode, name, N, Bits, step, T)                                  \
    void name##N##mode(T##N data, size_t offset, half *p)                           \
    {                                                                               \
        *(Bits *)((ushort *)p + offset * step) = __to_half##mode(data);             \
    }
#define HALF_ACCESS(load, store, N, Bits, step)              \
    LOAD_HALVES(load, N, Bits, step, const)                  \
    LOAD_HALVES(load, N, Bits, step, constant)               \
    FOR_MODES(STORE_HALVES, store, N, Bits, step, float)     \
    FOR_MODES(STORE_HALVES, store, N, Bits, step, double)

#define HALF_VECTOR_ACCESS(N, Aligned, aligned_step)              \
    HALF_ACCESS(vload_half, vstore_half, N, packed_ushort##N, N)  \
    HALF_ACCESS(vloada_half, vstorea_half, N, Aligned, aligned_step)

HALF_ACCESS(vload_half, vstore_half, , ushort, 1)
HALF_VECTOR_ACCESS(2, ushort2, 2)
HALF_VECTOR_ACCESS(3, packed_ushort3, 4)
HALF_VECTOR_ACCESS(4, ushort4, 4)
HALF_VECTOR_ACCESS(8, ushort8, 8)
HALF_VECTOR_ACCESS(16, ushort16, 16)
