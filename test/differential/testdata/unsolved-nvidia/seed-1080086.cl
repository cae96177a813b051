// launch: {"Seed":1080086,"Global":[7],"Local":[7],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg2","Kind":"value","Scalar":"short","Fixed":1},{"Name":"arg3","Kind":"value","Scalar":"short","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in5","Kind":"buffer","Scalar":"short","PerItem":12,"Fixed":96},{"Name":"out6","Kind":"buffer","Scalar":"int","PerItem":2}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
uint hash_float(float x) { return x != x ? 1 : as_uint(x); }
typedef struct { short f0; short f1; short f2; } T4;
__attribute__((reqd_work_group_size(7, 1, 1)))
kernel void fuzz(int n, short arg2, short arg3, global uint *restrict result, global uint *restrict claims, global uint *restrict own, global uint *tickets, global uint *restrict tally, global const float *restrict steps, global const int *restrict order, global const float *edge, global const T4 *restrict in5, global int *restrict out6) {
  const int gid = get_global_id(0);
  uint h = 0;
  short v7 = arg2;
  float v8 = ((float)v7);
  short v9 = ((short)fmin(fmax(v8, (-3.1744e+04f)), (3.1744e+04f)));
  v9 -= ((short)(rotate(v9, ((short)(((short)27264) >> ((short)4))))));
  float2 v16 = ((float2)(((float)n)));
  v16 -= (v16 / (float2)0);
  h = h * 33 + hash_float(v16.s1);
  h = h * 33 + v9;
  result[gid] = h;
}
