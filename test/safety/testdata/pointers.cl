// Generic pointers, and pointers that pass through memory or integers.

__attribute__((noinline)) int get(const int *from, int at) {
    return from[at]; // want read tile[32]
}
KERNEL(generic_in_a_call) { // sum 2143
    int own[2] = {1, 1};
    tile[L] = 1;
    out[I] = get(in, I) + get(own, 1) + get(tile, LAST ? 32 : L);
}

KERNEL(generic_kept_in_memory) { // sum 127
    int own[2] = {2, 2};
    const int *from[2] = {in, own};
    out[I] = from[in[I] & 1][LAST ? 100 : 1] + (I & 1 ? 0 : 1) + (I == 63); // want read own[100]
}

KERNEL(generic_made_global) { // sum 63
    int *p = in[0] ? (int *)tile : (int *)out;
    to_global(p)[I + LAST] = 1; // want write out[64]
}

KERNEL(generic_of_another_space) { // sum 63
    int own = 0;
    int *p = LAST ? &own : (int *)out + I;
    *to_global(p) = 1; // want write by null pointer
}

KERNEL(swapped_each_trip) { // sum 63
    int a[2] = {1, 1}, b[3] = {0}, *from = a, *to = b;
    for (int k = 0; k < in[3]; k++) {
        to[1 + LAST] = from[1 + LAST]; // want read a[2] // want write a[2]
        int *was = from;
        from = to, to = was;
    }
    out[I] = b[1];
}

KERNEL(rounded_as_an_integer) { // sum 63
    *(global int *)(((ulong)(out + I + LAST) + 3) & ~3ul) = 1; // want write out[64]
}

KERNEL(alignment_of_another_pointer) { // sum 64
    volatile ulong address[1] = {(ulong)(out + I)};
    *(global int *)(address[in[0]] + ((ulong)in & 3)) = 1;
}

KERNEL(difference_of_two_buffers) { // sum 2016
    out[I] = *(global const int *)((ulong)(out + I) + ((ulong)in - (ulong)out));
}

KERNEL(hidden_by_xor) { // sum 63
    global int *p = (global int *)(((ulong)out ^ in[5]) ^ in[4] + 1);
    p[I + LAST] = 1; // want write out[64]
}

KERNEL(const_cast_away_in_memory) { // sum 63
    global int *to[2] = {out, (global int *)in};
    to[LAST][I] = 1; // want write in[63] in read-only memory
}

__attribute__((noinline)) global int *row_of(global int *m, int row) { return m + 8 * row; }
KERNEL(returned) { // sum 63
    row_of(out, in[I] / 8)[I % 8 + LAST] = 1; // want write out[64]
}

KERNEL(never_set_pointer) { // sum 63
    global int *p;
    if (!LAST)
        p = out;
    p[I] = 1; // want write by null pointer
}

// The second pointer is the greater, unless the first is at the very end of the address space.
__attribute__((noinline)) void unless_in_order(global int *p, global int *to) {
    if (!(p < p + 8))
        to[64] = 1; // want write out[64]
}
KERNEL(compared_at_the_end_of_memory) { // sum 0
    unless_in_order((global int *)(long)(in[4] - 8 * LAST), out);
}
