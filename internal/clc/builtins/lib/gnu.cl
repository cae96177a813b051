// The __builtin_ functions of GCC and clang that portable C headers bring into kernels.

int __builtin_clz(uint x) { return clz(x); }
int __builtin_ctz(uint x) { return ctz(x); }
int __builtin_popcount(uint x) { return popcount(x); }

#define WIDE(name) \
    int __builtin_##name##l(ulong x) { return name(x); } \
    int __builtin_##name##ll(ulong x) { return name(x); }
WIDE(clz)
WIDE(ctz)
WIDE(popcount)

ushort __builtin_bswap16(ushort x) { return rotate(x, (ushort)8); }
uint __builtin_bswap32(uint x) { return rotate(x & 0x00ff00ffu, 24u) | rotate(x & 0xff00ff00u, 8u); }
ulong __builtin_bswap64(ulong x) { return upsample(__builtin_bswap32((uint)x), __builtin_bswap32((uint)(x >> 32))); }

#define ROTATE(bits, T) \
    T __builtin_rotateleft##bits(T x, T n) { return rotate(x, n); } \
    T __builtin_rotateright##bits(T x, T n) { return rotate(x, -n); }
ROTATE(32, uint)
ROTATE(64, ulong)

#define COPY(SPACE) \
    void *__builtin_memcpy(void *to, const SPACE void *from, size_t size) \
    { \
        for (size_t i = 0; i < size; i++) \
            ((uchar *)to)[i] = ((const SPACE uchar *)from)[i]; \
        return to; \
    }
COPY(generic)
COPY(constant)

void *__builtin_memset(void *to, int value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uchar *)to)[i] = value;
    return to;
}
