// GCC's __sync_ and __atomic_ functions, in terms of C11's. GCC's memory orders have the values of OpenCL's.

#define ATOMIC(T, p) ((volatile atomic_##T *)(p))

// Loading and comparing, from which all else can be made.

#define WHOLE_WORDS(T)                                                                                             \
    T __atomic_load_n(const volatile T *p, int order) { return atomic_load_explicit(ATOMIC(T, p), order); }        \
    void __atomic_store_n(volatile T *p, T x, int order) { atomic_store_explicit(ATOMIC(T, p), x, order); }        \
    T __atomic_exchange_n(volatile T *p, T x, int order) { return atomic_exchange_explicit(ATOMIC(T, p), x, order); } \
    bool __atomic_compare_exchange_n(volatile T *p, T *expected, T x, bool weak, int order, int failure)           \
    {                                                                                                              \
        return atomic_compare_exchange_strong_explicit(ATOMIC(T, p), expected, x, order, failure);                 \
    }

// Defines a function that replaces the value "old" with an expression, and tries again if another work-item came between.
#define RETRYING(T, name, replacement)                                                                             \
    T name(volatile T *p, T x, int order)                                                                          \
    {                                                                                                              \
        T old = __atomic_load_n(p, memory_order_relaxed);                                                          \
        while (!__atomic_compare_exchange_n(p, &old, (T)(replacement), false, order, memory_order_relaxed)) {}     \
        return old;                                                                                                \
    }

// The devices' smallest atomic access has 32 bits, so a narrower integer goes with the aligned word around it.
#define WORD(p) ((volatile uint *)((volatile uchar *)(p) - ((size_t)(p) & 3)))
#define SHIFT(p) (8 * ((uint)(size_t)(p) & 3))
#define PART_OF_A_WORD(T, Unsigned)                                                                                \
    T __atomic_load_n(const volatile T *p, int order) { return __atomic_load_n(WORD(p), order) >> SHIFT(p); }      \
    bool __atomic_compare_exchange_n(volatile T *p, T *expected, T x, bool weak, int order, int failure)           \
    {                                                                                                              \
        uint word = __atomic_load_n(WORD(p), order), change = (uint)(Unsigned)(*expected ^ x) << SHIFT(p);         \
        while ((T)(word >> SHIFT(p)) == *expected) {                                                               \
            if (__atomic_compare_exchange_n(WORD(p), &word, word ^ change, false, order, failure))                 \
                return true;                                                                                       \
        }                                                                                                          \
        *expected = word >> SHIFT(p);                                                                              \
        return false;                                                                                              \
    }                                                                                                              \
    RETRYING(T, __atomic_exchange_n, x)                                                                            \
    void __atomic_store_n(volatile T *p, T x, int order) { __atomic_exchange_n(p, x, order); }

// Arithmetic. "result" is the new value, in terms of old and x.

#define AND_FETCH(T, name, result)                                                                                 \
    T __atomic_##name##_fetch(volatile T *p, T x, int order)                                                       \
    {                                                                                                              \
        T old = __atomic_fetch_##name(p, x, order);                                                                \
        return result;                                                                                             \
    }
#define DIRECT(T, name, result)                                                                                    \
    T __atomic_fetch_##name(volatile T *p, T x, int order) { return atomic_fetch_##name##_explicit(ATOMIC(T, p), x, order); } \
    AND_FETCH(T, name, result)
#define INDIRECT(T, name, result) RETRYING(T, __atomic_fetch_##name, result) AND_FETCH(T, name, result)

#define SYNC(T, name)                                                                                              \
    T __sync_fetch_and_##name(volatile T *p, T x) { return __atomic_fetch_##name(p, x, memory_order_seq_cst); }    \
    T __sync_##name##_and_fetch(volatile T *p, T x) { return __atomic_##name##_fetch(p, x, memory_order_seq_cst); }

