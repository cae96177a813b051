// Kernels for the paths that random ones seldom take. out and in have 64 Ki words.

#define KERNEL(name) kernel void name(global uint *out, global const uint *in, int n)
#define ITEM ((uint)get_global_linear_id())

// Several work-items an invocation.

KERNEL(guarded)
{
    int x = get_global_id(0) - get_global_offset(0);
    if (x >= 70 * n)
        return;
    if (x != 5)
        out[ITEM] += in[ITEM] + x + get_global_id(1);
}

static uint clipped(global uint *out, global const uint *in, int x, int n)
{
    if (x < 90 * n) {
        if (x == 300)
            return 0;
        uint old = atomic_add(out + ITEM, in[ITEM]);
        if (old & 1)
            out[ITEM + 20000] = old;
    }
    return 1;
}

KERNEL(guarded_in_a_call) { clipped(out, in, get_global_id(0) - get_global_offset(0), n); }

KERNEL(guard_with_a_result)
{
    uint x;
    if (ITEM < 80 * n)
        x = in[ITEM];
    else
        return;
    out[ITEM] += x;
}

KERNEL(shared_loop)
{
    uint sum = 0;
    for (int k = 0; k < n; k++) {
        if (in[k] & 1)
            continue;
        sum += in[k] * in[k + ITEM];
        if (sum & 2)
            out[ITEM] ^= sum;
    }
    out[ITEM] += sum;
}

// Wide accesses, which depend on n.

KERNEL(rows)
{
    uint sum = 0;
    for (int k = 0; k < n; k++)
        sum = sum * 3 + in[ITEM * n + k] + in[n + k + 2];
    out[ITEM] = sum;
}

KERNEL(restarted_scan)
{
    uint sum = 0;
    for (int k = 0, rounds = 0;;) {
        if (k >= n) {
            if (rounds++)
                break;
            k = 1;
            continue;
        }
        sum = sum * 3 + in[k++];
    }
    out[ITEM] = sum;
}

KERNEL(vectors) { vstore4(vload4(0, in + ITEM * n) + vload2(1, in + 4 * ITEM + 1).xyxy + in[8 * ITEM + 3], ITEM, out + n); }

KERNEL(long_loop)
{
    uint sum = n;
    for (int k = 0; k < 400; k++)
        sum = (sum ^ k) * 5 + in[k & 7];
    out[ITEM] = sum;
}

// Stores that leave their loop.

KERNEL(sums_in_memory)
{
    global uint *sum = out + 2 * ITEM;
    for (int round = 0; round < n; round++) {
        sum[1] += round;
        for (int k = 0; k < n; k++) {
            sum[0] = 3 * sum[0] + in[ITEM * n % 4096 + k];
            if (sum[0] % 61 == 0)
                return;
            if (sum[0] % 13 == 0)
                goto next;
        }
        sum[1] ^= sum[0];
    next:;
    }
}

KERNEL(vector_in_memory)
{
    for (int k = 0; k < n; k++)
        ((global ushort8 *)out)[ITEM] += ((global ushort8 *)in)[k];
}

KERNEL(sum_among_its_terms)
{
    global uint *row = out + 16 * ITEM;
    for (int k = 0; k < (n & 12); k++)
        row[2] += row[k] + in[k];
}

KERNEL(ids)
{
    ulong sum = get_work_dim();
    for (int d = 0; d < 3; d++)
        sum = sum * 31 + get_global_id(d) + 3 * get_local_id(d) + 5 * get_group_id(d) + 7 * get_local_size(d) +
              11 * get_enqueued_local_size(d) + 13 * get_num_groups(d) + 17 * get_global_size(d) + get_global_offset(d);
    out[ITEM] = sum ^ sum >> 32;
}

KERNEL(byte_pairs)
{
    global uchar2 *p = (global uchar2 *)out + 4 * ITEM;
    uchar2 v = as_uchar2((short)(n * 1234));
    p[0].x = v.y, p[1] = v.yx, p[2] = v.x, p[3] = v;
}

KERNEL(generic_pointers)
{
    local uint shared[1024];
    uint own[2] = {1, 2}, l = get_local_linear_id();
    shared[l] = 7;
    uint *choices[3] = {&own[n & 1], &shared[l], &out[ITEM]}, *p = choices[in[ITEM] % 3];
    ((uchar *)p)[1] += 9;
    atomic_fetch_add_explicit((atomic_uint *)choices[1 + (in[ITEM] & 1)], 3, memory_order_relaxed);
    uint *again = (uint *)((uintptr_t)p ^ (n == -1));
    out[ITEM] += *again + own[0] + shared[l] + (to_local(p) != 0) + 2 * (to_global(p) != 0) + 4 * (to_private(p) != 0);
}

