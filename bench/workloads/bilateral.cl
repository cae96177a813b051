/* A bilateral filter over RGBA float pixels, with clamped edges, as in a photo editor.
 *
 * @kernel bilateral
 * @let    W 640 gpu 6000
 * @let    H 400 gpu 4000
 * @global W H
 * @local  16 16
 * @arg    in     float 4*W*H uniform 0 1
 * @arg    out    float 4*W*H
 * @arg    scalar int W
 * @arg    scalar int H
 * @arg    scalar int 3
 * @arg    scalar float 2
 * @arg    scalar float 0.4
 * @check  abs 1e-4
 */
__kernel void bilateral(__global const float4 *in, __global float4 *out, const int width,
                        const int height, const int radius, const float sigma_space,
                        const float sigma_colour)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    const float4 centre = in[mad24(y, width, x)];
    const float space = -0.5f / (sigma_space * sigma_space), colour = -0.5f / (sigma_colour * sigma_colour);
    float4 sum = 0.0f;
    float total = 0.0f;
    for (int j = -radius; j <= radius; j++) {
        for (int i = -radius; i <= radius; i++) {
            const float4 pixel = in[mad24(clamp(y + j, 0, height - 1), width, clamp(x + i, 0, width - 1))];
            const float3 difference = pixel.xyz - centre.xyz;
            const float w = exp(space * (i * i + j * j) + colour * dot(difference, difference));
            sum += w * pixel;
            total += w;
        }
    }
    sum /= total;
    sum.w = centre.w;
    out[mad24(y, width, x)] = sum;
}
