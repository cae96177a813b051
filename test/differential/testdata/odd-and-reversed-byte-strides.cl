// launch: {"Seed":1,"Global":[203],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"in","Kind":"buffer","Scalar":"uchar","PerItem":16},{"Name":"rgb","Kind":"buffer","Scalar":"uchar","PerItem":3},{"Name":"bgr","Kind":"buffer","Scalar":"uchar","PerItem":3},{"Name":"bytes","Kind":"buffer","Scalar":"uchar","PerItem":1},{"Name":"halves","Kind":"buffer","Scalar":"ushort","PerItem":3},{"Name":"records","Kind":"buffer","Scalar":"uchar","PerItem":5},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":1}]}
typedef struct __attribute__((packed)) { uchar a; ushort b, c; } record;
kernel void fuzz(int n, global const uchar *in, global uchar *rgb, global uchar *bgr, global uchar *bytes, global ushort *halves, global record *records, global uint *out) {
  int i = get_global_id(0), j = n - 1 - i;
  uchar3 p = vload3(i, rgb), q = vload3(j, bgr);
  vstore3(q.zyx + in[16 * j + 15], i, rgb);
  vstore3(p + in[j], j, bgr);
  bytes[j] += p.y;
  vstore3(vload3(j, halves).yzx + q.x, j, halves);
  p += vload3(clamp(i - 40, 0, n - 90), in) + vload4(min(j + 3, 4 * n - 1) % 150, in).xzw;
  if (p.x & 31) q ^= vload3(5 * n - abs(i - 30), in);
  bytes[j] ^= p.x + 2 * p.y + 3 * p.z + 5 * q.x + 7 * q.z;
  record r = records[j];
  records[j].a = r.c, records[j].b = r.a + r.b, records[j].c = r.b;
  out[i] = ((global const record *)in)[i].b + 3 * ((global const record *)in)[i].c + ((global const ushort *)in)[j];
}
