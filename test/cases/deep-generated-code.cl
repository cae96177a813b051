/*!
[config]
name: deep-generated-code
clc_version_min: 11

[test]
name: 300 nested calls, and 100 cases that fall through
kernel_name: run
dimensions: 1
global_size: 4 0 0
arg_out: 0 buffer int[8] 300 14950 333 11122 366 6205 399 199
!*/

// Code that is deep rather than large, as generators write it. long-else-if-chain.cl has a third form.

// M(a, b) for ten steps from a through b0, b1 and so on to b9.
#define TEN(M, a, b) \
    M(a, b##0) M(b##0, b##1) M(b##1, b##2) M(b##2, b##3) M(b##3, b##4) \
    M(b##4, b##5) M(b##5, b##6) M(b##6, b##7) M(b##7, b##8) M(b##8, b##9)
#define HUNDRED(M, a, b) \
    TEN(M, a, b##0) TEN(M, b##09, b##1) TEN(M, b##19, b##2) TEN(M, b##29, b##3) TEN(M, b##39, b##4) \
    TEN(M, b##49, b##5) TEN(M, b##59, b##6) TEN(M, b##69, b##7) TEN(M, b##79, b##8) TEN(M, b##89, b##9)

#define FUNCTION(a, b) int f##b(int x) { return f##a(x) + 1; }
int f99(int x) { return x; }
HUNDRED(FUNCTION, 99, 1)
HUNDRED(FUNCTION, 199, 2)
HUNDRED(FUNCTION, 299, 3)

#define CASE(a, b) case b: sum += b;

kernel void run(global int *out)
{
    int i = get_global_id(0), sum = 0;
    switch (100 + 33 * i) { HUNDRED(CASE, 99, 1) }
    out[2 * i] = f399(33 * i);
    out[2 * i + 1] = sum;
}
