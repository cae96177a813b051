// launch: {"Seed":1280100,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"short","PerItem":1},{"Name":"in4","Kind":"buffer","Scalar":"short","PerItem":4,"Fixed":32},{"Name":"out5","Kind":"buffer","Scalar":"float","PerItem":12},{"Name":"tile6","Kind":"local","Scalar":"uint","Fixed":128}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
typedef struct { short f0; float f1; uint f2; } T1;
typedef short T2[5];
constant T2 table3 = {((short)0), ((short)0), ((short)0), ((short)18304), ((short)0)};
#define PARAMETERS int n, ulong gid, long lid, int size, global uint * result, global uint * claims, global uint * own, global uint * tickets, global uint * tally, global const float * steps, global const int * order, global const short * edge, global const short * in4, global float4 * out5, local uint * spare, local uint * tile6
#define ARGUMENTS n, gid, lid, size, result, claims, own, tickets, tally, steps, order, edge, in4, out5, spare, tile6
float f7(PARAMETERS, T1 a8, T1 a9, T1 *pointer) {
  uint h = 0;
  tile6[lid * 1 + (0)] -= ((rotate(tile6[lid * 1 + (0)], (3u))) << (20u));
  if (any(((float4)(float)0e+00f) == (((float4)(((float)((uint)get_num_groups(0))))) / ((float4)(float)0e+00f)))) {
    {
      uint cell __attribute__((aligned(64 << 0 % 6))) = ((uint)in4[n - 1 - gid]);
      CLAIM((size_t)&cell % (64 << 0 % 6) == 0);
      h += cell;
    }
  }
  return (0e+00f) + (0e+00f);
}
kernel void fuzz(int n, global uint *result, global uint *claims, global uint *own, global uint *tickets, global uint *tally, global const float *restrict steps, global const int *order, global const short *edge, global const short *restrict in4, global float4 *restrict out5, local uint *tile6_memory) {
  const ulong gid = get_global_id(0);
  const long lid = (int)get_local_id(0);
  const int size = get_local_size(0);
  local uint spare[128] __attribute__((aligned(4)));
  CLAIM((size_t)spare % 4 == 0);
  spare[lid] = lid;
  local uint *tile6 = tile6_memory;
  for (int j = 0; j < 1; j++) tile6[lid * 1 + (j)] = ((uint)table3[3]);
  uint h = 0;
  T1 v11 = {((short)0), (0e+00f), (0u)};
  float v12 = (0e+00f);
  float v14 = f7(ARGUMENTS, (T1){((short)0), (0e+00f), (0u)}, (T1){((short)1), (0e+00f), (0u)}, &v11);
  tile6[lid * 1 + (0)] -= ((uint)((short)23399));
  switch ((mul_hi(tile6[lid * 1 + (0)], (16u))) % 7) {
    case 3: {
      v11.f0 += ((short)(rotate(in4[gid / 3], ((short)8))));
      v12 = ((float)v11.f0);
    } break;
  }
  out5[0 * n + order[gid]] = as_float4(((uint4)(((uint)fmin(fmax(v12, (0e+00f)), (4.1607496e+09f))))) & ((uint4)(uint)3221225471u) | ((uint4)(uint)805306368u));
  result[gid] = h;
}
