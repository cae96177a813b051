// launch: {"Seed":1,"Global":[64],"Local":[1],"Args":[{"Name":"flag","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":1}]}
kernel void fuzz(global uint *flag, global uint *out) {
  size_t i = get_global_id(0);
  if (i > 0) while (atomic_or(flag + i - 1, 0) != 12345) {}
  atomic_xchg(flag + i, 12345);
}
