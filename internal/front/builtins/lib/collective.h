// The operations and types of sub-group and work-group reductions and scans.

#include "gentype.h"

#define COMBINE_add(x, y) ((x) + (y))
#define COMBINE_min(x, y) min(x, y)
#define COMBINE_max(x, y) max(x, y)

#define IDENTITY_add(T) ((T)0)
#define IDENTITY_min(T) HIGHEST(T)
#define IDENTITY_max(T) LOWEST(T)

#define FOR_OPERATIONS(M, T) M(add, T) M(min, T) M(max, T)
#define FOR_COLLECTIVE_TYPES(M) M(int) M(uint) M(long) M(ulong) M(float) M(double)
