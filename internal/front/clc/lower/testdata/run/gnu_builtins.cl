// GCC's and clang's built-in functions.
#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define HAS_TYPE(T, e) CHECK(__builtin_types_compatible_p(T, __typeof__(e)))
// The call gives the value both when it is folded, as a case label must be, and when it is run.
#define BOTH(value, f, x, ...)                                                        \
    switch ((long)(value)) { default: CHECK(0); case (long)f(x, ##__VA_ARGS__):; }    \
    CHECK(f(zero ? (__typeof__(x))0 : x, ##__VA_ARGS__) == value)

TEST(bits) {
    BOTH(22, __builtin_clz, 512);
    BOTH(54, __builtin_clzl, 512);
    BOTH(6, __builtin_clzs, 512);
    BOTH(9, __builtin_ctz, 512);
    BOTH(40, __builtin_ctzl, 1L << 40);
    BOTH(28, __builtin_clzg, 8u);
    BOTH(-1, __builtin_ctzg, 0u, -1);
    BOTH(32, __builtin_popcount, -1);
    BOTH(64, __builtin_popcountl, -1);
    BOTH(1, __builtin_parity, 7);
    BOTH(0, __builtin_parityl, 1L << 50 | 1);
    BOTH(0, __builtin_ffs, 0);
    BOTH(32, __builtin_ffs, INT_MIN);
    BOTH(41, __builtin_ffsl, 3L << 40);
    BOTH(31, __builtin_clrsb, -1);
    BOTH(28, __builtin_clrsb, -5);
    BOTH(60, __builtin_clrsbl, 5);
    BOTH(0x3412, __builtin_bswap16, 0x1234);
    BOTH(0x0807060504030281, __builtin_bswap64, 0x8102030405060708);
    BOTH(0xc1, __builtin_bitreverse8, 0x83);
    BOTH(0x2c48, __builtin_bitreverse16, 0x1234);
    BOTH(0x1e6a2c48, __builtin_bitreverse32, 0x12345678);
    BOTH(0x4800000000000001, __builtin_bitreverse64, 0x8000000000000012);
    BOTH(0x06, __builtin_rotateleft8, 0x81, 10);
    BOTH(0x8001, __builtin_rotateright16, 12, 3);
    BOTH(5, __builtin_rotateright32, 5, 32);
    BOTH(3, __builtin_rotateleft64, 1UL << 63 | 1, 1);
    BOTH(3, __builtin_abs, -3);
    BOTH(1L << 40, __builtin_labs, -(1L << 40));
    BOTH(32, __builtin_align_up, 17, 16);
    BOTH(-32, __builtin_align_down, -17, 16);
    BOTH(1, __builtin_is_aligned, 48, 16);
    HAS_TYPE(int, __builtin_abs(zero));
    HAS_TYPE(int, __builtin_popcountl(zero));
}

#define OVERFLOWS(flag, T, value, operation, a, b)                                                  \
    {                                                                                               \
        T result;                                                                                   \
        __typeof__(a) x = a + zero;                                                                 \
        CHECK(__builtin_##operation##_overflow(x, b, &result) == flag && result == (T)(value));     \
    }

TEST(overflow) {
    OVERFLOWS(1, int, INT_MIN, add, INT_MAX, 1)
    OVERFLOWS(0, uint, 1u << 31, add, INT_MAX, 1)
    OVERFLOWS(1, uint, 0, add, UINT_MAX, 1u)
    OVERFLOWS(0, uint, 4, add, 5u, -1)
    OVERFLOWS(1, uint, -1, sub, 1u, 2u)
    OVERFLOWS(0, int, -1, sub, 1u, 2u)
    OVERFLOWS(1, uchar, 4, add, (uchar)250, (uchar)10)
    OVERFLOWS(1, char, -128, mul, -128, -1)
    OVERFLOWS(1, int, 1, mul, UINT_MAX, UINT_MAX)
    OVERFLOWS(0, ulong, 0xfffffffe00000001, mul, UINT_MAX, UINT_MAX)
    OVERFLOWS(1, long, 0xfffffffe00000001, mul, UINT_MAX, UINT_MAX)
    OVERFLOWS(1, ulong, 1, add, ULONG_MAX, 2UL)
    OVERFLOWS(1, long, LONG_MAX, sub, LONG_MIN, 1)
    OVERFLOWS(0, long, LONG_MIN, sub, 0, 1UL << 63)
    OVERFLOWS(1, ulong, -1, add, 0, -1)
    OVERFLOWS(0, long, LONG_MIN, mul, 1UL << 62, -2)
    OVERFLOWS(1, long, LONG_MIN, mul, LONG_MIN, -1)
    OVERFLOWS(0, ulong, 1UL << 63, mul, LONG_MIN, -1)
    OVERFLOWS(1, ulong, 1, mul, ULONG_MAX, ULONG_MAX)
    OVERFLOWS(1, int, 0, add, 1L << 32, 0)
    OVERFLOWS(1, int, INT_MIN, sadd, INT_MAX, 1)
    OVERFLOWS(1, ulong, 0, umull, 1UL << 32, 1UL << 32)
    uint carry, x = UINT_MAX + zero;
    CHECK(__builtin_add_overflow(x, x, &x) && x == UINT_MAX - 1);
    CHECK(__builtin_addc(x, 1, 1, &carry) == 0 && carry == 1);
    CHECK(__builtin_subc(zero, 0, 1, &carry) == UINT_MAX && carry == 1);
    uchar borrow;
    CHECK(__builtin_subcb(5 + zero, 4, 1, &borrow) == 0 && borrow == 0);
}

constant float folded[] = {__builtin_fabsf(-2), __builtin_copysignf(3, -0.0), __builtin_fmaxf(__builtin_nanf(""), 4), __builtin_fmin(5, 6)};

TEST(maths) {
    float x = zero + 2.5f;
    HAS_TYPE(double, __builtin_sqrt(x));
    HAS_TYPE(float, __builtin_sqrtf(2.0));
    HAS_TYPE(double, __builtin_erf(x));
    HAS_TYPE(float, __builtin_erff(x));
    HAS_TYPE(long, __builtin_lroundf(x));
    HAS_TYPE(int, __builtin_ilogb(x));
    CHECK(folded[0] == 2 && folded[1] == -3 && folded[2] == 4 && folded[3] == 5);
    CHECK(__builtin_sqrt(16 + zero) == 4 && __builtin_fmaxf(x, 3) == 3);
    CHECK(__builtin_lroundf(x) == 3 && __builtin_lrint(x) == 2 && __builtin_nearbyintf(x) == 2);
    CHECK(__builtin_powif(x, 2) == 6.25f && __builtin_ldexp(x, 2L) == 10);
    CHECK(as_uint(__builtin_nanf("0x12")) == 0x7fc00012 && as_uint(__builtin_nansf("")) == 0x7fa00000);
    CHECK(as_ulong(__builtin_nan("")) == 0x7ff8000000000000);
    BOTH(1, __builtin_isnan, __builtin_nanf(""));
    BOTH(0, __builtin_isfinite, INFINITY);
    BOTH(-1, __builtin_isinf_sign, -INFINITY);
    BOTH(0, __builtin_isnormal, 0x1p-1030);
    BOTH(1, __builtin_isless, 1.0f, 2);
    BOTH(1, !!__builtin_signbit, -0.0f);
    CHECK(__builtin_fpclassify(1, 2, 3, 4, 5, x) == 3 && __builtin_fpclassify(1, 2, 3, 4, 5, x - x) == 5);
    CHECK(__builtin_fpclassify(1, 2, 3, 4, 5, 0x1p-140f) == 4);
    const uint by_class[] = {0x7f800001, 0xffc00000, 0xff800000, 0xbf800000, 0x80000001, 0x80000000, 0, 1, 0x3f800000, 0x7f800000};
    for (int i = zero; i < 10; i++)
        CHECK(__builtin_isfpclass(as_float(by_class[i]), 1 << i) && !__builtin_isfpclass(as_float(by_class[i]), 0x3ff ^ 1 << i));
    BOTH(1, __builtin_issubnormal, -0x1p-1030);
    BOTH(1, __builtin_iszero, -0.0f);
    BOTH(1, __builtin_issignaling, __builtin_nans(""));
    BOTH(1, __builtin_isfpclass, NAN, 0x002);
    BOTH(1, __builtin_isfpclass, -1.0, 0x008);
    BOTH(0, __builtin_isfpclass, 0.0f, 0x3bf);
    CHECK(as_uint(__builtin_canonicalizef(as_float(by_class[zero]))) == 0x7fc00001 && __builtin_canonicalize(2) == 2);
    float near_one = 1 + 0x1p-20f + zero;
    CHECK(__arithmetic_fence(near_one * near_one) - (1 + 0x1p-19f) == 0 && __builtin_flt_rounds() == 1);
}

TEST(vectors) {
    int4 v = (int4)(3, -7, 5, 1 + zero);
    CHECK(__builtin_reduce_add(v) == 2 && __builtin_reduce_mul(v) == -105 && __builtin_reduce_xor(v) == -2);
    CHECK(__builtin_reduce_min(v) == -7 && __builtin_reduce_max(convert_float4(v)) == 5);
    CHECK(__builtin_elementwise_abs(v).y - 8 < 0 && __builtin_elementwise_max(v, -v).y == 7);
    CHECK(__builtin_elementwise_floor(convert_float4(v) / 2).y == -4);
    CHECK(__builtin_shufflevector(v, (int4)(1, 0, 3, 2)).x == -7);
}

typedef struct { short low, high[3]; } Words;

TEST(memory) {
    char text[8] = "abcdef";
    Words words = __builtin_bit_cast(Words, 0x0004000300020001 + zero);
    CHECK(words.high[1] == 3 && __builtin_bit_cast(int, 1.0f) == 0x3f800000);
    CHECK(__builtin_offsetof(Words, high[zero + 2]) == 6);
    CHECK(__builtin_object_size(text + 3, 0) == 5 && __builtin_object_size(&words.high[1], 2) == 4 && __builtin_object_size(text + 9, 0) == 0);
    CHECK(__builtin_object_size(&words.low, 0) == 8 && __builtin_object_size(&words.low, 1) == 2);
    CHECK(__builtin_object_size(out, 0) == (size_t)-1 && __builtin_object_size(text + zero, 2) == 0);
    __builtin_memmove(text + 1, text, 3);
    CHECK(text[1] == 'a' && text[3] == 'c' && text[4] == 'e');
    __builtin_memmove(text, text + 2, 3);
    CHECK(text[0] == 'b' && text[1] == 'c' && text[2] == 'e');
    float real;
    global int *next = out + 6;
    out[6] = 0x40000000;
    CHECK(__builtin_memcpy(&real, next++, sizeof real) == &real && real == 2 && next == out + 7);
    __builtin_memcpy(text + 3, &real, sizeof real);
    CHECK(text[2] == 'e' && text[3] == 0 && text[6] == 0x40 && text[7] == 0);
    char name[__builtin_strlen("four")];
    CHECK(sizeof name == 4 && __builtin_strcmp("a", "b") < 0);
    BOTH(0, __builtin_strncmp, &"abc"[0], "abd", 2);
    BOTH(-1, __builtin_memcmp, &"abc"[0], "abd", 3);
    CHECK(__builtin_memcmp("a\0c", "a\0b", 3) > 0 && __builtin_strncmp("a\0c", "a\0b", 3) == 0);
    int *first = __builtin_alloca(8), *second = __builtin_alloca(8);
    first[zero] = first[1] = second[1] = -1;
    __builtin_bzero(__builtin_launder(first), 6);
    CHECK(first[0] == 0 && first[1] == (int)0xffff0000 && __builtin_annotation(second[1], "kept") == -1);
    CHECK(__builtin_strcmp(__builtin_FILE_NAME(), "gnu_builtins.cl") == 0);
    __builtin_nontemporal_store(7, out + 2);
    CHECK(__builtin_nontemporal_load(out + 2) == 7);
    __builtin_store_halff(1.5f, (global half *)(out + 3));
    CHECK(out[3] == 0x3e00 && __builtin_load_halff((global half *)(out + 3)) == 1.5f);
    CHECK(__builtin_align_up(out + 1, 16) == out + 4);
    CHECK(__builtin_classify_type(out) == 5 && __builtin_classify_type(words) == 12 && __builtin_vectorelements(int3) == 3);
    CHECK(__builtin_LINE() == __LINE__ && __builtin_constant_p("a") && !__builtin_constant_p(out[5]++) && !out[5]);
}

TEST(atomics) {
    global int *p = out + 2;
    CHECK(__sync_fetch_and_add(p, 5) == 0 && __sync_sub_and_fetch(p, 1) == 4);
    CHECK(__sync_val_compare_and_swap(p, 3, 9) == 4 && __sync_bool_compare_and_swap(p, 4, 9));
    CHECK(__atomic_or_fetch(p, 6, __ATOMIC_RELAXED) == 15 && __atomic_exchange_n(p, -1, __ATOMIC_SEQ_CST) == 15);
    int expected = 0;
    CHECK(!__atomic_compare_exchange_n(p, &expected, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED) && expected == -1);
    __sync_synchronize();
    CHECK(__atomic_fetch_max(p, 2, __ATOMIC_RELAXED) == -1 && __atomic_load_n(p, __ATOMIC_ACQUIRE) == 2);
    int next = 8;
    __atomic_exchange(p, &next, &expected, __ATOMIC_RELAXED);
    CHECK(expected == 2 && __atomic_compare_exchange(p, &next, &expected, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED) && *p == 2);
    CHECK(__sync_nand_and_fetch(p, 3) == ~2 && __sync_fetch_and_umax(p, 7) == ~2u && __sync_fetch_and_max(p, 7) == ~2 && *p == 7);
    global bool *flag = (global bool *)(out + 3) + 1;
    CHECK(!__atomic_test_and_set(flag, __ATOMIC_ACQUIRE) && __atomic_test_and_set(flag, __ATOMIC_ACQUIRE) && out[3] == 0x100);
    __atomic_clear(flag, __ATOMIC_RELEASE);
    CHECK(out[3] == 0);
    BOTH(1, __atomic_always_lock_free, 4, 0);
    BOTH(0, __atomic_is_lock_free, 12, 0);
#if __OPENCL_C_VERSION__ >= 200
    global atomic_int *object = (global atomic_int *)p;
    CHECK(__c11_atomic_fetch_sub(object, 2, __ATOMIC_RELAXED) == 7);
    CHECK(__opencl_atomic_load(object, __ATOMIC_ACQUIRE, __OPENCL_MEMORY_SCOPE_DEVICE) == 5);
#endif
}

#if !__has_builtin(__builtin_add_overflow) || !__has_builtin(__builtin_clz) || !__has_builtin(__builtin_sqrtf)
#error a built-in is not reported
#elif __has_builtin(__builtin_amdgcn_rcpf)
#error too much is reported
#endif
