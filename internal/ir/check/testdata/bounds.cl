constant int table[4] = {1, 2, 3, 4};
typedef struct { int a, b; } Pair;

KERNEL(one_past) {
    out[I + 1] = 1; // want out of bounds: write of 4 bytes at index 64 (byte 256) of argument 'out', which has 64 elements (256 bytes), by work-item (63)
}
KERNEL(one_before) {
    out[I] = in[I - 1]; // want out of bounds: read of 4 bytes at index -1 (byte -4) of argument 'in', which has 64 elements (256 bytes), by work-item (0)
}
KERNEL(many) {
    out[2 * I] = 1; // want index 64 (byte 256) of argument 'out', which has 64 elements (256 bytes), by work-item (32) and 31 more
}
KERNEL(unsigned_wrap) {
    out[I] = in[(uint)I - 1]; // want index 4294967295 (byte 17179869180) of argument 'in'
}
KERNEL(wraps_in_32_bits) {
    out[I + (n << 24)] = 1; // want index 1073741824 (byte 4294967296) of argument 'out'
}
KERNEL(uniform_index) {
    out[I] = in[n]; // want index 64 (byte 256) of argument 'in'
}
KERNEL(unused_value) {
    int x = in[I + n]; // want out of bounds: read
}
KERNEL(indirect) {
    out[in[I] * in[I]] = 1; // want by work-item (8) and 55 more
}
KERNEL(loop_limit) {
    int sum = 0;
    for (int k = 0; k <= n; k++)
        sum += in[k]; // want index 64 (byte 256) of argument 'in'
    out[I] = sum;
}
KERNEL(endless_search) {
    global const int *p = in + I;
    while (*p >= 0) // want index 64 (byte 256) of argument 'in'
        p++;
    out[I] = p - in;
}
KERNEL(chosen_buffer) {
    global const int *p = I % 2 ? in + 1 : out;
    out[I] = p[I]; // want index 64 (byte 256) of argument 'in'
}
KERNEL(vector_tail) {
    out[I] = vload4(0, in + I).x; // want read of 16 bytes at index 61 (byte 244) of argument 'in'
}
KERNEL(vector_store) {
    vstore2((int2)(1), I, out); // want write of 8 bytes at index 64
}
KERNEL(atomic_past) {
    atomic_inc(out + I + 1); // want out of bounds: write of 4 bytes at index 64
}
KERNEL(struct_field) {
    ((global Pair *)out)[I].b = 1; // want index 65 (byte 260) of argument 'out'
}
KERNEL(two_mistakes) {
    if (I % 2)
        out[I + 1] = 1; // want index 64
    else
        out[I - 1] = 1; // want index -1
}
int helper(global const int *p, int i) {
    return p[i]; // want(in_a_helper) index 64 (byte 256) of argument 'in'
}
KERNEL(in_a_helper) { out[I] = helper(in, I + 1); }
KERNEL(constant_table) {
    out[I] = table[I % 5]; // want index 4 (byte 16) of variable 'table', which has 4 elements
}
KERNEL(local_argument) {
    tile[L + 1] = 1; // want index 32 (byte 128) of argument 'tile', which has 32 elements (128 bytes), by work-item (31) and 1 more
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[L];
}
KERNEL(local_rows) {
    local int grid[4][8];
    grid[L / 8][L % 8] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = grid[L / 8 + 1][L % 8]; // want index 32 (byte 128) of local variable 'grid'
}
KERNEL(swapped_locals) {
    local int first[32], second[31];
    local int *a = first, *b = second;
    for (int k = 0; k < n; k++) {
        a[L] = k; // want index 31 (byte 124) of local variable 'second'
        local int *c = a;
        a = b, b = c;
    }
}
KERNEL(copy_too_long) {
    event_t e = async_work_group_copy(tile, in, 33, 0); // want write of 4 bytes at index 32 (byte 128) of argument 'tile'
    wait_group_events(1, &e);
}
KERNEL(private_array) {
    int a[4] = {I, I, I, I};
    out[I] = a[I % 5]; // want index 4 (byte 16) of private variable 'a'
}
KERNEL(private_unrolled) {
    int a[4];
    for (int k = 0; k <= 4; k++)
        a[k] = k; // want write of 4 bytes at index 4 (byte 16) of private variable 'a'
    out[I] = a[0];
}
KERNEL(private_scalar) {
    int x = I, *p = &x;
    p[1] = 2; // want index 1 (byte 4) of private variable 'x', which has 1 element
    out[I] = x;
}
KERNEL(null_pointer) {
    global int *p = I == 5 ? 0 : out;
    p[I] = 1; // want null pointer: write of 4 bytes, by work-item (5)
}
KERNEL(from_an_integer) {
    *(global int *)(ulong)(4096 + 4 * I) = 1; // want invalid pointer: write of 4 bytes at address 0x1000
}
KERNEL(from_memory) {
    global const int *rows[2] = {in, in + 32};
    out[I] = rows[I % 2][I << 20]; // want out of bounds: read of 4 bytes
}

KERNEL(misaligned_global) {
    out[I] = *(global const int *)((global const char *)in + I); // want misaligned: read of 4 bytes, which needs an alignment of 4, at index 0 (byte 1) of argument 'in'
}
KERNEL(misaligned_vector) {
    *(global int4 *)(out + I / 2) = 1; // want alignment of 16, at index 1 (byte 4) of argument 'out'
}
KERNEL(misaligned_local) {
    *(local long *)(tile + L / 2) = 1; // want misaligned: write of 8 bytes
}
KERNEL(misaligned_private) {
    char bytes[8] = {I};
    out[I] = *(int *)(bytes + 2); // want (byte 2) of private variable 'bytes'
}
KERNEL(misaligned_constant) {
    out[I] = *(constant short *)((constant char *)table + I % 2); // want misaligned: read of 2 bytes
}
KERNEL(misaligned_atomic) {
    atomic_inc((global int *)((global char *)out + 2)); // want misaligned: write
}

KERNEL(read_only_store) {
    if (I == 9)
        ((global int *)in)[I] = 1; // want read-only memory: write of 4 bytes at index 9 (byte 36) of argument 'in'
}
KERNEL(read_only_atomic) {
    atomic_inc((global int *)in); // want read-only memory: write
}
KERNEL(read_only_builtin) {
    out[I] = fract(1.5f, (global float *)in + I); // want read-only memory: write
}

KERNEL(only_the_first_mistake) {
    int divisor = in[I + 1]; // want index 64 (byte 256) of argument 'in'
    out[divisor - 1] = 1;
}
KERNEL(counted_once_in_a_loop) {
    for (int k = 0; k < n; k++)
        out[I] += in[I + k]; // want and 62 more
}
KERNEL(stray_of_a_shadow) {
    tile[L] = I;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[in[I]]; // want out of bounds: read of 4 bytes at index 32 (byte 128) of argument 'tile', which has 32 elements (128 bytes), by work-item (32) and 31 more
}
