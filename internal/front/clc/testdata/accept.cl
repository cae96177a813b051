//- declarators
typedef int row[3];
int (*first(global row *p, int (n)))[3];
void takes(int a[const 4], float b[static 2], int c[][2], row d, unsigned);
long unsigned int const volatile typedef wide;
__const __signed__ char narrow(void), other();
;;
_Static_assert(sizeof(int *[4]) == 32 && sizeof(int (*)[4]) == 8 && sizeof(row[2]) == 24, "");
_Static_assert(sizeof(wide) == 8 && sizeof(short int) == 2 && sizeof(signed) == 4, "");

//- typedef names and scopes
typedef int T;
typedef int T;
typedef unsigned int uint;
struct T { T T; float float4; };
int shadow(float T) { return T * 2; }
kernel void k(global T *out) {
    T * p = 0;
    { int T = 3, q = 2; T * q; _Static_assert(sizeof(T) == 4, ""); }
    { typedef char T; _Static_assert(sizeof(T) == 1, ""); }
    for (char T = 0; T < 2; T++) out[T] = (T) + 1;
    { struct T; struct T { char c; } inner; _Static_assert(sizeof inner == 1, ""); }
    { enum { T = 9 }; _Static_assert(T == 9, ""); }
T:  out[0] = (T)-1 + sizeof(struct T) + !p;
}

//- record layout
struct plain { char c; float3 v; short s; };
struct __attribute__((packed)) tight { char c; float4 v; short s; };
struct mixed { char c; int i __attribute__((packed)); char d __attribute__((aligned(8))); };
typedef union { struct { float x, y; }; struct { char a; union { short b; long l; }; }; } __attribute__((aligned(4 * 8))) pair;
struct raised { char c; _Alignas(16) char d; _Alignas(long) char e; } __attribute__((aligned));
struct list { global struct list *next; struct empty {} nothing; };
typedef float4 __attribute__((aligned(4))) loose;
struct holder { char c; loose v; };
#define OFFSET(T, member) ((size_t)&((T *)0)->member)
_Static_assert(sizeof(struct plain) == 48 && _Alignof(struct plain) == 16, "");
_Static_assert(sizeof(struct tight) == 19 && __builtin_offsetof(struct tight, s) == 17, "");
_Static_assert(sizeof(struct mixed) == 16 && __builtin_offsetof(struct mixed, i) == 1, "");
_Static_assert(sizeof(pair) == 32 && __builtin_offsetof(pair, y) == 4 && __builtin_offsetof(pair, b) == 8, "");
_Static_assert(__builtin_offsetof(struct raised, e) == 24 && sizeof(struct list) == 8, "");
_Static_assert(sizeof(struct holder) == 20, "");
struct nested { int pad; struct plain many[3]; };
_Static_assert(__builtin_offsetof(struct nested, many[2].s) == 144, "");
constant size_t classic = OFFSET(struct nested, many[1].v);

//- pragma pack
#pragma pack(push, 2)
struct two { char c; int i; };
#pragma pack(pop)
struct natural { char c; int i; };
_Static_assert(sizeof(struct two) == 6 && _Alignof(struct two) == 2 && sizeof(struct natural) == 8, "");

//- enumerations
enum colour { red, green = 5, blue, };
enum sign { below = -2, almost, zero, above };
enum __attribute__((packed)) tiny { most = 255 };
enum big { huge = 0x100000000 };
_Static_assert(blue == 6 && zero == 0 && above == 1 && sizeof(red) == 4, "");
_Static_assert((enum colour)-1 > 0 && (enum sign)-1 < 0, "");
_Static_assert(sizeof(enum tiny) == 1 && sizeof(enum big) == 8, "");

//- types of literals
#define IS(T, e) _Static_assert(_Generic((e), T: 1, default: 0), #e)
IS(int, 2147483647); IS(long, 2147483648); IS(uint, 0x80000000); IS(uint, 020000000000);
IS(long, 0x100000000); IS(ulong, 0x8000000000000000); IS(uint, 1u); IS(ulong, 4294967296U);
IS(long, 1l); IS(ulong, 1UL); IS(ulong, 1lu); IS(int, 'a'); IS(int, 0b101); IS(bool, true);
IS(float, 1.f); IS(double, .5); IS(double, 1e3); IS(float, 0x1p-2F); IS(double, 09.5);
_Static_assert('\377' == -1 && '\n' == 10 && 0xe == 14 && 017 == 15 && sizeof("a" "\x62\0") == 4, "");

//- single precision constants: -cl-single-precision-constant
_Static_assert(sizeof(1.0) == 4, "");

