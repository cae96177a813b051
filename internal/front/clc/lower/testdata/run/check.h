// Each file here has kernels that check themselves. out[0] takes the line of the
// first failure and out[1] counts the checks. Adding the argument zero keeps a
// value from being folded.
#define TEST(name) kernel void name(global int *out, int zero)
#define CHECK(condition) (out[1]++, (condition) || out[0] ? 0 : (out[0] = __LINE__))
