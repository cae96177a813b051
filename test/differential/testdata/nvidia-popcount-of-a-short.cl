// launch: {"Seed":470040,"Global":[32],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1},{"Name":"out","Kind":"buffer","Scalar":"short","PerItem":12},{"Name":"in","Kind":"buffer","Scalar":"ushort","PerItem":4}]}
// The array of shorts leads the driver to count bits in a 16-bit type.
kernel void fuzz(int n, global uint *restrict result, global const int *restrict order, global short *out, global ushort *in) {
  const uint gid = get_global_id(0);
  out[gid * 12 + 4] = popcount(in[gid * 4 + 1]);
  short rows[2][3] = {{0}};
  int row = order[get_global_id(1) % n] & 1 ? INT_MAX : 1;
  if (row == 1) rows[row][0] = 0;
  result[gid] = rows[1][0];
}
