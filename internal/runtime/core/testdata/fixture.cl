// The source of the binaries beside it, which hold data, a relocation, a
// struct, a call, a built-in, local memory, a barrier and a loop.
typedef struct { short scale; int bias; } Line;
constant int primes[] = {2, 3, 5, 7};
constant int *constant second = &primes[1];

int apply(Line line, int x) { return line.scale * x + line.bias; }

kernel void mirror(global int *out, Line line) {
    local int tile[4];
    int i = get_local_id(0);
    tile[i] = apply(line, primes[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[3 - i];
    for (int n = 0; n < i; n++)
        out[i] += (int)sqrt(100.0f * *second * *second) + clamp(n, 0, 1);
}
