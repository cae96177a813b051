// launch: {"Seed":139,"Global":[64],"Local":[64],"Args":[{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1}]}
// One work-item updates another element than its neighbours do.
kernel void fuzz(global uint *result) {
  const int gid = get_global_id(0);
  int v[8] = {0, 0, 1, 0, 1, 0, 0, 0};
  short x = v[result[gid] % 8];
  v[get_local_id(0) != 33] ^= x;
  result[gid] = v[0];
}
