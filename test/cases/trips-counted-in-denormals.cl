/*!
[config]
name: trips-counted-in-denormals
clc_version_min: 11
build_options: -cl-denorms-are-zero

[test]
name: the code after the loop runs
kernel_name: doublings
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer int[1] 1
!*/

// A device may flush the counter or not, but the compiler must count trips as the device will.

kernel void doublings(global int *out)
{
    int trips = 0;
    for (float x = 0x1p-130f; x < 0x1p-120f && trips < 50; x *= 2)
        trips++;
    *out = trips == 10 || trips == 50;
}
