// launch: {"Seed":1,"Global":[301],"Local":[1],"Offset":[5],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"in","Kind":"buffer","Scalar":"uint","PerItem":1,"Fixed":256},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":1}]}
__attribute__((noinline)) void mix(local uint *p, uint x) { *p = *p * 3 + x; }
kernel void fuzz(int n, global const uint *in, global uint *out) {
  local uint first[4], second[4], count;
  uint group = get_group_id(0), x = in[group];
  local uint *chosen = x & 1 ? first : second;
  count = 0;
  for (int j = 0; j < 4; j++) first[j] = second[j] = in[group + j];
  for (int j = 0; j < x % 7; j++) {
    mix(chosen + j % 4, count++);
    barrier(CLK_LOCAL_MEM_FENCE);
    chosen[3] += first[j % 4];
  }
  atomic_add(&count, x);
  out[group] = first[3] + 5 * second[3] + first[0] + count + get_num_groups(0);
}
