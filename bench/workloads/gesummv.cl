/* y = alpha*A*x + beta*B*x with row-major matrices: one row per work-item, summed in
 * global memory, as in PolyBench.
 *
 * @kernel gesummv
 * @let    N 3200 gpu 16000
 * @global N
 * @local  64
 * @arg    in     float N*N uniform -1 1
 * @arg    in     float N*N uniform -1 1
 * @arg    in     float N uniform -1 1
 * @arg    inout  float N zeros
 * @arg    inout  float N zeros
 * @arg    scalar float 1.5
 * @arg    scalar float 1.2
 * @arg    scalar int N
 * @check  rel 1e-4 abs 2e-3
 */
typedef float DATA_TYPE;

__kernel void gesummv(__global DATA_TYPE *a, __global DATA_TYPE *b, __global DATA_TYPE *x,
                      __global DATA_TYPE *y, __global DATA_TYPE *tmp, DATA_TYPE alpha,
                      DATA_TYPE beta, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        for (int j = 0; j < n; j++) {
            tmp[i] += a[i * n + j] * x[j];
            y[i] += b[i * n + j] * x[j];
        }
        y[i] = alpha * tmp[i] + beta * y[i];
    }
}
