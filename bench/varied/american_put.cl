/* American put options on a binomial lattice, in double precision: a work-group steps one option back from
 * expiry through local memory, with one work-item fewer at each step.
 *
 * @kernel price
 * @let    OPTIONS 384 gpu 64K
 * @let    LEAVES 256
 * @global OPTIONS*LEAVES
 * @local  LEAVES
 * @arg    in     double OPTIONS uniform 60 140
 * @arg    in     double OPTIONS uniform 80 120
 * @arg    in     double OPTIONS uniform 0.25 3
 * @arg    in     double OPTIONS uniform 0.1 0.5
 * @arg    scalar double 0.04
 * @arg    local  double LEAVES
 * @arg    out    double OPTIONS
 * @check  abs 1e-9
 */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void price(__global const double *spot, __global const double *strike, __global const double *years,
                    __global const double *volatility, double rate, __local double *value, __global double *prices)
{
    int option = get_group_id(0), node = get_local_id(0), steps = get_local_size(0) - 1;
    double dt = years[option] / steps, jump = volatility[option] * sqrt(dt);
    double up = exp(jump), down = 1.0 / up, growth = exp(rate * dt);
    double p = (growth - down) / (up - down);
    double weight_up = p / growth, weight_down = (1.0 - p) / growth;

    double k = strike[option], s = spot[option] * exp(jump * (2 * node - steps));
    value[node] = fmax(k - s, 0.0);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int step = steps; step > 0; step--) {
        double held = 0.0;
        if (node < step)
            held = weight_up * value[node + 1] + weight_down * value[node];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (node < step) {
            s *= up;
            value[node] = fmax(held, k - s);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (node == 0)
        prices[option] = value[0];
}
