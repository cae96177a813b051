// launch: {"Seed":900032,"Global":[1,1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"order","Kind":"permutation","Scalar":"int","PerItem":1}]}
// The index that is not chosen lies far outside the table.
kernel void fuzz(int n, global uint *result, global uint *own, global const int *order) {
  const long gid = get_global_id(1) * get_global_size(0) + get_global_id(0);
  int first = (char)get_global_offset(0);
  own[gid] += order[gid % n];
  uchar table[5] = {1, 2, 3, 4, 5};
  long far = n > 0 ? 0x7ffffff0L * 7 : 0;
  table[far - 0x7ffffff0L * 7] = 0;
  result[gid] = table[(uint)first % 5];
}
