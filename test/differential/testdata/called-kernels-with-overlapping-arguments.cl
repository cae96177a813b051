// launch: {"Seed":1,"Global":[64],"Local":[32],"Args":[{"Name":"first","Kind":"buffer","Scalar":"uint","PerItem":1},{"Name":"second","Kind":"buffer","Scalar":"uint","PerItem":1}]}
kernel void inlined(local uint *a, local uint *b, global uint *out) { *a = 1; *b = 2; *out = *a; }
__attribute__((noinline)) kernel void called(global uint *a, global uint *b) { *a = 1; *b = 2; *b = *a + 5; }
kernel void fuzz(global uint *first, global uint *second) {
  local uint t[32];
  inlined(t + get_local_id(0), t + get_local_id(0), first + get_global_id(0));
  called(second + get_global_id(0), second + get_global_id(0));
}
