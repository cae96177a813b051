/*!
[config]
name: shared-conditions
clc_version_min: 11

[test]
name: a guard that is small as a graph and huge as a tree
kernel_name: gate
dimensions: 1
global_size: 8 0 0
arg_out: 0 buffer int[8] 1 4 7 10 13 0 0 0
arg_in: 0 buffer int[8] repeat 0
arg_in: 1 int 5
arg_in: 2 ulong 0x9e3779b97f4a7c15
arg_in: 3 int 60
!*/

// Each round uses both booleans of the last one twice. A compiler that follows every path never ends.

#define ROUND(k) { bool p = (a & (bits >> (k) & 1) != 0) | b, q = a & (b | (limit > (k))); a = p; b = q; }
#define ROUNDS(k) ROUND(k) ROUND(k + 1) ROUND(k + 2) ROUND(k + 3) ROUND(k + 4) ROUND(k + 5)

kernel void gate(global int *out, int n, ulong bits, int limit)
{
    bool a = n > 3, b = limit > 50;
    ROUNDS(0) ROUNDS(6) ROUNDS(12) ROUNDS(18) ROUNDS(24) ROUNDS(30) ROUNDS(36) ROUNDS(42)
    int i = get_global_id(0);
    if (i < n && a)
        out[i] = 3 * i + 1;
}
