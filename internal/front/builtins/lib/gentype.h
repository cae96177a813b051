// Macros that stamp a definition out over OpenCL C's types and vector widths.
//
// A width is passed as the suffix of a type's name, so T##N is the scalar type when N is empty.

#define ELEMENTWISE __attribute__((elementwise))
#define HELPER static __attribute__((overloadable))

// M(N, ...) for each width.
#define FOR_VECTORS(M, ...) \
    M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define FOR_WIDTHS(M, ...) M(, __VA_ARGS__) FOR_VECTORS(M, __VA_ARGS__)

// M(T, S, U) for each type T, where S and U are the signed and unsigned integers of its size.
#define FOR_INTEGERS(M)                                \
    M(char, char, uchar) M(uchar, char, uchar)         \
    M(short, short, ushort) M(ushort, short, ushort)   \
    M(int, int, uint) M(uint, int, uint)               \
    M(long, long, ulong) M(ulong, long, ulong)
#define FOR_FLOATS(M) M(float, int, uint) M(double, long, ulong)
#define FOR_TYPES(M) FOR_INTEGERS(M) FOR_FLOATS(M)

// A C cast of each component of x to T.
#define CAST(T, N, x) CAST_##N(T##N, x)
#define CAST_(T, x) ((T)(x))
#define CAST_2(T, x) __builtin_convertvector(x, T)
#define CAST_3 CAST_2
#define CAST_4 CAST_2
#define CAST_8 CAST_2
#define CAST_16 CAST_2

// The least and greatest value of a type.
#define LOWEST(T) ((T)LOWEST_##T)
#define LOWEST_char CHAR_MIN
#define LOWEST_uchar 0
#define LOWEST_short SHRT_MIN
#define LOWEST_ushort 0
#define LOWEST_int INT_MIN
#define LOWEST_uint 0
#define LOWEST_long LONG_MIN
#define LOWEST_ulong 0
#define LOWEST_float -INFINITY
#define LOWEST_double -INFINITY

#define HIGHEST(T) ((T)HIGHEST_##T)
#define HIGHEST_char CHAR_MAX
#define HIGHEST_uchar UCHAR_MAX
#define HIGHEST_short SHRT_MAX
#define HIGHEST_ushort USHRT_MAX
#define HIGHEST_int INT_MAX
#define HIGHEST_uint UINT_MAX
#define HIGHEST_long LONG_MAX
#define HIGHEST_ulong ULONG_MAX
#define HIGHEST_float INFINITY
#define HIGHEST_double INFINITY

#define BITS(T) (8 * (int)sizeof(T))
