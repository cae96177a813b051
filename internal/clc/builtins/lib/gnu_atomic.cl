// GCC's __sync_ and __atomic_ functions on 32- and 64-bit integers, in terms of C11's. GCC's memory
// orders have the values of OpenCL's.

#define ATOMIC(T, p) ((volatile atomic_##T *)(p))

#define OPERATION(T, name, operator)                                                                               \
    T __atomic_fetch_##name(volatile T *p, T x, int order) { return atomic_fetch_##name##_explicit(ATOMIC(T, p), x, order); } \
    T __atomic_##name##_fetch(volatile T *p, T x, int order) { return __atomic_fetch_##name(p, x, order) operator x; } \
    T __sync_fetch_and_##name(volatile T *p, T x) { return __atomic_fetch_##name(p, x, memory_order_seq_cst); }     \
    T __sync_##name##_and_fetch(volatile T *p, T x) { return __atomic_##name##_fetch(p, x, memory_order_seq_cst); }

#define EXTREME(T, name)                                                                                           \
    T __atomic_fetch_##name(volatile T *p, T x, int order) { return atomic_fetch_##name##_explicit(ATOMIC(T, p), x, order); } \
    T __atomic_##name##_fetch(volatile T *p, T x, int order) { return name(__atomic_fetch_##name(p, x, order), x); }

#define ALL(T)                                                                                                     \
    OPERATION(T, add, +) OPERATION(T, sub, -) OPERATION(T, and, &) OPERATION(T, or, |) OPERATION(T, xor, ^)        \
    EXTREME(T, min) EXTREME(T, max)                                                                                \
    T __atomic_load_n(const volatile T *p, int order) { return atomic_load_explicit(ATOMIC(T, p), order); }        \
    void __atomic_store_n(volatile T *p, T x, int order) { atomic_store_explicit(ATOMIC(T, p), x, order); }        \
    T __atomic_exchange_n(volatile T *p, T x, int order) { return atomic_exchange_explicit(ATOMIC(T, p), x, order); } \
    bool __atomic_compare_exchange_n(volatile T *p, T *expected, T x, bool weak, int order, int failure)           \
    {                                                                                                              \
        return atomic_compare_exchange_strong_explicit(ATOMIC(T, p), expected, x, order, failure);                 \
    }                                                                                                              \
    bool __sync_bool_compare_and_swap(volatile T *p, T expected, T x)                                              \
    {                                                                                                              \
        return atomic_compare_exchange_strong(ATOMIC(T, p), &expected, x);                                         \
    }                                                                                                              \
    T __sync_val_compare_and_swap(volatile T *p, T expected, T x)                                                  \
    {                                                                                                              \
        atomic_compare_exchange_strong(ATOMIC(T, p), &expected, x);                                                \
        return expected;                                                                                           \
    }                                                                                                              \
    void __atomic_load(const volatile T *p, T *to, int order) { *to = __atomic_load_n(p, order); }                 \
    void __atomic_store(volatile T *p, T *x, int order) { __atomic_store_n(p, *x, order); }                        \
    void __atomic_exchange(volatile T *p, T *x, T *old, int order) { *old = __atomic_exchange_n(p, *x, order); }   \
    bool __atomic_compare_exchange(volatile T *p, T *expected, T *x, bool weak, int order, int failure)            \
    {                                                                                                              \
        return __atomic_compare_exchange_n(p, expected, *x, weak, order, failure);                                 \
    }                                                                                                              \
    T __sync_swap(volatile T *p, T x) { return atomic_exchange(ATOMIC(T, p), x); }                                 \
    T __sync_lock_test_and_set(volatile T *p, T x) { return atomic_exchange(ATOMIC(T, p), x); }                    \
    void __sync_lock_release(volatile T *p) { __atomic_store_n(p, (T)0, memory_order_release); }

ALL(int)
ALL(uint)
ALL(long)
ALL(ulong)

void __atomic_thread_fence(int order)
{
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, order, memory_scope_device);
}

void __sync_synchronize(void) { __atomic_thread_fence(memory_order_seq_cst); }
