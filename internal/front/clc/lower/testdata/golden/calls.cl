typedef struct { int id; float weights[100]; } Model;

constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;

static __attribute__((noinline)) bool scaled(Model *m, int i) { return m->weights[i] *= 2; }

kernel void written(global int *out, Model m) { *out = scaled(&m, m.id); }

kernel void builtins(global float2 *p, read_only image2d_t image) {
  p[0] = sincos(read_imagef(image, nearest, (int2)0).xy, p + 1);
}
