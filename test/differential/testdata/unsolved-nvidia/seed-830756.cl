// launch: {"Seed":830756,"Global":[2],"Local":[2],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg6","Kind":"value","Scalar":"int","Fixed":4},{"Name":"arg7","Kind":"value","Scalar":"char","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"int","PerItem":1},{"Name":"in8","Kind":"buffer","Scalar":"int","PerItem":4,"Fixed":32},{"Name":"out10","Kind":"buffer","Scalar":"char","PerItem":8},{"Name":"tile12","Kind":"local","Scalar":"char","Fixed":256},{"Name":"tile13","Kind":"local","Scalar":"char","Fixed":512}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
typedef struct { char f0; char f1; } T9;
kernel void fuzz(int n, int4 arg6, char arg7, global uint *restrict result, global uint *restrict claims, global uint *own, global uint *tickets, global uint *restrict tally, global const float *restrict steps, global const int *order, global const int *restrict edge, global const int *restrict in8, global T9 *out10, local char2 *tile12_memory, local char2 *tile13_memory) {
  const int gid = (get_global_id(0) - get_global_offset(0));
  uint h = 0;
  int v17 = ((int)(((uint)((int)((uint)get_global_size(0)))) - ((uint)(1))));
  for (int i18 = 0; i18 < (int)(((uint)arg6.s2) % 6); i18++) {
    {
      uint x = (1u), old;
      do old = atomic_or(&tickets[1], 0);
      while (atomic_cmpxchg(&tickets[1], old, old + x) != old);
    }
  }
  switch (((uint)arg6.s2) % 7) {
    case 0: {
      h = h * 33 + v17;
    }
  }
  result[gid] = h;
}
