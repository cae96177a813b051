// launch: {"Seed":390347,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg10","Kind":"value","Scalar":"int","Fixed":1},{"Name":"arg11","Kind":"value","Scalar":"long","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"twin","Kind":"alias","Scalar":"uint"},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"long","PerItem":1},{"Name":"in12","Kind":"buffer","Scalar":"long","PerItem":16,"Fixed":128},{"Name":"out13","Kind":"buffer","Scalar":"long","PerItem":8},{"Name":"out14","Kind":"buffer","Scalar":"long","PerItem":1}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
uint hash_long(ulong x) { return x ^ x >> 32; }
kernel void fuzz(int n, int arg10, long arg11, global uint *restrict result, global uint *restrict claims, global uint *own, global uint *twin, global uint *restrict tickets, global uint *restrict tally, global const float *restrict steps, global const int *order, global const long *edge, global const long4 *in12, global long4 *restrict out13, global long *restrict out14) {
  const ulong gid = get_global_id(0);
  uint h = 0;
  long4 v23 = ((long4)(long)0);
  for (int i25 = 0, endi25 = 5; i25 < endi25; i25 += 1) {
    {
      global const long4 *p26 = &in12[(int)gid + 50000000 - (n > 0 ? 50000000 : 0)];
      h = h * 33 + hash_long(p26[0].s0);
      h = h * 33 + hash_long(p26[0].s1);
      h = h * 33 + hash_long(p26[0].s2);
      h = h * 33 + hash_long(p26[0].s3);
    }
    h = h * 33 + hash_long(v23.s2);
    v23 = as_long4((as_ulong4(((long4)(((long)arg10)))) << ((long4)(long)31)));
    {
      global const long4 *p27 = &in12[(gid + 4) % n];
      h = h * 33 + hash_long(p27[0].s0);
      h = h * 33 + hash_long(p27[0].s1);
    }
  }
  result[gid] = h;
}
