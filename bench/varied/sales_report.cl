/* A database's filter, GROUP BY and sums over columns of several widths, in fixed-point money.
 * Written for a CPU: a few groups of one work-item each scan a partition, and the host adds up their totals.
 *
 * @kernel aggregate
 * @let    PARTS 16 gpu 32K
 * @let    EACH 384K gpu 2K
 * @let    ROWS PARTS*EACH
 * @global PARTS
 * @local  1
 * @arg    in     ushort ROWS range 0 2500
 * @arg    in     uchar ROWS range 0 3
 * @arg    in     uchar ROWS range 0 2
 * @arg    in     uchar ROWS range 1 51
 * @arg    in     int ROWS range 90000 10000000
 * @arg    in     uchar ROWS range 0 11
 * @arg    in     uchar ROWS range 0 9
 * @arg    scalar int EACH
 * @arg    scalar int 2400
 * @arg    out    long PARTS*6*5
 * @check  exact
 */
#define GROUPS 6

typedef struct {
    long rows, quantity, gross, net, charged;
} Totals;

__kernel void aggregate(__global const ushort *shipped, __global const uchar *returned, __global const uchar *open,
                        __global const uchar *quantity, __global const int *price, __global const uchar *discount,
                        __global const uchar *tax, int rows_each, int last_day, __global Totals *partial)
{
    size_t part = get_global_id(0), begin = part * rows_each, end = begin + rows_each;
    Totals totals[GROUPS] = {{0}};
    for (size_t row = begin; row < end; row++) {
        if (shipped[row] > last_day)
            continue;
        Totals *t = &totals[2 * returned[row] + open[row]];
        long net = (long)price[row] * (100 - discount[row]);
        t->rows++;
        t->quantity += quantity[row];
        t->gross += price[row];
        t->net += net;
        t->charged += net * (100 + tax[row]);
    }
    for (int g = 0; g < GROUPS; g++)
        partial[part * GROUPS + g] = totals[g];
}
