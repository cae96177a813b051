/*!
[config]
name: idle-row-sentinel
clc_version_min: 11

[test]
name: padded tile
kernel_name: compact
dimensions: 2
global_size: 16 4 0
local_size: 16 4 0
arg_out: 0 buffer int[64] 200 165 232 248 230 178 228 227 192 259 275 257 205 221 203 151 0 0 0 0 0 0 0 0 0 0 0 \
    0 0 0 0 0 110 83 124 148 138 94 118 125 98 139 163 153 109 133 123 79 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
arg_in: 1 buffer int[4] 2 2147483647 0 2147483647
arg_in: 2 buffer int[96] 3 8 13 1 6 11 16 4 9 14 2 7 12 0 5 10 15 3 8 13 1 6 11 16 4 9 14 2 7 12 0 5 10 15 3 8 \
    13 1 6 11 16 4 9 14 2 7 12 0 5 10 15 3 8 13 1 6 11 16 4 9 14 2 7 12 0 5 10 15 3 8 13 1 6 11 16 4 9 14 2 7 12 0 5 \
    10 15 3 8 13 1 6 11 16 4 9 14 2
arg_in: 3 int 6
!*/

// Each row of the group stores its sums to a row of a local tile, unless its target is INT_MAX,
// which means "none". The address that such a row would have is never used.

kernel void compact(global int *out, global const int *targets, global const int *weights, int n)
{
    local short tile[4][33];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = tile[y][x + 16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k < n; k++)
        sum += weights[k * 16 + x] * (y + k);
    int row = targets[y];
    if (row != INT_MAX)
        tile[row][2 * x] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * 16 + x] = tile[y][2 * x] + tile[y][2 * x + 1];
}
