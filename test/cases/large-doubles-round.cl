/*!
[config]
name: large-doubles-round
clc_version_min: 12
require_device_extensions: cl_khr_fp64

[test]
name: whole
kernel_name: whole
dimensions: 1
global_size: 2 0 0
arg_out: 0 buffer long[10] 20000000 20000000 20000001 20000001 20000000 -3000000001 -3000000002 -3000000001 -3000000002 -3000000002
arg_in: 1 buffer double[2] 20000000.5 -3000000001.5
!*/

// Past 2^24 a float has no fraction, but a double has. The results are doubled, so that one which is left would show.

kernel void whole(global long *out, global const double *in)
{
    double x = in[get_global_id(0)];
    double rounded[5] = {trunc(x), floor(x), ceil(x), round(x), rint(x)};
    for (int k = 0; k < 5; k++) {
        long twice = 2 * rounded[k];
        out[5 * get_global_id(0) + k] = twice % 2 == 0 ? twice / 2 : 0;
    }
}
