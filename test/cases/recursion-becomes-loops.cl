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
