// Atomic functions, in their OpenCL C 1.x and C11 forms.

#include "gentype.h"

// The first argument of __ir_atomic: the stored numbers that ir.StoredAtomicKind maps.
#define LOAD 0
#define STORE 1
#define EXCHANGE 2
#define COMPARE_EXCHANGE 3
#define ADD 4
#define AND 5
#define OR 6
#define XOR 7
#define MIN_SIGNED 8
#define MIN_UNSIGNED 9
#define MAX_SIGNED 10
#define MAX_UNSIGNED 11

// A relaxed operation on the integer of type T at p; it gives the old value.
#define RELAXED(kind, T, p, value) __ir_atomic(kind, (T *)(p), (T)(value), (T)0)

// M(name, kind, operand, ...) for each arithmetic operation on a value named x.
#define FOR_OPERATIONS(M, sign, ...)                                                        \
    M(_add, ADD, x, __VA_ARGS__) M(_sub, ADD, -x, __VA_ARGS__)                              \
    M(_and, AND, x, __VA_ARGS__) M(_or, OR, x, __VA_ARGS__) M(_xor, XOR, x, __VA_ARGS__)    \
    M(_min, MIN_##sign, x, __VA_ARGS__) M(_max, MAX_##sign, x, __VA_ARGS__)

// OpenCL C 1.x: all relaxed.

#define LEGACY_OPERATION(name, kind, operand, prefix, T) \
    T prefix##name(volatile T *p, T x) { return RELAXED(kind, T, p, operand); }

#define LEGACY(prefix, T, sign)                                                    \
    FOR_OPERATIONS(LEGACY_OPERATION, sign, prefix, T)                              \
    LEGACY_OPERATION(_xchg, EXCHANGE, x, prefix, T)                                \
    T prefix##_inc(volatile T *p) { return RELAXED(ADD, T, p, 1); }                \
    T prefix##_dec(volatile T *p) { return RELAXED(ADD, T, p, -1); }               \
    T prefix##_cmpxchg(volatile T *p, T expected, T x) { return __ir_atomic(COMPARE_EXCHANGE, (T *)p, x, expected); }

LEGACY(atomic, int, SIGNED)
LEGACY(atomic, uint, UNSIGNED)
LEGACY(atom, int, SIGNED)
LEGACY(atom, uint, UNSIGNED)
LEGACY(atom, long, SIGNED)
LEGACY(atom, ulong, UNSIGNED)

float atomic_xchg(volatile float *p, float x) { return as_float(RELAXED(EXCHANGE, int, p, as_int(x))); }

// C11: a relaxed operation between the fences that its order asks for. Every scope is served by
// the widest.

static void fence_before(memory_order order)
{
    if (order == memory_order_seq_cst)
        __ir_fence(memory_order_seq_cst);
    else if ((order == memory_order_release) | (order == memory_order_acq_rel))
        __ir_fence(memory_order_release);
}

static void fence_after(memory_order order)
{
    if ((order != memory_order_relaxed) & (order != memory_order_release))
        __ir_fence(memory_order_acquire);
}

// Defines name and both forms of name_explicit. The last arguments are the parameters that the
// three share, and arguments lists them again, in parentheses. body may use order.
#define UNPACK(...) __VA_ARGS__
#define THREE_FORMS(R, RETURN, name, body, arguments, ...)                                          \
    R name##_explicit(__VA_ARGS__, memory_order order) { fence_before(order); body }                \
    R name##_explicit(__VA_ARGS__, memory_order order, memory_scope scope)                          \
    {                                                                                               \
        RETURN name##_explicit(UNPACK arguments, order);                                            \
    }                                                                                               \
    R name(__VA_ARGS__) { RETURN name##_explicit(UNPACK arguments, memory_order_seq_cst); }

#define READING(R, name, operation, arguments, ...) \
    THREE_FORMS(R, return, name, R old = operation; fence_after(order); return old;, arguments, __VA_ARGS__)
#define WRITING(name, operation, arguments, ...) THREE_FORMS(void, , name, operation;, arguments, __VA_ARGS__)

// The order on failure is never stronger than the order on success, which therefore serves both.
#define COMPARE_AND_EXCHANGE(name, T, Bits)                                                              \
    bool name##_explicit(volatile atomic_##T *p, T *expected, T x, memory_order order, memory_order failure) \
    {                                                                                                    \
        Bits wanted = as_##Bits(*expected);                                                              \
        fence_before(order);                                                                             \
        Bits old = __ir_atomic(COMPARE_EXCHANGE, (Bits *)p, as_##Bits(x), wanted);                       \
        fence_after(order);                                                                              \
        if (old != wanted)                                                                               \
            *expected = as_##T(old);                                                                     \
        return old == wanted;                                                                            \
    }                                                                                                    \
    bool name##_explicit(volatile atomic_##T *p, T *expected, T x, memory_order order, memory_order failure, \
                         memory_scope scope)                                                             \
    {                                                                                                    \
        return name##_explicit(p, expected, x, order, failure);                                          \
    }                                                                                                    \
    bool name(volatile atomic_##T *p, T *expected, T x)                                                  \
    {                                                                                                    \
        return name##_explicit(p, expected, x, memory_order_seq_cst, memory_order_seq_cst);              \
    }

#define OBJECT(T, Bits)                                                                                   \
    void atomic_init(volatile atomic_##T *p, T x) { *(T *)p = x; }                                        \
    READING(T, atomic_load, as_##T(RELAXED(LOAD, Bits, p, 0)), (p), volatile atomic_##T *p)               \
    WRITING(atomic_store, RELAXED(STORE, Bits, p, as_##Bits(x)), (p, x), volatile atomic_##T *p, T x)     \
    READING(T, atomic_exchange, as_##T(RELAXED(EXCHANGE, Bits, p, as_##Bits(x))), (p, x), volatile atomic_##T *p, T x) \
    COMPARE_AND_EXCHANGE(atomic_compare_exchange_strong, T, Bits)                                         \
    COMPARE_AND_EXCHANGE(atomic_compare_exchange_weak, T, Bits)

#define FETCH(name, kind, operand, T) \
    READING(T, atomic_fetch##name, RELAXED(kind, T, p, operand), (p, x), volatile atomic_##T *p, T x)

#define INTEGER_OBJECT(T, sign) OBJECT(T, T) FOR_OPERATIONS(FETCH, sign, T)

INTEGER_OBJECT(int, SIGNED)
INTEGER_OBJECT(uint, UNSIGNED)
INTEGER_OBJECT(long, SIGNED)
INTEGER_OBJECT(ulong, UNSIGNED)
OBJECT(float, int)
OBJECT(double, long)

READING(bool, atomic_flag_test_and_set, RELAXED(EXCHANGE, int, p, 1) != 0, (p), volatile atomic_flag *p)
WRITING(atomic_flag_clear, RELAXED(STORE, int, p, 0), (p), volatile atomic_flag *p)
