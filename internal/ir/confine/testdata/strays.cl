// Each kernel makes the strays that its comments name, and no others. "sum" gives the total of out afterwards.
constant int table[4] = {1, 2, 3, 4};
typedef struct { int a, b, c; } Triple;
typedef struct { global int *to; int by; } Cursor;

KERNEL(one_past) { // sum 63
    out[I + 1] = 1; // want out of bounds: write of 4 bytes at index 64 (byte 256) of argument 'out', which has 64 elements (256 bytes), by work-item (63)
}
KERNEL(reads_zero) { // sum 2016
    out[I] = 1 + in[I - 1] - (I == 0); // want out of bounds: read of 4 bytes at index -1 (byte -4) of argument 'in', which has 64 elements (256 bytes), by work-item (0)
}
KERNEL(unsigned_wrap) { // sum 1953
    out[I] = in[(uint)I - 1]; // want index 4294967295 (byte 17179869180) of argument 'in'
}
KERNEL(wraps_as_bytes) { // sum 0
    out[I + (n << 24)] = 1; // want index 1073741824 (byte 4294967296) of argument 'out'
}
KERNEL(wraps_as_an_index) { // sum 0
    out[I + ((long)in[1] << 32)] = 1; // want index 4294967296 (byte 17179869184) of argument 'out'
}
KERNEL(uniform_index) { // sum 64
    out[I] = 1 + in[n]; // want index 64 (byte 256) of argument 'in'
}
KERNEL(read_before_the_guard) { // sum 1
    int x = in[I + 1]; // want index 64 (byte 256) of argument 'in', which has 64 elements (256 bytes), by work-item (63)
    if (I < 1)
        out[I] = x;
}
KERNEL(read_of_a_dropped_write) { // sum 0
    out[n] = 5; // want write of 4 bytes at index 64
    out[I] = out[n]; // want read of 4 bytes at index 64
}
KERNEL(sum_kept_in_memory) { // sum 4032
    for (int k = 0; k < n; k++)
        out[in[I] + 1] += 1; // want read of 4 bytes at index 64 // want write of 4 bytes at index 64
}
KERNEL(scattered) { // sum 8
    out[in[I] * in[I]] = 1; // want index 64 (byte 256) of argument 'out', which has 64 elements (256 bytes), by work-item (8)
}
KERNEL(vector_over_the_end) { // sum 60
    if (I < 16)
        vstore4((int4)1, 0, out + 4 * in[I] + 1); // want write of 16 bytes at index 61 (byte 244) of argument 'out', which has 64 elements (256 bytes), by work-item (15)
}
KERNEL(whole_vectors) { // sum 1770
    if (I < 16)
        ((global int4 *)out)[I] = ((global const int4 *)in)[I + in[1]] - 4 * (I < 15); // want read of 16 bytes at index 64
}
KERNEL(neighbours) { // sum 6047
    int k = in[I];
    out[I] = in[k] + in[k + 1] + in[k + 2]; // want index 64 (byte 256) of argument 'in', which has 64 elements (256 bytes), by work-item (6
}
KERNEL(fields) { // sum 1953
    global const Triple *t = (global const Triple *)in + in[I];
    out[I] = I < 22 ? t->a + t->b + t->c - 63 * (I == 21) : 0; // want read of 4 bytes at index 64 (byte 256) of argument 'in', which has 64 elements (256 bytes), by work-item (21)
}
KERNEL(bytes) { // sum 1
    ((global char *)out)[in[I] * 256] = 1; // want write of 1 byte at index 64 (byte 256) of argument 'out', which has 64 elements (256 bytes), by work-item (1)
}
KERNEL(counted) { // sum 63
    atomic_inc(out + in[I] + 1); // want write of 4 bytes at index 64
}
KERNEL(read_only_buffer) { // sum 0
    ((global int *)in)[I] = 0; // want read-only memory: write of 4 bytes at index 0 (byte 0) of argument 'in'
}
KERNEL(constant_by_number) { // sum 0
    *(global int *)(ulong)&table[I & 3] = 0; // want read-only memory: write of 4 bytes at index 0 (byte 0) of variable 'table'
}
KERNEL(constant_table) { // sum 10
    out[I] = table[I]; // want index 4 (byte 16) of variable 'table', which has 4 elements (16 bytes), by work-item (4)
}
KERNEL(private_constant_index) { // sum 64
    int a[2] = {1, 1};
    a[2] = 7; // want write of 4 bytes at index 2 (byte 8) of private variable 'a'
    out[I] = a[1] + a[2]; // want read of 4 bytes at index 2
}
KERNEL(private_unrolled) { // sum 384
    int a[4], sum = 0;
    for (int k = 0; k <= 4; k++)
        a[k] = k; // want write of 4 bytes at index 4 (byte 16) of private variable 'a'
    for (int k = 0; k < 4; k++)
        sum += a[k];
    out[I] = sum;
}
KERNEL(local_argument) { // sum 62
    tile[L] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[L + 1]; // want index 32 (byte 128) of argument 'tile', which has 32 elements (128 bytes), by work-item (31)
}
KERNEL(same_index_in_two_phases) { // sum 62
    int k = in[L] + 1;
    tile[k] = 1; // want write of 4 bytes at index 32
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[k]; // want read of 4 bytes at index 32
}
KERNEL(ragged_loop) { // sum 43680
    int sum = 0;
    for (int k = in[I]; k >= -(I == 40); k--)
        sum += in[in[k]]; // want index -1 (byte -4) of argument 'in', which has 64 elements (256 bytes), by work-item (40)
    out[I] = sum;
}
KERNEL(loops_of_loaded_lengths) { // sum 8064
    int sum = 0;
    for (int k = in[I]; k < in[I] + 2; k++)
        sum += in[k] // want index 64 (byte 256) of argument 'in', which has 64 elements (256 bytes), by work-item (63)
            + in[63 - k]; // want index -1 (byte -4) of argument 'in', which has 64 elements (256 bytes), by work-item (63)
    out[I] = sum + 63 * (I == 63);
}
KERNEL(walking_pointer) { // sum 129024
    int sum = 0;
    for (global const int *p = in; p <= in + n; p++)
        sum += *p; // want index 64 (byte 256) of argument 'in'
    out[I] = sum;
}
KERNEL(chosen_pointer) { // sum 0
    int own[2] = {0};
    int *p = I % 2 ? (int *)own : (int *)out;
    if (p[I % 2 ? I : 0] == 99) // want index 3 (byte 12) of private variable 'own', which has 2 elements (8 bytes), by work-item (3)
        out[I] = 1;
}
KERNEL(null_pointer) { // sum 32
    global int *p = I % 2 ? out : 0;
    p[I] = 1; // want null pointer: write of 4 bytes, by work-item (0)
}
KERNEL(through_a_number) { // sum 63
    *(global int *)((ulong)out + 4 * I + 4) = 1; // want index 64 (byte 256) of argument 'out'
}
KERNEL(wild_number) { // sum 0
    *(global int *)(ulong)(n << 20) = 1; // want invalid pointer: write of 4 bytes at address 0x4000000
}
KERNEL(kept_in_an_array) { // sum 2015
    global const int *from[2] = {in, in + 1};
    out[I] = from[in[I] > 61][I]; // want index 64 (byte 256) of argument 'in', which has 64 elements (256 bytes), by work-item (63)
    out[I] += 61 * (I == 63);
}
KERNEL(kept_in_local_memory) { // sum 63
    global int *local shared;
    if (L == 0)
        shared = out;
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[I + 1] = 1; // want index 64 (byte 256) of argument 'out'
}
KERNEL(kept_in_global_memory) { // sum 0
    global int *global *slot = (global int *global *)out;
    if (I > 0)
        return;
    ((global volatile ulong *)out)[0] = ((ulong)out ^ in[1]) ^ in[1];
    global int *p = *(global int *global volatile *)slot;
    p[0] = p[1] = 0;
    p[64] = 1; // want index 64 (byte 256) of argument 'out'
}

