// launch: {"Seed":43,"Global":[1,1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg5","Kind":"value","Scalar":"float","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in7","Kind":"buffer","Scalar":"float","PerItem":12,"Fixed":96},{"Name":"out9","Kind":"buffer","Scalar":"float","PerItem":5},{"Name":"solo10","Kind":"buffer","Scalar":"uint","Fixed":2}]}
#pragma OPENCL FP_CONTRACT OFF
typedef struct { float f0; float f1; float f2; } T6;
typedef struct { float f0; float f1; float f2; float f3; float f4; } T8;
kernel void fuzz(int n, float arg5, global uint *restrict result, global uint *own, global uint *tickets, global uint *tally, global const float *steps, global const int *restrict order, global const float *edge, global const T6 *restrict in7, global T8 *restrict out9, global uint *solo10) {
  const long gid = (get_global_id(1) * get_global_size(0) + get_global_id(0));
  uint h = 0;
  float v18 = (0e+00f);
  v18 = (-((float)gid));
  {
    out9[0 * n + gid].f0 = (fmax((0e+00f), v18) + (float)0);
  }
  result[gid] = h;
}
