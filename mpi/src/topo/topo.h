/* Grids and graphs of processes. Arguments are already valid. Ranks are never reordered: all the ranks of a node are
 * equally near. A new topology has one reference, for the communicator that gets it. */
#ifndef HWM_TOPO_TOPO_H
#define HWM_TOPO_TOPO_H

#include "coll/collective.h"
#include "object/topology.h"

/** `count` factors of `product`, largest first, that lie as close together as any can. */
void hwm_balanced_factors(int product, int count, int factors[]);

hwm_topology *hwm_grid_create(int axes, const int lengths[], const int periodic[], int rank);
void hwm_grid_coordinates(const hwm_topology *grid, int rank, int coordinates[]);

/** The rank `distance` along an axis, or MPI_PROC_NULL past an edge. */
int hwm_grid_shift(const hwm_topology *grid, int rank, int axis, int64_t distance);

/** The slices of a grid that keep the axes with a non-zero `kept`. Collective. */
int hwm_grid_slice(hwm_comm *comm, const int kept[], hwm_comm **slice);

hwm_topology *hwm_graph_create(int nodes, const int ends[], const int edges[], int rank);
hwm_neighbours hwm_graph_neighbours(const hwm_topology *graph, int rank);

/** A distributed graph with copies of both lists. Their weights are read only if it is `weighted`. */
hwm_topology *hwm_distributed_graph_create(hwm_neighbours sources, hwm_neighbours destinations, bool weighted);

typedef struct hwm_edge {
    int source, destination, weight;
} hwm_edge;

/** The same from edges that any rank may know. Collective. */
int hwm_distributed_graph_gather(hwm_comm *comm, const hwm_edge edges[], int64_t count, bool weighted,
                                 hwm_topology **graph);

/** Block i goes to destination i and comes from source i. It serves all the neighbourhood collectives. */
extern HWM_HIDDEN const hwm_collective_kind hwm_neighbourhood_kind;

/** For the constructors: an empty topology with space for `integers` in its storage. */
static inline hwm_topology *hwm_topology_create(int kind, size_t integers)
{
    hwm_topology *topology = hwm_allocate(1, sizeof *topology + integers * sizeof(int));
    topology->references = 1;
    topology->kind = kind;
    return topology;
}

/** Copy `count` ints to `*storage`, which then moves past them. Returns the copy. */
static inline int *hwm_topology_keep(int **storage, const int *values, int count)
{
    int *copy = *storage;
    for (int i = 0; i < count; i++) copy[i] = values[i];
    *storage += count;
    return copy;
}

#endif
