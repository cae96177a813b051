// A record's value is taken whole before it is stored, wherever it comes from.
#include "check.h"

typedef struct { int a, b, c, d; } Quad;
typedef union {
    struct { Quad q; } low;
    struct { int before; Quad q; } high;
} Overlay;

Quad fetch(const Quad *q) { return *q; }
Quad pass_on(const Quad *q) { return fetch(q); }
Quad swapped(const Quad *q) { return (Quad){q->d, q->c, q->b, q->a}; }
Quad spoil(Quad own, Quad *other) { other->a = -1; own.b += own.a; return own; }
int first(Quad q, int later) { return q.a; }

#define IS(q, A, B, C, D) CHECK(q.a == A && q.b == B && q.c == C && q.d == D)
#define SLIDES(statement) u.low.q = (Quad){1, 2, 3, 4 + zero}; statement; IS(u.high.q, 1, 2, 3, 4)

TEST(by_name) {
    Overlay u;
    Quad other = {0};
    SLIDES(u.high.q = u.low.q);
    SLIDES(u.high.q = zero ? other : u.low.q);
    SLIDES(u.high.q = (zero++, zero--, u.low.q));
    SLIDES(u.high.q = ({ u.low.q; }));
    SLIDES(u.high.q = u.low.q = u.low.q);

    struct { union { Quad low; struct { int before; Quad high; }; }; } s = {{{1, 2, 3, 4}}};
    s.high = s.low;
    IS(s.high, 1, 2, 3, 4);
}

TEST(through_pointers) {
    Overlay u;
    Quad other = {0}, *low = &u.low.q, *high = &u.high.q;
    SLIDES(u.high.q = fetch(low));
    SLIDES(*high = pass_on(low));
    SLIDES(*high = zero ? other : fetch(low));
    SLIDES(*high = zero ? other : *low);
    SLIDES(*high = ({ *low; }));
    SLIDES(*high = *low = *low);
    SLIDES(*high = ((Quad){low->a, low->b, low->c, low->d}));
    SLIDES((&u)->high.q = (&u)->low.q);
}

TEST(in_global_memory) {
    global Overlay *u = (global Overlay *)(out + 8);
    u->low.q = (Quad){1, 2, 3, 4};
    u->high.q = u->low.q;
    IS(u->high.q, 1, 2, 3, 4);
}

typedef struct { int v[100]; } Large;
Large fetch_large(const int *p) { return *(const Large *)p; }

TEST(copied_by_a_loop) {
    int words[101];
    for (int i = 0; i < 100; i++)
        words[i] = i;
    *(Large *)(words + 1) = fetch_large(words);
    CHECK(words[1] == 0 && words[2] == 1 && words[100] == 99);
}

TEST(the_target_is_a_source) {
    Quad q = {1, 2, 3, 4};
    q = swapped(&q);
    IS(q, 4, 3, 2, 1);
    q = (Quad){q.b, q.a};
    IS(q, 3, 4, 0, 0);
    q = spoil(q, &q);
    IS(q, 3, 7, 0, 0);
    CHECK(first(q, spoil(q, &q).a) == 3);

    int4 v = (int4)(1, 2, 3, 4 + zero);
    v.wzyx = v;
    v.lo += v.yx;
    v = (int4){v.w, v.z, v.y, v.x};
    CHECK(v.x == 1 && v.y == 2 && v.z == 7 && v.w == 7);
}
