/* Searches a text of four letters for several motifs, byte by byte; one position per work-item.
 *
 * @kernel strmatch
 * @let    N 1M gpu 128M
 * @let    MOTIFS 6
 * @global N
 * @local  none
 * @arg    in     uchar N range 65 69
 * @arg    scalar uint N
 * @arg    in     uchar MOTIFS*16 range 65 69
 * @arg    in     int MOTIFS range 5 12
 * @arg    scalar int MOTIFS
 * @arg    out    uchar N
 * @arg    inout  uint MOTIFS zeros
 * @check  exact
 */
#define MAX_MOTIF 16

bool starts_with(__global const uchar *text, __constant uchar *motif, int length)
{
    for (int i = 0; i < length; i++)
        if (text[i] != motif[i])
            return false;
    return true;
}

__kernel void strmatch(__global const uchar *text, uint size, __constant uchar *motifs,
                       __constant int *lengths, int count, __global uchar *found,
                       __global uint *hits)
{
    uint position = get_global_id(0);
    uchar which = 0;
    for (int m = 0; m < count; m++) {
        if (position + lengths[m] <= size && starts_with(text + position, motifs + m * MAX_MOTIF, lengths[m])) {
            which |= 1 << m;
            atomic_inc(&hits[m]);
        }
    }
    found[position] = which;
}
