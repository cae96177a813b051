// Relational functions. They are written with operators, which already give 1 for a true scalar
// and all ones for a true component of a vector.

#include "gentype.h"

#define SMALLEST_NORMAL_float FLT_MIN
#define SMALLEST_NORMAL_double DBL_MIN

#define TESTS(N, T, S, R)                                                      \
    R##N isequal(T##N x, T##N y) { return x == y; }                            \
    R##N isnotequal(T##N x, T##N y) { return x != y; }                         \
    R##N isgreater(T##N x, T##N y) { return x > y; }                           \
    R##N isgreaterequal(T##N x, T##N y) { return x >= y; }                     \
    R##N isless(T##N x, T##N y) { return x < y; }                              \
    R##N islessequal(T##N x, T##N y) { return x <= y; }                        \
    R##N islessgreater(T##N x, T##N y) { return (x < y) | (x > y); }           \
    R##N isordered(T##N x, T##N y) { return (x == x) & (y == y); }             \
    R##N isunordered(T##N x, T##N y) { return (x != x) | (y != y); }           \
    R##N isnan(T##N x) { return x != x; }                                      \
    R##N isinf(T##N x) { return __ir_fabs(x) == HIGHEST(T); }                  \
    R##N isfinite(T##N x) { return __ir_fabs(x) < HIGHEST(T); }                \
    R##N isnormal(T##N x) { return (__ir_fabs(x) >= SMALLEST_NORMAL_##T) & isfinite(x); } \
    R##N signbit(T##N x) { return as_##S##N(x) < (S)0; }

#define FLOAT_TESTS(T, S, U) TESTS(, T, S, int) FOR_VECTORS(TESTS, T, S, S)

FOR_FLOATS(FLOAT_TESTS)

#define SIGN_BITS(name, op, T)                             \
    int name(T x) { return x < 0; }                        \
    int name(T##2 x) { return (x.x op x.y) < 0; }          \
    int name(T##3 x) { return (x.x op x.y op x.z) < 0; }   \
    int name(T##4 x) { return name(x.lo op x.hi); }        \
    int name(T##8 x) { return name(x.lo op x.hi); }        \
    int name(T##16 x) { return name(x.lo op x.hi); }

#define ANY_AND_ALL(T) SIGN_BITS(any, |, T) SIGN_BITS(all, &, T)

ANY_AND_ALL(char)
ANY_AND_ALL(short)
ANY_AND_ALL(int)
ANY_AND_ALL(long)

// ?: tests a scalar against zero and a vector by its sign bits, exactly as select does.
#define SELECTS(N, T, S, U)                                                       \
    T##N select(T##N a, T##N b, S##N c) { return c ? b : a; }                     \
    T##N select(T##N a, T##N b, U##N c) { return as_##S##N(c) ? b : a; }          \
    T##N bitselect(T##N a, T##N b, T##N c)                                        \
    {                                                                             \
        U##N x = as_##U##N(a), chosen = x ^ ((x ^ as_##U##N(b)) & as_##U##N(c));  \
        return as_##T##N(chosen);                                                 \
    }

#define SELECTS_OF_TYPE(T, S, U) FOR_WIDTHS(SELECTS, T, S, U)

FOR_TYPES(SELECTS_OF_TYPE)
