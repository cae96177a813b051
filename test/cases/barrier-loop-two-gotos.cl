/*!
[config]
name: barrier-loop-two-gotos
clc_version_min: 11

[test]
name: two ways back
kernel_name: relay
dimensions: 1
global_size: 32 0 0
local_size: 32 0 0
arg_out: 0 buffer uint[32] 7819 8895 7563 8895 8379 10607 10043 11119 9739 11135 10443 13311 13435 13167 11323 \
    9391 10955 10495 9163 3423 5051 5103 4539 4079 5771 6015 7371 6719 7099 5807 6779 8271
arg_in: 1 int 5
!*/

// A loop with barriers is closed by two backward gotos. Each hands a different value to the
// next trip, and both values are alive across a barrier.

kernel void relay(global uint *out, int rounds)
{
    local uint ring[32];
    uint me = get_local_id(0), x = me * 7 + 1, a, b;
    int r = 0;
again:
    ring[me] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    a = ring[(me + 1) % 32] * 3 + me;
    b = (ring[(me + 5) % 32] ^ 0x55) + 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    r++;
    if (r % 3 == 1) {
        x = a;
        goto again;
    }
    if (r < rounds) {
        x = b;
        goto again;
    }
    out[get_global_id(0)] = a + 2 * b;
}
