/*!
[config]
name: tiny-double-to-half
clc_version_min: 12
require_device_extensions: cl_khr_fp64

[test]
name: directed
kernel_name: store
dimensions: 1
global_size: 4 0 0
arg_out: 0 buffer ushort[8] 0x0001 0x0000 0x8000 0x8001 0x0001 0x0000 0x8000 0x8001
arg_in: 1 buffer ulong[4] 0x1007800000000000 0x9007000000000000 0x3730000000000000 0xb730000000000000
!*/

// A double too small for any normal float still rounds away from zero, to the smallest half.

kernel void store(global half *out, global const double *in)
{
    size_t i = get_global_id(0);
    vstore_half_rtp(in[i], 2 * i, out);
    vstore_half_rtn(in[i], 2 * i + 1, out);
}
