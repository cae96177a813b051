// launch: {"Seed":4004877,"Global":[1,4],"Local":[1,4],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"record","Kind":"value","Scalar":"uint","Fixed":4},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"short","PerItem":1},{"Name":"in6","Kind":"buffer","Scalar":"int","PerItem":4,"Fixed":32},{"Name":"in7","Kind":"buffer","Scalar":"int","PerItem":4,"Fixed":32},{"Name":"out9","Kind":"buffer","Scalar":"int","PerItem":3},{"Name":"tile10","Kind":"local","Scalar":"uint","Fixed":128}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
typedef struct { uchar f0; short f1; int f2; long f3; } T5;
typedef struct { int f0; int f1; int f2; } T8;
kernel void fuzz(int n, T5 record, global uint *result, global uint *claims, global uint *restrict own, global uint *tickets, global uint *tally, global const float *steps, global const int *order, global const short *edge, global const int *restrict in6, global const int *restrict in7, global T8 *restrict out9, local uint *tile10_memory) {
  const int gid = ((int)get_global_id(1) * (int)get_global_size(0) + (int)get_global_id(0));
  const ulong lid = (get_local_id(1) * get_local_size(0) + get_local_id(0));
  const int size = get_local_size(0) * get_local_size(1);
  local uint *tile10 = tile10_memory;
  for (int j = 0; j < 2; j++) tile10[(j) * size + size - 1 - lid] = (1u);
  local int tile11[64];
  for (int j = 0; j < 1; j++) tile11[(j) * size + size - 1 - lid] = ((int)own[gid]);
  uint h = 0;
  uint v12 = (((uint)((short)tile11[(0) * size + size - 1 - lid])) & own[gid] | (1u));
  for (int i23 = 2; i23 > 0; i23--) {
    {
      for (int i24 = 0, endi24 = (int)((v12 << (26u)) % 5); i24 < endi24; i24 += 1) {
        own[gid] = tile10[(i24 % 2) * size + size - 1 - lid];
      }
    }
  }
  result[gid] = h;
}
