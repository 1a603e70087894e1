/* Grids, graphs and the collectives among their neighbours. */
#include "cases.h"
#include "random_case.h"

#include <limits.h>

/* The least gap of any `count` factors of `product` in descending order after `previous`, by trying them all. */
static int least_gap(int product, int count, int largest, int previous)
{
    if (count == 0) return product == 1 ? largest - previous : INT_MAX;
    int best = INT_MAX;
    for (int factor = 1; factor <= previous && factor <= product; factor++) {
        int gap =
            product % factor ? INT_MAX : least_gap(product / factor, count - 1, largest ? largest : factor, factor);
        if (gap < best) best = gap;
    }
    return best;
}

void dims_are_as_close_as_possible(void)
{
    for (int ranks = 1 + check_rank; ranks <= 400; ranks += check_size)
        for (int axes = 1; axes <= 4; axes++) {
            int dims[4] = {0}, product = 1;
            MPI_Dims_create(ranks, axes, dims);
            for (int axis = 0; axis < axes; product *= dims[axis++]) CHECK(axis == 0 || dims[axis] <= dims[axis - 1]);
            CHECK_EQUAL(product, ranks);
#ifdef HALOWAVE_MPI /* the standard does not say what close means */
            CHECK_EQUAL(dims[0] - dims[axes - 1], least_gap(ranks, axes, 0, ranks));
#else
            CHECK(dims[0] - dims[axes - 1] >= least_gap(ranks, axes, 0, ranks));
#endif
        }
    int dims[40] = {0, 5, 0};
    MPI_Dims_create(360, 3, dims);
    CHECK(dims[0] == 9 && dims[1] == 5 && dims[2] == 8);
#ifdef HALOWAVE_MPI
    memset(dims, 0, sizeof dims);
    MPI_Dims_create(2095133040, 40, dims); /* the int with the most divisors */
    CHECK(dims[0] == 19 && dims[39] == 1);
    memset(dims, 0, sizeof dims);
    MPI_Dims_create(5040, 3, dims); /* 20 x 18 x 14 has the same gap but a worse ratio */
    CHECK(dims[0] == 21 && dims[1] == 16 && dims[2] == 15);
    memset(dims, 0, sizeof dims);
    MPI_Dims_create(INT_MAX, 2, dims);
    CHECK(dims[0] == INT_MAX && dims[1] == 1);
#endif
}

/* Two columns, periodic, of as many rows as fit; and a third axis of length 1, periodic too. */
static MPI_Comm make_grid(int dims[3])
{
    MPI_Comm grid, copy = MPI_COMM_NULL;
    dims[1] = check_size > 1 ? 2 : 1;
    dims[0] = check_size / dims[1];
    dims[2] = 1;
    MPI_Cart_create(MPI_COMM_WORLD, 3, dims, (int[]){0, 1, 1}, 0, &grid);
    CHECK_EQUAL(grid == MPI_COMM_NULL, check_rank >= dims[0] * dims[1]);
    if (grid == MPI_COMM_NULL) return grid;
    MPI_Comm_dup(grid, &copy);
    MPI_Comm_free(&grid);
    return copy;
}

void grids_shift_wrap_and_slice(void)
{
    int dims[3], lengths[3], periods[3], coordinates[3], rank, below, above;
    MPI_Comm grid = make_grid(dims), column;
    if (grid == MPI_COMM_NULL) return;
    int row = check_rank / dims[1];
    MPI_Cart_get(grid, 3, lengths, periods, coordinates);
    CHECK(memcmp(lengths, dims, sizeof dims) == 0 && !periods[0] && periods[1]);
    CHECK(coordinates[0] == row && coordinates[1] == check_rank % dims[1] && coordinates[2] == 0);
    MPI_Cart_rank(grid, (int[]){row, coordinates[1] - 4, 9}, &rank);
    CHECK_EQUAL(rank, check_rank);
    MPI_Cart_coords(grid, dims[0] * dims[1] - 1, 3, coordinates);
    CHECK(coordinates[0] == dims[0] - 1 && coordinates[1] == dims[1] - 1);
    MPI_Cart_shift(grid, 0, 1, &below, &above);
    CHECK_EQUAL(below, row > 0 ? check_rank - dims[1] : MPI_PROC_NULL);
    CHECK_EQUAL(above, row + 1 < dims[0] ? check_rank + dims[1] : MPI_PROC_NULL);
    MPI_Cart_shift(grid, 1, -3, &below, &above);
    CHECK(below == above && above == (check_rank ^ (dims[1] - 1)));

    int axes, members[MAX_RANKS];
    MPI_Cart_sub(grid, (int[]){1, 0, 1}, &column);
    MPI_Cartdim_get(column, &axes);
    MPI_Cart_get(column, 2, lengths, periods, coordinates);
    CHECK(axes == 2 && lengths[0] == dims[0] && !periods[0] && periods[1] && coordinates[0] == row);
    MPI_Allgather(&check_rank, 1, MPI_INT, members, 1, MPI_INT, column);
    for (int i = 0; i < dims[0]; i++) CHECK_EQUAL(members[i], i * dims[1] + check_rank % dims[1]);
    MPI_Comm_free(&column);
    MPI_Comm_free(&grid);
}

