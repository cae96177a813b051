//- did you mean
struct particle { float velocity; };
float energy(struct particle p) {
    float weight = 1;
    flaot a; // error: unknown type name 'flaot'; did you mean 'float'?
    particle b; // error: did you mean 'struct particle'?
    wieght++; // error: use of undeclared identifier 'wieght'; did you mean 'weight'?
    weight = p.velocty; // error: no member named 'velocty' in 'struct particle'; did you mean 'velocity'?
    return get_globl_id(0); // error: did you mean 'get_global_id'?
}
void f(global flot4 *p); // error: did you mean 'float4'?
void g(atomic_int *p); // error: it needs -cl-std=CL3.0

//- hidden names
void f(float x) { __ir_fabs(x); } // error: call to undeclared function '__ir_fabs'

//- specifiers
unsigned float a(void); // error: invalid combination
short long b(void); // error: invalid combination
uint int c(void); // error: cannot combine
static extern void d(void); // error: cannot combine with previous 'static'
void e(void) { register int r; } // error: does not support the 'register'
void f(global local int *p); // error: multiple address spaces
void g(restrict int x); // error: restrict requires a pointer
void h(read_only int x); // error: access qualifier can only be used for an image
void i(read_only write_only image2d_t x); // error: multiple access qualifiers
void j(read_write image2d_t x); // error: needs -cl-std=CL3.0
void k(generic int *p); // error: generic address space needs
void l(static int x); // error: invalid storage class
inline constant int m = 1; // error: apply only to functions

//- redeclarations
typedef int T;
typedef float T; // error: typedef redefinition with different types
constant int T = 1; // error: different kind of symbol
constant int a = 1;
constant int a = 2; // error: redefinition of 'a'
extern constant int b, c;
extern constant float b; // error: with a different type
static constant int c = 1; // error: disagree about whether it is static
void f(int x) { int x; } // error: redefinition of 'x'
void f(int x) {} // error: redefinition of 'f'
void i(void), j(void);
int i(void); // error: conflicting types for 'i'
static void j(void); // error: follows non-static declaration
void g(int x, int x); // error: redefinition of 'x'
struct s { int x; union { int x; }; }; // error: duplicate member 'x'
struct s { int y; }; // error: redefinition of 's'
union s *h(void); // error: does not match previous declaration
enum { A, A }; // error: redefinition of 'A'

//- arrays and records
struct open;
void f(int n) {
    int a[n]; // error: variable length arrays are not supported
    int b[-1]; // error: array size is negative
    int c[1.0f]; // error: non-integer type
    int d[]; // error: needs an explicit size
    int e[2][]; // error: incomplete element type
    long g[1L << 62]; // error: array is too large
    struct open h; // error: incomplete type 'struct open'
    void i; // error: incomplete type 'void'
}
struct bits { int x : 3; }; // error: bit-fields are not supported
struct self { struct self inner; }; // error: field has incomplete type
struct spaced { global int x; }; // error: may not be qualified with an address space
struct opaque { event_t e; }; // error: cannot be used to declare a structure or union field
struct odd { int x __attribute__((aligned(3))); }; // error: not a power of 2
_Static_assert(sizeof(int) == 8, "wide" " ints"); // error: static assertion failed: wide ints

//- functions
void (*pointer)(void); // error: pointers to functions are not allowed
void variadic(int n, ...); // error: variadic arguments are not allowed
int main(void); // error: cannot be called 'main'
int array(void)[2]; // error: function cannot return
global int spaced(void); // error: return value cannot be qualified
void parameter(global int x); // error: parameter may not be qualified
void extra(void, int x); // error: 'void' must be the first and only parameter
half result(void); // error: return value of type 'half'
void small(half h); // error: parameter of type 'half'
void pointed(image2d_t *p); // error: pointer to type
void several(sampler_t s[2]); // error: array of 'sampler_t'
__attribute__((reqd_work_group_size(1, 1, 1))) void plain(void); // error: only be applied to an OpenCL kernel

//- kernels
struct flagged { bool b; };
kernel int a(void); // error: kernel must have void return type
static kernel void b(void); // error: cannot be declared static
kernel void c(int *p); // error: pointer arguments to kernel functions must reside
kernel void d(global int *global *p); // error: pointer to a pointer
kernel void e(bool x); // error: 'bool' cannot be used as the type of a kernel parameter
kernel void f(size_t x); // error: 'size_t' cannot be used
kernel void g(event_t x); // error: 'event_t' cannot be used
kernel void h(struct flagged x); // error: 'struct flagged' cannot be used
kernel __attribute__((reqd_work_group_size(1, 1))) void j(void); // error: requires exactly 3 arguments
kernel __attribute__((work_group_size_hint(0, 1, 1))) void k(void); // error: requires a positive
kernel __attribute__((vec_type_hint(bool))) void l(void); // error: requires a scalar or vector type

//- where variables may live
const int a = 1; // error: program scope variable must reside in constant address space
constant int b; // error: must be initialized
sampler_t c = 0; // error: global sampler requires a const
void helper(void) {
    local int d; // error: non-kernel function variable cannot be declared in local
    static int e; // error: must reside in constant address space
}
kernel void k(image2d_t image, int n) {
    global int f; // error: cannot be declared in global address space
    local int g = 0; // error: cannot have an initializer
    { local int h; } // error: outermost scope of a kernel
    constant int i = n; // error: not a compile-time constant
    image2d_t j; // error: can only be used as a function parameter
    local event_t m; // error: event_t type can only be used with the __private
    local sampler_t o; // error: sampler type cannot be used
}

