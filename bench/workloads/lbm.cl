/* A lattice-Boltzmann step (D2Q9, one plane a direction): pull from the periodic neighbours,
 * then bounce back at obstacles and relax elsewhere.
 *
 * @kernel lbm
 * @let    NX 1600 gpu 6400
 * @let    NY 1000 gpu 4000
 * @global NX NY
 * @local  64 2
 * @arg    in     float 9*NX*NY uniform 0.05 0.15
 * @arg    out    float 9*NX*NY
 * @arg    in     int NX*NY range 0 100
 * @arg    scalar int NX
 * @arg    scalar int NY
 * @arg    scalar float 1.7
 * @check  abs 1e-5
 */
#define SPEEDS 9
#define OBSTACLE 0

__constant int cx[SPEEDS] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int cy[SPEEDS] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int opposite[SPEEDS] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float weight[SPEEDS] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                                   1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

__kernel void lbm(__global const float *restrict src, __global float *restrict dst,
                  __global const int *restrict material, int nx, int ny, float omega)
{
    int x = get_global_id(0), y = get_global_id(1);
    int cell = y * nx + x, plane = nx * ny;

    float f[SPEEDS];
    for (int k = 0; k < SPEEDS; k++) {
        int from_x = (x - cx[k] + nx) % nx, from_y = (y - cy[k] + ny) % ny;
        f[k] = src[k * plane + from_y * nx + from_x];
    }

    if (material[cell] == OBSTACLE) {
        for (int k = 0; k < SPEEDS; k++)
            dst[k * plane + cell] = f[opposite[k]];
        return;
    }

    float density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int k = 0; k < SPEEDS; k++) {
        density += f[k];
        ux += cx[k] * f[k];
        uy += cy[k] * f[k];
    }
    ux /= density;
    uy /= density;
    float speed2 = ux * ux + uy * uy;
    for (int k = 0; k < SPEEDS; k++) {
        float along = cx[k] * ux + cy[k] * uy;
        float equilibrium = weight[k] * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * speed2);
        dst[k * plane + cell] = f[k] + omega * (equilibrium - f[k]);
    }
}
