/* Stream compaction: a work-group queues its live particles with a local atomic, then its first
 * work-items advance them. Each goes back to its own place, so the queue's order does not show.
 *
 * @kernel compact
 * @let    N 2M gpu 32M
 * @global N
 * @local  256
 * @arg    inout  float 8*N uniform -1 1
 * @arg    inout  uint 1 zeros
 * @arg    scalar float 0.4
 * @arg    scalar float 0.01
 * @check  abs 1e-5
 */
typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float life, drag;
} Particle;

__kernel void compact(__global Particle *particles, __global uint *alive, float threshold, float dt)
{
    __local uint queue[256];
    __local uint queued;
    uint lid = get_local_id(0), gid = get_global_id(0);

    if (lid == 0)
        queued = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (particles[gid].life > threshold)
        queue[atomic_inc(&queued)] = gid;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (lid == 0)
        atomic_add(alive, queued);

    if (lid < queued) {
        Particle p = particles[queue[lid]];
        float keep = 1.0f - dt * fabs(p.drag) * sqrt(p.vx * p.vx + p.vy * p.vy + p.vz * p.vz);
        p.vx *= keep;
        p.vy = p.vy * keep - 9.81f * dt;
        p.vz *= keep;
        p.x += p.vx * dt;
        p.y += p.vy * dt;
        p.z += p.vz * dt;
        p.life -= dt;
        particles[queue[lid]] = p;
    }
}
