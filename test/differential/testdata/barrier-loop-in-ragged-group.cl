// launch: {"Seed":38,"Global":[33],"Local":[33],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"record","Kind":"value","Scalar":"uint","Fixed":4},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"int","PerItem":1},{"Name":"in7","Kind":"buffer","Scalar":"uint","PerItem":4,"Fixed":32},{"Name":"out8","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"count9","Kind":"buffer","Scalar":"uint","Fixed":4},{"Name":"tile10","Kind":"local","Scalar":"int","Fixed":33}]}
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar f0; short f1; int f2; long f3; } T6;
kernel void fuzz(int n, T6 record, global uint *restrict result, global uint *own, global uint *tickets, global const int *restrict order, global const int *restrict edge, global const uint *in7, global uint *out8, global uint *restrict count9, local int *tile10_memory) {
  const uint gid = (get_global_id(0) - get_global_offset(0));
  uint h = 0;
  #pragma unroll
  for (int i28 = 0; i28 < (int)(((1073741823u) + in7[n - 1]) % 16); ++i28) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    {
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  result[gid] = h;
}
