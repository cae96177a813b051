/* The front of a JPEG encoder: a fixed-point 8x8 cosine transform, quantisation and zigzag order; one block a work-item.
 *
 * @kernel encode_blocks
 * @let    W 4096 gpu 16K
 * @let    H 2048 gpu 8K
 * @global W/8 H/8
 * @local  16 4
 * @arg    in     uchar W*H bits
 * @arg    scalar int W
 * @arg    in     ushort 64 range 8 100
 * @arg    out    short W*H
 * @check  exact
 */
__constant uchar zigzag[64] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

// 4096 * cos(k * pi / 16) / 2
enum { C1 = 2009, C2 = 1892, C3 = 1703, C4 = 1448, C5 = 1138, C6 = 784, C7 = 400 };

void dct8(int *v, int stride, int shift)
{
    int s[4], d[4], round = 1 << (shift - 1);
    for (int i = 0; i < 4; i++) {
        s[i] = v[i * stride] + v[(7 - i) * stride];
        d[i] = v[i * stride] - v[(7 - i) * stride];
    }
    v[0 * stride] = (C4 * (s[0] + s[1] + s[2] + s[3]) + round) >> shift;
    v[4 * stride] = (C4 * (s[0] - s[1] - s[2] + s[3]) + round) >> shift;
    v[2 * stride] = (C2 * (s[0] - s[3]) + C6 * (s[1] - s[2]) + round) >> shift;
    v[6 * stride] = (C6 * (s[0] - s[3]) - C2 * (s[1] - s[2]) + round) >> shift;
    v[1 * stride] = (C1 * d[0] + C3 * d[1] + C5 * d[2] + C7 * d[3] + round) >> shift;
    v[3 * stride] = (C3 * d[0] - C7 * d[1] - C1 * d[2] - C5 * d[3] + round) >> shift;
    v[5 * stride] = (C5 * d[0] - C1 * d[1] + C7 * d[2] + C3 * d[3] + round) >> shift;
    v[7 * stride] = (C7 * d[0] - C5 * d[1] + C3 * d[2] - C1 * d[3] + round) >> shift;
}

__kernel void encode_blocks(__global const uchar *plane, int width, __constant ushort *quantiser, __global short *coefficients)
{
    int bx = get_global_id(0), by = get_global_id(1);
    int block[64];
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
            block[8 * y + x] = plane[(8 * by + y) * width + 8 * bx + x] - 128;

    for (int y = 0; y < 8; y++)
        dct8(block + 8 * y, 1, 9);
    for (int x = 0; x < 8; x++)
        dct8(block + x, 8, 15);

    __global short *out = coefficients + 64 * (by * (width / 8) + bx);
    for (int i = 0; i < 64; i++) {
        int value = block[zigzag[i]], step = quantiser[i];
        out[i] = (value < 0 ? value - step / 2 : value + step / 2) / step;
    }
}
