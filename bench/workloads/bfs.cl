/* One level of a breadth-first search: each node of the frontier (a quarter of all) marks its
 * unvisited neighbours. Work-items that race write the same value.
 *
 * @kernel bfs
 * @let    NODES 1M gpu 16M
 * @global NODES
 * @local  256
 * @arg    in     int NODES+1 steps 8
 * @arg    in     int 8*(NODES+1) band 8 50000 NODES
 * @arg    in     int NODES range -1 3
 * @arg    inout  int NODES zeros
 * @arg    inout  char NODES zeros
 * @arg    inout  int 1 zeros
 * @arg    scalar int 2
 * @arg    scalar int NODES
 * @check  exact
 */
#define UNVISITED (-1)

__kernel void bfs(__global const int *first_edge, __global const int *edges,
                  __global const int *depth, __global int *cost, __global char *next_frontier,
                  __global int *again, int level, int nodes)
{
    int node = get_global_id(0);
    if (node >= nodes || depth[node] != level)
        return;
    for (int e = first_edge[node]; e < first_edge[node + 1]; e++) {
        int neighbour = edges[e];
        if (depth[neighbour] == UNVISITED) {
            cost[neighbour] = level + 1;
            next_frontier[neighbour] = 1;
            *again = 1;
        }
    }
}
