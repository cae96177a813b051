// launch: {"Seed":1,"Global":[37],"Args":[{"Name":"in","Kind":"buffer","Scalar":"uint","PerItem":4},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":4},{"Name":"sums","Kind":"buffer","Scalar":"uint","PerItem":1}]}
// A look-up wants each index in lanes of its own, though the addresses need only the offsets there.
kernel void fuzz(global const uint4 *in, global uint4 *out, global uint *sums) {
  int i = get_global_id(0);
  global const uchar *table = (global const uchar *)in;
  uint4 at = in[i] & 15, offsets = at << 2;
  out[i] = at;
  sums[i] = table[offsets.x] + 3 * table[offsets.y] + 5 * table[offsets.z] + 7 * table[offsets.w];
}
