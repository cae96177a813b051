// launch: {"Seed":3066770,"Global":[2,1,6],"Local":[2,1,2],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg2","Kind":"value","Scalar":"ulong","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"ulong","PerItem":1},{"Name":"in3","Kind":"buffer","Scalar":"ulong","PerItem":4,"Fixed":32},{"Name":"out4","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"count5","Kind":"buffer","Scalar":"int","Fixed":4},{"Name":"solo6","Kind":"buffer","Scalar":"float","Fixed":2}]}
#pragma OPENCL FP_CONTRACT ON
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
uint hash_float(float x) { return x != x ? 1 : as_uint(x); }
typedef struct { float f0; float f1; uint f2; float f3; } T1;
kernel void fuzz(int n, ulong arg2, global uint *restrict result, global uint *claims, global uint *own, global uint *tickets, global uint *restrict tally, global const float *restrict steps, global const int *restrict order, global const ulong *edge, global const ulong *in3, global uint *restrict out4, global int *restrict count5, global float *restrict solo6) {
  const int gid = ((get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0));
  uint h = 0;
  T1 v13 = {(0e+00f), (0e+00f), (0u), ((float)in3[((uint)in3[(0u) % n]) % n])};
  float v14 = ((float)gid);
  (0) ? (void)(v14 = (0e+00f)) : (void)(v14 += (-(v14 * v13.f3)));
  h = h * 33 + hash_float(v14);
  result[gid] = h;
}
