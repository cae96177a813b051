/*!
[config]
name: guard-compares-two-ids
clc_version_min: 11
dimensions: 2
global_size: 8 3 0
local_size: 8 3 0

[test]
name: triangle
kernel_name: triangle
arg_in: 0 buffer int[24] repeat 0
arg_out: 0 buffer int[24] 0 0 0 0 0 0 0 0 1 0 0 0 0 0 0 0 1 1 0 0 0 0 0 0

[test]
name: diagonal after a barrier
kernel_name: diagonal
arg_in: 0 buffer int[24] repeat 0
arg_out: 0 buffer int[24] 23 0 0 0 0 0 0 0 0 14 0 0 0 0 0 0 0 0 5 0 0 0 0 0
!*/

// A test of one local id against another differs from row to row, so it is no bound for the whole group.

kernel void triangle(global int *out)
{
    int x = get_local_id(0), y = get_local_id(1);
    if (x < y)
        out[y * 8 + x] = 1;
}

kernel void diagonal(global int *out)
{
    local int places[24];
    int x = get_local_id(0), y = get_local_id(1);
    places[y * 8 + x] = y * 8 + x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x == y)
        out[y * 8 + x] = places[23 - (y * 8 + x)];
}