//- where variables may live in 3.0: -cl-std=CL3.0
local int a; // error: must reside in global or constant address space
global int b = 1;
global int c = b; // error: not a compile-time constant
constant int *d = &b; // error: changes address space
kernel void k(global atomic_int *p, int *q) { // error: pointer arguments to kernel functions must reside
    *p = 1; // error: written only with atomic_store
    *p + 1; // error: read only with atomic_load
    global int *g = q; // error: changes address space
    q = to_global(1); // error: must convert to a generic pointer
}

//- initialisers
struct point { int x, y; };
void f(struct point p) {
    int a[2] = 1; // error: must be an initializer list
    int b[2] = {[2] = 1}; // error: exceeds array bounds
    int c[2] = {.x = 1}; // error: field designator cannot initialize
    struct point d = {[0] = 1}; // error: array designator cannot initialize
    struct point e = {.z = 1}; // error: no member named 'z'
    struct point g = 1; // error: incompatible types initializing
    int h[2] = {p}; // error: incompatible types initializing 'int'
    float4 i = {1, 2}; // error: expected 4 elements, have 2
    int j = {.x = 1}; // error: designator in initializer
    typedef int k = 1; // error: illegal initializer
    sampler_t l = 1.0f; // error: incompatible types
}

//- excess initialisers are checked too: -w
void f(void) {
    int a[1] = {1, missing}; // error: undeclared identifier
}

//- recursion
int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); }
int odd(int n) { return n != 0 && even(n - 1); }
int measured(int n) { return sizeof(measured(n)); }
kernel void k(global int *p) { *p = even(*p) + measured(1); }

//- undefined symbols
// clang differs: it leaves them to the linker.
int missing(void);
int also_missing(void);
extern constant int absent; // error: used but never defined
int unused(void) { return also_missing(); }
kernel void k(global int *p) { *p = missing() + absent; } // error: 'missing' is called but never defined

//- undefined symbols that a jump or a constant table reaches
// clang differs: it leaves them to the linker.
void entered(void), taken(void);
static void own(void);
extern constant int absent; // error: used but never defined
constant int *constant table[] = {&absent};
void helper(void) { own(); } // error: 'own' is called but never defined
kernel void k(global int *p) {
    if (0) taken();
    if (*p) goto in;
    if (0) { in: entered(); } // error: 'entered' is called but never defined
    if (1) taken(); // error: 'taken' is called but never defined
    taken();
    helper();
    *p = *table[*p];
}

//- flexible array members
struct early { int rest[]; int n; }; // error: not at the end
struct list { int n; int rest[]; };
constant struct list lists[] = {{1, {2}}}; // error: flexible array member is not allowed
void f(void) { struct list own = {1, {2}}; } // error: flexible array member is not allowed

//- GNU declarations
enum later;
struct early { enum later e; }; // error: incomplete type
enum real : float { one }; // error: invalid underlying type
typedef float odd __attribute__((mode(SI))); // error: does not match
typedef int huge __attribute__((mode(ZI))); // error: unsupported machine mode 'ZI'
constant int backward[4] = {[3 ... 1] = 0}; // error: range [3, 1] is empty
void release(int *p);
void f(void) {
    __auto_type x; // error: '__auto_type' requires
    int y __attribute__((cleanup(release))); // error: 'cleanup' is not supported
    __label__ late; // error: expected expression
}

//- tentative definitions: -cl-std=CL3.0
// clang differs: this version lacks the feature by default.
int sized_later[];
struct late whole_later;
int sized_later[3];
struct late { long l; };
int never_sized[]; // warning: assumed to have one element
kernel void k(global long *p) { *p = sized_later[2] + whole_later.l + never_sized[0]; }

//- overloadable only until the pragma's pop
#pragma clang attribute push(__attribute__((overloadable)), apply_to = function)
#pragma clang attribute pop
int f(int x);
int f(float x); // error: conflicting types

//- types that only clang has
// clang differs: it has these.
float _Complex z(void); // error: '_Complex' is not supported
void f(void) { _BitInt(7) x; } // error: '_BitInt' is not supported
typedef int wide __attribute__((ext_vector_type(32))); // error: 1 to 16 components
//- an attribute in brackets needs its vendor
// clang differs: version 14 has no such attributes in OpenCL C.
struct [[__gnu__::__packed__]] tight { char c; int i; };
struct [[packed]] bare { char c; int i; }; // warning: unknown attribute 'packed'
struct [[clang::packed]] other { char c; int i; }; // warning: unknown attribute 'packed'
struct [[acme::aligned(64)]] foreign { char c; }; // warning: unknown attribute 'aligned'
[[clang::overloadable]] int f(int x) { return 1; }
[[clang::overloadable]] [[nodiscard]] int f(float x) { return 2; }
_Static_assert(sizeof(struct tight) == 5 && sizeof(struct bare) == 8 && sizeof(struct other) == 8 && sizeof(struct foreign) == 1, "");
_Static_assert(__has_c_attribute(gnu::packed) && !__has_c_attribute(packed) && !__has_c_attribute(clang::packed), "");
_Static_assert(__has_c_attribute(fallthrough) == 201910 && __has_extension(c_attributes) && __has_feature(enumerator_attributes), "");
//- an array from a literal of another type
constant int longer[2] = (constant int[3]){1}; // error: cannot initialize array
constant int other[2] = (constant float[2]){1}; // error: cannot initialize array
