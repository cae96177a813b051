// The C99 and GNU forms of structs, declarations and initialisers.
#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct { char tag; int items[]; } List;
constant List primes = {3, {2, 3, 5}};
constant List sparse = {.items = {[2] = 7}};
constant int after = 11;

TEST(flexible_arrays) {
    global List *list = (global List *)(out + 2);
    list->items[1 + zero] = 9;
    CHECK(sizeof(List) == 4 && out[4] == 9);
    CHECK(primes.items[2 + zero] == 5 && sparse.items[2 + zero] == 7 && sparse.items[zero] == 0 && (&after)[zero] == 11);
    List head = *list;
    CHECK(head.tag == 0);
}

typedef struct { half scale; half pair[2]; } Block;
constant Block blocks[] = {{1, {-2.5f, 65519.0}}, {65520.0, 0x1p-24f, 0x1.0000000001p-25}, {0x1.002p0f, {0x1.006p0f, 0x1.ffcp-15f}}};

TEST(half_members) {
    constant ushort *bits = (constant ushort *)blocks + zero;
    CHECK(bits[0] == 0x3c00 && bits[1] == 0xc100 && bits[2] == 0x7bff);
    CHECK(bits[3] == 0x7c00 && bits[4] == 1 && bits[5] == 1);
    CHECK(bits[6] == 0x3c00 && bits[7] == 0x3c02 && bits[8] == 0x0400);
    Block own = {zero + 3, {zero + 0.5f}}, copy = own;
    CHECK(vload_half(0, &copy.scale) == 3 && vload_half(0, copy.pair) == 0.5f && vload_half(1, copy.pair) == 0);
    local half shared[2];
    half single, given = 0.25f;
    vstore_half(vload_half(0, &given), 0, &single);
    vstore_half(vload_half(0, &single), 1, shared);
    CHECK(vload_half(1, shared) == 0.25f);
}

typedef struct { int x, y; } Point;
constant Point origin = {1, 2};
constant uchar classes[] = {[0 ... 255] = 1, ['a' ... 'z'] = 2, 3, ['e'] = 4};
constant Point grid[2][3] = {[0 ... 1][0 ... 2] = origin, [0 ... 1][1].y = 5, [1][1 ... 2] = {.x = 6}};

TEST(ranges) {
    constant uchar *class = classes + zero;
    CHECK(sizeof classes == 256 && class[0] == 1 && class['z'] == 2 && class['{'] == 3 && class['e'] == 4 && class[255] == 1);
    CHECK(grid[zero][0].y == 2 && grid[zero][1].y == 5 && grid[zero + 1][0].x == 1);
    CHECK(grid[zero + 1][1].x == 6 && grid[zero + 1][1].y == 0 && grid[zero + 1][2].y == 0);
    int values[6] = {[1 ... 4] = zero + 7, [1] = 1, [4] = 2};
    CHECK(values[0] == 0 && values[1] == 1 && values[2] == 7 && values[3] == 7 && values[4] == 2 && values[5] == 0);
    Point old[2] = {[1] {y: 3, x: 4}};
    CHECK(old[1].x == 4 && old[1].y == 3);
}

constant int table[4] = {1, 2, 3, 4};
constant size_t address = (size_t)table + 2 * sizeof(int);
constant int facts[] = {table != 0, !table, &table[1] > &table[0], table ? 5 : 6, (1, 7), 0 && table[0] / 0};

TEST(address_constants) {
    constant int *fact = facts + zero;
    CHECK(*(constant int *)(&address)[zero] == 3);
    CHECK(fact[0] == 1 && fact[1] == 0 && fact[2] == 1 && fact[3] == 5 && fact[4] == 7 && fact[5] == 0);
}

TEST(parts_of_const_objects) {
    const Point corners[2] = {{1, 2}, {3, 4}}, moving = {zero + 5, 6};
    constant int last = corners[1].y;
    const int unknown = moving.x;
    const Point *const first = corners;
    CHECK((&last)[zero] == 4 && unknown == 5 && first[zero].y == 2);
    CHECK(L'é' == 0xe9 && L'\xff' == 255);
}

typedef enum Sign Sign;
enum Sign { minus = -1, plus = 1 };
enum Small : uchar { first = 200, second };
enum __attribute__((mode(HI))) Short { only };
typedef int __attribute__((mode(QI))) Byte;
typedef unsigned Wide __attribute__((__mode__(__DI__)));
typedef float Real __attribute__((mode(DF)));

