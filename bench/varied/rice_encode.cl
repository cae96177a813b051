/* Lossless audio: each work-item predicts one frame from its last two samples, and packs the errors as Rice codes.
 * The parameter is chosen so that a sample takes under 32 bits on average, whatever the frame holds.
 *
 * @kernel encode
 * @let    FRAMES 4K gpu 64K
 * @let    LENGTH 1152
 * @global FRAMES
 * @local  64
 * @arg    in     short FRAMES*LENGTH range -300 300
 * @arg    scalar int LENGTH
 * @arg    inout  uint FRAMES*LENGTH zeros
 * @arg    out    int FRAMES
 * @check  exact
 */
typedef struct {
    __global uint *next;
    ulong pending;
    int count;
} BitWriter;

void put_bits(BitWriter *w, uint value, int bits)
{
    w->pending = w->pending << bits | value;
    w->count += bits;
    if (w->count >= 32) {
        w->count -= 32;
        *w->next++ = (uint)(w->pending >> w->count);
    }
}

uint folded_error(__global const short *s, int i)
{
    int error = s[i] - 2 * s[i - 1] + s[i - 2];
    return error < 0 ? -2 * error - 1 : 2 * error;
}

__kernel void encode(__global const short *samples, int length, __global uint *packed, __global int *sizes)
{
    size_t frame = get_global_id(0);
    __global const short *s = samples + frame * length;
    __global uint *start = packed + frame * length;

    uint total = 0;
    for (int i = 2; i < length; i++)
        total += folded_error(s, i);
    int k = 0;
    while ((uint)length << (k + 1) < total)
        k++;

    BitWriter w = {start, 0, 0};
    put_bits(&w, k, 5);
    put_bits(&w, (ushort)s[0], 16);
    put_bits(&w, (ushort)s[1], 16);
    for (int i = 2; i < length; i++) {
        uint error = folded_error(s, i), zeros = error >> k;
        for (; zeros >= 32; zeros -= 32)
            put_bits(&w, 0, 32);
        put_bits(&w, 1, zeros + 1);
        put_bits(&w, error & ((1u << k) - 1), k);
    }
    sizes[frame] = 32 * (int)(w.next - start) + w.count;
    put_bits(&w, 0, 31);
}
