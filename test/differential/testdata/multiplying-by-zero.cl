// launch: {"Seed":1,"Global":[200],"Args":[{"Name":"d","Kind":"buffer","Scalar":"double","PerItem":1},{"Name":"f","Kind":"buffer","Scalar":"float","PerItem":1}]}
kernel void fuzz(global double *d, global float *f) {
  size_t i = get_global_id(0);
  d[i] *= 0.0;
  f[i] *= -0.0f;
}
