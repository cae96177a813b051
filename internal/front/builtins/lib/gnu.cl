// The __builtin_ functions of GCC and clang that have fixed signatures. Package types checks the
// others, and folds calls of these with constant arguments.

#include "gentype.h"

// M(suffix, S, U) for C's int, long and long long, where S and U are the signed and unsigned types.
#define FOR_SUFFIXES(M) M(, int, uint) M(l, long, ulong) M(ll, long, ulong)
#define FOR_BITS(M) M(8, uchar) M(16, ushort) M(32, uint) M(64, ulong)

// Bits.

#define COUNTS(suffix, S, U)                                                  \
    int __builtin_clz##suffix(U x) { return clz(x); }                         \
    int __builtin_ctz##suffix(U x) { return ctz(x); }                         \
    int __builtin_popcount##suffix(U x) { return popcount(x); }               \
    int __builtin_parity##suffix(U x) { return popcount(x) & 1; }             \
    int __builtin_ffs##suffix(S x) { return x ? ctz(x) + 1 : 0; }             \
    int __builtin_clrsb##suffix(S x) { return clz(x < 0 ? ~x : x) - 1; }      \
    S __builtin_##suffix##abs(S x) { return abs(x); }
FOR_SUFFIXES(COUNTS)

int __builtin_clzs(ushort x) { return clz(x); }
int __builtin_ctzs(ushort x) { return ctz(x); }

#define ANY_WIDTH(bits, T)                                                      \
    int __builtin_clzg(T x) { return clz(x); }                                  \
    int __builtin_ctzg(T x) { return ctz(x); }                                  \
    int __builtin_clzg(T x, int if_zero) { return x ? clz(x) : if_zero; }       \
    int __builtin_ctzg(T x, int if_zero) { return x ? ctz(x) : if_zero; }       \
    int __builtin_popcountg(T x) { return popcount(x); }                        \
    T __builtin_rotateleft##bits(T x, T n) { return rotate(x, n); }             \
    T __builtin_rotateright##bits(T x, T n) { return rotate(x, (T)-n); }
FOR_BITS(ANY_WIDTH)

static uchar __builtin_bswap8(uchar x) { return x; }
ushort __builtin_bswap16(ushort x) { return rotate(x, (ushort)8); }
uint __builtin_bswap32(uint x) { return rotate(x & 0x00ff00ffu, 24u) | rotate(x & 0xff00ff00u, 8u); }
ulong __builtin_bswap64(ulong x) { return upsample(__builtin_bswap32((uint)x), __builtin_bswap32((uint)(x >> 32))); }

#define SWAP_FIELDS(T, x, width, mask) x = (x >> width & (T)mask) | (x & (T)mask) << width
#define REVERSE(bits, T)                             \
    T __builtin_bitreverse##bits(T x)                \
    {                                                \
        SWAP_FIELDS(T, x, 1, 0x5555555555555555);    \
        SWAP_FIELDS(T, x, 2, 0x3333333333333333);    \
        SWAP_FIELDS(T, x, 4, 0x0f0f0f0f0f0f0f0f);    \
        return __builtin_bswap##bits(x);             \
    }
FOR_BITS(REVERSE)

// Checked arithmetic.

// The high word of a 128-bit sum, difference or product, for __builtin_add_overflow and its kin.
ulong __high_add(ulong a, ulong a_high, ulong b, ulong b_high) { return a_high + b_high + (a + b < a); }
ulong __high_sub(ulong a, ulong a_high, ulong b, ulong b_high) { return a_high - b_high - (a < b); }
ulong __high_mul(ulong a, ulong a_high, ulong b, ulong b_high) { return mul_hi(a, b) + a_high * b + a * b_high; }

#define CHECKED(name, operation, T) \
    bool __builtin_##name##_overflow(T a, T b, T *result) { return __builtin_##operation##_overflow(a, b, result); }
