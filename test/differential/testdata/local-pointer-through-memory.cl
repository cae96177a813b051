// launch: {"Seed":3071226,"Global":[2,4],"Local":[2,4],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg7","Kind":"value","Scalar":"uint","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"ulong","PerItem":1},{"Name":"in9","Kind":"buffer","Scalar":"ulong","PerItem":16,"Fixed":128},{"Name":"in10","Kind":"buffer","Scalar":"ulong","PerItem":4,"Fixed":32},{"Name":"out12","Kind":"buffer","Scalar":"uint","PerItem":15},{"Name":"tile14","Kind":"local","Scalar":"int","Fixed":32}]}
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong f0; ulong f1; ulong f2; ulong f3; } T8;
typedef struct { uint f0; uint f1; uint f2; uint f3; uint f4; } T11;
kernel void fuzz(int n, uint arg7, global uint *restrict result, global uint *restrict own, global uint *restrict tickets, global uint *tally, global const float *restrict steps, global const int *order, global const ulong *restrict edge, global const T8 *restrict in9, global const ulong *restrict in10, global T11 *restrict out12, local int *tile14_memory) {
  const long gid = ((int)get_global_id(1) * (int)get_global_size(0) + (int)get_global_id(0));
  const long lid = (get_local_id(1) * get_local_size(0) + get_local_id(0));
  const int size = get_local_size(0) * get_local_size(1);
  local int *tile14 = tile14_memory;
  for (int j = 0; j < 2; j++) tile14[(j) * size + size - 1 - lid] = (0);
  uint h = 0;
  ulong v18 = ((((ulong)7u) >> 1) / (in10[gid / 3] | (ulong)1));
  #pragma unroll 2
  for (int i31 = (int)(((uint)v18) % 9); i31 > 0; i31 -= 2) {
    tile14[(i31 % 2) * size + size - 1 - lid] = ((int)((1) >> tile14[(1) * size + size - 1 - lid]));
  }
  {
    out12[0 * n + gid].f4 = ((uint)tile14[(1) * size + size - 1 - lid]);
  }
  result[gid] = h;
}
