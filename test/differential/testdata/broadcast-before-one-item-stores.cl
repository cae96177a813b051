// launch: {"Seed":1,"Global":[64],"Local":[32],"Args":[{"Name":"in","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":1}]}
kernel void fuzz(global uint *in, global uint *out) {
  uint x = sub_group_broadcast(in[get_global_id(0)], 1);
  if (get_local_id(0) == 0) out[get_global_id(0)] = x;
}
