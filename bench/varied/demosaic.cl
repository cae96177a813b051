/* A camera's 12-bit Bayer mosaic to RGB by gradient-corrected interpolation, with mirrored edges.
 * Neighbouring pixels take different arms, by their colour.
 *
 * @kernel demosaic
 * @let    W 3008 gpu 12032
 * @let    H 1004 gpu 6016
 * @global W H
 * @local  32 4
 * @arg    in     ushort W*H range 0 4096
 * @arg    scalar int W
 * @arg    scalar int H
 * @arg    out    ushort 3*W*H
 * @check  exact
 */
int mirror(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }

#define AT(dx, dy) ((int)raw[mirror(y + (dy), height) * width + mirror(x + (dx), width)])

__kernel void demosaic(__global const ushort *raw, int width, int height, __global ushort *rgb)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    int centre = AT(0, 0), corners = AT(-1, -1) + AT(1, -1) + AT(-1, 1) + AT(1, 1);
    int across = AT(-1, 0) + AT(1, 0), far_across = AT(-2, 0) + AT(2, 0);
    int along = AT(0, -1) + AT(0, 1), far_along = AT(0, -2) + AT(0, 2);

    int3 colour; // in sixteenths
    if ((x ^ y) & 1) {
        int horizontal = 10 * centre + 8 * across - 2 * (corners + far_across) + far_along;
        int vertical = 10 * centre + 8 * along - 2 * (corners + far_along) + far_across;
        colour = (int3)(horizontal, 16 * centre, vertical);
    } else {
        int green = 8 * centre + 4 * (across + along) - 2 * (far_across + far_along);
        int opposite = 12 * centre + 4 * corners - 3 * (far_across + far_along);
        colour = (int3)(16 * centre, green, opposite);
    }
    if (y & 1)
        colour = colour.zyx;
    vstore3(convert_ushort3(clamp((colour + 8) >> 4, 0, 4095)), y * width + x, rgb);
}
