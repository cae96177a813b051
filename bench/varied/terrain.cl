/* A game's height map from octaves of gradient noise, written as a shader would be: rolling plains, with ridges
 * only where a slower noise raises mountains. Every part is continuous, so rounding decides nothing.
 *
 * @kernel terrain
 * @let    SIDE 512 gpu 8K
 * @global SIDE SIDE
 * @local  8 8
 * @arg    scalar float 1/128
 * @arg    scalar int 6
 * @arg    scalar uint 2024
 * @arg    scalar int SIDE
 * @arg    out    float SIDE*SIDE
 * @check  abs 1e-4
 */
float2 gradient(int2 cell, uint seed)
{
    uint h = (uint)cell.x * 0x9e3779b1u ^ (uint)cell.y * 0x85ebca77u ^ seed;
    h = (h ^ h >> 15) * 0x2c1b3c6du;
    h ^= h >> 13;
    return convert_float2((uint2)(h & 0xffff, h >> 16)) / 32768.0f - 1.0f;
}

float gradient_noise(float2 p, uint seed)
{
    float2 corner, f = fract(p, &corner);
    int2 cell = convert_int2(corner);
    float2 u = f * f * f * (f * (6.0f * f - 15.0f) + 10.0f);
    float a = dot(gradient(cell, seed), f);
    float b = dot(gradient(cell + (int2)(1, 0), seed), f - (float2)(1.0f, 0.0f));
    float c = dot(gradient(cell + (int2)(0, 1), seed), f - (float2)(0.0f, 1.0f));
    float d = dot(gradient(cell + (int2)(1, 1), seed), f - (float2)(1.0f, 1.0f));
    return mix(mix(a, b, u.x), mix(c, d, u.x), u.y);
}

float fractal(float2 p, int octaves, uint seed, bool ridged)
{
    float sum = 0.0f, amplitude = 0.5f;
    for (int i = 0; i < octaves; i++) {
        float n = gradient_noise(p, seed + i);
        sum += amplitude * (ridged ? pown(1.0f - fabs(n), 2) : n);
        p = 2.0f * p.yx + 17.25f;
        amplitude *= 0.5f;
    }
    return sum;
}

__kernel void terrain(float scale, int octaves, uint seed, int side, __global float *heights)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 p = scale * (float2)((float)x, (float)y);
    float height = 0.25f * fractal(p, octaves, seed, false);
    float mountains = smoothstep(0.0f, 0.3f, gradient_noise(0.5f * p, ~seed));
    if (mountains > 0.0f)
        height += mountains * fractal(p, octaves, seed + 100, true);
    heights[y * side + x] = height;
}
