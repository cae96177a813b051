// launch: {"Seed":386,"Global":[1,2,3],"Local":[1,2,1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg8","Kind":"value","Scalar":"uint","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"in9","Kind":"buffer","Scalar":"int","PerItem":4,"Fixed":32},{"Name":"out10","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"solo11","Kind":"buffer","Scalar":"int","Fixed":2},{"Name":"tile13","Kind":"local","Scalar":"double","Fixed":9}]}
#pragma OPENCL FP_CONTRACT OFF
typedef ulong T1[1];
typedef ushort T2[4];
typedef uint T3[2];
typedef union { T1 f0; T2 f1; T3 f2; } T4;
kernel void fuzz(int n, uint arg8, global uint *result, global uint *restrict own, global uint *restrict tickets, global uint *tally, global const float *restrict steps, global const int *order, global const uint *edge, global const int *restrict in9, global uint *restrict out10, global int *restrict solo11, local double *tile13_memory) {
  const long gid = (((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + (get_global_id(1) - get_global_offset(1))) * get_global_size(0) + (get_global_id(0) - get_global_offset(0)));
  uint h = 0;
  T4 v19 = {{((ulong)1u)}};
  {
    int i22 = (int)((((uint)get_global_id(2)) * (1u) + own[gid]) % 9);
    do {
      h = h * 33 + v19.f2[i22 % 2];
      out10[gid * 1 + 0] = (0u);
    } while (--i22 > 0);
  }
  result[gid] = h;
}
