/* ChaCha20 over a few long streams, in place. Written for a CPU, as with SSE: each row of the state is a uint4,
 * and swizzles turn its diagonals into columns.
 *
 * @kernel encrypt
 * @let    STREAMS 32 gpu 256K
 * @let    BLOCKS 6K gpu 32
 * @global STREAMS
 * @local  1
 * @arg    in     uint 8 bits
 * @arg    in     uint 3*STREAMS bits
 * @arg    scalar uint BLOCKS
 * @arg    inout  uint 16*BLOCKS*STREAMS bits
 * @check  exact
 */
#define QUARTER_ROUNDS(a, b, c, d)                  \
    do {                                            \
        a += b; d = rotate(d ^ a, (uint4)(16));     \
        c += d; b = rotate(b ^ c, (uint4)(12));     \
        a += b; d = rotate(d ^ a, (uint4)(8));      \
        c += d; b = rotate(b ^ c, (uint4)(7));      \
    } while (0)

__kernel void encrypt(__constant uint4 *key, __global const uint *nonces, uint blocks, __global uint4 *data)
{
    const uint4 sigma = (uint4)(0x61707865, 0x3320646e, 0x79622d32, 0x6b206574);
    size_t stream = get_global_id(0);
    __global uint4 *text = data + 4 * stream * blocks;
    uint4 counter = (uint4)(0u, vload3(stream, nonces));

    for (; counter.x < blocks; counter.x++, text += 4) {
        uint4 a = sigma, b = key[0], c = key[1], d = counter;
        for (int round = 0; round < 20; round += 2) {
            QUARTER_ROUNDS(a, b, c, d);
            b = b.yzwx; c = c.zwxy; d = d.wxyz;
            QUARTER_ROUNDS(a, b, c, d);
            b = b.wxyz; c = c.zwxy; d = d.yzwx;
        }
        text[0] ^= a + sigma;
        text[1] ^= b + key[0];
        text[2] ^= c + key[1];
        text[3] ^= d + counter;
    }
}
