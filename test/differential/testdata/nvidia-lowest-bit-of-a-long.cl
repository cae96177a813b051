// launch: {"Seed":600188,"Global":[2,1],"Local":[2,1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"record","Kind":"value","Scalar":"uint","Fixed":4},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"int","PerItem":1},{"Name":"in4","Kind":"buffer","Scalar":"long","PerItem":4,"Fixed":32},{"Name":"in5","Kind":"buffer","Scalar":"float","PerItem":4,"Fixed":32},{"Name":"out6","Kind":"buffer","Scalar":"long","PerItem":2},{"Name":"count7","Kind":"buffer","Scalar":"int","Fixed":4}]}
// The index into out6 multiplies n by the lowest bit of a long.
#pragma OPENCL FP_CONTRACT OFF
uint hash_long(ulong x) { return x ^ x >> 32; }
typedef struct { uchar f0; short f1; int f2; long f3; } T3;
kernel void fuzz(int n, T3 record, global uint *restrict result, global uint *restrict claims, global uint *own, global uint *restrict tickets, global uint *tally, global const float *restrict steps, global const int *restrict order, global const int *restrict edge, global const long *in4, global const float *restrict in5, global long *restrict out6, global int *restrict count7) {
  const int gid = ((int)get_global_id(1) * (int)get_global_size(0) + (int)get_global_id(0));
  uint h = 0;
  long v12 = ((long)(((long)(((ulong)((long)fmin(fmax(in5[(0u) % n], (-8.9351417e+18f)), (8.9351417e+18f)))) + ((ulong)((long)1)))) & out6[(((uint)in4[2]) % 2) * n + gid] | ((long)0)));
  h = h * 33 + hash_long(v12);
  result[gid] = h;
}
