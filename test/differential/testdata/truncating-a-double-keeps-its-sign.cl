// launch: {"Seed":222,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg6","Kind":"value","Scalar":"float","Fixed":1},{"Name":"arg7","Kind":"value","Scalar":"short","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in8","Kind":"buffer","Scalar":"int","PerItem":4,"Fixed":32},{"Name":"out10","Kind":"buffer","Scalar":"int","PerItem":5},{"Name":"out11","Kind":"buffer","Scalar":"int","PerItem":2},{"Name":"count12","Kind":"buffer","Scalar":"uint","Fixed":4}]}
#pragma OPENCL FP_CONTRACT OFF
uint hash_long(ulong x) { return x ^ x >> 32; }
uint hash_double(double x) { return x != x ? 1 : hash_long(as_ulong(x)); }
typedef struct { int f0; int f1; int f2; int f3; int f4; } T9;
kernel void fuzz(int n, float arg6, short arg7, global uint *restrict result, global uint *own, global uint *tickets, global uint *tally, global const float *steps, global const int *restrict order, global const float *edge, global const int *in8, global T9 *out10, global int *restrict out11, global uint *restrict count12) {
  const int gid = get_global_id(0);
  uint h = 0;
  {
    double v34 = (trunc((-((double)arg6))));
    h = h * 33 + hash_double(v34);
  }
  result[gid] = h;
}
