/*!
[config]
name: local-alignment
clc_version_min: 11

[test]
name: attribute
kernel_name: residues
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer uint[4] 0 0 0 6
!*/

// Local variables have the alignment that they ask for, also above 128 bytes.

kernel void residues(global uint *out)
{
    local uint a[4] __attribute__((aligned(256)));
    local uint b[4] __attribute__((aligned(1024)));
    local uint c[4] __attribute__((aligned(16384)));
    int me = get_local_id(0);
    a[me] = 1;
    b[me] = 2;
    c[me] = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) {
        out[0] = (size_t)a % 256;
        out[1] = (size_t)b % 1024;
        out[2] = (size_t)c % 16384;
        out[3] = a[1] + b[2] + c[3];
    }
}
