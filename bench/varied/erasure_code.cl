/* Reed-Solomon parity for a storage system. Written for a CPU: a product in GF(256) is two shuffles of 16-byte tables,
 * one for each half of a byte. The tables are random: the work is the same as with the real ones.
 *
 * @kernel encode
 * @options -DPARITY=4
 * @let    STRIPES 128 gpu 64K
 * @let    SHARD 32K gpu 512
 * @let    DATA 10
 * @global STRIPES
 * @local  1
 * @arg    in     uchar STRIPES*DATA*SHARD bits
 * @arg    scalar int DATA
 * @arg    scalar int SHARD/16
 * @arg    in     uchar DATA*4*32 bits
 * @arg    out    uchar STRIPES*4*SHARD
 * @check  exact
 */
__kernel void encode(__global const uchar16 *data, int shards, int length, __constant uchar16 *tables, __global uchar16 *parity)
{
    size_t stripe = get_global_id(0);
    data += stripe * shards * length;
    parity += stripe * PARITY * length;

    for (int i = 0; i < length; i++) {
        uchar16 sum[PARITY];
        for (int p = 0; p < PARITY; p++)
            sum[p] = (uchar16)(0);
        for (int s = 0; s < shards; s++) {
            uchar16 bytes = data[s * length + i];
            uchar16 low = bytes & (uchar16)(15), high = bytes >> (uchar16)(4);
            __constant uchar16 *products = tables + 2 * PARITY * s;
            for (int p = 0; p < PARITY; p++)
                sum[p] ^= shuffle(products[2 * p], low) ^ shuffle(products[2 * p + 1], high);
        }
        for (int p = 0; p < PARITY; p++)
            parity[p * length + i] = sum[p];
    }
}
