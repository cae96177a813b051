// launch: {"Seed":490020,"Global":[4,16,1],"Local":[4,4,1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in3","Kind":"buffer","Scalar":"float","PerItem":4,"Fixed":32},{"Name":"in4","Kind":"buffer","Scalar":"double","PerItem":4,"Fixed":32},{"Name":"out5","Kind":"buffer","Scalar":"float","PerItem":4},{"Name":"out6","Kind":"buffer","Scalar":"uint","PerItem":2},{"Name":"solo7","Kind":"buffer","Scalar":"float","Fixed":2}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
uint hash_float(float x) { return x != x ? 1 : as_uint(x); }
typedef double T1[7];
constant T1 table2 = {((double)4.4226477108695414e+00), ((double)-8.944690060046657e+00), ((double)-4.500599712108963e+00), ((double)-1.2202241229356744e+01), ((double)-3e+00), ((double)4.408993289900325e+00), ((double)1.4366072247412005e+01)};
kernel void fuzz(int n, global uint *restrict result, global uint *restrict claims, global uint *own, global uint *tickets, global uint *restrict tally, global const float *restrict steps, global const int *order, global const float *edge, global const float *in3, global const double *in4, global float *out5, global uint *out6, global float *solo7) {
  const uint gid = ((get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0));
  const uint lid = (((int)get_local_id(0) * (int)get_local_size(2) + (int)get_local_id(2)) * (int)get_local_size(1) + (int)get_local_id(1));
  const int size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint h = 0;
  float4 v24 = (convert_float4((((float4)(((float)size))) <= ((float4)(out5[gid * 4 + (3)])))) + (float4)0);
  double v25 = ((fma(in4[gid * 3], ((double)v24.s1), (double)0)) - ((double)-5e+00) * (((double)7.246992457648367e+03) * ((double)out6[gid * 2 + (out6[gid * 2 + (((uint)fmin(fmax(out5[gid * 4 + (1)], (0e+00f)), (4.1607496e+09f))) % 2)] % 2)]) + in4[((uint)n) % 4 * n + gid]));
  float2 v26 = ((((float2)(((float)n))) * ((float2)(((float)own[gid]))) + ((float2)(((float)table2[6])))) / (((float2)(((float)lid))) * ((float2)(((float)out6[gid * 2 + (0)]))) + ((float2)(((float)((uint)get_global_size(2)))))));
  switch ((((uint)fmin(fmax(table2[(((uint)size) < ((uint)fmin(fmax(in3[15], (0e+00f)), (4.1607496e+09f))) ? ((uint)size) : ((uint)fmin(fmax(in4[((uint)n) % n], ((double)0e+00)), ((double)4.160749568e+09)))) % 7], ((double)0e+00)), ((double)4.160749568e+09))) << ((uint)fmin(fmax(v25, ((double)0e+00)), ((double)4.160749568e+09)))) % 7) {
    case 2: {
      for (int i32 = 3; i32 > 0; i32--) {
        for (global const double *i33 = in4 + gid; i33 < in4 + n + n / 2; i33 += n) {
          v26.s1 *= as_float(((uint)fmin(fmax(((gid != i32) ? ((float)i32) : in3[gid / 3]), (0e+00f)), (4.1607496e+09f))) & (3221225471u) | (805306368u));
        }
      }
    }
  }
  h = h * 33 + hash_float(v26.s1);
  result[gid] = h;
}
