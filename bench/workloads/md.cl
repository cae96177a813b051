/* Molecular dynamics: softened Lennard-Jones forces over neighbour lists, with a cut-off.
 * The force at the cut-off is far below the tolerance, so rounding there does not matter.
 *
 * @kernel md
 * @let    ATOMS 96K gpu 1M
 * @let    NEIGHBOURS 96
 * @global ATOMS
 * @local  128
 * @arg    out    float 4*ATOMS
 * @arg    in     float 4*ATOMS uniform 0 6
 * @arg    in     int ATOMS*NEIGHBOURS band 1 2000 ATOMS
 * @arg    scalar int NEIGHBOURS
 * @arg    scalar float 25
 * @arg    scalar float 1.5
 * @arg    scalar float 2
 * @arg    scalar int ATOMS
 * @check  rel 1e-4 abs 1e-3
 */
__kernel void md(__global float4 *force, __global const float4 *position,
                 __global const int *neighbours, int count, float cutoff2, float lj1, float lj2,
                 int atoms)
{
    int i = get_global_id(0);
    float4 own = position[i];
    float4 f = (float4)(0.0f);

    for (int n = 0; n < count; n++) {
        float4 other = position[neighbours[n * atoms + i]];
        float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff2) {
            float r2inv = 1.0f / (r2 + 0.8f);
            float r6inv = r2inv * r2inv * r2inv;
            float scale = r2inv * r6inv * (lj1 * r6inv - lj2);
            f.x += dx * scale;
            f.y += dy * scale;
            f.z += dz * scale;
        }
    }
    force[i] = f;
}
