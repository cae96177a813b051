#include "check.h"

TEST(loops) {
  int sum = zero, i = 0;
  for (; i < 10; i++) {
    if (i & 1) continue;
    if (i == 8) break;
    sum += i;
  }
  CHECK(sum == 12 && i == 8);
  do {
    if (--i > 5) continue;
    sum++;
  } while (i > 3);
  CHECK(sum == 15);
  while (1)
    if (({ if (++i == 6) break; 0; })) return;
  CHECK(i == 6);
}

int classify(long x) {
  int r = 0;
  switch (x) {
  case -5000000000L: return 1;
  case 1: case 2: case 3: r = 2; break;
  case 7: r = 10;
  case 8: r += 3; break;
  case 20: default: r = 100;
  case 10: case 12: r += 4; break;
  case 30: { r = 5; break; }
  case 31: r = 6;
  }
  return r;
}

int band(int x) {
  switch (x) {
  case INT_MIN ... -1: return 1;
  case '0' ... '9': case 'a' ... 'f': return 2;
  case 'g' ... INT_MAX: return 3;
  }
  return 0;
}

TEST(case_ranges) {
  CHECK(band(zero + INT_MIN) == 1 && band(zero - 1) == 1 && band(zero) == 0);
  CHECK(band(zero + '9') == 2 && band(zero + ':') == 0 && band(zero + 'f') == 2);
  CHECK(band(zero + 'g') == 3 && band(zero + INT_MAX) == 3);
}

int high(ulong x) {
  switch (x) {
  case 0: return 1;
  case 5: return 2;
  case 0x7fffffffffffffffUL: case 0x8000000000000000UL: return 3;
  case 0xfffffffffffffff0UL: return 4;
  case 0xffffffffffffffffUL: return 5;
  }
  return 0;
}

TEST(switches) {
  CHECK(classify(zero - 5000000000L) == 1 && classify(1) == 2 && classify(3) == 2 && classify(4) == 104);
  CHECK(classify(7) == 13 && classify(8) == 3 && classify(20) == 104 && classify(11) == 104 && classify(12) == 4);
  CHECK(classify(30) == 5 && classify(31) == 6 && classify(0) == 104);
  CHECK(high(0) == 1 && high(5) == 2 && high(1UL << 63) == 3 && high(-16L) == 4 && high(-1L) == 5 && high(-2L) == 0);
  switch (zero) {}
  switch (zero) { int skipped; default: skipped = 1; CHECK(skipped); }
  switch (zero) { case 0:; int first = zero + 4; case 1: CHECK(first == 4); }
}

int duff(int count) {
  int done = 0, rounds = (count + 3) / 4;
  switch (count % 4) {
  case 0: do { done++;
  case 3: done++;
  case 2: done++;
  case 1: done++; } while (--rounds > 0);
  }
  return done;
}

TEST(gotos) {
  for (int i = 1; i < 10; i++) CHECK(duff(i + zero) == i);
  int n = zero;
again:
  n += ({ if (n > 4) goto done; 2; });
  goto again;
done:
  CHECK(n == 6);
}
