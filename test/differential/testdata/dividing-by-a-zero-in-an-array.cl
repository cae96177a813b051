// launch: {"Seed":146,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg6","Kind":"value","Scalar":"short","Fixed":1},{"Name":"arg7","Kind":"value","Scalar":"uint","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"in8","Kind":"buffer","Scalar":"uint","PerItem":4,"Fixed":32},{"Name":"out9","Kind":"buffer","Scalar":"short","PerItem":4},{"Name":"out10","Kind":"buffer","Scalar":"float","PerItem":3},{"Name":"count11","Kind":"buffer","Scalar":"uint","Fixed":4},{"Name":"solo12","Kind":"buffer","Scalar":"short","Fixed":2}]}
#pragma OPENCL FP_CONTRACT OFF
uint hash_float(float x) { return x != x ? 1 : as_uint(x); }
typedef ulong T2[1];
typedef uchar T3[8];
typedef uint T4[2];
typedef union { T2 f0; T3 f1; T4 f2; } T5;
#define PARAMETERS int n, short arg6, uint arg7, long gid, uint lid, int size, global uint * result, global uint * own, global uint * tickets, global uint * tally, global const float * steps, global const int * order, global const uint * edge, global const uint * in8, global short * out9, global float * out10, global uint * count11, global short * solo12
#define ARGUMENTS n, arg6, arg7, gid, lid, size, result, own, tickets, tally, steps, order, edge, in8, out9, out10, count11, solo12
static short f25(PARAMETERS, float a26, float a27, T5 *pointer) {
  uint h = 0;
  a27 += ((float)(*pointer).f1[lid % 8]);
  float *p29 = (0) ? &a26 : &a27;
  h = h * 33 + hash_float((*p29));
  return ((short)0) ^ ((short)(h % 97));
}
kernel void fuzz(int n, short arg6, uint arg7, global uint *result, global uint *restrict own, global uint *restrict tickets, global uint *restrict tally, global const float *steps, global const int *order, global const uint *restrict edge, global const uint *restrict in8, global short *out9, global float *out10, global uint *restrict count11, global short *solo12) {
  const long gid = ((int)get_global_id(0) - (int)get_global_offset(0));
  const uint lid = get_local_id(0);
  const int size = get_local_size(0);
  uint h = 0;
  T5 v31 = {{((ulong)0u)}};
  float v32 = (out10[(0) * n + order[gid]] / ((float)v31.f1[2]));
  {
    int fuel35 = 0;
    {
      float v36 = v32;
      h = h * 33 + hash_float(v36);
    }
    fuel35_2:;
  }
  short v41 = f25(ARGUMENTS, (0e+00f), (0e+00f), &v31);
  result[gid] = h;
}
