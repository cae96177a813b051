// A ball's mass is the square of its radius. The box is a square of `side` cells.
typedef struct {
    float2 position, velocity;
    float radius;
    uint colour;
} Ball;

typedef struct {
    float x, y;
    uint colour;
} Vertex;

kernel void move(global Ball *balls, float gravity, float dt)
{
    global Ball *b = balls + get_global_id(0);
    float2 change = (float2)(0, -gravity * dt);
    b->position += (b->velocity + change / 2) * dt;
    b->velocity += change;
}

kernel void collideWalls(global Ball *balls, float gravity, int side)
{
    global Ball *b = balls + get_global_id(0);
    float2 inside = clamp(b->position, b->radius, side * CELL - b->radius), push = inside - b->position, v = b->velocity;
    if (push.x != 0) v.x = copysign(v.x, push.x);
    // The lift back into the box is paid for in speed, or the floor would heat the balls.
    if (push.y != 0) v.y = copysign(sqrt(fmax(v.y * v.y - 2 * gravity * push.y, 0)), push.y);
    b->position = inside;
    b->velocity = v;
}

// Each cell of the grid is a list: first[cell], then next[ball], until -1.
kernel void fillGrid(global const Ball *balls, int side, global int *first, global int *next)
{
    int i = get_global_id(0);
    int2 cell = convert_int2(balls[i].position / CELL);
    next[i] = atomic_xchg(first + cell.y * side + cell.x, i);
}

// Of the balls that it touches, each picks the one that it is running into hardest.
kernel void pickPartners(global const Ball *balls, int side, global const int *first, global const int *next, global int *partners)
{
    int i = get_global_id(0), partner = -1;
    Ball b = balls[i];
    int2 cell = convert_int2(b.position / CELL);
    float hardest = 0;
    for (int near = 0; near < 9; near++) {
        int2 at = clamp(cell + (int2)(near % 3 - 1, near / 3 - 1), 0, side - 1);
        for (int j = first[at.y * side + at.x]; j >= 0; j = next[j]) {
            float2 apart = balls[j].position - b.position;
            float reach = b.radius + balls[j].radius;
            if (dot(apart, apart) >= reach * reach) continue;
            float closing = dot(b.velocity - balls[j].velocity, apart);
            if (closing > hardest || (closing == hardest && j < partner)) hardest = closing, partner = j;
        }
    }
    partners[i] = partner;
}

// Only balls that picked each other collide. The pairs share no ball, so one work-item
// can own each, and momentum and energy are kept. Other contacts wait for a later step.
kernel void collideBalls(global Ball *balls, global const int *partners)
{
    int i = get_global_id(0), j = partners[i];
    if (j < i || partners[j] != i) return;
    global Ball *a = balls + i, *b = balls + j;
    float2 apart = b->position - a->position;
    float massA = a->radius * a->radius, massB = b->radius * b->radius;
    float2 kick = apart * (2 * dot(a->velocity - b->velocity, apart) / (dot(apart, apart) * (massA + massB)));
    a->velocity -= massB * kick;
    b->velocity += massA * kick;
}

// One work-group makes one triangle fan, in clip space: a paler centre, then the rim.
kernel void genVertices(global const Ball *balls, int side, global Vertex *vertices)
{
    Ball b = balls[get_group_id(0)];
    int i = get_local_id(0), segments = get_local_size(0) - 2;
    float turn = 2.0f * (i % segments) / segments;
    float2 at = b.position + (i ? b.radius : 0) * (float2)(cospi(turn), sinpi(turn));
    at = at * (2 / (side * CELL)) - 1;
    vertices[get_global_id(0)] = (Vertex){at.x, at.y, i ? b.colour : as_uint(add_sat(as_uchar4(b.colour), (uchar4)70))};
}
