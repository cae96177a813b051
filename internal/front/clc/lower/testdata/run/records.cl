#include "check.h"

typedef struct { char tag; int3 v; short pair[2]; } Small;
typedef struct { int head; Small many[40]; long tail; } Large;
typedef union { float f; uchar bytes[4]; } Word;
typedef union { struct { char c; int i; } padded; char six[6]; } Ragged;
typedef struct __attribute__((packed)) { char c; int2 v; long l; } Packed;

Small swap(Small s) {
  s.tag++;
  return (Small){s.tag, s.v.zyx, {s.pair[1], s.pair[0]}};
}

Small twice(Small s) { return swap(swap(s)); }

Large bump(Large l, int i) {
  l.many[i].tag = 7;
  return l;
}

TEST(by_value) {
  Small a = {1 + zero, (int3)(2, 3, 4), {5, 6}}, b = swap(a);
  CHECK(a.tag == 1 && b.tag == 2 && b.v.x == 4 && b.pair[0] == 6);
  a = swap(a);
  CHECK(a.tag == 2 && a.v.z == 2 && a.pair[1] == 5 && twice(a).tag == 4 && swap(a).pair[zero] == 5);
  global Small *p = (global Small *)(out + 4);
  b = *p = zero ? a : twice(a);
  CHECK(p->tag == 4 && b.tag == 4 && (zero, b).v.y == 3 && (a = b).tag == 4);
  swap(a);
}

TEST(large) {
  Large l = {1, .many[39] = {2, .pair = {3}}, .tail = 4};
  Large m = bump(l, 20 + zero);
  CHECK(m.head == 1 && m.many[39].pair[0] == 3 && m.many[39].pair[1] == 0 && m.tail == 4);
  CHECK(m.many[20].tag == 7 && l.many[20].tag == 0);
}

TEST(unions) {
  Word w = {1.0f + zero}, x = w;
  CHECK(x.bytes[3] == 0x3f);
  Ragged r = {.six = "abcde"}, s = r;
  CHECK(s.six[1] == 'b' && s.six[4] == 'e');
}

TEST(packed) {
  Packed p[2] = {{1, (int2)(2, 3), 4}};
  p[zero + 1] = p[0];
  p[1].v.y += 10;
  CHECK(p[1].v.y == 13 && p[1].l == 4 && p[0].v.y == 3);
}

TEST(initialisers_run_each_time) {
  for (int i = 0; i < 2; i++) {
    int a[100] = {[50] = i}, b[6] = {1, 2, 3, 4, 5, 6};
    int *p = (int[]){i, 0};
    CHECK(a[99] == 0 && a[50] == i && p[1] == 0 && b[zero] == 1);
    a[99] = p[1] = b[zero] = 5;
  }
}

TEST(tables) {
  const short primes[8] = {2, 3, 5, -7, 11};
  float3 rows[5] = {(float3)1, (float3)(2, (float2)(3, 4)), (float3)5, (float3)6, (float3)7};
  CHECK(primes[zero + 3] == -7 && primes[zero + 7] == 0);
  CHECK(rows[zero + 1].z == 4 && rows[zero + 4].y == 7);
}

kernel void callee(global int *out, Small s) { out[2] = s.pair[1]; }

TEST(kernel_calls_kernel) {
  callee(out, (Small){.pair = {1, 2}});
  CHECK(out[2] == 2);
}
