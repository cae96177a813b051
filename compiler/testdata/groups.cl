// The results of these do not depend on the size of a sub-group.

kernel void sub_groups(global uint *out, global const uint *in)
{
    size_t i = get_global_id(0);
    uint lane = get_sub_group_local_id(), size = get_sub_group_size(), full = get_max_sub_group_size();
    uint all = 0, earlier = 0;
    for (uint k = 0; k < size; k++) {
        all += in[i - lane + k];
        earlier += k < lane ? in[i - lane + k] : 0;
    }
    uint wrong = (sub_group_reduce_add(in[i]) ^ all) | (sub_group_scan_exclusive_add(in[i]) ^ earlier) |
                 (sub_group_broadcast(in[i], size - 1) ^ in[i - lane + size - 1]);
    uint left = get_local_size(0) - get_sub_group_id() * full;
    out[i] = wrong + (size - min(full, left)) + (get_num_sub_groups() - (get_local_size(0) + full - 1) / full) +
             get_sub_group_id() * full + lane;
}

kernel void work_groups(global uint *out, global const uint *in)
{
    size_t i = get_global_id(0);
    out[i] = work_group_scan_inclusive_add(in[i]) + work_group_reduce_max(in[i]) + work_group_broadcast(in[i], 5);
}
