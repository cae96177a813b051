/*!
[config]
name: assignment-rounds-a-product
clc_version_min: 10

[test]
name: split into halves
kernel_name: split
dimensions: 1
global_size: 2 0 0
arg_out: 0 buffer float[4] 16777216 -1 8388608 1
arg_in: 1 buffer float[2] 16777215 8388609

[test]
name: equal products cancel
kernel_name: cancel
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer float[2] 0 0
arg_in: 1 buffer float[4] 4097 4097 4097 4097
!*/

// FP_CONTRACT allows fusing within an expression. A product that is assigned or returned is
// rounded, which extended-precision arithmetic such as Veltkamp's splitting relies on.

kernel void split(global float2 *out, global const float *in)
{
    size_t i = get_global_id(0);
    float x = in[i];
    float scaled = 4097.0f * x;
    float high = scaled - (scaled - x);
    out[i] = (float2)(high, x - high);
}

float product(float a, float b) { return a * b; }

kernel void cancel(global float *out, global const float *in)
{
    float p = in[0] * in[1], q = in[2] * in[3];
    out[0] = p - q;
    out[1] = product(in[0], in[2]) - product(in[1], in[3]);
}
