// launch: {"Seed":1,"Global":[19],"Args":[{"Name":"bytes","Kind":"buffer","Scalar":"uchar","PerItem":16},{"Name":"n","Kind":"count","Scalar":"int","Fixed":1}]}
// Swizzles that feed each other bring any four components together. The compiler must not follow them all.
kernel void fuzz(global uchar16 *bytes, int n) {
  uchar16 a = bytes[get_global_id(0)], b = ~a;
  for (int k = 0; k < n; k++) {
    a = a.s123456789abcdef0 + b.s1023456789abcdef;
    b = min(a, b.seb07968da51f243c) ^ b;
    a = max(a, b) - (a >> (uchar)1);
  }
  bytes[get_global_id(0)] = a;
}