__attribute__((noinline)) void put(int *to, int at) {
    to[at] = 1; // want(in_a_call) index 64 (byte 256) of argument 'out', which has 64 elements (256 bytes), by work-item (61) // want(two_objects_in_a_call) of private variable 'own'
}
__attribute__((noinline)) void forward(int *to, int at) { put(to + 1, at); }
KERNEL(in_a_call) { // sum 61
    forward(out + 2, I);
}
KERNEL(two_objects_in_a_call) { // sum 128
    int own[3] = {0};
    put(own, in[I] % 2 * 3);
    put(out, I);
    out[I] += own[0] + I % 2;
}

__attribute__((noinline)) void advance(Cursor *c, int at) {
    c->to[at + c->by] = 1; // want(kept_for_a_call) index 64 (byte 256) of argument 'out', which has 64 elements (256 bytes), by work-item (62)
}
KERNEL(kept_for_a_call) { // sum 62
    Cursor c = {out, 2};
    advance(&c, I);
}
KERNEL(copied_asynchronously) { // sum 992
    event_t done = async_work_group_copy(tile, in, 33, 0); // want write of 4 bytes at index 32 (byte 128) of argument 'tile'
    wait_group_events(1, &done);
    out[I] = tile[L];
}
KERNEL(string_with_no_end) { // sum 0
    char text[2] = {'a', n};
    if (I == 0)
        printf("%s", text); // want read of 1 byte at index 2 (byte 2) of private variable 'text'
}
KERNEL(constant_string_with_no_end) { // sum 0
    constant char text[2] = {'a', 'b'};
    if (I == 0)
        printf("%s", text); // want read of 1 byte at index 2 (byte 2) of variable 'text'
}
KERNEL(one_address_in_32_bits) { // sum 14
    out[I] = (in + (n - 63u - I))[I + 6L]; // want index 4294967303 (byte 17179869212) of argument 'in', which has 64 elements (256 bytes), by work-item (2)
}

// These are correct.
__attribute__((noinline)) int get(global const int *from, long at) { return from[at]; }
KERNEL(far_off_in_a_call) { // sum 2016
    out[I] = get(in - ((long)n << 30), ((long)n << 30) + I);
}
KERNEL(far_off_in_a_choice) { // sum 1024
    long far = (long)in[I] << 32;
    global const int *p = I % 2 ? in - far : out - far;
    out[I] = p[far + I];
}
KERNEL(kept_out_of_range) { // sum 2016
    global const int *from[2] = {in - 100, in + 100};
    int which = in[I] & 1;
    out[I] = from[which][I + (which ? -100 : 100)];
}
KERNEL(kept_at_the_end) { // sum 2016
    global const int *from[2] = {in, in + 64};
    int which = in[I] & 1;
    out[I] = from[which][I - 64 * which];
}
KERNEL(never_set) { // sum 0
    int x, a[2];
    if (n < 0)
        x = a[0] = in[I];
    out[I] = x + a[0];
}
