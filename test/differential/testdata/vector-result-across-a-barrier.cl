// launch: {"Seed":1056037,"Global":[1,1],"Local":[1,1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg1","Kind":"value","Scalar":"uint","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"twin","Kind":"alias","Scalar":"uint"},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"int","PerItem":1},{"Name":"in2","Kind":"buffer","Scalar":"int","PerItem":16,"Fixed":128},{"Name":"out3","Kind":"buffer","Scalar":"int","PerItem":1},{"Name":"count4","Kind":"buffer","Scalar":"int","Fixed":4},{"Name":"tile7","Kind":"local","Scalar":"int","Fixed":34}]}
#pragma OPENCL FP_CONTRACT OFF
__attribute__((noinline)) int3 f9(int3 a10, int a11, int3 a12) {
  uint h = 0;
  return ((int3)(int)0) ^ ((int3)(int)0);
}
kernel void fuzz(int n, uint arg1, global uint *result, global uint *own, global uint *twin, global uint *tickets, global const int *order, global const int *edge, global const int3 *in2, global int *restrict out3, global int *count4, local int *tile7_memory) {
  const ulong gid = (get_global_id(1) * get_global_size(0) + get_global_id(0));
  uint h = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  {
    int3 v23 = f9(((int3)(int)0), (0), ((int3)(int)0));
    barrier(CLK_LOCAL_MEM_FENCE);
    h = h * 33 + v23.s0;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  result[gid] = h;
}
