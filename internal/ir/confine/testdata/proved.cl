// The launch proves every access of these kernels, so none gets a test.
constant int steps[3] = {-1, 0, 1};

KERNEL(guarded) {
    if (I + 1 < n)
        out[I] = in[I + 1];
}
KERNEL(index_from_before_the_guard) {
    int at = 2 * I + 1;
    if (I >= n / 2)
        return;
    out[at] = 1;
}
KERNEL(guard_that_loads) {
    if (I >= 8 || in[I + 56] == 0)
        return;
    out[8 * I + 7] = 1;
}
KERNEL(edges) {
    if (I == 0 || I == n - 1)
        return;
    out[I] = in[I - 1] + in[I + 1];
}
KERNEL(small_ranges) {
    out[I] = in[in[I] & 63] + in[(uint)in[I] % n] + in[clamp(in[I], 0, n - 1)] + in[(uchar)in[I] >> 2] + in[I > 0 ? I - 1 : 0];
}
KERNEL(from_a_table) {
    for (int k = 0; k < 3; k++)
        out[I] += in[(I + steps[k] + n) % n];
}
KERNEL(by_fours) {
    for (int k = 0; k < n; k += 4)
        out[I] += vload4(0, in + k).w;
}
KERNEL(downward) {
    for (int k = n - 1; k >= 0; k--)
        out[I] += in[k];
}
KERNEL(tested_last) {
    int k = 0;
    do
        out[I] += in[k];
    while (++k < n);
}
KERNEL(until_equal) {
    for (global const int *p = in, *end = in + n; p != end; p++)
        out[I] += *p;
}
KERNEL(second_counter) {
    int w = 0;
    for (int y = -4; y < 4; y++)
        for (int x = 0; x < n / 8; x++)
            out[I] += in[w++];
}
KERNEL(counts_some) {
    int kept[64], count = 0;
    for (int k = 0; k < n; k++)
        if (in[k] > I)
            kept[count++] = k;
    out[I] = count > 0 ? kept[count - 1] : 0;
}
KERNEL(best_so_far) {
    int best = -1;
    for (int k = 0; k < n; k++)
        if (in[k] < I)
            best = k;
    if (best >= 0)
        out[I] = in[best];
}
KERNEL(tree) {
    tile[L] = in[I];
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (L < step)
            tile[L] += tile[L + step];
    }
}
KERNEL(unsigned_tree) {
    for (uint step = 2 * n; step > 0; step >>= 1)
        if (I < step / 4)
            out[I + step / 4] = 1;
}
KERNEL(scan) {
    tile[L] = 1;
    for (int step = 1; step < 32; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        out[I] += L >= step ? tile[L - step] : 0;
    }
}
__attribute__((noinline)) int sum_of(const int *row, int length) {
    int sum = 0;
    for (int k = 0; k < length; k++)
        sum += row[k];
    return sum;
}
KERNEL(calls) {
    int own[4] = {I, 1, 2, 3};
    out[I] = sum_of(own, 4) + sum_of(in + I / 4 * 4, 3);
}
KERNEL(maths) {
    float x = in[I];
    out[I] = sin(x) + exp(-x) + log(x + 1) + pow(x, 0.3f) + cos((double)x);
}
