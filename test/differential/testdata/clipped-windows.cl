// launch: {"Seed":1,"Global":[1024],"Args":[{"Name":"n","Kind":"count","Scalar":"int","Fixed":1},{"Name":"words","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"halves","Kind":"buffer","Scalar":"short","PerItem":1},{"Name":"bytes","Kind":"buffer","Scalar":"uchar","PerItem":1},{"Name":"out","Kind":"buffer","Scalar":"uint","PerItem":1}]}
kernel void fuzz(int n, global const uint *words, global const short *halves, global const uchar *bytes, global uint *out) {
  int i = get_global_id(0), width = n / 40, x = i % width, y = i / width;
  uint h = 0;
  for (int j = max(i - 11, 0); j <= min(i + 11, n - 1); j++) h = h * 3 + words[j] + halves[j - i + 11] + bytes[n - 1 - j];
  for (int row = max(y - 2, 0); row <= min(y + 2, 39); row++)
    for (int j = min(x + 3, width - 1); j >= max(x - 3, 0); j--) {
      if (bytes[row * width + j] < 60) continue;
      h = h * 5 + words[row * width + j];
    }
  for (size_t j = x; j < (size_t)n; j += width) h = h * 7 + halves[j];
  for (int j = min(i, n - 9); j < n && j < i + 30; j += 1 + (words[0] + j) % 2) h = h * 9 + words[j];
  out[i] = h;
}
