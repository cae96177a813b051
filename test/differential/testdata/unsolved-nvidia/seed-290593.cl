// launch: {"Seed":290593,"Global":[4,8,12],"Local":[4,4,4],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg2","Kind":"value","Scalar":"float","Fixed":1},{"Name":"record","Kind":"value","Scalar":"uint","Fixed":4},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"float","PerItem":1},{"Name":"in5","Kind":"buffer","Scalar":"float","PerItem":12,"Fixed":96},{"Name":"out6","Kind":"buffer","Scalar":"float","PerItem":3},{"Name":"out7","Kind":"buffer","Scalar":"float","PerItem":2}]}
#pragma OPENCL FP_CONTRACT OFF
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
uint hash_long(ulong x) { return x ^ x >> 32; }
uint hash_float(float x) { return x != x ? 1 : as_uint(x); }
uint hash_double(double x) { return x != x ? 1 : hash_long(as_ulong(x)); }
typedef float T1[2];
typedef struct { uchar f0; short f1; int f2; long f3; } T3;
typedef struct { float f0; float f1; float f2; } T4;
#define PARAMETERS int n, float arg2, T3 record, ulong gid, long lid, int size, global uint * result, global uint * claims, global uint * own, global uint * tickets, global uint * tally, global const float * steps, global const int * order, global const float * edge, global const T4 * in5, global float * out6, global float * out7, local uint * spare, local float * tile8
#define ARGUMENTS n, arg2, record, gid, lid, size, result, claims, own, tickets, tally, steps, order, edge, in5, out6, out7, spare, tile8
__attribute__((reqd_work_group_size(4, 4, 4)))
kernel void fuzz(int n, float arg2, T3 record, global uint *result, global uint *claims, global uint *restrict own, global uint *tickets, global uint *tally, global const float *steps, global const int *order, global const float *edge, global const T4 *in5, global float *out6, global float *restrict out7) {
  const ulong gid = ((((int)get_global_id(2) - (int)get_global_offset(2)) * (int)get_global_size(1) + ((int)get_global_id(1) - (int)get_global_offset(1))) * (int)get_global_size(0) + ((int)get_global_id(0) - (int)get_global_offset(0)));
  const long lid = (((int)get_local_id(2) * (int)get_local_size(1) + (int)get_local_id(1)) * (int)get_local_size(0) + (int)get_local_id(0));
  const int size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  local uint spare[64] __attribute__((aligned(4)));
  CLAIM((size_t)spare % 4 == 0);
  spare[lid] = lid;
  local float tile8[64];
  for (int j = 0; j < 1; j++) tile8[(j) * size + lid] = (out6[gid * 3 + (2)] * in5[(int)gid - 1000000 + (n > 0 ? 1000000 : 0)].f0 + out6[gid * 3 + (0)]);
  uint h = 0;
  float v9 = (trunc((6.366648e+00f)));
  float v10 = ((float)(gid * 2 < n ? edge[gid * 2] : (trunc(out7[((add_sat(((uint)fmin(fmax(tile8[(0) * size + lid], (0e+00f)), (4.1607496e+09f))), ((uint)fmin(fmax(v9, (0e+00f)), (4.1607496e+09f))))) % 2) * n + (n - 1 - gid)]))));
  T1 v11 = {arg2, arg2};
  T1 v12 = {v10, v9};
  {
    global const T4 *p13 = &in5[(int)gid + 50000000 - (n > 0 ? 50000000 : 0)];
    h = h * 33 + hash_float(p13[0].f0);
    h = h * 33 + hash_float(p13[0].f1);
    h = h * 33 + hash_float(p13[0].f2);
  }
  {
    uint table[8];
    for (int k = 0; k < 8; k++) table[k] = k * k + h;
    barrier(CLK_LOCAL_MEM_FENCE);
    int near = (n > 0 ? 4194300 - 13 : 0) - (order[gid] & 7);
    h += table[4194300 - 13 - near];
  }
  for (int i14 = 0;; i14++) {
    if (i14 >= 8) break;
    h = h * 33 + hash_float(v12[convert_uint_sat(i14) % 2]);
    {
      global const T4 *p15 = &in5[(i14 & 3) * n + gid];
      h = h * 33 + hash_float(p15[0].f0);
      h = h * 33 + hash_float(p15[0].f1);
      h = h * 33 + hash_float(p15[0].f2);
      h = h * 33 + hash_float(p15[1].f0);
      h = h * 33 + hash_float(p15[1].f1);
      h = h * 33 + hash_float(p15[1].f2);
      h = h * 33 + hash_float(p15[2].f0);
      h = h * 33 + hash_float(p15[2].f1);
      h = h * 33 + hash_float(p15[2].f2);
    }
    if ((!(lid < i14))) {
      switch ((~own[gid]) % 7) {
        default: {
          {
            global const T4 *p16 = &in5[(gid + 10) % n];
            h = h * 33 + hash_float(p16[0].f0);
            h = h * 33 + hash_float(p16[0].f1);
            h = h * 33 + hash_float(p16[0].f2);
          }
          ((lid < size - 1) && (((short)gid) == ((short)fmin(fmax(v12[i14 % 2], (-3.1744e+04f)), (3.1744e+04f))))) ? (void)(v9 = ((float)(gid >= 3 ? edge[gid - 3] : (sqrt(fabs((ceil(v11[0])))))))) : (void)(v12[i14 % 2] *= (((((float)gid) + out6[gid * 3 + (1)]) - (fma(-out7[((2789312360u) % 2) * n + (n - 1 - gid)], v10, -v10))) / (((float)(gid + 1 < n ? edge[gid + 1] : v10)) + (out6[gid * 3 + (2)] + out7[((convert_uint_sat_rtp(v11[1]) / (3619153860u)) % 2) * n + (n - 1 - gid)]))));
        } break;
        case 0: {
          uint v17 = (as_uint((3249766449u)) + (((uint)fmin(fmax(arg2, (0e+00f)), (4.1607496e+09f))) >> (0u)));
          T1 v18 = {v10, ((float)i14)};
          h = h * 33 + v17;
          h = h * 33 + hash_float(v18[i14 % 2]);
        } break;
      }
      short v19 = ((short)fmin(fmax((trunc((-1e+00f))), (-3.1744e+04f)), (3.1744e+04f)));
      {
        int i20 = (int)((clz(convert_uint_sat(n))) % 5);
        while (i20-- > 0) {
          h = h * 33 + hash_float(v10);
          if (((sqrt(fabs((out6[gid * 3 + (0)] < v9 ? out6[gid * 3 + (i14 % 3)] : v12[1])))) >= ((sqrt(fabs(((float)v19)))) - (-v10) * (floor(((float)gid)))))) {
            {
              int fuel21 = 0;
              {
                if (((own[gid] % (512u)) == (((uint)lid) ^ convert_uint_sat(v19) & ~(15u)))) goto fuel21_3;
              }
              fuel21_1:;
              {
                if ((lid > ((uint)record.f2) % size)) goto fuel21_4;
              }
              fuel21_2:;
              {
                if ((!((13u) == own[gid]))) goto fuel21_3;
              }
              fuel21_3:;
              {
                if ((all(((float4)(((float)v19))) != ((float4)(in5[4 * gid + 4].f0))) & (lid < 33))) goto fuel21_4;
                if ((((uint)i20) % 5 <= 1)) goto fuel21_4;
              }
              fuel21_4:;
            }
            if (((clamp(((uint)i20), (uint)3, (uint)100)) % 4 >= 1)) {
              h = h * 33 + record.f1;
            }
            out6[gid * 3 + (i20 % 3)] = (fmax(in5[(int)gid / 16 * 3].f0, v10) + (float)0);
            uint v22 = ((((uint)v19) ^ own[gid] & ~own[gid]) & (abs_diff(own[gid], own[gid])) | ((1523449734u) + own[gid]));
            h = h * 33 + v22;
          }
          ((ceil((3e+00f))) > (trunc(out6[gid * 3 + ((268435456u) % 3)]))) ? (void)(tile8[(0) * size + lid] -= (fma(v10, (float)0, ((float)((uint)get_local_id(2)))))) : (void)(out7[(1) * n + (n - 1 - gid)] *= ((v9 + v9) < (((float)size) / (-7e+00f)) ? ((6.36646e+02f) + out6[gid * 3 + (i20 % 3)]) : ((float)own[gid])));
          float v23 = (1.6777218e+07f);
          h = h * 33 + hash_float(v23);
        }
      }
      float v24 = (-2.6265743e-01f);
      h = h * 33 + v19;
      h = h * 33 + hash_float(v24);
    }
  }
  h = h * 33 + hash_float(v12[1]);
  result[gid] = h;
}
