//- a missing semicolon is reported where it belongs, and loses nothing
kernel void k(global int *p) {
    int a = 1 // error: expected ';' at end of declaration
    int c = a;
    p[0] = a + b; // error: undeclared identifier 'b'
}
//- several errors in one run
kernel void k(global int *p) {
    p[0] = 1 // error: expected ';' after expression
    p[1] = (2 + 3; // error: expected ')'
    p[2] = ; // error: expected expression
    p[3 = 4; // error: expected ']'
    p->; // error: expected identifier
    if p[4] { p[5] = 1; } // error: expected '(' after 'if'
    ;
    p[6] = p.x; // error: did you mean to use '->'?
    return // error: should not return a value
    1;
}
//- unclosed function
kernel void k(void) { // error: expected '}'
//- unopened brace
} // error: extraneous closing brace
kernel void k(void) {}
//- keywords as names
void f(void) {
    int local = 0; // error: 'local' is a keyword
    float kernel = 1; // error: 'kernel' is a keyword
}
//- a type as a value
int f(void) { return uint + 1; } // error: unexpected type name 'uint'
//- else without if
void f(void) { else; } // error: expected expression
//- do without while
void f(void) { do {} until (1); } // error: expected 'while'
//- a bad for header
void f(int i) {
    for (i = 0, i < 1; i++) { i--; } // error: expected ';' in 'for' statement
    i = i.x; // error: not a structure, union or vector
}
//- nested function
void f(void) { void g(void) {} } // error: function definition is not allowed here
//- a struct without its semicolon
// clang differs: it reports the line before.
struct a { int x; }
struct b { int y; }; // error: is a ';' missing?
//- a bad member
struct s {
    int 3x; // error: expected identifier
    int y;
};
int f(struct s v) { return v.y; }
//- a statement at file scope
return 1; // error: expected a declaration
//- a name in a cast
int f(void) { return (int x)1; } // error: unexpected name 'x'
//- a designator without a value
constant int a[2] = {[1][0] 2}; // error: expected '='
//- an empty enumeration
enum e {}; // error: expected identifier
//- assembly
// clang differs: it has an assembler.
void unused(void) { __asm__("nop"); }
kernel void k(int x) {
    __asm__("nop"); // error: inline assembly is not supported
    if (0) __asm__("nop");
    __asm__("# a comment" : [value] "=r"(x));
    switch (x) { case 2 ... 1: ; } // warning: empty case range
    asm volatile("nop"); // error: inline assembly is not supported
}
//- numbers
void f(float x) {
    x = 08; // error: invalid digit
    x = 1f; // error: invalid suffix 'f'
    x = 1uu; // error: invalid suffix
    x = 0x100000000000000000000000000000000; // error: too large
    x = 1.0.0; // error: invalid floating constant
    x = 1e; // error: invalid floating constant
    x = 0x1.8; // error: invalid floating constant
    x = 1_0.0; // error: invalid suffix
    x = 1.0h; // error: requires cl_khr_fp16
    x = ''; // error: empty character constant
}
