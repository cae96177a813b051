/* AES-128's rounds in counter mode, with four T-tables staged in local memory.
 * The tables and round keys are random: the work is the same as with the real ones.
 *
 * @kernel aes
 * @let    BLOCKS 768K gpu 32M
 * @global BLOCKS
 * @local  256
 * @arg    in     uint 4*BLOCKS bits
 * @arg    out    uint 4*BLOCKS
 * @arg    in     uint 256 bits
 * @arg    in     uchar 256 bits
 * @arg    in     uint 44 bits
 * @arg    scalar uint 20240229
 * @check  exact
 */
#define MIX(a, b, c, d) (te0[(a) >> 24] ^ te1[((b) >> 16) & 0xff] ^ te2[((c) >> 8) & 0xff] ^ te3[(d) & 0xff])
#define LAST(a, b, c, d) \
    ((uint)sbox[(a) >> 24] << 24 | (uint)sbox[((b) >> 16) & 0xff] << 16 | (uint)sbox[((c) >> 8) & 0xff] << 8 | sbox[(d) & 0xff])

__kernel void aes(__global const uint4 *plain, __global uint4 *cipher, __constant uint *table,
                  __constant uchar *substitution, __constant uint *key, uint nonce)
{
    __local uint te0[256], te1[256], te2[256], te3[256];
    __local uchar sbox[256];
    for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) {
        te0[i] = table[i];
        te1[i] = rotate(table[i], 24u);
        te2[i] = rotate(table[i], 16u);
        te3[i] = rotate(table[i], 8u);
        sbox[i] = substitution[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const ulong block = get_global_id(0);
    uint s0 = nonce ^ key[0], s1 = ~nonce ^ key[1], s2 = (uint)(block >> 32) ^ key[2], s3 = (uint)block ^ key[3];
#pragma unroll
    for (int round = 1; round < 10; round++) {
        const uint t0 = MIX(s0, s1, s2, s3) ^ key[4 * round];
        const uint t1 = MIX(s1, s2, s3, s0) ^ key[4 * round + 1];
        const uint t2 = MIX(s2, s3, s0, s1) ^ key[4 * round + 2];
        const uint t3 = MIX(s3, s0, s1, s2) ^ key[4 * round + 3];
        s0 = t0, s1 = t1, s2 = t2, s3 = t3;
    }
    const uint4 stream = (uint4)(LAST(s0, s1, s2, s3), LAST(s1, s2, s3, s0), LAST(s2, s3, s0, s1), LAST(s3, s0, s1, s2));
    cipher[block] = plain[block] ^ stream ^ vload4(10, key);
}
