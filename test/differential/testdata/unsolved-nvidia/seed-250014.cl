// launch: {"Seed":250014,"Global":[4],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"in3","Kind":"buffer","Scalar":"int","PerItem":4,"Fixed":32},{"Name":"in4","Kind":"buffer","Scalar":"uchar","PerItem":4,"Fixed":32},{"Name":"out5","Kind":"buffer","Scalar":"int","PerItem":3}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
uint hash_float(float x) { return x != x ? 1 : as_uint(x); }
__attribute__((noinline)) int f6(uchar a7, int a8, int a9) {
  uint h = 0;
  uchar v11 = ((uchar)(-((uint)a7)));
  h = h * 33 + v11;
  return ((int)(a8 >> (17))) ^ ((int)(h % 97));
}
kernel void fuzz(int n, global uint *restrict result, global uint *restrict claims, global uint *restrict own, global uint *tickets, global uint *restrict tally, global const float *restrict steps, global const int *order, global const uint *edge, global const int *restrict in3, global const uchar *in4, global int *restrict out5) {
  const int gid = ((int)get_global_id(0) - (int)get_global_offset(0));
  uint h = 0;
  uchar v12 = ((uchar)in3[gid / 64]);
  uint v16 = ((uint)f6(v12, ((int)(3416333303u)), (0)));
  if ((v16 <= own[gid]) && (1)) {
    result[gid] = h;
    return;
  }
  out5[gid * 3 + 0] = (0);
  out5[gid * 3 + 2] = n;
  if ((((uint)in4[n - 1]) % 2 != 1)) {
    out5[gid * 3 + 0] = (0);
    out5[gid * 3 + 2] = (0);
    {
      h += hash_float(vload_half(gid * 2, (global const half *)order));
    }
  }
  global const uchar *p17 = &in4[clamp((int)gid + 7 - 8, 0, n - 1)];
  {
    uint handle = (0u) << 30 | (v16 % (v16 & ~(uint)3 | (uint)2)) % n;
    h += *(global const int *)((global const char *)order + (handle << 2));
  }
  v16 -= ((1u) ^ ((uint)n));
  {
    {
      global const uchar *p = (global const uchar *)order + own[gid] % (4 * n - 2);
      h += p[0] + 3 * p[1] + 5 * p[2];
    }
  }
  h = h * 33 + v16;
  h = h * 33 + (*p17);
  result[gid] = h;
}
