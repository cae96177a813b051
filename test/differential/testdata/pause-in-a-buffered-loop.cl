// launch: {"Seed":1,"Global":[64],"Local":[64],"Args":[{"Name":"rows","Kind":"buffer","Scalar":"uint","PerItem":40},{"Name":"n","Kind":"count","Scalar":"int","Fixed":1}]}
// Sub-groups that take turns within a loop must not share its buffers.
kernel void fuzz(global uint *rows, int n) {
  global uint *row = rows + get_global_id(0) * 40;
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int i = 0; i < min(n, 40); i++) row[i] += i;
}