// The forms that pass values by their addresses.
#define BY_ADDRESS(T)                                                                                              \
    void __atomic_load(const volatile T *p, T *to, int order) { *to = __atomic_load_n(p, order); }                 \
    void __atomic_store(volatile T *p, T *x, int order) { __atomic_store_n(p, *x, order); }                        \
    void __atomic_exchange(volatile T *p, T *x, T *old, int order) { *old = __atomic_exchange_n(p, *x, order); }   \
    bool __atomic_compare_exchange(volatile T *p, T *expected, T *x, bool weak, int order, int failure)            \
    {                                                                                                              \
        return __atomic_compare_exchange_n(p, expected, *x, weak, order, failure);                                 \
    }

#define INTEGER(T, HOW)                                                                                            \
    BY_ADDRESS(T)                                                                                                  \
    HOW(T, add, old + x) HOW(T, sub, old - x) HOW(T, and, old & x) HOW(T, or, old | x) HOW(T, xor, old ^ x)        \
    HOW(T, min, min(old, x)) HOW(T, max, max(old, x)) INDIRECT(T, nand, ~(old & x))                                \
    SYNC(T, add) SYNC(T, sub) SYNC(T, and) SYNC(T, or) SYNC(T, xor) SYNC(T, nand)                                  \
    bool __sync_bool_compare_and_swap(volatile T *p, T expected, T x)                                              \
    {                                                                                                              \
        return __atomic_compare_exchange_n(p, &expected, x, false, memory_order_seq_cst, memory_order_seq_cst);    \
    }                                                                                                              \
    T __sync_val_compare_and_swap(volatile T *p, T expected, T x)                                                  \
    {                                                                                                              \
        __atomic_compare_exchange_n(p, &expected, x, false, memory_order_seq_cst, memory_order_seq_cst);           \
        return expected;                                                                                           \
    }                                                                                                              \
    T __sync_swap(volatile T *p, T x) { return __atomic_exchange_n(p, x, memory_order_seq_cst); }                  \
    T __sync_lock_test_and_set(volatile T *p, T x) { return __sync_swap(p, x); }                                   \
    void __sync_lock_release(volatile T *p) { __atomic_store_n(p, (T)0, memory_order_release); }

#define WIDE(T) WHOLE_WORDS(T) INTEGER(T, DIRECT)
#define NARROW(T, Unsigned) PART_OF_A_WORD(T, Unsigned) INTEGER(T, INDIRECT)
#define FLOATING(T)                                                                                                \
    WHOLE_WORDS(T) BY_ADDRESS(T)                                                                                   \
    INDIRECT(T, add, old + x) INDIRECT(T, sub, old - x) INDIRECT(T, min, fmin(old, x)) INDIRECT(T, max, fmax(old, x))

WIDE(int)
WIDE(uint)
WIDE(long)
WIDE(ulong)
NARROW(char, uchar)
NARROW(uchar, uchar)
NARROW(short, ushort)
NARROW(ushort, ushort)
FLOATING(float)
FLOATING(double)

// Clang has these for 32 bits only, and their names choose the sign.
#define EXTREME(name, operation, T)                                                                                \
    T __sync_fetch_and_##name(volatile void *p, T x) { return __atomic_fetch_##operation((volatile T *)p, x, memory_order_seq_cst); }
EXTREME(min, min, int)
EXTREME(max, max, int)
EXTREME(umin, min, uint)
EXTREME(umax, max, uint)

bool __atomic_test_and_set(volatile void *p, int order) { return __atomic_exchange_n((volatile uchar *)p, (uchar)1, order); }
void __atomic_clear(volatile void *p, int order) { __atomic_store_n((volatile uchar *)p, (uchar)0, order); }

bool __atomic_always_lock_free(size_t size, const volatile void *p) { return size <= sizeof(long) && popcount(size) == 1; }
bool __atomic_is_lock_free(size_t size, const volatile void *p) { return __atomic_always_lock_free(size, p); }

void __atomic_thread_fence(int order)
{
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, order, memory_scope_device);
}

// A work-item has no signal handlers to be ordered with.
void __atomic_signal_fence(int order) {}

void __sync_synchronize(void) { __atomic_thread_fence(memory_order_seq_cst); }