//- types of operators
#define IS(T, e) _Static_assert(__builtin_types_compatible_p(T, __typeof__(e)), #e)
void f(char c, uint u, long l, float x, char4 c4, uint2 u2, float3 f3, double2 d2, global int *p) {
    IS(int, c + c); IS(uint, u + 1); IS(long, u + l); IS(float, x + l); IS(double, x + 1.0);
    IS(int, c << l); IS(int, -c); IS(int, !x); IS(int, x < 1); IS(int, p && x); IS(long, p - p);
    IS(char4, c4 + c); IS(char4, c4 << 9L); IS(char4, -c4); IS(int2, u2 < 1u); IS(long2, d2 == 0);
    IS(int3, !f3); IS(int3, f3 && f3); IS(float3, f3 * l); IS(uint2, u2 >> (char2)1);
    IS(uint, c ? u : 1); IS(float3, c ? f3 : 1); IS(float2, u2 ? x : 1); IS(char4, c4 ? c : c);
    IS(float2, +f3.hi); IS(float, +d2.x > 0 ? x : x); IS(char8, +c4.xxyyzzww); IS(char, (char)c4[c]);
    IS(ulong, sizeof c); IS(float, (c, x + 1));
    _Static_assert(vec_step(f3) == 4 && vec_step(char16) == 16 && vec_step(x) == 1 && sizeof(f3) == 16, "");
}

//- overloaded built-ins
#define IS(T, e) _Static_assert(__builtin_types_compatible_p(T, __typeof__(e)), #e)
void f(char c, uchar b, uint u, float x, float4 v, global uint *p, constant float *t, local long *wide) {
    IS(char, max(c, c)); IS(uchar, max(b, b)); IS(uint, abs(1)); IS(float, pow(x, 2)); IS(double, sqrt(2.0));
    IS(float4, fmin(v, 1)); IS(float4, pow(v, 2)); IS(float4, step(0.5f, v)); IS(int4, isnan(v));
    IS(uint, atomic_add(p, 1)); IS(long, atom_add(wide, 1)); IS(float2, vload2(0, t)); IS(ulong, get_global_id(u));
    IS(uchar4, convert_uchar4_sat_rte(v)); IS(uint4, as_uint4(v)); IS(float3, as_float3(v)); IS(int, printf("%d", 1));
    float4 whole;
    IS(float4, fract(v, &whole));
}

//- overloadable functions
#define IS(T, e) _Static_assert(__builtin_types_compatible_p(T, __typeof__(e)), #e)
__attribute__((overloadable)) char pick(int x) { return 0; }
short __attribute__((overloadable)) pick(double x) { return 0; }
int pick(global int *p) __attribute__((overloadable));
long pick(const global int *p) __attribute__((overloadable));
__attribute__((overloadable)) uint pick(int2 v, int n);
void f(char c, float x, global int *p, const global int *q) {
    IS(char, pick(c)); IS(short, pick(x)); IS(int, pick(p)); IS(long, pick(q)); IS(uint, pick(1, 2));
}

//- a program's own version of a built-in
// clang differs: it hides all of the built-in's overloads, and has none before OpenCL C 2.0.
typedef struct { float x; } point;
float dot(point a, point b) { return a.x * b.x; }
int min(int a, int b) { return a < b ? a : b; }
uint work_group_reduce_add(uint x, local uint *scratch) { return x + *scratch; }
float cos(float);
kernel void k(global float *out, point p, float4 v, local uint *scratch) {
    out[min(1u, 2)] = dot(p, p) + dot(v, v) + work_group_reduce_add(1, scratch) + cos(p.x);
}

//- constant expressions
constant int count = 4;
_Static_assert(-7 / 2 == -3 && -7 % 2 == -1 && (1 << 33) == 2 && -8 >> 1 == -4 && 0xffffffffu + 1 == 0, "");
_Static_assert((char)200 == -56 && (uchar)-1 == 255 && (int)2.9f == 2 && (bool)0.5f && -1 > 0u && -1L < 0u, "");
_Static_assert((0 && 1 / 0) == 0 && (1 || 1 / 0) && (1 ? 2 : 1 / 0) == 2 && (0 ?: 3) == 3, "");
kernel void k(global int *out) {
    const int half_count = count / 2;
    local float tile[count][half_count + 1];
    _Static_assert(sizeof tile == 48, "");
    switch (*out) { case half_count: case 'a': case sizeof tile: break; }
}

