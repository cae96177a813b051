/*!
[config]
name: atomics-on-bytes-and-floats
clc_version_min: 11

[test]
name: neighbouring bytes wrap without a carry
kernel_name: count
dimensions: 1
global_size: 64 0 0
arg_in: 0 buffer uchar[8] 250 251 252 253 0 1 2 3
arg_out: 0 buffer uchar[8] 2 3 4 5 8 9 10 11
arg_in: 1 buffer short[2] 0 5
arg_out: 1 buffer short[2] -32 -27
arg_in: 2 buffer float[2] 0 -1
arg_out: 2 buffer float[2] 32 63
!*/

// GCC's atomic functions take types for which OpenCL C has none.

kernel void count(global uchar *bytes, global short *shorts, global float *floats)
{
    int i = get_global_id(0);
    __sync_fetch_and_add(&bytes[i % 8], 1);
    __atomic_fetch_sub(&shorts[i % 2], 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&floats[0], 0.5f, __ATOMIC_RELAXED);
    __atomic_fetch_max(&floats[1], i, __ATOMIC_RELAXED);
}
