// Work-group collective functions. Each ends with a barrier, so that the next call may reuse its
// local memory.

#include "collective.h"

// Sub-groups pass their totals through this many slots, in as many rounds as it takes, so the local
// memory used does not depend on the size of the work-group.
#define SLOTS 32u

#define SCANS(op, T)                                                                       \
    /* Given each sub-group's inclusive scan, combines the totals of the first `count`. */ \
    HELPER T leading_##op(T scanned, uint count)                                           \
    {                                                                                      \
        local T totals[SLOTS];                                                             \
        uint groups = get_num_sub_groups();                                                \
        T result = IDENTITY_##op(T);                                                       \
        for (uint first = 0; first < groups; first += SLOTS) {                             \
            uint slot = get_sub_group_id() - first;                                        \
            if ((slot < SLOTS) & (get_sub_group_local_id() == get_sub_group_size() - 1))   \
                totals[slot] = scanned;                                                    \
            barrier(CLK_LOCAL_MEM_FENCE);                                                  \
            for (uint i = 0; i < min(SLOTS, groups - first); i++) {                        \
                T combined = COMBINE_##op(result, totals[i]);                              \
                result = first + i < count ? combined : result;                            \
            }                                                                              \
            barrier(CLK_LOCAL_MEM_FENCE);                                                  \
        }                                                                                  \
        return result;                                                                     \
    }                                                                                      \
    T work_group_reduce_##op(T x) { return leading_##op(sub_group_scan_inclusive_##op(x), UINT_MAX); } \
    T work_group_scan_inclusive_##op(T x)                                                  \
    {                                                                                      \
        T scanned = sub_group_scan_inclusive_##op(x);                                      \
        return COMBINE_##op(leading_##op(scanned, get_sub_group_id()), scanned);           \
    }                                                                                      \
    T work_group_scan_exclusive_##op(T x)                                                  \
    {                                                                                      \
        T earlier = sub_group_scan_exclusive_##op(x);                                      \
        return COMBINE_##op(leading_##op(COMBINE_##op(earlier, x), get_sub_group_id()), earlier); \
    }

#define COLLECTIVES(T)                                                                     \
    T work_group_broadcast(T value, size_t x, size_t y, size_t z)                          \
    {                                                                                      \
        local T shared;                                                                    \
        if (__local_linear_id() == (uint)((z * get_local_size(1) + y) * get_local_size(0) + x)) \
            shared = value;                                                                \
        barrier(CLK_LOCAL_MEM_FENCE);                                                      \
        value = shared;                                                                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                      \
        return value;                                                                      \
    }                                                                                      \
    T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, (size_t)0); } \
    T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, (size_t)0, (size_t)0); } \
    FOR_OPERATIONS(SCANS, T)

FOR_COLLECTIVE_TYPES(COLLECTIVES)

int work_group_all(int predicate) { return work_group_reduce_min((uint)predicate) != 0; }
int work_group_any(int predicate) { return work_group_reduce_max((uint)predicate) != 0; }
