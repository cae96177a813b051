// Built-in functions that take pointers. A stray in one has the line of the call.

KERNEL(atomics) { // sum 63
    global int *p = out + I + LAST;
    atomic_add(p, 1); // want write out[64]
    atomic_sub(p, -1); // want write out[64]
    atomic_xchg(p, 1); // want write out[64]
    atomic_inc(p); // want write out[64]
    atomic_dec(p); // want write out[64]
    atomic_cmpxchg(p, 0, 1); // want write out[64]
    atomic_min(p, 1); // want write out[64]
    atomic_max(p, 1); // want write out[64]
    atomic_and(p, 1); // want write out[64]
    atomic_or(p, 1); // want write out[64]
    atomic_xor(p, 1); // want write out[64]
    atomic_xchg((global float *)p, as_float(1)); // want write out[64]
}

KERNEL(atomics_of_c11) { // sum 63
    global atomic_int *p = (global atomic_int *)out + I + LAST;
    int expected = 0;
    atomic_init(p, 0); // want write out[64]
    atomic_store(p, 0); // want write out[64]
    expected = atomic_load(p); // want read out[64]
    atomic_compare_exchange_strong(p, &expected, 2); // want write out[64]
    atomic_fetch_max(p, 3); // want write out[64]
    atomic_flag_test_and_set((global atomic_flag *)p); // want write out[64]
    atomic_flag_clear((global atomic_flag *)p); // want write out[64]
    __sync_fetch_and_add((global int *)p, 1); // want write out[64]
}

KERNEL(atomic_expected_value) { // sum 64
    int expected[1] = {0};
    atomic_compare_exchange_strong((global atomic_int *)out + I, expected + LAST, 1); // want read expected[1]
}

KERNEL(atomic_gives_zero) { // sum 1953
    out[I] = atomic_load((global atomic_int *)in + I + LAST); // want read in[64]
}

KERNEL(atomic_of_64_bits) { // sum 62
    atom_add((global long *)out + I / 2 + (I / 2 == 31) * over, 1); // want write out[64]
}

KERNEL(atomic_on_one_counter) { // sum 0
    atomic_inc(out + 63 + over); // want write out[64]
}

KERNEL(atomic_on_a_byte) { // sum 63
    __atomic_fetch_add((global char *)(out + I + LAST), 1, __ATOMIC_RELAXED); // want read out[64] // want write out[64]
}

KERNEL(vector_loads) { // sum 0
    if (I > 0)
        return;
    int sum = vload2(0, in + 62 + over).x; // want read in[63]
    sum += vload3(0, in + 61 + 3 * over).z; // want read in[64]
    sum += vload4(15 + over, in).x; // want read in[64]
    sum += vload8(7 + over, in).s0; // want read in[64]
    sum += vload16(-over, in).s0; // want read in[-16]
    out[0] = sum;
}

KERNEL(vector_stores) { // sum 0
    if (I > 0)
        return;
    vstore2((int2)1, 0, out + 62 + over); // want write out[63]
    vstore3((int3)1, 0, out + 61 + 3 * over); // want write out[64]
    vstore4((int4)1, 15 + over, out); // want write out[64]
    vstore8((int8)1, 7 + over, out); // want write out[64]
    vstore16((int16)1, -over, out); // want write out[-16]
}

KERNEL(halves) { // sum 0
    if (I > 0)
        return;
    global const half *from = (global const half *)in;
    global half *to = (global half *)out;
    float x = vload_half(127 + over, from); // want read in[64]
    x += vload_half3(0, from + 125 + 3 * over).x; // want read in[64]
    x += vloada_half3(31 + over, from).x; // want read in[64]
    x += vload_half16(7 + over, from).s0; // want read in[64]
    vstore_half(x + 1, 127 + over, to); // want write out[64]
    vstore_half3_rtz((float3)1, 0, to + 125 + 3 * over); // want write out[64]
    vstorea_half3((float3)1, 31 + over, to); // want write out[64]
    vstore_half8_rtp((float8)1, 15 + over, to); // want write out[64]
}

KERNEL(second_results) { // sum 63
    global float *p = (global float *)out + I + LAST;
    float x = in[I], own[1], sum = 0;
    sum += sincos(x, p); // want write out[64]
    sum += modf(x, p); // want write out[64]
    sum += fract(x, own + LAST); // want write own[1]
    sum += lgamma_r(x, out + I + LAST); // want write out[64]
    sum += remquo(x, 3.0f, out + I + LAST); // want write out[64]
    sum += frexp(1 + in[0] * 1.0f, out + I + LAST); // want write out[64]
    if (sum == 0.5f)
        out[I] = own[0];
}

KERNEL(second_result_of_a_vector) { // sum 60
    if (I < 16)
        frexp((float4)(in[1]), (global int4 *)out + I + (I == 15) * over); // want write out[64]
}

KERNEL(overflow_result) { // sum 63
    __builtin_add_overflow(in[0], 1, out + I + LAST); // want write out[64]
}

KERNEL(memory_functions) { // sum 2016
    if (I > 0)
        return;
    __builtin_memset(out, 1, 4 * in[63] + 4 + over); // want write out[64]
    __builtin_memmove(out + over, out, 4 * in[63] + 4); // want write out[64]
    __builtin_memcpy(out, in, 4 * in[63] + 4 + over); // want read in[64] // want write out[64]
}

KERNEL(memory_functions_of_fixed_size) { // sum 63
    int own[2];
    __builtin_memset(own + LAST, 0, 8); // want write own[8]
    __builtin_memcpy(own, in + 1 + 63 * LAST, 4); // want read in[64]
    out[I] = own[0];
}

KERNEL(prefetch_is_no_access) { // sum 0
    prefetch(in + 1000 * over, 1000000 * over + 1);
    __builtin_prefetch(in - 1000 * over);
}

KERNEL(strings) { // sum 0
    char text[3] = {'a', 'b', over};
    global char *bytes = (global char *)out;
    if (I > 0)
        return;
    printf("%s", text); // want read text[3]
    printf("%.3s %.*s %p", text, 3, text, text + 100);
    printf(text); // want read text[3]
    printf("%s", bytes + 255 + over); // want read out[64]
    printf("%s", "literal" + 7 + over); // want read by out of bounds
}
