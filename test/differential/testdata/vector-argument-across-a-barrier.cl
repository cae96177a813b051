// launch: {"Seed":1002307,"Global":[100],"Local":[100],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"long","PerItem":1},{"Name":"in1","Kind":"buffer","Scalar":"long","PerItem":4,"Fixed":32},{"Name":"in2","Kind":"buffer","Scalar":"int","PerItem":4,"Fixed":32},{"Name":"out3","Kind":"buffer","Scalar":"long","PerItem":2},{"Name":"solo4","Kind":"buffer","Scalar":"long","Fixed":2}]}
#pragma OPENCL FP_CONTRACT OFF
__attribute__((noinline)) int f8(int a9, long8 a10, long8 a11) {
  uint h = 0;
  return (0) ^ (0);
}
__attribute__((reqd_work_group_size(100, 1, 1)))
kernel void fuzz(int n, global uint *restrict result, global uint *restrict own, global uint *tickets, global const int *restrict order, global const long *restrict edge, global const long *restrict in1, global const int *in2, global long *restrict out3, global long *restrict solo4) {
  const int gid = (get_global_id(0) - get_global_offset(0));
  uint h = 0;
  long8 v15 = ((long8)(((long)in2[9])));
  switch ((0u) % 7) {
    case 0: {
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      {
        v15.s6 = ((long)f8((0), v15, ((long8)(long)0)));
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
  }
  result[gid] = h;
}
