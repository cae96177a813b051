/* Softmax of each row of a matrix: a work-group a row, with two tree reductions.
 *
 * @kernel softmax
 * @let    ROWS 4K gpu 128K
 * @let    COLUMNS 1000
 * @global ROWS*128
 * @local  128
 * @arg    in     float ROWS*COLUMNS uniform -8 8
 * @arg    out    float ROWS*COLUMNS
 * @arg    scalar int COLUMNS
 * @arg    scalar float 0.7
 * @arg    local  float 128
 * @check  rel 1e-4
 */
__kernel void softmax(__global const float *logits, __global float *probabilities, int columns,
                      float scale, __local float *partial)
{
    const int lid = get_local_id(0), size = get_local_size(0);
    __global const float *in = logits + get_group_id(0) * columns;
    __global float *out = probabilities + get_group_id(0) * columns;

    float largest = -INFINITY;
    for (int c = lid; c < columns; c += size)
        largest = fmax(largest, in[c] * scale);
    partial[lid] = largest;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = size / 2; step > 0; step >>= 1) {
        if (lid < step)
            partial[lid] = fmax(partial[lid], partial[lid + step]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    largest = partial[0];
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
    for (int c = lid; c < columns; c += size) {
        const float e = exp(in[c] * scale - largest);
        out[c] = e;
        sum += e;
    }
    partial[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = size / 2; step > 0; step >>= 1) {
        if (lid < step)
            partial[lid] += partial[lid + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int c = lid; c < columns; c += size)
        out[c] /= partial[0];
}
