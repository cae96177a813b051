// shuffle and shuffle2, as trees of selects with one level for each bit of the mask. Nothing goes
// through memory, and a constant mask folds to a swizzle.

#include "gentype.h"

// N components chosen from two sources of width M.
#define FROM_TWO(M, N, T, U)                                             \
    T##N shuffle2(T##M x, T##M y, U##N mask)                             \
    {                                                                    \
        T##N first = shuffle(x, mask), second = shuffle(y, mask);        \
        return (mask & (U)M) == (U)0 ? first : second;                   \
    }

#define FROM_HALVES(M, N, T, U)                                              \
    T##N shuffle(T##M x, U##N mask) { return shuffle2(x.lo, x.hi, mask); }   \
    FROM_TWO(M, N, T, U)

#define TO_WIDTH(N, T, U)                                                                       \
    T##N shuffle(T##2 x, U##N mask) { return (mask & (U)1) == (U)0 ? (T##N)x.x : (T##N)x.y; }   \
    FROM_TWO(2, N, T, U) FROM_HALVES(4, N, T, U) FROM_HALVES(8, N, T, U) FROM_HALVES(16, N, T, U)

#define SHUFFLES(T, S, U) TO_WIDTH(2, T, U) TO_WIDTH(4, T, U) TO_WIDTH(8, T, U) TO_WIDTH(16, T, U)

FOR_TYPES(SHUFFLES)
