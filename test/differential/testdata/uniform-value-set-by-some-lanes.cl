// launch: {"Seed":1083308,"Global":[1,51],"Local":[1,17],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg5","Kind":"value","Scalar":"uint","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"int","PerItem":1},{"Name":"in6","Kind":"buffer","Scalar":"uint","PerItem":4,"Fixed":32},{"Name":"in7","Kind":"buffer","Scalar":"int","PerItem":16,"Fixed":128},{"Name":"out8","Kind":"buffer","Scalar":"uint","PerItem":4},{"Name":"out9","Kind":"buffer","Scalar":"uint","PerItem":2},{"Name":"count10","Kind":"buffer","Scalar":"uint","Fixed":4}]}
#pragma OPENCL FP_CONTRACT OFF
uint hash_float(float x) { return x != x ? 1 : as_uint(x); }
kernel void fuzz(int n, uint arg5, global uint *restrict result, global uint *own, global uint *restrict tickets, global const int *restrict order, global const int *restrict edge, global const uint *restrict in6, global const int3 *in7, global uint *restrict out8, global uint *restrict out9, global uint *restrict count10) {
  const long gid = (get_global_id(1) * get_global_size(0) + get_global_id(0));
  uint h = 0;
  float late19;
  bool has_late19 = false;
  switch (out8[gid * 4 + (0)] % 7) {
    case 5: {
      late19 = ((float)in7[n - 1].s0);
      has_late19 = true;
    }
  }
  h += work_group_scan_exclusive_min((0));
  if (has_late19) h = h * 33 + hash_float(late19);
  result[gid] = h;
}
