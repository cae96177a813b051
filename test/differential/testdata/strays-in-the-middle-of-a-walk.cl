// launch: {"Seed":4,"Global":[32],"Local":[32],"Args":[{"Name":"rows","Kind":"buffer","Scalar":"uchar","PerItem":64},{"Name":"sums","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"n","Kind":"count","Scalar":"int","Fixed":1}],"Strays":true}
// One lane walks in from before the buffer. Another walks off its end and then leaves the loop, while the rest go on.
// With this seed no page ends with the buffer, so reading ahead goes past its end.
kernel void fuzz(global const uchar *rows, global uint *sums, int n) {
  int id = get_global_id(0), start = id == 3 ? -3 : id == 9 ? 64 * n - 20 : id == 17 ? 64 * n - 70 : sums[id] % 1900;
  uint sum = 0;
  for (int i = 0; i < (id == 9 ? 23 : 3 * n); i++) sum = sum * 33 + rows[start + i];
  sums[id] = sum;
}