//- initialisers
struct point { int x, y; };
struct shape { char name[4]; struct point corners[2]; float4 colour; union { int i; float f; }; };
constant int inferred[] = {1, [5] = 2, 3};
constant struct point elided[] = {1, 2, 3};
constant char text[] = "four", fitted[4] = {"four"};
constant struct shape shapes[] = {"box", 1, 2, 3, 4, 0.5f, 7, {.f = 1, .corners[1].y = 2}};
constant float4 scaled = (float4)(1, (float2)(2), 3) * 2.0f;
constant int *constant inside = &inferred[2] + 1;
_Static_assert(sizeof inferred == 28 && sizeof elided == 16 && sizeof text == 5 && sizeof shapes / sizeof *shapes == 2, "");
kernel void k(global int *out) {
    struct point a = {0}, b = a, c[] = {a, b, {1}}, d = {};
    float4 v = {1, 2, 3, 4}, w = {v.xy, v.zw}, many[2] = {0};
    int braced = {1};
    *out = (struct point){.y = 2}.y + ((int[]){1, 2})[*out] + c[2].x + d.y + w.x + many[1].y + braced + *inside;
}

//- vectors
typedef float wide __attribute__((ext_vector_type(8)));
kernel void k(global float4 *p, int i) {
    float4 v = (float4)(1, 2, 3, 4).wzyx + (float4)(p->xy, (float2)(0)) + (float4)1 + (float4)(i);
    wide w = (wide)(v, v);
    v.xz = w.hi.even; w.S01 = v.s32; v.lo.y++; v[i] = w[3]; p[1].xyz.hi.x += v.zw[i];
    int4 mask = v > 0 && v < 1;
    mask++;
    *p = mask ? v : 0;
    p[2] = __builtin_shufflevector(v, *p, 7, 0, -1, 4) + __builtin_convertvector(mask, float4);
}

//- GNU C
#define SWAP(a, b) ({ __typeof__(a) t = (a); (a) = (b); (b) = t; })
#define OR_RETURN(x) ({ int v = (x); if (!v) return; v; })
static inline __attribute__((always_inline, unused)) int twice(int x) { return 2 * x; }
inline int thrice(int x) { return 3 * x; }
kernel void k(global int *p, global void *bytes) {
    int a = p[0], b = __extension__ p[1];
    __extension__ typedef int quad __attribute__((vector_size(16)));
    SWAP(a, b);
    if (__builtin_expect(a > b, 0)) __builtin_unreachable();
    __builtin_memcpy(&a, bytes + 4, sizeof a);
    *p = OR_RETURN(a ?: b) + twice(__builtin_clz(a)) + thrice(__builtin_bswap32(b)) + __builtin_fabsf(1[p] * 1.0f);
    *p += __builtin_choose_expr(sizeof(int) == 4, 1, p) + __func__[0];
}

//- formats
constant char named[] = "%d %s";
kernel void k(int n) {
    constant char *const held = "%d %s";
    printf(named, n, "a");
    printf(held, n, "b");
    printf(n ? "%d %s" : n > 1 ? named : "%i %s", n++, "c");
}

//- typeof
// clang differs: it has only __typeof__, and keeps the address space of the operand.
kernel void k(global int *p) { typeof(*p) copy = *p; typeof(int *) q = &copy; *p = *q; }

//- statements
kernel __attribute__((reqd_work_group_size(8, 1, 1), vec_type_hint(float4))) void k(global int *p) {
    __attribute__((opencl_unroll_hint(2))) for (int i = 0, j = 1; i < 4; i++, j++) p[i] = j;
#pragma unroll
    do { if (*p) continue; else break; } while (0);
    switch (*p) {
        int unset;
    case 0: __attribute__((fallthrough));
    default: while (p[1]) { case 1: unset = p[1]--; }
    }
    switch (*p) case 2: goto end;
    for (;;) if (*p) return;
end: ;
}

//- images, samplers and events
const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
typedef write_only image2d_t target;
float4 fetch(image2d_t in, sampler_t s) { return read_imagef(in, s, (int2)(0)); }
kernel void k(read_only image2d_t in, target out, sampler_t given, global float *g, local float *l) {
    sampler_t own = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    write_imagef(out, (int2)(0), fetch(in, nearest) + fetch(in, linear) + fetch(in, given) + fetch(in, own));
    event_t events[2] = {async_work_group_copy(l, g, 1, 0), 0};
    wait_group_events(1, events);
}

//- half as storage
// clang differs: version 14 declares these built-ins only with cl_khr_fp16.
kernel void k(global half *h) { vstore_half(vload_half(0, h + 1), 0, &h[sizeof *h]); }

