#include "check.h"

#define IS4(v, a, b, c, d) ((v).x == a && (v).y == b && (v).z == c && (v).w == d)

TEST(arithmetic) {
  int4 v = (int4)(1, -2, 3, -4) + zero;
  CHECK(IS4(v * 2 - 1, 1, -5, 5, -9) && IS4(-v, -1, 2, -3, 4));
  CHECK(IS4(v > 0, -1, 0, -1, 0) && IS4(!(v & 1), 0, -1, 0, -1) && IS4((v > 1) || (v < -2), 0, 0, -1, -1));
  CHECK(IS4(v ? (float4)1 : (float4)2, 2, 1, 2, 1));
  CHECK(IS4((uchar4)(1, 2, 3, 4) << (uchar)(9 + zero), 2, 4, 6, 8));
  v++;
  CHECK(IS4(v, 2, -1, 4, -3));
}

TEST(swizzles) {
  int8 v = (int8)((int2)(zero, 1), 2, (int4)(3, 4, 5, 6), 7);
  CHECK(IS4(v.odd, 1, 3, 5, 7) && IS4(v.s7700, 7, 7, 0, 0) && v.hi.lo.y == 5);
  v.s31 = v.s13;
  v.hi.even += 10;
  CHECK(IS4(v.lo, 0, 3, 2, 1) && IS4(v.hi, 14, 5, 16, 7));
  const int8 fixed = v;
  CHECK(fixed[zero + 4] == 14 && fixed.s5 == 5);
  v[zero + 2] = 20;
  CHECK(v[zero + 2] == 20 && (v + 1)[zero + 7] == 8);
}

TEST(stores_touch_only_their_components) {
  global int4 *p = (global int4 *)out + 1;
  p[0] = p[1] = 9;
  p->wx = (int2)(1, 2);
  p[1].yz = (int2)(3, 4);
  CHECK(IS4(p[0], 2, 9, 9, 1) && IS4(p[1], 9, 3, 4, 9));
  global int3 *q = (global int3 *)p;
  q[1].hi = (int2)(5, 6);
  CHECK(q[1].z == 5 && q[1].hi.x == 5 && q->x == 2);
}

TEST(reinterpretation) {
  uchar4 bytes = as_uchar4(0x04030201 + zero);
  CHECK(IS4(bytes, 1, 2, 3, 4) && as_uchar3(bytes).z == 3 && as_uchar4(bytes.xyz).y == 2);
  CHECK(as_ushort2(bytes.xyz).x == 0x0201 && as_float(0x3f800000 + zero) == 1);
  CHECK(as_long((int2)(zero, 1)) == 1L << 32);
}
