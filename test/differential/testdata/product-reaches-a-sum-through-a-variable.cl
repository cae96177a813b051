// launch: {"Seed":1,"Global":[256],"Local":[256],"Args":[{"Name":"result","Kind":"buffer","Scalar":"uint","PerItem":1}],"Relaxed":true}
// Checked mode turns variables into values early. It must fuse no more than other modes do.
kernel void fuzz(global uint *result) {
  float x = get_global_id(0) + 0.3f, product = x;
  product *= 1.7f;
  result[get_global_id(0)] = as_uint(product + x);
}
