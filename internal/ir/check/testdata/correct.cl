// Races are looked for too.

typedef struct { char tag; int3 v; int spare; } Padded;
typedef struct { global const int *data; int *count; } View;
constant int low[2] = {1, 2}, high[2] = {3, 4};
constant int *constant tables[2] = {low, high};

KERNEL(edges) { out[n - 1 - I] = in[0] + in[n - 1] + vload3(20, in + 1).z; }
KERNEL(guarded) { out[I] = (I > 0 ? in[(uint)I - 1] : 0) + (I + 1 < n && in[I + 1]); }
KERNEL(outside_and_back) { out[I] = (in - 1000)[1000 + I] + (in + n)[-1 - I]; }
KERNEL(through_an_integer) { out[I] = *(global const int *)((ulong)in + 4 * I); }
KERNEL(pointer_table) { out[I] = tables[I % 2][I / 32]; }
Padded make(int x) {
    Padded p;
    p.v.y = x;
    return p;
}
KERNEL(half_filled_struct) {
    local Padded all[32];
    all[L] = make(I);
    barrier(CLK_LOCAL_MEM_FENCE);
    Padded p = all[31 - L];
    out[I] = p.v.y;
}
void fill(View *v, int i) { *v->count = v->data[i]; }
KERNEL(pointers_in_a_struct) {
    int count;
    View v = {in, &count};
    fill(&v, I);
    out[I] = count;
}
KERNEL(set_in_both_arms) {
    int x, *p;
    if (I % 2)
        p = &x, x = 1;
    else
        p = &x, *p = 2;
    out[I] = *p;
}
KERNEL(any_space) {
    int own;
    int *p = I % 3 == 0 ? &own : I % 3 == 1 ? (int *)(tile + L) : (int *)(out + I);
    *p = I;
    out[I] = *p + 1;
}
KERNEL(results_of_builtins) {
    float c, s = sincos((float)I, &c);
    int e;
    frexp(s + c, &e);
    out[I] = e + work_group_scan_inclusive_add(I) + sub_group_reduce_max(0);
}
KERNEL(ping_pong) {
    local int other[32];
    local int *from = tile, *to = other;
    event_t e = async_work_group_copy(tile, in, 32, 0);
    wait_group_events(1, &e);
    for (int step = 1; step < 32; step *= 2) {
        to[L] = from[L] + (L >= step ? from[L - step] : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        local int *swap = from;
        from = to, to = swap;
    }
    out[I] = from[L];
}
KERNEL(whole_group_leaves) {
    local int count;
    if (get_group_id(0) == 0)
        return;
    if (L == 0)
        atomic_xchg(&count, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = count;
}
KERNEL(jumps) {
    int k = 0;
    if (I % 2)
        goto inside;
    while (k < 5) {
        k++;
    inside:
        k += 2;
    }
    out[I] = k;
}
KERNEL(prints) {
    if (I == 0)
        printf("%s%d\n", "n is ", n);
    out[I] = 1;
}
KERNEL(filled_by_degrees) {
    int sum = 0;
    for (int round = 0; round < 40; round++) {
        if (L == round)
            tile[L] = I;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k <= min(round, 31); k++)
            sum += tile[k];
    }
    out[I] = sum;
}
KERNEL(all_decide_alike) {
    tile[L] = in[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < tile[3] % 8; k++)
        barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[31 - L];
}
KERNEL(counts_from_one) {
    int own[2] = {I, n};
    int *shifted[2] = {own - 1, own};
    out[I] = shifted[I % 2][1];
}