//- OpenCL C 3.0: -cl-std=CL3.0
global int counter;
float table[4] = {1, 2};
static global atomic_uint total = ATOMIC_VAR_INIT(3);
global int *global where = &counter;
extern constant int later[];
constant int later[2] = {1, 2};
void bump(int *p) { static int calls; *p += ++calls; }
kernel void k(global int *g, local int *l, global int *global *indirect, read_write image2d_t image) {
    int own = 0, *any = own ? (int *)g : l;
    bump(g); bump(l); bump(&own);
    *(global int *)any = to_local(any) == l && any != NULL;
    atomic_fetch_add_explicit(&total, later[1], memory_order_relaxed, memory_scope_work_group);
    **indirect = table[*where] + sizeof later;
}

//- names that only later versions take
typedef int atomic_int;
enum { memory_order_relaxed = 7 };
int to_global(atomic_int pipe) { return pipe + memory_order_relaxed; }

//- null pointers
kernel void k(global int *g, constant int *c, local int *l) {
    constant int *none = NULL;
    g = g == NULL || c != 0 ? 0 : g;
    l = (local int *)0;
    *g = none == c && !l;
}

//- habits of GNU C
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || !__LITTLE_ENDIAN__ || __INT_MAX__ != INT_MAX || defined __UINT9_TYPE__
#error
#endif
_Static_assert(sizeof(__SIZE_TYPE__) == __SIZEOF_POINTER__ && (__UINT16_TYPE__)-1 == 65535 && (__INT8_TYPE__)255 < 0, "");
_Static_assert(__CHAR_BIT__ * __SIZEOF_LONG__ == 64 && __FLT_MANT_DIG__ == 24, "");
kernel void k(global int *p, int x) {
    __attribute__((unused)) again: for (;;) break;
    __asm__ volatile("" ::: "memory");
    __asm__("" : "+r"(x));
    __builtin_prefetch(p);
    __builtin_prefetch(p + 1, 0, 3);
}

//- warnings
int nothing(void) { } // warning: does not return a value
kernel void k(global int *p, const global float *q) __attribute__((sparkly)) { // warning: unknown attribute 'sparkly' ignored
    global float *a = p; // warning: incompatible pointer types initializing '__global float *' with an expression of type '__global int *'
    a = q; // warning: discards qualifiers
    long address = p; // warning: between pointer and integer
    int two[2] = {1, 2, 3}; // warning: excess elements
    char text[2] = "abc"; // warning: too long
    *p = *p / 0; // warning: division by zero
    *p = p == a; // warning: distinct pointer types
    *p = p == 1; // warning: between pointer and integer
    *a = 1e39f; // warning: too large for type 'float'
    *a = ((float2)(0))[2]; // warning: outside the vector
    const implicit = 1; // warning: defaults to 'int'
}

//- other vendors' attributes: -Werror
kernel __attribute__((intel_reqd_sub_group_size(8), amdgpu_flat_work_group_size(1, 64), amdgpu_waves_per_eu(1)))
void k(global int *__attribute__((align_value(16))) p) {}
__attribute__((availability(macos, introduced=10.4), section("text"), malloc, no_sanitize("address"))) global int *f(void);

//- const in the constant space: -Werror
kernel void k(global float4 *out, const constant float *in) { *out = vload4(0, in); }

//- a pointer in a struct that is a kernel's parameter
// clang differs: it allows that only from OpenCL C 2.0 on.
struct view { global int *data; int length; };
kernel void k(global int *p, struct view v) { v.data = p; v.data[v.length] = 5; }

//- no warning about what is not reached: -Werror
int spin(int x) { while (1) x++; }
int never(void) { __builtin_unreachable(); }
kernel void k(global int *p, int4 v) {
    const int parts = 0;
    if (parts > 0) { *p /= parts; *p += v[7]; }
    switch (parts) { case 0: return; default: *p %= parts; }
}

//- warnings by their groups and exact names: -Werror -Wno-error=pointer-sign
#pragma GCC diagnostic ignored "-Wall"
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
#pragma GCC diagnostic ignored "-Wpointer-type-mismatch"
#pragma GCC diagnostic warning "-Wdiv-by-zero"
int none(void) {}
kernel void k(global const int *in, global float *f) {
    global int *p = in;
    global uint *u = p; // warning: incompatible pointer types
    global void *either = *p ? p : f;
    *u /= 0; // warning: division by zero
}

//- overloadable by pragma
#define OVERLOADABLE __attribute__((overloadable))
#pragma clang attribute mine.push(OVERLOADABLE, apply_to = function)
#pragma clang attribute push(__attribute__((cold)), apply_to = function)
#pragma clang attribute pop
int f(int x) { return 1; }
float2 f(float x) { return x; }
#pragma clang attribute mine.pop
#if __is_identifier(f) && !__is_identifier(sizeof)
kernel void k(global float *p) { *p = f(*p).y + f(1); }
#else
#error a keyword is mistaken
#endif
