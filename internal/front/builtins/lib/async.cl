// Async copies. The work-items share the copying and do it at once, so an event carries nothing and
// waiting is a barrier. One side is always local memory, so counts fit 32 bits.

#include "gentype.h"

#define FOR_SHARE(i, count) for (uint i = __local_linear_id(); i < (uint)(count); i += __local_linear_size())

#define COPY_UNITS(U) HELPER void copy(U *to, const U *from, size_t count) { FOR_SHARE(i, count) to[i] = from[i]; }

COPY_UNITS(uchar)
COPY_UNITS(ushort)
COPY_UNITS(uint)

// Whole is T, except that a 3-vector is copied as the 4-vector that it occupies. A dense copy moves
// units of at most a word, so that neighbouring lanes touch neighbouring memory.
#define COPIES_BETWEEN(To, From, T, Whole, Unit, to_index, from_index)                                 \
    event_t async_work_group_copy(To T *to, const From T *from, size_t count, event_t event)           \
    {                                                                                                  \
        copy((Unit *)to, (const Unit *)from, count * (sizeof(T) / sizeof(Unit)));                      \
        return event;                                                                                  \
    }                                                                                                  \
    event_t async_work_group_strided_copy(To T *to, const From T *from, size_t count, size_t stride,   \
                                          event_t event)                                               \
    {                                                                                                  \
        FOR_SHARE(i, count) ((To Whole *)to)[to_index] = ((const From Whole *)from)[from_index];       \
        return event;                                                                                  \
    }

// prefetch is a hint, and one that the processors' own prefetchers make needless.
#define COPIES(T, Whole, Unit)                                    \
    COPIES_BETWEEN(local, global, T, Whole, Unit, i, i * stride)  \
    COPIES_BETWEEN(global, local, T, Whole, Unit, i * stride, i)  \
    void prefetch(const global T *p, size_t count) {}

#define COPIES_OF_TYPE(T, Unit, PairUnit)                        \
    COPIES(T, T, Unit) COPIES(T##2, T##2, PairUnit)              \
    COPIES(T##3, T##4, uint) COPIES(T##4, T##4, uint)            \
    COPIES(T##8, T##8, uint) COPIES(T##16, T##16, uint)

COPIES_OF_TYPE(char, uchar, ushort)
COPIES_OF_TYPE(uchar, uchar, ushort)
COPIES_OF_TYPE(short, ushort, uint)
COPIES_OF_TYPE(ushort, ushort, uint)
COPIES_OF_TYPE(int, uint, uint)
COPIES_OF_TYPE(uint, uint, uint)
COPIES_OF_TYPE(long, uint, uint)
COPIES_OF_TYPE(ulong, uint, uint)
COPIES_OF_TYPE(float, uint, uint)
COPIES_OF_TYPE(double, uint, uint)

void wait_group_events(int count, event_t *events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
