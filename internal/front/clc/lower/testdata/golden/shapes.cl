typedef struct { float scale; int table[4]; } Settings;

constant int values[] = {1, 2};
constant int *constant second = &values[1];
constant int unused = 3;
static void unreached(void) {}

kernel void loop(global float *restrict out, const Settings s, int n) {
#pragma unroll 2
  for (int i = 0; i < n; i++) out[i] = out[i] * s.scale + s.table[i & 3];
}

kernel void exact(global float4 *p, volatile local int *flag) {
#pragma OPENCL FP_CONTRACT OFF
  p->yz = p->x * p->w + 1;
  *flag = *second;
}

kernel void jumps(global int *out, int n) {
  const int squares[] = {0, 1, 4, 9, 16};
  switch (n) {
  case 1: *out = 1; break;
  case 2: goto end;
  default: *out = squares[n];
  }
  out[1] = 2;
end:;
}
