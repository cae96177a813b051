/*!
[config]
name: recursion-with-structs-and-narrow-results
clc_version_min: 11

[test]
name: loops after inlining
kernel_name: recur
dimensions: 1
global_size: 2 0 0
arg_out: 0 buffer int[16] 1 28 176 1 13 21 7 21  4 820 0 4 102334155 165580141 40 780
arg_in: 1 buffer int[2] 7 40
!*/

// Tail calls that only show as such once results are narrowed, structs copied or helpers inlined.

typedef struct { char tag; int a, b; } Pair;

uchar gcd(uchar a, uchar b) { return b ? gcd(b, a % b) : a; }
short triangle(short n) { return n ? n + triangle(n - 1) : 0; }
uchar factorial(uchar n) { return n ? n * factorial(n - 1) : 1; }

void divide(int a, int b, int *quotient, int *rest) { *quotient = a / b; *rest = a % b; }
int euclid(int a, int b)
{
    if (!b) return a;
    int quotient, rest;
    divide(a, b, &quotient, &rest);
    return euclid(b, rest);
}

// The second member is computed from the first after the new first is stored.
Pair fibonacci(Pair p, int n) { return n ? fibonacci((Pair){0, p.b, p.a + p.b}, n - 1) : p; }

// A trip reads the variable of the one before while it fills its own.
int choose2(const int *last, int n)
{
    int next[2];
    next[0] = last[0] + 1;
    next[1] = last[1] + last[0];
    return n > 1 ? choose2(next, n - 1) : next[1];
}

int slowly(int n) { return n < 2 ? n : slowly(n - 1) + slowly(n - 2); }
int maybe(int n, bool slow) { return slow ? slowly(n) : n; }

kernel void recur(global int *out, global const int *in)
{
    int n = in[get_global_id(0)], start[2] = {0, 0};
    out += 8 * get_global_id(0);
    out[0] = gcd(12, n);
    out[1] = triangle(n);
    out[2] = factorial(n);
    out[3] = euclid(12, n);
    Pair p = fibonacci((Pair){0, 0, 1}, n);
    out[4] = p.a;
    out[5] = p.b;
    out[6] = maybe(n, false);
    out[7] = choose2(start, n);
}
