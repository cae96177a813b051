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
