/* Many small linear systems in double precision, by Gaussian elimination with partial pivoting: one a work-item.
 * A few of the random matrices are nearly singular and magnify rounding, hence the tolerance.
 *
 * @kernel solve
 * @options -DN=9
 * @let    SYSTEMS 64K gpu 1M
 * @global SYSTEMS
 * @local  64
 * @arg    in     double SYSTEMS*9*9 uniform -1 1
 * @arg    inout  double SYSTEMS*9 uniform -1 1
 * @check  rel 1e-6 abs 1e-8
 */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void solve(__global const double *matrices, __global double *vectors)
{
    size_t system = get_global_id(0);
    double a[N][N + 1];
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++)
            a[i][j] = matrices[(system * N + i) * N + j];
        a[i][N] = vectors[system * N + i];
    }

    for (int k = 0; k < N - 1; k++) {
        int pivot = k;
        for (int i = k + 1; i < N; i++)
            if (fabs(a[i][k]) > fabs(a[pivot][k]))
                pivot = i;
        if (pivot != k) {
            for (int j = k; j <= N; j++) {
                double swap = a[k][j];
                a[k][j] = a[pivot][j];
                a[pivot][j] = swap;
            }
        }
        double inverse = 1.0 / a[k][k];
        for (int i = k + 1; i < N; i++) {
            double factor = a[i][k] * inverse;
            for (int j = k + 1; j <= N; j++)
                a[i][j] -= factor * a[k][j];
        }
    }

    for (int i = N - 1; i >= 0; i--) {
        double x = a[i][N];
        for (int j = i + 1; j < N; j++)
            x -= a[i][j] * a[j][N];
        vectors[system * N + i] = a[i][N] = x / a[i][i];
    }
}
