// launch: {"Seed":237,"Global":[28],"Local":[7],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in1","Kind":"buffer","Scalar":"float","PerItem":4,"Fixed":32},{"Name":"out2","Kind":"buffer","Scalar":"float","PerItem":3},{"Name":"count3","Kind":"buffer","Scalar":"uint","Fixed":4}]}
#pragma OPENCL FP_CONTRACT OFF
kernel void fuzz(int n, global uint *result, global uint *restrict own, global uint *restrict tickets, global const int *order, global const float *edge, global const float *restrict in1, global float *out2, global uint *count3) {
  const uint gid = (int)get_global_id(0);
  const ulong lid = get_local_id(0);
  uint h = 0;
  if ((lid == 5) && (1)) {
    result[gid] = h;
    return;
  }
  float v20 = in1[(int)gid / 16 * 3];
  {
    own[gid] = convert_uint_sat(v20);
  }
  result[gid] = h;
}