#define ALL_CHECKED(suffix, S, U)                               \
    CHECKED(sadd##suffix, add, S) CHECKED(uadd##suffix, add, U) \
    CHECKED(ssub##suffix, sub, S) CHECKED(usub##suffix, sub, U) \
    CHECKED(smul##suffix, mul, S) CHECKED(umul##suffix, mul, U)
FOR_SUFFIXES(ALL_CHECKED)

#define WITH_CARRY(operation, suffix, T)                                    \
    T __builtin_##operation##c##suffix(T a, T b, T carry, T *carry_out)     \
    {                                                                       \
        bool first = __builtin_##operation##_overflow(a, b, &a);            \
        bool second = __builtin_##operation##_overflow(a, carry, &a);       \
        *carry_out = first | second;                                        \
        return a;                                                           \
    }
#define CARRIES(suffix, S, U) WITH_CARRY(add, suffix, U) WITH_CARRY(sub, suffix, U)
FOR_SUFFIXES(CARRIES)
CARRIES(b, char, uchar)
CARRIES(s, short, ushort)

// Floating point.

#define CLASSES(T, S, U)                                                                                  \
    int __builtin_isinf_sign(T x) { return isinf(x) ? 1 - 2 * signbit(x) : 0; }                           \
    int __builtin_fpclassify(int nan, int infinite, int normal, int subnormal, int zero, T x)             \
    {                                                                                                     \
        return isnan(x) ? nan : isinf(x) ? infinite : isnormal(x) ? normal : as_##U(x) << 1 ? subnormal : zero; \
    }
FOR_FLOATS(CLASSES)

// The bits of "classes" are, from the lowest: signalling and quiet NaNs; negative infinite, normal, subnormal
// and zero; and the positive ones in the reverse order.
#define CLASS_TESTS(T, U, quiet_bit)                                                    \
    int __builtin_isfpclass(T x, int classes)                                           \
    {                                                                                   \
        int size = __builtin_fpclassify(0, 3, 2, 1, 0, x);                              \
        int bit = isnan(x) ? as_##U(x) >> quiet_bit & 1 : signbit(x) ? 5 - size : 6 + size; \
        return classes >> bit & 1;                                                      \
    }                                                                                   \
    int __builtin_issignaling(T x) { return __builtin_isfpclass(x, 0x001); }            \
    int __builtin_issubnormal(T x) { return __builtin_isfpclass(x, 0x090); }            \
    int __builtin_iszero(T x) { return __builtin_isfpclass(x, 0x060); }
CLASS_TESTS(float, uint, 22)
CLASS_TESTS(double, ulong, 51)

float __builtin_canonicalizef(float x) { return as_float(as_uint(x) | (uint)isnan(x) << 22); }
double __builtin_canonicalize(double x) { return as_double(as_ulong(x) | (ulong)isnan(x) << 51); }

#define HALVES(SPACE)                                                                   \
    float __builtin_load_halff(const SPACE half *p) { return vload_half(0, p); }        \
    double __builtin_load_half(const SPACE half *p) { return vload_half(0, p); }
HALVES(generic)
HALVES(constant)
void __builtin_store_halff(float x, half *p) { vstore_half(x, 0, p); }
void __builtin_store_half(double x, half *p) { vstore_half(x, 0, p); }

// Memory.

#define FROM(SPACE)                                                                  \
    void *__builtin_memcpy(void *to, const SPACE void *from, size_t size)            \
    {                                                                                \
        for (size_t i = 0; i < size; i++)                                            \
            ((uchar *)to)[i] = ((const SPACE uchar *)from)[i];                       \
        return to;                                                                   \
    }                                                                                \
    void __builtin_memcpy_inline(void *to, const SPACE void *from, size_t size)      \
    {                                                                                \
        __builtin_memcpy(to, from, size);                                            \
    }                                                                                \
    size_t __builtin_strlen(const SPACE char *text)                                  \
    {                                                                                \
        size_t length = 0;                                                           \
        while (text[length])                                                         \
            length++;                                                                \
        return length;                                                               \
    }
FROM(generic)
FROM(constant)

void *__builtin_memmove(void *to, const constant void *from, size_t size) { return __builtin_memcpy(to, from, size); }

void *__builtin_memmove(void *to, const void *from, size_t size)
{
    bool backward = (const uchar *)to > (const uchar *)from;
    for (size_t done = 0; done < size; done++) {
        size_t i = backward ? size - 1 - done : done;
        ((uchar *)to)[i] = ((const uchar *)from)[i];
    }
    return to;
}

void *__builtin_memset(void *to, int value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uchar *)to)[i] = value;
    return to;
}

void __builtin_memset_inline(void *to, int value, size_t size) { __builtin_memset(to, value, size); }
void __builtin_bzero(void *to, size_t size) { __builtin_memset(to, 0, size); }

#define COMPARISONS(A, B)                                                                             \
    HELPER int compare(const A uchar *a, const B uchar *b, size_t size, bool ends_at_zero)            \
    {                                                                                                 \
        for (size_t i = 0; i < size; i++) {                                                           \
            if (a[i] != b[i] || ends_at_zero && !a[i])                                                \
                return (a[i] > b[i]) - (a[i] < b[i]);                                                 \
        }                                                                                             \
        return 0;                                                                                     \
    }                                                                                                 \
    int __builtin_memcmp(const A void *a, const B void *b, size_t size)                               \
    {                                                                                                 \
        return compare((const A uchar *)a, (const B uchar *)b, size, false);                          \
    }                                                                                                 \
    int __builtin_strncmp(const A char *a, const B char *b, size_t size)                              \
    {                                                                                                 \
        return compare((const A uchar *)a, (const B uchar *)b, size, true);                           \
    }                                                                                                 \
    int __builtin_strcmp(const A char *a, const B char *b) { return __builtin_strncmp(a, b, (size_t)-1); }
COMPARISONS(generic, generic)
COMPARISONS(generic, constant)
COMPARISONS(constant, generic)
COMPARISONS(constant, constant)
