// launch: {"Seed":6000253,"Global":[1],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"claims","Kind":"claims","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"tickets","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tally","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"steps","Kind":"buffer","Scalar":"float","PerItem":1,"Fixed":16},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"edge","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"in8","Kind":"buffer","Scalar":"char","PerItem":4,"Fixed":32},{"Name":"out10","Kind":"buffer","Scalar":"char","PerItem":8},{"Name":"count11","Kind":"buffer","Scalar":"uint","Fixed":4},{"Name":"solo12","Kind":"buffer","Scalar":"uint","Fixed":2},{"Name":"tile14","Kind":"local","Scalar":"int","Fixed":200}]}
#pragma OPENCL FP_CONTRACT ON
#define CLAIM(holds) if (!(holds)) claims[gid] = __LINE__
typedef ulong T2[1];
typedef uchar T3[8];
typedef uint T4[2];
typedef union { T2 f0; T3 f1; T4 f2; } T5;
typedef struct { char f0; char f1; char f2; char f3; } T9;
#define PARAMETERS int n, int gid, long lid, int size, global uint * result, global uint * claims, global uint * own, global uint * tickets, global uint * tally, global const float * steps, global const int * order, global const uint * edge, global const char * in8, global T9 * out10, global uint * count11, global uint * solo12, local int * count13, local int * tile14
#define ARGUMENTS n, gid, lid, size, result, claims, own, tickets, tally, steps, order, edge, in8, out10, count11, solo12, count13, tile14
__attribute__((noinline)) int f15(PARAMETERS, int a16, uint a17, char a18, T5 *pointer) {
  uint h = 0;
  char *p19 = ((int)out10[gid * 2 + (1)].f3) ? &a18 : &a18;
  return (0) ^ (0);
}
kernel void fuzz(int n, global uint *result, global uint *restrict claims, global uint *restrict own, global uint *restrict tickets, global uint *tally, global const float *steps, global const int *order, global const uint *edge, global const char *in8, global T9 *restrict out10, global uint *count11, global uint *solo12, local int *tile14_memory) {
  const int gid = get_global_id(0);
  const long lid = (int)get_local_id(0);
  const int size = get_local_size(0);
  local int count13[4];
  for (int j = lid; j < 4; j += size) count13[j] = j;
  barrier(CLK_LOCAL_MEM_FENCE);
  local int *tile14 = tile14_memory;
  for (int j = 0; j < 2; j++) tile14[(j) * size + size - 1 - lid] = (0);
  uint h = 0;
  T5 v26 = {{((ulong)0u)}};
  switch (((uint)in8[(0u) % n]) % 7) {
    case 5: {
      switch (((uint)in8[(0u) % n]) % 7) {
        case 3: {
          int v38 = f15(ARGUMENTS, (0), (0u), ((char)0), &v26);
        }
      }
    }
  }
  result[gid] = h;
}
