/* A quantised network's depthwise 3x3 layer, with channels innermost and zero padding.
 * A work-item makes four channels of one pixel, and scales them back to bytes in fixed point.
 *
 * @kernel depthwise
 * @let    SIDE 112
 * @let    CHANNELS 96
 * @let    BATCH 6 gpu 192
 * @global CHANNELS/4 SIDE SIDE*BATCH
 * @local  none
 * @arg    in     char BATCH*SIDE*SIDE*CHANNELS bits
 * @arg    in     char 9*CHANNELS range -127 128
 * @arg    in     int CHANNELS range -5000 5000
 * @arg    in     int CHANNELS range 1024M 2047M
 * @arg    in     int CHANNELS range 6 9
 * @arg    scalar int SIDE
 * @arg    scalar int CHANNELS/4
 * @arg    scalar int -3
 * @arg    scalar int -100
 * @arg    out    char BATCH*SIDE*SIDE*CHANNELS
 * @check  exact
 */
__kernel void depthwise(__global const char4 *input, __global const char4 *weights, __global const int4 *bias,
                        __global const int4 *multiplier, __global const int4 *shift, int side, int slices,
                        int input_zero, int output_zero, __global char4 *output)
{
    int slice = get_global_id(0), x = get_global_id(1);
    int y = get_global_id(2) % side, image = get_global_id(2) / side;

    int4 sum = bias[slice];
    for (int ky = 0; ky < 3; ky++) {
        int row = y + ky - 1;
        if (row < 0 || row >= side)
            continue;
        for (int kx = 0; kx < 3; kx++) {
            int column = x + kx - 1;
            if (column < 0 || column >= side)
                continue;
            int4 activation = convert_int4(input[((image * side + row) * side + column) * slices + slice]) - input_zero;
            sum += activation * convert_int4(weights[(3 * ky + kx) * slices + slice]);
        }
    }
    int4 scaled = (mul_hi(sum, multiplier[slice]) + ((int4)(1) << (shift[slice] - 1))) >> shift[slice];
    output[((image * side + y) * side + x) * slices + slice] = convert_char4_sat(max(scaled, 0) + output_zero);
}
