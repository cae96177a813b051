// launch: {"Seed":1,"Global":[12,2],"Local":[8,1],"Args":[{"Name":"flag","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":1}]}
kernel void fuzz(global uint *flag, global uint *out) {
  size_t i = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  if (get_local_id(0) != 0) return;
  if (i > 0) while (atomic_or(flag + i - 1, 0) != 12345) {}
  atomic_xchg(flag + i, 12345);
}
