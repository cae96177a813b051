// launch: {"Seed":1,"Global":[7],"Local":[1],"Offset":[5],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"in","Kind":"buffer","Scalar":"uint","PerItem":1,"Fixed":256},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":1}]}
kernel void fuzz(int n, global const uint *in, global uint *out) {
  local uint box[256];
  uint group = get_group_id(0), key[32], x = get_global_id(0) + get_local_id(0) + get_local_size(0);
  if (group >= n - 2) return;
  for (int j = 0; j < 256; j++) box[j] = key[j % 32] = in[group + j];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < 40 * n; j++) box[j & 255] = x = box[x & 255] + key[x >> 8 & 31] ^ x >> 3;
  out[group] = x;
}
