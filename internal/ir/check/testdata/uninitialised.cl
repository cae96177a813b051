typedef struct { int a, b; } Pair;

KERNEL(scalar) {
    int x;
    out[I] = x; // want uninitialised memory: read of 4 bytes at index 0 (byte 0) of private variable 'x'
}
KERNEL(one_branch) {
    int x;
    if (I != 7)
        x = 1;
    out[I] = x; // want private variable 'x', which has 1 element (4 bytes), by work-item (7)
}
KERNEL(accumulator) {
    int sum;
    for (int k = 0; k < n; k++)
        sum += in[k]; // want private variable 'sum'
    out[I] = sum;
}
KERNEL(array) {
    int a[100];
    for (int k = 0; k < 63; k++)
        a[k] = k;
    out[I] = a[I]; // want index 63 (byte 252) of private variable 'a'
}
KERNEL(component) {
    int4 v;
    v.xy = I;
    out[I] = v.x;
    out[I] += v.z; // want private variable 'v'
}
KERNEL(copied_field) {
    Pair p, q;
    p.a = I;
    q = p;
    out[I] = q.a;
    out[I] += q.b; // want (byte 4) of private variable 'q'
}
KERNEL(some_bytes) {
    union { int i; char c[4]; } u;
    u.c[0] = I;
    out[I] = u.i; // want private variable 'u'
}
KERNEL(pointer) {
    global int *p;
    if (I > 0)
        p = out;
    p[I] = 1; // want private variable 'p'
}
KERNEL(half_a_tile) {
    if (L < 16)
        tile[L] = I;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[L]; // want index 16 (byte 64) of argument 'tile'
}
KERNEL(left_by_another_group) {
    local int x;
    if (I == 0)
        x = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = x; // want local variable 'x', which has 1 element (4 bytes), by work-item (32) and 31 more
}
KERNEL(counters) {
    local int bins[4];
    atomic_inc(bins + L % 4); // want uninitialised memory: read of 4 bytes at index 0 (byte 0) of local variable 'bins'
}
