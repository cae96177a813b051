/* A sweep over the parameters of an oscillating reaction (the Brusselator), by Runge-Kutta 3(2) steps of adaptive size.
 * Rounding may accept a step on one device and reject it on another, so results agree only to the solver's accuracy.
 *
 * @kernel integrate
 * @let    N 2K gpu 1M
 * @global N
 * @local  64
 * @arg    in     double N uniform 0.8 1.2
 * @arg    in     double N uniform 1 3.5
 * @arg    scalar double 10
 * @arg    scalar double 1e-6
 * @arg    inout  double 2*N uniform 0.5 3
 * @check  abs 1e-4
 */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define MOST_STEPS 10000

double2 rates(double2 c, double a, double b)
{
    double conversion = c.x * c.x * c.y - b * c.x;
    return (double2)(a - c.x + conversion, -conversion);
}

__kernel void integrate(__global const double *feed_a, __global const double *feed_b, double end, double tolerance,
                        __global double2 *concentrations)
{
    size_t i = get_global_id(0);
    double a = feed_a[i], b = feed_b[i], t = 0.0, h = 0.01;
    double2 c = concentrations[i], k1 = rates(c, a, b);

    for (int steps = 0; t < end && steps < MOST_STEPS; steps++) {
        h = fmin(h, end - t);
        double2 k2 = rates(c + 0.5 * h * k1, a, b);
        double2 k3 = rates(c + 0.75 * h * k2, a, b);
        double2 next = c + h / 9.0 * (2.0 * k1 + 3.0 * k2 + 4.0 * k3);
        double2 k4 = rates(next, a, b);

        double2 estimate = h / 72.0 * (-5.0 * k1 + 6.0 * k2 + 8.0 * k3 - 9.0 * k4);
        double2 relative = fabs(estimate) / (tolerance * (1.0 + fmax(fabs(c), fabs(next))));
        double error = fmax(fmax(relative.x, relative.y), 1e-10);
        if (error <= 1.0) {
            t += h;
            c = next;
            k1 = k4;
        }
        h *= clamp(0.9 * pow(error, -1.0 / 3.0), 0.2, 5.0);
    }
    concentrations[i] = c;
}
