// Indices that are very large, or that a careless proof would take to be in range.

KERNEL(wraps_at_4_gib) { // sum 63
    out[I + ((long)LAST << 30)] = 1; // want write out[1073741887]
}

KERNEL(wraps_at_32_bits) { // sum 63
    out[I + ((long)LAST << 32)] = 1; // want write out[4294967359]
}

KERNEL(far_below) { // sum 63
    out[I - ((long)LAST << 60)] = 1; // want write out[-1152921504606846913]
}

KERNEL(least_int) { // sum 63
    out[LAST ? INT_MIN : I] = 1; // want write out[-2147483648]
}

KERNEL(private_wraps_at_4_gib) { // sum 63
    int a[2] = {1, 1};
    out[I] = a[in[1] + ((long)LAST << 30)]; // want read a[1073741825]
}

KERNEL(magnitude_of_the_least_int) { // sum 63
    int k = LAST ? INT_MIN : I;
    out[min((int)abs(k), 63)] = 1; // want write out[-2147483648]
}

KERNEL(negative_remainder) { // sum 63
    out[(in[I] - 64 * LAST) % 64] = 1; // want write out[-1]
}

KERNEL(guard_overflows) { // sum 63
    int k = LAST ? INT_MAX : I;
    if (k >= 0 && k + 1 <= 64)
        out[k] = 1; // want write out[2147483647]
}

KERNEL(guard_is_narrower) { // sum 63
    int k = in[I] + 256 * LAST;
    if ((uchar)k < 64)
        out[k] = 1; // want write out[319]
}

KERNEL(guard_on_the_pointer) { // sum 63
    global int *p = out + (uint)(in[I] - 64 * LAST);
    if (p < out + 64)
        *p = 1;
}

KERNEL(guard_on_a_private_pointer) { // sum 63
    int a[4] = {1, 1, 1, 1};
    int *p = a + (uint)(in[0] - LAST);
    if (p < a + 4)
        out[I] = *p;
}

KERNEL(broken_promise) { // sum 63
    int k = I + LAST;
    __builtin_assume(k < 64);
    if (k >= 64)
        __builtin_unreachable();
    out[k] = 1; // want write out[64]
}

KERNEL(from_a_float) { // sum 63
    out[(int)(in[I] + 1e9f * LAST)] = 1; // want write out[1000000064]
}

KERNEL(loop_steps_over_its_end) { // sum 32
    if (I == 0)
        for (int k = 0, trips = 0; k != 64 - over && trips < 33; k += 2, trips++)
            out[k] = 1; // want write out[64]
}

KERNEL(counter_wraps) { // sum 2
    if (I == 0)
        for (uchar k = 2 - over, trips = 0; k >= 0 && trips < 3; k--, trips++)
            out[k] = 1; // want write out[255]
}

KERNEL(shift_count_wraps) { // sum 63
    out[(I + LAST) >> (32 * in[1])] = 1; // want write out[64]
}
