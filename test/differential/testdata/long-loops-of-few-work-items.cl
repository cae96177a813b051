// launch: {"Seed":1,"Global":[2],"Local":[1],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"in","Kind":"buffer","Scalar":"uint","PerItem":256},{"Name":"bytes","Kind":"buffer","Scalar":"uchar","PerItem":256},{"Name":"wide","Kind":"buffer","Scalar":"long","PerItem":256},{"Name":"own","Kind":"buffer","Scalar":"uint","PerItem":256},{"Name":"quads","Kind":"buffer","Scalar":"uint","PerItem":1024},{"Name":"out","Kind":"buffer","Scalar":"ulong","PerItem":1}]}
__attribute__((noinline)) uint2 mix(uint x, uint n) { uint t[4] = {x, n, 1, 2}; t[x & 3] += n; return (uint2)(t[n & 3], x * x); }
__attribute__((noinline)) void bump(global uint *p) { p[0] += p[-1]; }
kernel void fuzz(int n, global const uint *in, global uchar *bytes, global long *wide, global uint *own, global uint4 *quads, global ulong *out) {
  int id = get_global_id(0);
  ulong h = 0;
  for (int length = 0; length <= 128 * n; length += length < 40 ? 1 : 27) {
    int end = 256 * (id + 1), begin = end - length;
    // Trips that are independent.
    for (int i = begin; i < end; i++) own[i] = own[i] * 3 + in[i] + i + id;
    for (size_t i = begin; i <= (size_t)end - 1; i++) if (in[i] & 1) bytes[i] += in[length % 7]; else if (in[i] & 2) wide[i] ^= bytes[i] * h;
    for (uint i = begin; i < end; i++) quads[i] = quads[i].yzwx + own[i];
    for (int i = -length; i < 0; i++) own[end + i] ^= in[-1 - i];
    for (int i = begin; i < end; i++) if (in[i] & 4) { uint2 m = mix(own[i], length); own[i] = m.x + m.y; }
    uint sum = 5, least = 1u << 31, bits = 0, last = 0;
    long most = -7;
    for (int i = begin; i < end; i++) { sum += own[i] * bytes[i]; least = min(least, in[i]); bits ^= in[i]; most = max(most, wide[i]); }
    for (int i = begin; i < end; i++) { uint x = in[i]; if (x & 1) sum++; if (x & 2) {} else least = min(least, x); }
    global uint *to = own + end;
    for (int i = 0, j = 2 * begin; i < length; i++, j += 2) *--to += in[j / 2] + j;
    for (int i = 0, j = begin; i < length; i++) wide[j++] += in[i];
    int i = end - 1;
    do sum += in[i]; while (++i < begin);
    // Trips that are not.
    for (int i = begin + 1; i < end; i++) bump(own + i);
    for (int i = begin + 1; i < end; i++) own[i] += own[i - 1];
    for (int i = begin + 1; i < end; i++) own[i - 1] = own[i] >> 1;
    for (int i = begin + 1; i < end; i++) quads[i].x += quads[i - 1].w, quads[i].w = quads[i].x;
    for (int i = begin; i < end; i++) own[i] ^= own[end - 1 - i + begin] >> 3;
    for (int i = begin; i < end; i++) own[i] = sum += in[i];
    for (int i = begin; i < end; i++) { own[i] += bits; bits ^= in[i]; }
    for (int i = begin; i < end; i++) { sum += sum + in[i]; least = in[i] - least; }
    for (int i = begin; i < end; i++) own[begin] += own[i];
    for (int i = begin; i < end; i++) if (in[i] > sum) sum += 77;
    for (int i = begin; i < end; i++) bits = in[i] & 1 ? bits ^ in[i] : in[i] + 1;
    for (int i = begin; i < end; i++) last = in[i];
    h = h * 31 + sum + least + bits + most + last;
  }
  out[id] = h;
}
