// launch: {"Seed":1080086,"Global":[64],"Args":[{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":2},{"Name":"s","Kind":"value","Scalar":"short","Fixed":1},{"Name":"f","Kind":"buffer","Scalar":"float","PerItem":1}]}
// A rotation by 8 swaps the bytes.
kernel void fuzz(global uint *result, short s, global const float *f) {
  const int gid = get_global_id(0);
  short v = fmin(fmax((float)s, -31744), 31744);
  v -= rotate(v, (short)8);
  result[2 * gid] = v;
  result[2 * gid + 1] = rotate((ushort)fmin(fmax(f[gid], 0), 63488), (ushort)8);
}
