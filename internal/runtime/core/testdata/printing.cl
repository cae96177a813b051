// The source of printing-v1.bin, which holds the forms of printf's formats and strings that version 1 could have.
constant char format[] = "%s=%v2d|";
constant char name[] = "pair";
constant char *constant names[] = {"zero", "one"};

inline float twice(float x) { return x * x + x; }

kernel void show(int n) {
    printf(format, name, (int2)(n, -n));
    printf(n ? "%s %5.2f|" : "%s %e|", names[n], twice(n + 0.5f));
    printf("%lx %c%%\n", (long)n << 40, 'a' + n);
}
