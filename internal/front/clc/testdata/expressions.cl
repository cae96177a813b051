//- operands
struct s { int x; };
void f(int i, float x, struct s r, global int *p, global float *q, local int *l, struct open *o) {
    x % 2; // error: invalid operands to binary expression ('float' and 'int')
    x << 1; // error: invalid operands
    r + 1; // error: invalid operands
    p + p; // error: invalid operands
    p < x; // error: invalid operands
    p - q; // error: not pointers to compatible types
    p == l; // error: non-overlapping address spaces
    o + 1; // error: pointer to an incomplete type
    ~x; // error: invalid argument type 'float'
    -p; // error: invalid argument type
    *i; // error: indirection requires pointer operand
    i[0]; // error: subscripted value is not
    p[x]; // error: subscript is not an integer
    r->x; // error: did you mean to use '.'?
    o->x; // error: incomplete definition
    &1; // error: cannot take the address of an rvalue
    sizeof(struct open); // error: incomplete type
    vec_step(r); // error: 'vec_step' requires
}

//- conditions and casts
struct s { int x; };
void f(int i, float x, struct s r, global int *p, local int *l, global half *h) {
    x ? 1 : 2; // error: floating point type is not allowed
    r ? 1 : 2; // error: scalar type required
    i ? r : 2; // error: incompatible operand types
    i ? p : l; // error: non-overlapping address spaces
    (local int *)p; // error: changes address space of pointer
    (float)p; // error: cannot cast
    (int)r; // error: cannot cast
    (struct s)i; // error: cannot cast
    (half)x; // error: casting to type 'half'
    l = p; // error: changes address space of pointer
    x = p; // error: incompatible types assigning
    x = *h; // error: use vload_half
    as_long(x); // error: sizes of 'long' and 'float' must match
    _Generic(x, int: 1); // error: not compatible with any generic association
}

//- assignment
struct fixed { const int x; };
struct s { int x; };
struct s make(void);
void f(const int c, constant int *p, struct fixed r, sampler_t s, image2d_t image, global half *h, const struct s *q) {
    int a[2];
    c = 1; // error: cannot assign to variable 'c'
    c++; // error: cannot assign to variable 'c'
    *p = 1; // error: read-only object
    r = r; // error: read-only object
    q->x += 1; // error: read-only object
    a = 0; // error: is not assignable
    1 = 2; // error: expression is not assignable
    make().x = 1; // error: expression is not assignable
    s = s; // error: is not assignable
    image = image; // error: is not assignable
    *h = 1; // error: use vstore_half
}

//- vector operators
void f(float4 v, int4 m, float2 w, char4 c, long4 l, global int *p) {
    v + m; // error: implicit conversions between vector types ('float4' and 'int4')
    v + w; // error: implicit conversions between vector types
    v * 2.0; // error: greater rank
    c + 1; // error: greater rank
    m + 1u; // error: greater rank
    m + p; // error: invalid operands
    1 << m; // error: invalid operands
    v & v; // error: invalid operands
    v++; // error: cannot increment
    v = m; // error: incompatible types assigning to 'float4' from 'int4'
    (float4)m; // error: use convert_float4() or as_float4()
    v ? m : m; // error: floating point type is not allowed
    l ? v : v; // error: differ in the number or size
    if (m) {} // error: use any() or all()
}

//- vector components and literals
void f(float4 v, int2 m, float3 t) {
    t.w; // error: exceeds type 'float3'
    v.s4; // error: exceeds type
    v.xq; // error: illegal vector component name
    v.xs1; // error: illegal vector component name
    v.xyzwx; // error: invalid length 5
    v.x.x; // error: not a structure, union or vector
    v.xx = 1; // error: duplicate components
    &v.x; // error: address of vector element
    (v + v).x = 1; // error: not assignable
    (float4)(1, 2); // error: expected 4 elements, have 2
    (float4)(v, 1); // error: expected 4 elements, have 5
    (float4)(m, m); // error: incompatible types
}

//- calls
int two(int a, global int *p);
void f(int i, float x, global int *p, local int *l, constant int *c) {
    two(1); // error: too few arguments to 'two', expected 2, have 1
    two(1, p, 2); // error: too many arguments
    two(1, l); // error: passing '__local int *' to parameter of type '__global int *' changes address space
    i(); // error: called object type 'int' is not a function
    i = two; // error: must be called
    sqrt(i); // error: call to 'sqrt(int)' is ambiguous
    max(i, 1u); // error: is ambiguous
    sin(p); // error: no matching function for call to 'sin(__global int *)'
    sin(x, x); // error: no matching function
    atomic_inc(c); // error: no matching function
    convert_int2((float4)x); // error: no matching function
    two(int, p); // error: expected expression
}

//- image access
kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t s) {
    write_imagef(in, (int2)(0), (float4)(0)); // error: no matching function
    read_imagef(out, s, (int2)(0)); // error: no matching function
}

//- printf
// clang differs: it leaves the format and the arguments to the library.
struct s { int x; };
kernel void k(constant char *format, struct s r) {
    printf(r.x); // error: must be a string
    printf("%d", r); // error: cannot pass a value of type 'struct s'
}

//- statements
int f(int i, float x) {
    break; // error: 'break' statement not in loop or switch
    switch (i) { case 0: continue; } // error: 'continue' statement not in loop
    case 1: ; // error: not in switch statement
    switch (x) {} // error: expression of integer type
    switch (i) { case i: ; } // error: not an integer constant
    switch (i) { case 1: case 2 - 1: ; } // error: duplicate case value '1'
    switch (i) { case 3: case -5 ... 3: ; } // error: duplicate case value '3'
    switch (i) { default: default: ; } // error: multiple default labels
    here: here: ; // error: redefinition of label
    goto nowhere; // error: undeclared label 'nowhere'
    __attribute__((opencl_unroll_hint)) if (i) {} // error: only applies to 'for'
    return; // error: should return a value
}
void g(void) { return 1; } // error: should not return a value
constant int h = ({ 1; }); // error: not allowed at file scope

//- jumps and statement expressions
// clang differs: before version 17 it allows the jump.
int f(int i) {
    i = ({ if (i) goto out; again: if (i--) goto again; i; });
    goto again; // error: cannot jump into a statement expression
out:
    return i;
}

//- built-ins that would give another result than in clang
// clang differs: it has these.
kernel void k(global bool *flag, global int *p) {
    __atomic_store_n( // error: '__atomic_store_n' is not supported for the type 'bool'
        flag, 1, __ATOMIC_RELAXED); // warning: incompatible pointer types
    __builtin_alloca(*p); // error: only with a constant size
    while (*p) __builtin_alloca(4); // error: outside loops
}
//- extensions that are refused by name
// clang differs: it has them.
__asm__("nop"); // error: assembly outside a function is not supported
kernel void k(global float *p, image2d_t a, image2d_t b) {
    *p = 2.5f16; // error: half precision constant
    __real__ *p = 1; // error: '__real__' is not supported
    *p = __imag__ *p; // error: '__imag__' is not supported
    *p = get_image_width(*p > 0 ? a : b); // error: needs a constant condition
    *p = get_image_width(sizeof(int) == 4 ? a : b);
    __builtin_alloca_with_align(4, 24); // error: power of 2
#pragma clang fp eval_method(double) // warning: eval_method(source)
}
