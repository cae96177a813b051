/*!
[config]
name: recursion-becomes-loops
clc_version_min: 11

[test]
name: accumulators and cycles
kernel_name: recur
dimensions: 1
global_size: 2 0 0
arg_out: 0 buffer int[16] 1 1 0 0 0 1 7 0 120 0 15 31 32 0 -13 5
arg_in: 1 buffer int[6] 0 5 1 2 3 20

[test]
name: maxima and ignored results
kernel_name: others
dimensions: 1
global_size: 2 0 0
arg_out: 0 buffer int[8] -9 7 100 3  -2 7 109 720
arg_in: 1 buffer int[8] 0 5 -9 -4 -2 -8 -3 -5
!*/

// Recursion that an optimising compiler turns into loops: with a result that is only
// added to or multiplied, through a second function, and with no result at all.

int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); }
int odd(int n) { return n != 0 && even(n - 1); }
int triangle(int n) { if (n == 0) return 0; int rest = triangle(n - 1); return rest + n; }
int total(global const int *p, int n) { return n ? total(p + 1, n - 1) + *p : 0; }
int power(int n) { return n ? 2 * power(n - 1) : 1; }
bool has(global const int *p, int n, int x) { return n > 0 && (*p == x || has(p + 1, n - 1, x)); }
int countdown(int n) { return n ? countdown(n - 1) - 4 : 7; }
void count(int *to, int n) { if (n > 0) { ++*to; count(to, n - 1); } }

kernel void recur(global int *out, global const int *in)
{
    int n = in[get_global_id(0)], steps = 0;
    out += 8 * get_global_id(0);
    out[0] = factorial(n);
    out[1] = even(n);
    out[2] = triangle(n);
    out[3] = total(in + 1, n);
    out[4] = n ? power(n) : 0;
    out[5] = has(in + 2, 4, n + 1);
    out[6] = countdown(n);
    count(&steps, n);
    out[7] = steps;
}

int greatest(global const int *p, int n) { if (!n) return *p; int rest = greatest(p + 1, n - 1); return rest > *p ? rest : *p; }
int seven(int n) { if (n > 0) seven(n - 1); return 7; }
// The outermost call that ignores its callee decides.
int untilOdd(int n) { if (!n) return 100; if (n % 2 == 0) return n + untilOdd(n - 1); untilOdd(n - 1); return n + 98; }
uchar4 products(int n) { return n > 1 ? products(n - 1) * (uchar4)(1, 2, 3, n) : (uchar4)(1); }

kernel void others(global int *out, global const int *in)
{
    int n = in[get_global_id(0)];
    out += 4 * get_global_id(0);
    out[0] = greatest(in + 2, n);
    out[1] = seven(n);
    out[2] = untilOdd(n ? n + 1 : 0);
    out[3] = n ? 6 * products(n).w : products(2).z;
}
