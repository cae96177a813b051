KERNEL(in_a_branch) {
    if (L < 16)
        barrier(CLK_LOCAL_MEM_FENCE); // want divergent barrier: work-item (15) reaches it
    out[I] = 1;
}
KERNEL(after_a_return) {
    if (I >= 60)
        return;
    tile[L] = I;
    barrier(CLK_LOCAL_MEM_FENCE); // want divergent barrier: work-item (59) reaches it
    out[I] = tile[31 - L];
    barrier(CLK_LOCAL_MEM_FENCE);
}
KERNEL(first_is_missing) {
    if (L != 0)
        barrier(CLK_GLOBAL_MEM_FENCE); // want work-item (31) reaches it
}
KERNEL(ragged_loop) {
    for (int k = L; k < 70; k += 32)
        barrier(CLK_LOCAL_MEM_FENCE); // want work-item (5) reaches it
}
KERNEL(one_in_each_arm) {
    if (L < 8)
        barrier(CLK_LOCAL_MEM_FENCE); // want work-item (7) reaches it
    else
        barrier(CLK_LOCAL_MEM_FENCE); // want work-item (31) reaches it
}
KERNEL(collective) {
    if (L < 16)
        out[I] = work_group_reduce_add(I); // want divergent barrier
}
KERNEL(decided_by_a_buffer) {
    if (in[I] < 40)
        barrier(CLK_LOCAL_MEM_FENCE); // want work-item (39) reaches it
}
KERNEL(decided_by_an_atomic) {
    if (atomic_inc(out + get_group_id(0)) == 0)
        barrier(CLK_LOCAL_MEM_FENCE); // want divergent barrier
}
KERNEL(decided_by_an_earlier_branch) {
    int rounds = 2;
    if (L == 7)
        rounds = 1, out[I] = 1;
    for (int k = 0; k < rounds; k++)
        barrier(CLK_LOCAL_MEM_FENCE); // want work-item (6) reaches it
}
KERNEL(decided_by_an_array) {
    int own[8] = {0};
    own[L % 8] = 1;
    if (own[n % 8] == 0)
        barrier(CLK_LOCAL_MEM_FENCE); // want work-item (7) reaches it
}
KERNEL(before_a_break) {
    for (int k = 0; k < n; k++) {
        barrier(CLK_LOCAL_MEM_FENCE); // want work-item (8) reaches it
        if (k == 3 && L == 9)
            break;
    }
}
KERNEL(after_a_continue) {
    for (int k = 0; k < n; k++) {
        if (k == n - 1 && L == 9)
            continue;
        barrier(CLK_LOCAL_MEM_FENCE); // want work-item (8) reaches it
    }
}
KERNEL(in_one_sub_group) {
    if (get_sub_group_id() == 0)
        barrier(CLK_LOCAL_MEM_FENCE); // want divergent barrier
}
