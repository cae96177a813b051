// launch: {"Seed":1031011,"Global":[33],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in4","Kind":"buffer","Scalar":"ulong","PerItem":8,"Fixed":64},{"Name":"out5","Kind":"buffer","Scalar":"float","PerItem":2},{"Name":"out7","Kind":"buffer","Scalar":"ulong","PerItem":16},{"Name":"count8","Kind":"buffer","Scalar":"int","Fixed":4},{"Name":"solo9","Kind":"buffer","Scalar":"int","Fixed":2}]}
#pragma OPENCL FP_CONTRACT OFF
uint hash_long(ulong x) { return x ^ x >> 32; }
typedef struct { ulong f0; ulong f1; } T3;
typedef struct { ulong f0; ulong f1; ulong f2; ulong f3; } T6;
kernel void fuzz(int n, global uint *result, global uint *own, global uint *restrict tickets, global const int *order, global const float *restrict edge, global const T3 *in4, global float2 *restrict out5, global T6 *out7, global int *count8, global int *restrict solo9) {
  const ulong gid = (int)get_global_id(0);
  uint h = 0;
  ulong late27;
  bool has_late27 = false;
  #pragma unroll 2
  for (int i31 = (int)(own[gid] % 4); i31 > 0; i31 -= 2) {
    late27 = ((ulong)i31);
    has_late27 = true;
    #pragma unroll
    for (int i32 = 0; i32 < (int)(convert_uint_sat_rte(out5[gid * 1 + (0)].s0) % 4); ++i32) {
      if ((1) && (gid != (0u) % n)) {
        result[gid] = h;
        return;
      }
    }
  }
  if (has_late27) h = h * 33 + hash_long(late27);
  result[gid] = h;
}
