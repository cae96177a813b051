// The maths functions that take a vector and a scalar.

#define MIXED(T, N) \
    T##N fmin(T##N x, T y) { return __ir_fmin(x, (T##N)(y)); } \
    T##N fmax(T##N x, T y) { return __ir_fmax(x, (T##N)(y)); } \
    T##N ldexp(T##N x, int n) { return ldexp(x, (int##N)(n)); }

#define MIXED_WIDTHS(T) MIXED(T, 2) MIXED(T, 3) MIXED(T, 4) MIXED(T, 8) MIXED(T, 16)

MIXED_WIDTHS(float)
MIXED_WIDTHS(double)