TEST(sized_types) {
    Sign sign = minus + zero;
    CHECK(sign < 0);
    CHECK(sizeof(enum Small) == 1 && sizeof second == 1 && second == 201 && sizeof(enum Short) == 2);
    CHECK((Byte)(200 + zero) == -56 && (Wide)(zero - 1) == ULONG_MAX && sizeof(Real) == 8);
    int wide __attribute__((aligned(64)));
    struct __attribute__((packed)) { char c; int i; short s __attribute__((aligned(8))); } tight;
    CHECK(__alignof__(wide) == 64 && __alignof__(tight.i) == 1 && __alignof__(tight.s) == 8);
}

typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef char Bytes __attribute__((vector_size(4)));

TEST(gcc_vectors) {
    Floats f = {1, 2, 3, zero};
    Ints i = (Ints)f;
    CHECK(i[0] == 0x3f800000 && ((Floats)(i))[1] == 2);
    int word = 0x04030201 + zero;
    Bytes b = (Bytes)word;
    CHECK(b[3] == 4 && (int)(b + 1) == 0x05040302);
    int4 v = 0;
    v.wy[zero] = 5;
    CHECK(v.w == 5);
}

typedef union { int i; float f; } Word;
typedef union __attribute__((transparent_union)) { int i; uint u; } Either;
int either(Either e) { return e.i; }
int old_style(a, p, b) global int *p; short a, b; { return a + b + (p != 0); }
int target(int x) { return x + 1; }
int other_name(int) __attribute__((alias("target")));
int third_name(int) __asm__("target");
int bounded(const int a[const static 1], global int *_Nonnull p) { return a[0]; }
static inline int for_another_device(int x) { __asm__("brev.b32 %0, %0;" : "+r"(x)); return x; }
#define LEAST(a, b) ({ __label__ done; __auto_type least = (a); if (least < (b)) goto done; least = (b); done: least; })

static int referred(int x) { return x + 4; }
static int reference(int x) __attribute__((weakref("referred")));

TEST(declarations) {
    CHECK(reference(zero) == 4);
    CHECK(((Word)(zero + 1.0f)).i == 0x3f800000 && either(zero + 3u) == 3);
    CHECK(old_style(1, out, 2) == 4 && other_name(zero) == 1 && third_name(zero + 1) == 2);
    CHECK(LEAST(zero + 0.5f, 2) == 0.5f && LEAST(LEAST(9, zero + 3), 4) == 3);
    const __auto_type p = out + 2;
    __typeof__(*p) *same = p;
    __attribute__((opencl_global)) int *again = same;
    __typeof_unqual__(p) movable = again;
    CHECK(++movable == out + 3);
    [[maybe_unused]] int copy [[gnu::aligned(16)]], source = 6;
    __asm__ volatile("" : "=r"(copy) : "0"(source++) : "memory");
    CHECK(same == out + 2 && copy == 6 && source == 7 && bounded(&copy, out) == 6);
}

typedef struct { int a; } Metres;
typedef struct { int a; } Feet;
#define OVERLOAD(T, number) __attribute__((overloadable)) int which(T x) { return number; }
OVERLOAD(Metres, 1) OVERLOAD(Feet, 2) OVERLOAD(char, 3) OVERLOAD(signed char, 4) OVERLOAD(long, 5) OVERLOAD(long long, 6)
OVERLOAD(int, 7) OVERLOAD(Sign, 8)
#define KIND(x) _Generic(x, char: 1, signed char: 2, long: 3, long long: 4, double: 5, long double: 6, int: 7)

TEST(types_that_look_alike) {
    CHECK(which((Metres){zero}) == 1 && which((Feet){zero}) == 2 && which((char)zero) == 3 && which((signed char)zero) == 4);
    CHECK(which(1L) == 5 && which(1LL + zero) == 6 && which(plus) == 7 && which((Sign)plus) == 8);
    CHECK(KIND((char)1) == 1 && KIND((signed char)1) == 2 && KIND(1L) == 3 && KIND(1LL) == 4);
    CHECK(KIND(long) == 3 && _Generic(const int, int: 1, const int: 2) == 2 && _Generic((const int)1, int: 1, const int: 2) == 1);
    CHECK(KIND(1.0) == 5 && KIND(1.0L) == 6 && KIND((Sign)plus) == 7);
}
