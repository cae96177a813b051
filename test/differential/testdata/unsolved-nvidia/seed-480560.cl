// launch: {"Seed":480560,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"in3","Kind":"buffer","Scalar":"uint","PerItem":4,"Fixed":32},{"Name":"out4","Kind":"buffer","Scalar":"ushort","PerItem":3},{"Name":"tile7","Kind":"local","Scalar":"ushort","Fixed":64}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
kernel void fuzz(int n, global uint *restrict result, global uint *restrict claims, global uint *own, global uint *restrict tickets, global uint *restrict tally, global const float *steps, global const int *restrict order, global const uint *edge, global const uint *restrict in3, global ushort *out4, local ushort *tile7_memory) {
  const uint gid = get_global_id(0);
  const int lid = get_local_id(0);
  const int size = get_local_size(0);
  local uint solo6[2];
  if (lid == size - 1) solo6[0] = solo6[1] = (1u);
  uint h = 0;
  if (lid == size - 1) {
    {
      int fuel19 = 0;
      {
        {
          int i20 = (int)(in3[1] % 4);
          while (i20-- > 0) {
            uint v21 = solo6[i20 % 2];
            h = h * 33 + v21;
          }
        }
      }
      fuel19_2:;
    }
  }
  result[gid] = h;
}
