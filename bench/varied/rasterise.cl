/* Small triangles into a depth buffer: each work-item culls one, and walks its bounding box with edge functions.
 * Corners are in sixteenths of a pixel from the triangle's origin. The greatest depth wins, in any order.
 *
 * @kernel rasterise
 * @let    TRIANGLES 128K gpu 8M
 * @let    SIDE 1024 gpu 4096
 * @global TRIANGLES
 * @local  128
 * @arg    in     int 2*TRIANGLES range 0 16*SIDE
 * @arg    in     char 6*TRIANGLES bits
 * @arg    in     ushort 3*TRIANGLES bits
 * @arg    scalar int SIDE
 * @arg    inout  uint SIDE*SIDE zeros
 * @check  exact
 */
int edge(int2 from, int2 to, int2 p) { return (to.x - from.x) * (p.y - from.y) - (to.y - from.y) * (p.x - from.x); }

__kernel void rasterise(__global const int2 *origins, __global const char2 *corners, __global const ushort *depths, int side,
                        __global uint *depth_buffer)
{
    size_t t = get_global_id(0);
    int2 a = origins[t] + convert_int2(corners[3 * t]);
    int2 b = origins[t] + convert_int2(corners[3 * t + 1]);
    int2 c = origins[t] + convert_int2(corners[3 * t + 2]);
    int area = edge(a, b, c);
    if (area <= 0)
        return;

    uint3 z = convert_uint3(vload3(t, depths));
    int2 low = max((min(a, min(b, c)) + 7) >> 4, 0), high = min((max(a, max(b, c)) - 8) >> 4, side - 1);
    int2 centre = 16 * low + 8;
    int3 row = (int3)(edge(b, c, centre), edge(c, a, centre), edge(a, b, centre));
    int3 right = 16 * (int3)(b.y - c.y, c.y - a.y, a.y - b.y), down = 16 * (int3)(c.x - b.x, a.x - c.x, b.x - a.x);

    for (int y = low.y; y <= high.y; y++, row += down) {
        int3 w = row;
        for (int x = low.x; x <= high.x; x++, w += right) {
            if (any(w < 0))
                continue;
            uint depth = (w.x * z.x + w.y * z.y + w.z * z.z) / area; // the area is under 2^16, so the sum fits
            atomic_max(&depth_buffer[y * side + x], depth << 16 | (uint)(t & 0xffff));
        }
    }
}
