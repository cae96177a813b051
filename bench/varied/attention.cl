/* A transformer's causal attention in one pass, with a running maximum: one query of one head a work-item.
 * Keys and values are stored as halves; the fill gives the bits of those from 1/16 to 1.
 *
 * @kernel attend
 * @options -DDIM=64
 * @let    TOKENS 512 gpu 2K
 * @let    HEADS 8 gpu 32
 * @global TOKENS HEADS
 * @local  32 1
 * @arg    in     float HEADS*TOKENS*64 uniform -4 4
 * @arg    in     ushort HEADS*TOKENS*64 range 11264 15360
 * @arg    in     ushort HEADS*TOKENS*64 range 11264 15360
 * @arg    scalar int TOKENS
 * @arg    scalar float 0.125
 * @arg    out    float HEADS*TOKENS*64
 * @check  abs 2e-5
 */
#define QUADS (DIM / 4)

__kernel void attend(__global const float4 *queries, __global const half *keys, __global const half *values, int tokens,
                     float scale, __global float4 *output)
{
    int token = get_global_id(0), first = get_global_id(1) * tokens;
    float4 query[QUADS], sum[QUADS];
    for (int i = 0; i < QUADS; i++) {
        query[i] = scale * queries[(first + token) * QUADS + i];
        sum[i] = (float4)(0.0f);
    }

    float highest = -INFINITY, total = 0.0f;
    for (int other = first; other <= first + token; other++) {
        float4 products = (float4)(0.0f);
        for (int i = 0; i < QUADS; i++)
            products = mad(query[i], vload_half4(other * QUADS + i, keys), products);
        float score = products.x + products.y + products.z + products.w;

        float new_highest = fmax(highest, score);
        float fade = exp(highest - new_highest), weight = exp(score - new_highest);
        for (int i = 0; i < QUADS; i++)
            sum[i] = sum[i] * fade + weight * vload_half4(other * QUADS + i, values);
        total = total * fade + weight;
        highest = new_highest;
    }
    for (int i = 0; i < QUADS; i++)
        output[(first + token) * QUADS + i] = sum[i] / total;
}
