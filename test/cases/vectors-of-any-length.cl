/*!
[config]
name: vectors-of-any-length
clc_version_min: 11

[test]
name: five components, padded to eight
kernel_name: five
dimensions: 1
global_size: 2 0 0
arg_in: 0 buffer int[16] 1 2 3 4 5 0 0 0 10 20 30 40 50 0 0 0
arg_out: 1 buffer int[12] 37 13 9 -1 7 12 37 103 81 0 22 102
arg_in: 2 int8 1 1 1 1 3 0 0 0

[test]
name: one component
kernel_name: one
dimensions: 1
global_size: 2 0 0
arg_in: 0 buffer float[2] 1 4
arg_out: 1 buffer int[8] 0 2 7 1065353216 -1 8 6 1082130432
!*/

// Clang's attributes make vectors of lengths that OpenCL C does not name.

typedef int int5 __attribute__((ext_vector_type(5)));
typedef short short10 __attribute__((ext_vector_type(10)));
typedef float float1 __attribute__((ext_vector_type(1)));
typedef int int1 __attribute__((vector_size(4)));

constant int5 primes = {2, 3, 5, 7, 11};

kernel void five(global const int5 *in, global int *out, int5 step)
{
    int i = get_global_id(0);
    int5 v = in[i] * 2 + step;
    out += 6 * i;
    out[0] = sizeof v + vec_step(v);
    out[1] = v.s4;
    out[2] = v.hi.x;
    out[3] = (v < 10)[i + 1];
    v[i + 3] = primes[i + 3];
    out[4] = v[i + 3] * (i + 1);
    out[5] = __builtin_astype(in[i] * 2 + 2, short10).s8;
}

kernel void one(global const float1 *in, global int *out)
{
    int i = get_global_id(0);
    float1 v = in[i], twice = {2};
    out += 4 * i;
    out[0] = (v > 2).x;
    out[1] = (v * twice)[0];
    out[2] = (v > 2 ? (float1)(6) : 7.0f).x;
    out[3] = ((int1)v)[0];
}
