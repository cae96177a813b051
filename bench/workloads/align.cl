/* Needleman-Wunsch: a work-group fills the score table of one pair of sequences,
 * one anti-diagonal between barriers.
 *
 * @kernel align
 * @let    PAIRS 4K gpu 128K
 * @global PAIRS*32
 * @local  32
 * @arg    in     uchar PAIRS*32 range 0 24
 * @arg    in     uchar PAIRS*32 range 0 24
 * @arg    in     int 24*24 range -4 8
 * @arg    out    int PAIRS*32*32
 * @arg    scalar int 5
 * @check  exact
 */
#define LEN 32
#define LETTERS 24

int max3(int a, int b, int c) { return max(max(a, b), c); }

__kernel void align(__global const uchar *queries, __global const uchar *targets,
                    __constant int *substitution, __global int *tables, int penalty)
{
    __local int score[LEN + 1][LEN + 1];
    __local int match[LEN][LEN];
    int pair = get_group_id(0), tx = get_local_id(0);

    int letter = targets[pair * LEN + tx];
    for (int row = 0; row < LEN; row++)
        match[row][tx] = substitution[queries[pair * LEN + row] * LETTERS + letter];
    if (tx == 0)
        score[0][0] = 0;
    score[0][tx + 1] = score[tx + 1][0] = -(tx + 1) * penalty;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int diagonal = 0; diagonal < 2 * LEN - 1; diagonal++) {
        int x = tx + 1, y = diagonal - tx + 1;
        if (y >= 1 && y <= LEN)
            score[y][x] = max3(score[y - 1][x - 1] + match[y - 1][x - 1],
                               score[y][x - 1] - penalty, score[y - 1][x] - penalty);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int row = 0; row < LEN; row++)
        tables[(pair * LEN + row) * LEN + tx] = score[row + 1][tx + 1];
}
