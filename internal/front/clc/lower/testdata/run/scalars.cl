#include "check.h"

TEST(arithmetic) {
  int a = -7 + zero;
  uint u = a;
  CHECK(a / 2 == -3 && a % 2 == -1 && a >> 1 == -4);
  CHECK(u / 2 == 0x7ffffffc && u % 2 == 1 && u >> 1 == 0x7ffffffc);
  CHECK((1 << (33 + zero)) == 2 && (1L << (33 + zero)) == 0x200000000L);
  CHECK(a < 0 && u > 0 && a <= -7 && a >= -7 && !(a > 0u == 0));
  CHECK(~a == 6 && -a == 7 && (a ^ 1) == -8 && (a | 6) == -1 && (a & 15) == 9);
  float nan = zero / (float)zero;
  CHECK(nan != nan && !(nan < 1) && !(nan >= 1) && nan && !!nan);
  CHECK(as_uint(-(float)zero) == 0x80000000);
}

TEST(conversions) {
  char c = 200 + zero;
  uchar uc = c;
  CHECK(c == -56 && uc == 200 && (ulong)c == -56L && (long)(uint)c == 0xffffffc8L);
  CHECK((float)c == -56 && (float)uc == 200 && (double)(uint)c == 4294967240.0);
  CHECK((int)(zero - 2.75f) == -2 && (uchar)(zero + 200.5f) == 200 && (uint)(zero + 3e9) == 3000000000u);
  bool b = 256 + zero, fraction = zero + 0.25f, pointer = out;
  CHECK(b + fraction + pointer == 3 && (float)b == 1 && (long)b == 1);
}

TEST(updates) {
  int i = zero, a[3] = {10, 20, 30};
  a[i++] += 5;
  CHECK(i == 1 && a[0] == 15);
  CHECK(a[i]-- == 20 && --a[i] == 18);
  uchar c = 250;
  CHECK((c += 10) == 4 && (c *= 1.5f) == 6 && (c <<= 6) == 128);
  bool b = zero;
  b += 2;
  CHECK(b == 1);
  i += a[0] += a[2] -= 1;
  CHECK(i == 45);
}

TEST(short_circuits) {
  int n = zero;
  CHECK(!(zero && ++n) && (!zero || ++n) && n == 0);
  CHECK((!zero && ++n) && (zero || ++n) && n == 2);
  zero ? (void)(n += 10) : (void)(n += 100);
  CHECK((n++, n) == 103 && (n > 0 ? 1 : n++) == 1 && n == 103);
  CHECK(({ int t = n; t *= 2; t; }) == 206);
}

constant int table[] = {3, 1, 4, 1, 5};
constant int *constant middle = &table[2];
constant char text[] = "hi";

TEST(pointers) {
  struct { int a, b, c; } s[4];
  short grid[3][5];
  short *p = &grid[2][zero + 1];
  CHECK(p - grid[0] == 11 && grid[0] - p == -11 && &s[zero] - &s[3] == -3);
  *(p - (uint)(2 + zero)) = 9;
  CHECK(grid[1][4] == 9 && p[zero - 2] == 9 && p > grid[1] && p != 0);
  CHECK((short *)((size_t)p + 2) == p + 1);
  CHECK(middle[zero] == 4 && middle[-2] == 3 && text[zero + 1] == 'i' && "abc"[zero + 3] == 0);
  local int shared[2];
  shared[zero + 1] = 8;
  CHECK(shared[1] == 8);
}

bool odd(int x) { return x & 1; }
int pick(bool first, int a, int b) { return first ? a : b; }

TEST(calls) {
  CHECK(pick(odd(zero + 3), 4, 5) == 4 && pick(odd(zero), 4, 5) == 5);
}
