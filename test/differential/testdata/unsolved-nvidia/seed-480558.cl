// launch: {"Seed":480558,"Global":[100],"Local":[100],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg4","Kind":"value","Scalar":"uint","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"int","PerItem":1},{"Name":"in6","Kind":"buffer","Scalar":"int","PerItem":20,"Fixed":160},{"Name":"out8","Kind":"buffer","Scalar":"int","PerItem":12},{"Name":"out10","Kind":"buffer","Scalar":"int","PerItem":4},{"Name":"count11","Kind":"buffer","Scalar":"uint","Fixed":4}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
uint hash_long(ulong x) { return x ^ x >> 32; }
typedef struct { int f0; int f1; int f2; int f3; int f4; } T5;
typedef struct { int f0; int f1; int f2; } T7;
typedef struct { int f0; int f1; int f2; int f3; } T9;
static inline uint f14(int a15, uint a16) {
  uint h = 0;
  if ((a16 >= (1u))) {
  } else {
    if (a15 && (1)) return ((0u) % (((uint)a15) & ~(uint)3 | (uint)2)) ^ (h % 97);
  }
  return (0u) ^ (h % 97);
}
kernel void fuzz(int n, uint arg4, global uint *result, global uint *claims, global uint *restrict own, global uint *restrict tickets, global uint *tally, global const float *steps, global const int *restrict order, global const int *edge, global const T5 *in6, global T7 *restrict out8, global T9 *out10, global uint *restrict count11) {
  const int gid = get_global_id(0);
  const uint lid = get_local_id(0);
  const int size = get_local_size(0);
  uint h = 0;
  int v24 = n;
  uint v25 = (~lid);
  {
    uint a = v25;
    ulong b = a * 0x9e3779b97f4a7c15ul;
    h += (a >> 16 & 255) + (a >> 29 & 15) * 3 + (b >> 37 & 0xffffff) + rotate(a, 8u) * rotate(a, 16u) + hash_long(rotate(b, 24ul));
  }
  if (((int)get_local_id(0) != size - 1)) {
  } else {
    h += atomic_cmpxchg(&own[gid], own[gid] | gid & 1, v25);
    uint v28 = f14(v24, ((uint)n));
    h = h * 33 + v28;
  }
  result[gid] = h;
}
