// Kernels that need groups of 32.

KERNEL(local_variable) { // sum 63
    local int a[32], b[32], c[32];
    a[L] = b[L] = c[L] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    b[L + LAST] = 1; // want write b[32]
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = a[31 - L] + b[31 - L] + c[31 - L];
}

KERNEL(local_atomic) { // sum 63
    tile[L] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(tile + in[L] + LAST); // want write tile[32]
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[L];
}

KERNEL(strided_copy_in) { // sum 1922
    event_t done = async_work_group_strided_copy(tile, in + 1 + over, 32, 2, 0); // want read in[64]
    wait_group_events(1, &done);
    out[I] = tile[L] - (L < 31);
}

KERNEL(strided_copy_out) { // sum 31
    tile[L] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_group_id(0) == 0) {
        event_t done = async_work_group_strided_copy(out + 1 + over, tile, 32, 2, 0); // want write out[64]
        wait_group_events(1, &done);
    }
}

KERNEL(copy_of_vectors) { // sum 56
    tile[L] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t done = async_work_group_copy((global int4 *)out + 8 * get_group_id(0), (local int4 *)tile + over, 8, 0); // want read tile[32]
    wait_group_events(1, &done);
}

KERNEL(barrier_that_some_miss) { // sum 63
    if (I + LAST < 64) {
        if (over)
            barrier(CLK_LOCAL_MEM_FENCE);
        out[I + LAST] = 1;
    }
}

KERNEL(index_from_a_collective) { // sum 63
    int at = get_group_id(0) * 32 + work_group_scan_inclusive_add(1 + LAST) - 1;
    out[at] = 1; // want write out[64]
}

KERNEL(index_from_a_sub_group) { // sum 63
    int start = sub_group_broadcast(I, 0);
    out[start + get_sub_group_local_id() + LAST] = 1; // want write out[64]
}

KERNEL(one_element_for_each_sub_group) { // sum 64
    tile[get_sub_group_id()] = sub_group_reduce_max(1);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[get_sub_group_id()];
}

// Every work-item of a sub-group takes part in a reduction, even one whose read was a stray.
KERNEL(reduction_of_a_stray) { // sum 1953
    int sum = sub_group_reduce_add(in[I + LAST]); // want read in[64]
    out[I] = get_sub_group_local_id() == 0 ? sum : 0;
}
