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
KERNEL(gap_read_in_a_loop) {
    if (L != 20)
        tile[L] = I;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k < 32; k++)
        sum += tile[k]; // want index 20 (byte 80) of argument 'tile', which has 32 elements (128 bytes), by work-item (0) and 63 more
    out[I] = sum;
}
KERNEL(gap_in_one_group) {
    local char bytes[32];
    int sum = 0;
    for (int round = 0; round < n; round++) {
        if (I != 41)
            bytes[L] = round;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < round / 2; k++)
            sum += bytes[k]; // want index 9 (byte 9) of local variable 'bytes', which has 32 elements (32 bytes), by work-item (32) and 31 more
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[I] = sum;
}
KERNEL(filled_and_then_spoilt) {
    int nothing, sum = 0;
    tile[L] = I;
    for (int round = 0; round < n; round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[31 - L]; // want index 3 (byte 12) of argument 'tile'
        barrier(CLK_LOCAL_MEM_FENCE);
        if (round == 5 && L == 3)
            tile[L] = nothing;
    }
    out[I] = sum;
}
KERNEL(copied_in_unset) {
    int own, sum = 0;
    if (L != 3)
        own = 1;
    tile[L] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; k++)
        sum += tile[k]; // want index 3 (byte 12) of argument 'tile'
    out[I] = sum;
}
KERNEL(through_a_kept_pointer) {
    int set = I, unset, *both[2] = {&set, &unset};
    out[I] = *both[I % 2]; // want private variable 'unset', which has 1 element (4 bytes), by work-item (1) and 31 more
}
