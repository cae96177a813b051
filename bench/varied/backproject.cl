/* Computed tomography: fan-beam back-projection of a filtered sinogram, one pixel a work-item.
 * The interpolation is continuous and the detector covers the whole circle, so rounding decides nothing.
 *
 * @kernel backproject
 * @let    SIZE 384 gpu 2K
 * @let    VIEWS 180 gpu 720
 * @let    CELLS 2*SIZE
 * @global SIZE SIZE
 * @local  16 16
 * @arg    in     float VIEWS*CELLS uniform -1 1
 * @arg    in     float VIEWS ramp 0 6.283185307/VIEWS
 * @arg    scalar int VIEWS
 * @arg    scalar int CELLS
 * @arg    scalar int SIZE
 * @arg    scalar float 1.5*SIZE
 * @arg    local  float 2*VIEWS
 * @arg    out    float SIZE*SIZE
 * @check  abs 5e-4
 */
__kernel void backproject(__global const float *sinogram, __global const float *angles, int views, int cells, int size,
                          float source_distance, __local float2 *directions, __global float *slice)
{
    int threads = get_local_size(0) * get_local_size(1);
    for (int v = get_local_id(1) * get_local_size(0) + get_local_id(0); v < views; v += threads)
        directions[v] = (float2)(cos(angles[v]), sin(angles[v]));
    barrier(CLK_LOCAL_MEM_FENCE);

    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 p = convert_float2(pixel) - 0.5f * (size - 1);
    float x = p.x, y = p.y, sum = 0.0f;
    if (x * x + y * y <= 0.25f * size * size) {
        for (int v = 0; v < views; v++) {
            float2 d = directions[v];
            float magnification = source_distance / (source_distance + x * d.y - y * d.x);
            float position = (x * d.x + y * d.y) * magnification + 0.5f * (cells - 1);
            int cell = (int)floor(position);
            if (cell >= 0 && cell < cells - 1) {
                __global const float *line = sinogram + v * cells;
                sum += magnification * magnification * mix(line[cell], line[cell + 1], position - cell);
            }
        }
    }
    slice[pixel.y * size + pixel.x] = sum * M_PI_F / views;
}
