/* A batch of 1024-point complex FFTs: radix-4 Stockham passes through local memory.
 *
 * @kernel fft
 * @let    BATCH 2K gpu 64K
 * @global BATCH*256
 * @local  256
 * @arg    in     float 2*1024*BATCH uniform -1 1
 * @arg    out    float 2*1024*BATCH
 * @check  abs 1e-3
 */
#define POINTS 1024
#define QUARTER (POINTS / 4)

inline float2 cmul(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

inline void butterfly(float2 *v)
{
    float2 a = v[0] + v[2], b = v[0] - v[2], c = v[1] + v[3], d = v[1] - v[3];
    d = (float2)(d.y, -d.x);
    v[0] = a + c;
    v[1] = b + d;
    v[2] = a - c;
    v[3] = b - d;
}

__kernel void fft(__global const float2 *in, __global float2 *out)
{
    __local float2 exchange[POINTS];
    int t = get_local_id(0);
    in += get_group_id(0) * POINTS;
    out += get_group_id(0) * POINTS;

    float2 v[4];
    for (int r = 0; r < 4; r++)
        v[r] = in[t + r * QUARTER];

    for (int span = 1; span < POINTS; span *= 4) {
        int k = t & (span - 1);
        float angle = -2.0f * M_PI_F * k / (4 * span);
        float2 w1 = (float2)(cos(angle), sin(angle)), w2 = cmul(w1, w1);
        v[1] = cmul(v[1], w1);
        v[2] = cmul(v[2], w2);
        v[3] = cmul(v[3], cmul(w1, w2));
        butterfly(v);

        int first = (t - k) * 4 + k;
        for (int r = 0; r < 4; r++)
            exchange[first + r * span] = v[r];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int r = 0; r < 4; r++)
            v[r] = exchange[t + r * QUARTER];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int r = 0; r < 4; r++)
        out[t + r * QUARTER] = v[r];
}
