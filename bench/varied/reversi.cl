/* Random games of Reversi on 64-bit boards, as Monte Carlo tree search plays them: one game a work-item.
 *
 * @kernel play
 * @let    GAMES 16K gpu 2M
 * @global GAMES
 * @local  64
 * @arg    in     uint GAMES bits
 * @arg    out    char GAMES
 * @check  exact
 */
#define NOT_A 0xfefefefefefefefeul
#define NOT_H 0x7f7f7f7f7f7f7f7ful

ulong shifted(ulong b, int direction)
{
    switch (direction) {
    case 0: return b << 1 & NOT_A;
    case 1: return b >> 1 & NOT_H;
    case 2: return b << 8;
    case 3: return b >> 8;
    case 4: return b << 9 & NOT_A;
    case 5: return b >> 9 & NOT_H;
    case 6: return b << 7 & NOT_H;
    default: return b >> 7 & NOT_A;
    }
}

ulong legal_moves(ulong mine, ulong theirs)
{
    ulong moves = 0;
    for (int d = 0; d < 8; d++) {
        ulong line = shifted(mine, d) & theirs;
        for (int i = 0; i < 5; i++)
            line |= shifted(line, d) & theirs;
        moves |= shifted(line, d);
    }
    return moves & ~(mine | theirs);
}

ulong flipped_by(ulong move, ulong mine, ulong theirs)
{
    ulong flipped = 0;
    for (int d = 0; d < 8; d++) {
        ulong line = 0, square = shifted(move, d);
        for (; square & theirs; square = shifted(square, d))
            line |= square;
        if (square & mine)
            flipped |= line;
    }
    return flipped;
}

__kernel void play(__global const uint *seeds, __global char *margins)
{
    uint random = seeds[get_global_id(0)];
    ulong mine = 0x0000000810000000ul, theirs = 0x0000001008000000ul;
    int side = 1;
    for (int passes = 0; passes < 2; side = -side) {
        ulong moves = legal_moves(mine, theirs);
        if (moves == 0) {
            passes++;
        } else {
            random = random * 1664525u + 1013904223u;
            for (uint skip = mul_hi(random, (uint)popcount(moves)); skip > 0; skip--)
                moves &= moves - 1;
            ulong move = moves & -moves, flipped = flipped_by(move, mine, theirs);
            mine |= move | flipped;
            theirs &= ~flipped;
            passes = 0;
        }
        ulong swap = mine;
        mine = theirs;
        theirs = swap;
    }
    margins[get_global_id(0)] = side * ((int)popcount(mine) - (int)popcount(theirs));
}
