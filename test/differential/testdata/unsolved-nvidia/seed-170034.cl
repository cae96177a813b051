// launch: {"Seed":170034,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg6","Kind":"value","Scalar":"float","Fixed":2},{"Name":"arg7","Kind":"value","Scalar":"float","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in8","Kind":"buffer","Scalar":"float","PerItem":4,"Fixed":32},{"Name":"in9","Kind":"buffer","Scalar":"float","PerItem":4,"Fixed":32},{"Name":"out10","Kind":"buffer","Scalar":"ushort","PerItem":64},{"Name":"out11","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"count12","Kind":"buffer","Scalar":"uint","Fixed":4},{"Name":"solo13","Kind":"buffer","Scalar":"float","Fixed":2}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
kernel void fuzz(int n, float2 arg6, float arg7, global uint *restrict result, global uint *restrict claims, global uint *restrict own, global uint *restrict tickets, global uint *tally, global const float *restrict steps, global const int *order, global const float *restrict edge, global const float *restrict in8, global const float *in9, global ushort16 *restrict out10, global float *restrict out11, global uint *restrict count12, global float *restrict solo13) {
  const int gid = get_global_id(0);
  uint h = 0;
  float2 v32 = (sqrt(fabs(((float2)(in9[n - 1])))));
  own[gid] ^= ((uint)fmin(fmax(v32.s1, (0e+00f)), (4.1607496e+09f)));
  ushort v37 = ((ushort)(rotate(((ushort)fmin(fmax(arg7, (0e+00f)), (6.3488e+04f))), ((ushort)8u))));
  h = h * 33 + v37;
  result[gid] = h;
}
