// launch: {"Seed":1,"Global":[37],"Args":[{"Name":"in","Kind":"buffer","Scalar":"uint","PerItem":1,"Fixed":400},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":1}]}
#define STEP x = x * 3 + *p; p += x % 5;
#define TEN STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
kernel void fuzz(global const uint *in, global uint *out) {
  global const uint *p = in + get_global_id(0);
  uint x = 0;
  TEN TEN TEN TEN TEN TEN TEN
  out[get_global_id(0)] = x + (p - in);
}
