/*!
[config]
name: rarer-gnu-and-clang-forms
clc_version_min: 12

[test]
name: escapes, names and arrays from literals
kernel_name: constants
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer int[6] 27 1 12 7 0 5
arg_in: 1 int 1

[test]
name: built-ins and empty assembly
kernel_name: builtins
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer int[6] 0 9 4 1 0 3
arg_in: 1 int 3
!*/

// Forms from the manuals of GCC and clang that few kernels use.

__asm__("");

constant char *constant outside = __func__;
constant int padded[] = (constant int[3]){6, 7};
constant int counted[] = (constant int[]){4, 5};

kernel void constants(global int *out, int one)
{
    out[0] = '\E';
    out[1] = !outside[0];
    out[2] = sizeof padded;
    out[3] = padded[one];
    out[4] = padded[one + 1];
    out[5] = counted[one];
}

kernel void builtins(global int *out, int three)
{
    int *scratch = __builtin_alloca_with_align(16, 8 * 256);
    scratch[three] = 9;
    out[0] = (size_t)scratch % 256;
    out[1] = scratch[3];
    out[2] = __builtin_shufflevector((int2)(1, 2), (int2)(three, three + 1), 3)[0];
    out[3] = __builtin_isfpclass(-1.0f * three, __FPCLASS_NEGNORMAL);
    out[4] = __builtin_isfpclass(-1.0f * three, __FPCLASS_POSNORMAL | __FPCLASS_NEGINF);
    out[5] = 0;
    __asm__ goto("" : "+r"(three) : : : skipped);
    out[5] = three;
skipped:;
}
