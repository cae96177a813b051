// launch: {"Seed":1076299,"Global":[4,8,4],"Local":[4,4,4],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg3","Kind":"value","Scalar":"uchar","Fixed":4},{"Name":"arg4","Kind":"value","Scalar":"long","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in5","Kind":"buffer","Scalar":"uint","PerItem":4,"Fixed":32},{"Name":"out7","Kind":"buffer","Scalar":"float","PerItem":16},{"Name":"out8","Kind":"buffer","Scalar":"float","PerItem":64},{"Name":"solo9","Kind":"buffer","Scalar":"uint","Fixed":2}]}
#pragma OPENCL FP_CONTRACT OFF
typedef struct { float f0; float f1; float f2; float f3; } T6;
kernel void fuzz(int n, uchar3 arg3, long arg4, global uint *result, global uint *restrict own, global uint *tickets, global uint *tally, global const float *steps, global const int *restrict order, global const float *edge, global const uint *in5, global T6 *out7, global float16 *restrict out8, global uint *solo9) {
  const int gid = (((int)get_global_id(2) * (int)get_global_size(1) + (int)get_global_id(1)) * (int)get_global_size(0) + (int)get_global_id(0));
  uint h = 0;
  switch (in5[n - 1] % 7) {
    case 2: {
      out8[gid * 4 + 0] = ((float16)(float)0e+00f);
      out8[gid * 4 + 1] = out8[gid * 4 + (3)];
      out8[gid * 4 + 2] = ((float16)(float)0e+00f);
      out8[gid * 4 + 3] = out8[gid * 4 + (0)];
    }
  }
  result[gid] = h;
}
