/* NV12 video to packed RGB bytes in fixed point (BT.601); a 2x2 block per work-item.
 *
 * @kernel nv12
 * @let    W 3840 gpu 15360
 * @let    H 4320 gpu 8640
 * @global W/2 H/2
 * @local  none
 * @arg    in     uchar W*H*3/2 bits
 * @arg    out    uchar W*H*3
 * @arg    scalar int W
 * @arg    scalar int H
 * @check  exact
 */
void put_pixel(__global uchar *rgb, int luma, int u, int v)
{
    int c = 298 * (luma - 16) + 128;
    rgb[0] = convert_uchar_sat((c + 409 * v) >> 8);
    rgb[1] = convert_uchar_sat((c - 100 * u - 208 * v) >> 8);
    rgb[2] = convert_uchar_sat((c + 516 * u) >> 8);
}

__kernel void nv12(__global const uchar *frame, __global uchar *rgb, int width, int height)
{
    int x = get_global_id(0) * 2, y = get_global_id(1) * 2;
    if (x >= width || y >= height)
        return;

    __global const uchar *luma = frame + y * width + x;
    __global const uchar *chroma = frame + (height + y / 2) * width + x;
    __global uchar *top = rgb + (y * width + x) * 3, *bottom = top + width * 3;
    int u = chroma[0] - 128, v = chroma[1] - 128;

    put_pixel(top, luma[0], u, v);
    put_pixel(top + 3, luma[1], u, v);
    put_pixel(bottom, luma[width], u, v);
    put_pixel(bottom + 3, luma[width + 1], u, v);
}
