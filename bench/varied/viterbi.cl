/* A radio's Viterbi decoder, for the rate 1/2 code with 64 states and four-bit soft symbols: one frame a work-item.
 *
 * @kernel decode
 * @options -DBITS=192
 * @let    FRAMES 2K gpu 128K
 * @global FRAMES
 * @local  32
 * @arg    in     uchar FRAMES*192*2 range 0 16
 * @arg    out    uchar FRAMES*192/8
 * @check  exact
 */
#define STATES 64
#define POLY_A 0x6d
#define POLY_B 0x4f

__kernel void decode(__global const uchar2 *symbols, __global uchar *decoded)
{
    size_t frame = get_global_id(0);
    ushort metric[STATES], next[STATES];
    ulong decisions[BITS];
    for (int s = 0; s < STATES; s++)
        metric[s] = s == 0 ? 0 : 1000;

    for (int t = 0; t < BITS; t++) {
        uchar2 soft = symbols[frame * BITS + t];
        ulong from_upper = 0;
        for (int s = 0; s < STATES / 2; s++) {
            ushort cost = (popcount(2 * s & POLY_A) & 1 ? 15 - soft.x : soft.x) +
                          (popcount(2 * s & POLY_B) & 1 ? 15 - soft.y : soft.y);
            ushort lower = metric[s], upper = metric[s + STATES / 2];
            ushort a = lower + cost, b = upper + (30 - cost), c = lower + (30 - cost), d = upper + cost;
            next[2 * s] = min(a, b);
            next[2 * s + 1] = min(c, d);
            from_upper |= (ulong)((b < a) | (d < c) << 1) << 2 * s;
        }
        decisions[t] = from_upper;
        for (int s = 0; s < STATES; s++)
            metric[s] = next[s];
    }

    int state = 0;
    for (int s = 1; s < STATES; s++)
        if (metric[s] < metric[state])
            state = s;
    uchar byte = 0;
    for (int t = BITS - 1; t >= 0; t--) {
        byte = byte >> 1 | (state & 1) << 7;
        if (t % 8 == 0)
            decoded[frame * (BITS / 8) + t / 8] = byte;
        state = state >> 1 | (int)(decisions[t] >> state & 1) << 5;
    }
}
