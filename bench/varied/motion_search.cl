/* A video encoder's full search for motion vectors: one 16x16 macroblock a work-item, a row at a time in uchar16.
 * A candidate is dropped once it costs more than the best. The reference frame has a border of RANGE pixels.
 *
 * @kernel search
 * @let    W 1280 gpu 7680
 * @let    H 720 gpu 4320
 * @let    RANGE 8
 * @global W/16 H/16
 * @local  none
 * @arg    in     uchar W*H bits
 * @arg    in     uchar (W+2*RANGE)*(H+2*RANGE) bits
 * @arg    scalar int W
 * @arg    scalar int RANGE
 * @arg    scalar uint 4
 * @arg    out    short 2*(W/16)*(H/16)
 * @arg    out    uint (W/16)*(H/16)
 * @check  exact
 */
uint add_across(ushort16 v)
{
    ushort8 a = v.lo + v.hi;
    ushort4 b = a.lo + a.hi;
    return b.x + b.y + b.z + b.w;
}

__kernel void search(__global const uchar *frame, __global const uchar *reference, int width, int range, uint lambda,
                     __global short2 *vectors, __global uint *costs)
{
    int bx = get_global_id(0), by = get_global_id(1), pitch = width + 2 * range;
    uchar16 block[16];
    for (int row = 0; row < 16; row++)
        block[row] = vload16(0, frame + (16 * by + row) * width + 16 * bx);

    uint best = UINT_MAX;
    short2 best_vector = (short2)(0);
    for (int dy = -range; dy <= range; dy++) {
        for (int dx = -range; dx <= range; dx++) {
            __global const uchar *candidate = reference + (16 * by + range + dy) * pitch + 16 * bx + range + dx;
            uint cost = lambda * (abs(dx) + abs(dy));
            for (int row = 0; row < 16 && cost < best; row += 4) {
                ushort16 sad = (ushort16)(0);
                for (int k = row; k < row + 4; k++)
                    sad += convert_ushort16(abs_diff(block[k], vload16(0, candidate + k * pitch)));
                cost += add_across(sad);
            }
            if (cost < best) {
                best = cost;
                best_vector = (short2)((short)dx, (short)dy);
            }
        }
    }
    vectors[by * (width / 16) + bx] = best_vector;
    costs[by * (width / 16) + bx] = best;
}