void grid_neighbours_get_the_facing_block(void)
{
    int dims[3], neighbours[6], out[6], in[6];
    if (check_size == 1 && MPI_VERSION < 5) return; /* MPICH 4.0 mixes up two periodic axes of length 1 */
    random_case t = {.comm = make_grid(dims), .request = MPI_REQUEST_NULL};
    if (t.comm == MPI_COMM_NULL) return;
    for (int axis = 0; axis < 3; axis++)
        MPI_Cart_shift(t.comm, axis, 1, &neighbours[2 * axis], &neighbours[2 * axis + 1]);
    for (t.form = BLOCKING; t.form <= (TRIES_PERSISTENT ? PERSISTENT : NONBLOCKING); t.form++) {
        for (int side = 0; side < 6; side++) out[side] = 10 * check_rank + side, in[side] = -1;
        COLLECTIVE(&t, Neighbor_alltoall, Ineighbor_alltoall, out, 1, MPI_INT, in, 1, MPI_INT);
        for (int side = 0; side < 6; side++)
            CHECK_EQUAL(in[side], neighbours[side] == MPI_PROC_NULL ? -1 : 10 * neighbours[side] + (side ^ 1));
    }
    if (t.request != MPI_REQUEST_NULL) MPI_Request_free(&t.request);
    MPI_Neighbor_allgather(&check_rank, 1, MPI_INT, in, 1, MPI_INT, t.comm);
    for (int side = 0; side < 6; side++)
        CHECK_EQUAL(in[side], neighbours[side] == MPI_PROC_NULL ? -1 : neighbours[side]);
    MPI_Comm_free(&t.comm);
}

/* A star around rank 0. */
void graphs_report_their_edges(void)
{
    int ends[MAX_RANKS], edges[2 * MAX_RANKS], rays = check_size - 1;
    for (int node = 0; node < check_size; node++) ends[node] = rays + node;
    for (int ray = 0; ray < rays; ray++) edges[ray] = rays - ray, edges[rays + ray] = 0;
    MPI_Comm star;
    MPI_Graph_create(MPI_COMM_WORLD, check_size, ends, edges, 0, &star);

    int kind, nodes, count, their_ends[MAX_RANKS], found[2 * MAX_RANKS];
    MPI_Topo_test(star, &kind);
    MPI_Graphdims_get(star, &nodes, &count);
    CHECK(kind == MPI_GRAPH && nodes == check_size && count == 2 * rays);
    MPI_Graph_get(star, MAX_RANKS, 2 * MAX_RANKS, their_ends, found);
    CHECK(memcmp(ends, their_ends, nodes * sizeof(int)) == 0 && memcmp(edges, found, count * sizeof(int)) == 0);
    MPI_Graph_neighbors_count(star, check_rank, &count);
    CHECK_EQUAL(count, check_rank ? 1 : rays);
    MPI_Graph_neighbors(star, check_rank, count, edges);
    MPI_Neighbor_allgather(&check_rank, 1, MPI_INT, found, 1, MPI_INT, star);
    for (int i = 0; i < count; i++) CHECK(found[i] == edges[i] && edges[i] == (check_rank ? 0 : rays - i));
    MPI_Comm_free(&star);
}

/* 0 where there is no edge. */
static int weight_of(int round, int from, int to)
{
    return mix(round, from, to) % 4;
}

