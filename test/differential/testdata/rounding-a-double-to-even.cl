// launch: {"Seed":73,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg4","Kind":"value","Scalar":"int","Fixed":1},{"Name":"record","Kind":"value","Scalar":"uint","Fixed":4},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"double","PerItem":1},{"Name":"in6","Kind":"buffer","Scalar":"uint","PerItem":4,"Fixed":32},{"Name":"out7","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"tile8","Kind":"local","Scalar":"int","Fixed":32}]}
#pragma OPENCL FP_CONTRACT OFF
typedef struct { double4 f0; uint f1; int4 f2; } T1;
typedef struct { uchar f0; short f1; int f2; long f3; } T5;
__attribute__((noinline)) double f9(T1 a10, uint a11, int a12) {
  uint h = 0;
  if ((1) && a10.f2.s2) return (((double)a11) / ((double)8.633560121918118e+00)) + ((double)0e+00);
  return ((double)0e+00) + ((double)0e+00);
}
kernel void fuzz(int n, int arg4, T5 record, global uint *result, global uint *own, global uint *tickets, global uint *restrict tally, global const float *steps, global const int *order, global const double *restrict edge, global const uint *in6, global float *restrict out7, local int4 *tile8_memory) {
  const uint gid = get_global_id(0);
  uint h = 0;
  int4 v21 = ((int4)(((int)in6[5])));
  {
    int4 v27 = ((int4)(convert_int_sat_rte(f9((T1){((double4)(double)0e+00), (0u), v21}, (2147483648u), (0)))));
    h = h * 33 + v27.s2;
  }
  result[gid] = h;
}
