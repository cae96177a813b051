// Races: each side has a comment.

KERNEL(one_element) {
    out[0] = I; // want write of 4 bytes at index 0 (byte 0) of argument 'out'
}
KERNEL(plain_increment) {
    out[I / 2] += 1; // want argument 'out'
}
KERNEL(in_place_stencil) {
    int left = I > 0 ? out[I - 1] : 0; // want argument 'out'
    out[I] = left + 1; // want argument 'out'
}
KERNEL(across_groups) {
    if (I == 3)
        out[9] = 1; // want work-item (3)
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (I == 40)
        out[0] = out[9]; // want work-item (40)
}
KERNEL(no_barrier_before_reading) {
    tile[L] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[L] = I; // want argument 'tile'
    out[I] = tile[31 - L]; // want argument 'tile'
}
KERNEL(no_barrier_before_reuse) {
    local int x;
    if (L == 0)
        x = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = x; // want local variable 'x'
    if (L == 31)
        x = 2; // want local variable 'x'
}
KERNEL(atomic_and_plain) {
    if (I == 7)
        out[0] = 0; // want work-item (7)
    atomic_inc(out); // want argument 'out'
}
KERNEL(overlapping_vectors) {
    if (I < 2)
        vstore4((int4)(I), 0, out + 3 * I); // want index 3 (byte 12)
}
KERNEL(cleared_without_a_barrier) {
    if (I == 0)
        out[0] = 0; // want work-item (0)
    atomic_inc(out); // want argument 'out'
}
KERNEL(read_without_a_barrier) {
    atomic_inc(out); // want argument 'out'
    if (I == 63)
        out[1] = out[0]; // want work-item (63)
}
KERNEL(only_a_global_fence) {
    tile[L] = I; // want argument 'tile'
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[I] = tile[31 - L]; // want argument 'tile'
}
KERNEL(only_a_local_fence) {
    out[I] = I; // want argument 'out'
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[L] = out[I ^ 1]; // want argument 'out'
}

KERNEL(neighbouring_bytes) { ((global char *)out)[I] = I; }
KERNEL(only_atomics) { atomic_add(out + I % 2, I); }
KERNEL(ordered_in_a_group) {
    out[I] = I;
    barrier(CLK_GLOBAL_MEM_FENCE);
    int x = out[I ^ 31];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[I] = x;
}
KERNEL(ordered_in_a_sub_group) {
    tile[L] = I;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[L ^ 1];
}