KERNEL(mixed_atomics)
{
    local struct { ulong wide; uint narrow[2]; } s;
    if (get_local_linear_id() == 0)
        s.wide = s.narrow[0] = s.narrow[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(&s.wide, (ulong)in[ITEM] << 8);
    atomic_max(&s.narrow[ITEM & 1], in[ITEM]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ITEM] = (s.wide >> 16) + s.narrow[0] - s.narrow[1];
}

KERNEL(ragged_fences)
{
    for (uint k = 0; k < get_local_linear_id(); k++) {
        out[ITEM] += k;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
}

KERNEL(collectives) { out[ITEM] = work_group_scan_inclusive_add(in[ITEM]) + work_group_reduce_max(in[ITEM]); }

global uint calls[2] = {5, 6};
global uint *global counter = &calls[1];
KERNEL(program_variables) { out[ITEM] = calls[ITEM & 1] + *counter; }

KERNEL(halves)
{
    for (uint i = ITEM; i < 1 << 16 && n == 4; i += get_global_size(0) * get_global_size(1) * get_global_size(2)) {
        ushort h = i, rounded;
        float x = vload_half(0, (half *)&h), y = as_float(in[i] & 0x8fffffff | 0x30000000) * (i & 1 ? 1 : 0x1p12f);
        vstore_half(y, 0, (half *)&rounded);
        out[i] = (isnan(x) ? 1 : as_uint(x)) + 3 * rounded + convert_uchar_sat_rte(y);
    }
}

// Offsets whose parts wrap round in 32 bits.

KERNEL(wrapping_offsets)
{
    uint table[8], handle = in[ITEM] & 0xc0000003;
    for (int k = 0; k < 8; k++)
        table[k] = in[k] + k;
    uchar *bytes = (uchar *)table;
    long big = 0x40000007;
    uint sum = *(uint *)(bytes + (handle << 2)) + 3 * *(uint *)(bytes + (handle * 4 + 16)) + 5 * *(uint *)((ushort *)table + (handle << 2 >> 1));
    sum += 7 * table[big - ((handle & 3) + 0x40000000)];
    for (uint *p = table + 7; p >= table; p -= 2000)
        sum += *p;
    out[ITEM] = sum;
}

// Addresses in private and constant memory keep the alignments that are asked for.

constant uint far_apart[2] __attribute__((aligned(4096))) = {1, 2};

KERNEL(alignments)
{
    uint own[2] __attribute__((aligned(2048))) = {n, n};
    out[ITEM] = (size_t)own % 2048 + (size_t)far_apart % 4096;
}

// Comparisons that a driver may do in fewer bits.

KERNEL(extended_comparisons)
{
    long small = (short)in[ITEM], word = (int)in[ITEM];
    out[ITEM] = (0 < small) + 2 * (small < 0) + 4 * (small >= -5) + 8 * (word < 0x80000000) + 16 * (-0x80000001L < word);
}

// NVIDIA's driver (580) gets these wrong as they are written.

KERNEL(long_divisions)
{
    ulong x = in[ITEM], y = upsample(in[ITEM + 1], in[ITEM + 2]) >> in[ITEM + 3];
    out[ITEM] = in[x % (n + 1)] + 3 * in[y % (n + 1)] + 5 * in[(long)x / (n + 0x100000)] + 7 * ((long)y / (n - 5));
}

KERNEL(extended_as_unsigned)
{
    uint x = (short)in[ITEM], y = (char)in[ITEM + 1];
    out[ITEM] = x / ((ushort)in[ITEM + 2] | 1) + 3 * (y % (n + 1)) + 5 * as_uint((float)y);
}

KERNEL(low_word_of_a_conversion) { out[ITEM] = (ulong)as_float(in[ITEM] & 0x1ffffff | 0x4e000000); }

KERNEL(low_bit_of_a_long) { out[ITEM] = (uint)(((global const ulong *)in)[ITEM] / 9) % 2 * n + in[ITEM + 1]; }

KERNEL(long_divisions_by_constants)
{
    long x = (int)ITEM, y = upsample(in[ITEM + 1] >> 12, in[ITEM + 2]);
    out[ITEM] = in[x / 64] + 3 * in[x / 3] + 5 * in[y / 100000000000] + 7 * in[y / 300000000000];
}

KERNEL(choice_of_variables)
{
    int a = n, b = 0, c = get_global_size(0), d = 0;
    out[ITEM] = *(in[ITEM] % 3 ? &b : &a) + 3 * *(in[ITEM] % 5 ? &d : &c);
}

KERNEL(computed_nan)
{
    uint i = ITEM;
    float x = (3 * i - i - i - i ? 0 : NAN) + 1;
    out[ITEM] = x != x ? 1 : as_uint(x);
}
