// Sub-group functions: cl_khr_subgroups, cl_khr_subgroup_shuffle and _shuffle_relative.

#include "collective.h"

#define SHUFFLES(T, S, U)                                                                                   \
    T sub_group_shuffle(T x, uint lane) { return __ir_subgroupshuffle(x, lane); }                           \
    T sub_group_shuffle_xor(T x, uint mask) { return __ir_subgroupshuffle(x, get_sub_group_local_id() ^ mask); } \
    T sub_group_shuffle_up(T x, uint delta) { return __ir_subgroupshuffle(x, get_sub_group_local_id() - delta); } \
    T sub_group_shuffle_down(T x, uint delta) { return __ir_subgroupshuffle(x, get_sub_group_local_id() + delta); }

FOR_TYPES(SHUFFLES)

// The scan doubles its reach at each step (Hillis and Steele). It uses only lower lanes, so a short
// sub-group needs no special case.
#define SCANS(op, T)                                                               \
    T sub_group_scan_inclusive_##op(T x)                                           \
    {                                                                              \
        uint lane = get_sub_group_local_id();                                      \
        for (uint reach = 1; reach < get_max_sub_group_size(); reach *= 2) {       \
            T earlier = __ir_subgroupshuffle(x, lane - reach);                     \
            T combined = COMBINE_##op(earlier, x);                                 \
            x = lane >= reach ? combined : x;                                      \
        }                                                                          \
        return x;                                                                  \
    }                                                                              \
    T sub_group_scan_exclusive_##op(T x)                                           \
    {                                                                              \
        T earlier = sub_group_shuffle_up(sub_group_scan_inclusive_##op(x), 1u);    \
        return get_sub_group_local_id() == 0 ? IDENTITY_##op(T) : earlier;         \
    }                                                                              \
    T sub_group_reduce_##op(T x)                                                   \
    {                                                                              \
        return __ir_subgroupshuffle(sub_group_scan_inclusive_##op(x), get_sub_group_size() - 1); \
    }

#define COLLECTIVES(T)                                                              \
    T sub_group_broadcast(T x, uint lane) { return __ir_subgroupshuffle(x, lane); } \
    FOR_OPERATIONS(SCANS, T)

FOR_COLLECTIVE_TYPES(COLLECTIVES)

int sub_group_all(int predicate) { return sub_group_reduce_min((uint)predicate) != 0; }
int sub_group_any(int predicate) { return sub_group_reduce_max((uint)predicate) != 0; }
