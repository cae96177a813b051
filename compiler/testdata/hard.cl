// What is awkward to say in SPIR-V. Each kernel has 32 work-items in groups of 8.

typedef struct __attribute__((packed)) { char tag; int value; short tail[3]; } Packed;
typedef struct { char a; long b; float3 c; uchar d[5]; } Padded;

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
constant char letters[] = "abcdefghij";
typedef struct { constant uint *words; constant char *text; } Tables;
constant Tables tables[] = {{primes + 1, letters}, {primes + 4, letters + 3}};

kernel void interleaved(char a, global uint *restrict out, short2 b, const global uint *in, float3 c,
                        local ulong *scratch, Packed p, constant uint *lookup, long d)
{
    uint i = get_global_id(0), l = get_local_id(0);
    scratch[l] = d + in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = a + b.x * b.y + as_uint(c.z) + (scratch[7 - l] >> 7) + p.tag + p.value + p.tail[i % 3] + lookup[i];
}

kernel void casts(global uchar *out, global const uint *in, local uchar *scratch)
{
    uint i = get_global_id(0), l = get_local_id(0);
    global Packed *packed = (global Packed *)out + i;
    packed->value = ((global const ushort *)in)[i + 1] + ((global const uchar4 *)in)[i].z;
    packed->tail[i % 3] = ((global const ulong *)in)[i] >> 20;
    ((local uint *)scratch)[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[4 * l + 1] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    union { float f[2]; ulong whole; uchar bytes[8]; } u = {.whole = ((local ulong *)scratch)[l / 2]};
    u.bytes[in[i] % 8] ^= 0x55;
    packed->tag = as_uint(u.f[i & 1]) % 251;
    ((global Padded *)(out + 512))[i / 4].d[i % 4] = u.bytes[l];
}

kernel void choices(global uint *out, global uint *a, global uint *b)
{
    local uint left[8], right[8];
    uint i = get_global_id(0), l = get_local_id(0), x[4] = {1, 2, 3, 4}, y[4] = {5, 6, 7, 8};
    left[l] = a[i], right[l] = b[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    global uint *buffers[3] = {a, b, 0}, *p = a + i, *q = b + i;
    uint *private_ones[2] = {x, y + 1};
    for (uint n = a[i] % 4; n > 0; n--) {
        global uint *t = p;
        p = q, q = t;
        private_ones[n & 1][n % 3] += n;
    }
    global uint *chosen = buffers[b[i] % 3];
    constant Tables *t = &tables[i & 1];
    out[i] = (chosen ? chosen[i] : 9) + *p - *q + (i & 2 ? left : right)[7 - l] + x[i % 4] * y[l / 2] + (p == a + i) +
             t->words[i % 4] * t->text[i % 7] + (&a[i + 3] - &a[l]);
}

kernel void wide_vectors(global int16 *out, global const short8 *in, uchar16 k)
{
    uint i = get_global_id(0);
    int16 v = (int16)(convert_int8(in[i]), convert_int8(in[i + 1].s76543210));
    for (int n = 0; n < i % 3; n++)
        v = shuffle(v, convert_uint16(k)) + (v > 100);
    out[i] = v * convert_int16(k);
}

kernel void jumps(global uint *out, global const uint *in)
{
    uint i = get_global_id(0), x = in[i], n = 0;
    if (x & 1)
        goto inside;
    while (n < 9) {
        x = x * 3 + 1;
    inside:
        for (uint j = 0; j < 5; j++)
            switch ((x >> j) % 7) {
            case 0: x ^= j; goto next;
            case 1: if (n > 5) goto done;
            case 2: x += 77; continue;
            case 3: break;
            default: x = rotate(x, j + 1);
            }
        x--;
    next:
        n++;
    }
done:
    out[i] = x + n;
}

kernel void ids(global uint *out)
{
    uint i = get_global_id(0) - get_global_offset(0);
    out[i] = get_global_id(0) + 3 * get_group_id(0) + 5 * get_global_size(0) + 7 * get_num_groups(0) +
             11 * get_local_size(0) + 13 * get_work_dim() + 17 * get_local_id(0) + get_global_size(1);
    atomic_add(&out[40], i);
}
