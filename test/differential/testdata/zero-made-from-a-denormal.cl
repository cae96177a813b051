// launch: {"Seed":1,"Global":[1],"Local":[1],"Args":[{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1}]}
// Only the driver folds the trunc. It must not then take a product with that zero for +0.
uint signs(float x) {
  uint h = 0;
  for (int i = 0; i < 4; i++) {
    x *= (float)((uint)fmin(fmax(x, 0.0f), 4e9f) % 5 == 1) - 1.0f;
    h = h * 33 + (as_uint(x) >> 31);
    x = trunc(as_float(1u));
  }
  return h;
}
kernel void fuzz(global uint *result) { result[0] = signs(0.0f); }
