// launch: {"Seed":99,"Global":[4],"Local":[4],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"arg3","Kind":"value","Scalar":"uint","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"twin","Kind":"alias","Scalar":"uint"},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"in4","Kind":"buffer","Scalar":"uint","PerItem":4,"Fixed":32},{"Name":"in5","Kind":"buffer","Scalar":"uint","PerItem":4,"Fixed":32},{"Name":"out6","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"out7","Kind":"buffer","Scalar":"double","PerItem":1},{"Name":"count8","Kind":"buffer","Scalar":"int","Fixed":4},{"Name":"solo9","Kind":"buffer","Scalar":"double","Fixed":2}]}
#pragma OPENCL FP_CONTRACT OFF
kernel void fuzz(int n, uint arg3, global uint *restrict result, global uint *own, global uint *twin, global uint *restrict tickets, global uint *tally, global const float *restrict steps, global const int *restrict order, global const uint *restrict edge, global const uint *restrict in4, global const uint *restrict in5, global uint *restrict out6, global double *restrict out7, global int *count8, global double *solo9) {
  const uint gid = ((int)get_global_id(0) - (int)get_global_offset(0));
  const uint lid = (int)get_local_id(0);
  const int size = get_local_size(0);
  uint h = 0;
  global const int *late31;
  bool has_late31 = false;
  {
    int fuel32 = 0;
    {
      {
        int fuel33 = 3;
        {
        }
        fuel33_1:;
        {
          {
            int fuel34 = 3;
            {
              late31 = &order[own[gid] % n];
              has_late31 = true;
            }
            fuel34_1:;
            {
              twin[gid] = (0u);
            }
            fuel34_2:;
          }
          if (((lid != size - 3)) && fuel33-- > 0) goto fuel33_1;
        }
        fuel33_2:;
      }
    }
    fuel32_1:;
  }
  if (has_late31) h = h * 33 + *late31;
  result[gid] = h;
}
