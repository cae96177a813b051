// launch: {"Seed":5106097,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg9","Kind":"value","Scalar":"char","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in10","Kind":"buffer","Scalar":"int","PerItem":4,"Fixed":32},{"Name":"in11","Kind":"buffer","Scalar":"ushort","PerItem":64,"Fixed":512},{"Name":"out12","Kind":"buffer","Scalar":"ushort","PerItem":1}]}
#pragma OPENCL FP_CONTRACT ON
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
uint hash_float(float x) { return x != x ? 1 : as_uint(x); }
kernel void fuzz(int n, char arg9, global uint *restrict result, global uint *claims, global uint *restrict own, global uint *tickets, global uint *restrict tally, global const float *steps, global const int *restrict order, global const float *restrict edge, global const int *in10, global const ushort16 *restrict in11, global ushort *restrict out12) {
  const long gid = (int)get_global_id(0);
  uint h = 0;
  float2 v27 = ((float2)(float)0e+00f);
  v27 += (((float2)(((float)arg9))) - ((float2)(float)-6.648829e+03f) * ((float2)(float)2.8627722e+03f));
  float2 *p32 = (0) ? &v27 : &v27;
  h = h * 33 + hash_float((*p32).s1);
  result[gid] = h;
}