/* Each edge carries as many items as it weighs. Frees the graph. */
static void check_distributed(MPI_Comm graph, int round)
{
    int in, out, weighted, sources[MAX_RANKS], targets[MAX_RANKS], in_weights[MAX_RANKS], out_weights[MAX_RANKS];
    MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
    MPI_Dist_graph_neighbors(graph, in, sources, in_weights, out, targets, out_weights);
    int expected_in = 0, expected_out = 0, places[MAX_RANKS], sent[MAX_RANKS][3], received[MAX_RANKS][3];
    MPI_Aint byte_places[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
    for (int i = 0; i < check_size; i++) {
        expected_in += weight_of(round, i, check_rank) > 0;
        expected_out += weight_of(round, check_rank, i) > 0;
        places[i] = 3 * i, byte_places[i] = i * sizeof *sent, types[i] = MPI_INT;
        for (int k = 0; k < 3; k++) sent[i][k] = i < out ? mix(check_rank, targets[i], k) : 0, received[i][k] = -1;
    }
    CHECK(weighted && in == expected_in && out == expected_out);
    if (round % 4 < 2 || MPI_VERSION < 5) /* in MPICH 4.0 the w form loses blocks on these graphs */
        MPI_Neighbor_alltoallv(sent, out_weights, places, MPI_INT, received, in_weights, places, MPI_INT, graph);
    else
        MPI_Neighbor_alltoallw(sent, out_weights, byte_places, types, received, in_weights, byte_places, types, graph);
    for (int i = 0; i < in; i++)
        for (int k = 0; k < 3; k++)
            CHECK_EQUAL(received[i][k],
                        k < weight_of(round, sources[i], check_rank) ? mix(sources[i], check_rank, k) : -1);
    MPI_Comm_free(&graph);
}

/* Lists the ranks with an edge from or to `node`, and the weights. Returns how many. */
static int list_edges(int round, int node, bool outwards, int ranks[], int weights[])
{
    int count = 0;
    for (int rank = check_size - 1; rank >= 0; rank--) {
        ranks[count] = rank;
        weights[count] = outwards ? weight_of(round, node, rank) : weight_of(round, rank, node);
        count += weights[count] > 0;
    }
    return count;
}

void distributed_graphs_route_edges_and_blocks(void)
{
    for (int round = 0; round < 12; round++) {
        int sources[MAX_RANKS], targets[MAX_RANKS], in_weights[MAX_RANKS], out_weights[MAX_RANKS];
        int node = round % 2 ? check_rank : (check_rank + round) % check_size; /* whose edges this rank names */
        int in = list_edges(round, node, false, sources, in_weights);
        int out = list_edges(round, node, true, targets, out_weights);
        MPI_Comm graph;
        if (round % 2)
            MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, in, sources, in_weights, out, targets, out_weights,
                                           MPI_INFO_NULL, 0, &graph);
        else
            MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &node, &out, targets, out_weights, MPI_INFO_NULL, 0, &graph);
        check_distributed(graph, round);
    }
}

void null_neighbours_leave_their_blocks_alone(void)
{
#ifdef HALOWAVE_MPI /* an extension of the standard */
    int ends[2] = {MPI_PROC_NULL, check_rank}, in[2] = {-1, -1};
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, ends, MPI_UNWEIGHTED, 2, ends, MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                                   &graph);
    MPI_Neighbor_alltoall((int[]){4, 5}, 1, MPI_INT, in, 1, MPI_INT, graph);
    CHECK(in[0] == -1 && in[1] == 5);
    MPI_Comm_free(&graph);
#endif
}

void bad_topology_arguments_are_refused(void)
{
    MPI_Comm made;
    int rank;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Dims_create(7, 2, ((int[]){2, 0})), MPI_ERR_DIMS);
    CHECK_ERROR(MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){check_size + 1}, (int[]){0}, 0, &made), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Cartdim_get(MPI_COMM_WORLD, &rank), MPI_ERR_TOPOLOGY);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &check_size, (int[]){0}, 0, &made);
    CHECK_ERROR(MPI_Cart_rank(made, &check_size, &rank), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Graph_neighbors_count(made, 0, &rank), MPI_ERR_TOPOLOGY);
    MPI_Comm_free(&made);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
