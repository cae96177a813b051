// launch: {"Seed":1,"Global":[37],"Args":[{"Name":"bytes","Kind":"buffer","Scalar":"char","PerItem":8},{"Name":"shorts","Kind":"buffer","Scalar":"short","PerItem":4}]}
// Each byte was compared together with its neighbour.
kernel void fuzz(global const char4 *bytes, global short4 *shorts) {
  int i = get_global_id(0);
  shorts[i] = convert_short4(bytes[2 * i] < bytes[2 * i + 1]) ? shorts[i] : (short4)5;
}
