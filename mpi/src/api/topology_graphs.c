/* Graph topologies, whole and distributed. */
#include "api/topology.h"

#include <stdlib.h>

int PMPI_Topo_test(MPI_Comm comm, int *status)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (hwm_arg_pointer(&call, "status", status))
        *status = call.comm->topology ? call.comm->topology->kind : MPI_UNDEFINED;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Topo_test);

/* Other MPIs accept MPI_PROC_NULL among a rank's own neighbours, and halo exchanges use it for the walls. */
static void arg_nodes(hwm_call *call, const char *name, const int nodes[], int count, int limit, bool or_null)
{
    hwm_arg_array(call, name, nodes, "the degree", count);
    for (int i = 0; !call->error && i < count; i++)
        HWM_REQUIRE(call, (nodes[i] >= 0 && nodes[i] < limit) || (or_null && nodes[i] == MPI_PROC_NULL), MPI_ERR_RANK,
                    "%s[%d] = %d is not a node (0 to %d)", name, i, nodes[i], limit - 1);
}

static void arg_graph(hwm_call *call, int nnodes, const int indx[], const int edges[])
{
    hwm_arg_intra(call);
    hwm_arg_array(call, "indx", indx, "nnodes", nnodes);
    HWM_REQUIRE(call, nnodes <= call->comm->size, MPI_ERR_ARG, "nnodes = %d, but the communicator has %d ranks", nnodes,
                call->comm->size);
    int end = 0;
    for (int node = 0; !call->error && node < nnodes; end = indx[node++])
        HWM_REQUIRE(call, indx[node] >= end, MPI_ERR_ARG, "indx[%d] = %d is less than %d: indx holds running totals",
                    node, indx[node], end);
    arg_nodes(call, "edges", edges, end, nnodes, false);
}

int PMPI_Graph_create(MPI_Comm comm_old, int nnodes, const int indx[], const int edges[], int reorder,
                      MPI_Comm *comm_graph)
{
    (void)reorder;
    hwm_call call = hwm_enter_collective(HWM_HERE, comm_old);
    arg_graph(&call, nnodes, indx, edges);
    hwm_comm *made = hwm_arg_pointer(&call, "comm_graph", comm_graph) ? hwm_leading_ranks(&call, nnodes) : NULL;
    if (made) made->topology = hwm_graph_create(nnodes, indx, edges, made->rank);
    return hwm_leave_with_comm(&call, made, comm_graph);
}
HWM_ALIAS(Graph_create);

int PMPI_Graph_map(MPI_Comm comm, int nnodes, const int indx[], const int edges[], int *newrank)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    arg_graph(&call, nnodes, indx, edges);
    if (hwm_arg_pointer(&call, "newrank", newrank))
        *newrank = call.comm->rank < nnodes ? call.comm->rank : MPI_UNDEFINED;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Graph_map);

int PMPI_Graphdims_get(MPI_Comm comm, int *nnodes, int *nedges)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *graph = hwm_arg_topology(&call, MPI_GRAPH);
    if (hwm_arg_pointer(&call, "nnodes", nnodes) && hwm_arg_pointer(&call, "nedges", nedges)) {
        *nnodes = call.comm->size;
        *nedges = graph->ends[call.comm->size - 1];
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Graphdims_get);

int PMPI_Graph_get(MPI_Comm comm, int maxindex, int maxedges, int indx[], int edges[])
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *graph = hwm_arg_topology(&call, MPI_GRAPH);
    if (graph) {
        hwm_report_array(&call, "indx", indx, "maxindex", maxindex, graph->ends, call.comm->size);
        hwm_report_array(&call, "edges", edges, "maxedges", maxedges, graph->edges, graph->ends[call.comm->size - 1]);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Graph_get);

static hwm_neighbours arg_node(hwm_call *call, int rank)
{
    const hwm_topology *graph = hwm_arg_topology(call, MPI_GRAPH);
    return hwm_arg_rank(call, "rank", rank) ? hwm_graph_neighbours(graph, rank) : (hwm_neighbours){0};
}

int PMPI_Graph_neighbors_count(MPI_Comm comm, int rank, int *nneighbors)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    hwm_neighbours list = arg_node(&call, rank);
    if (hwm_arg_pointer(&call, "nneighbors", nneighbors)) *nneighbors = list.count;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Graph_neighbors_count);

int PMPI_Graph_neighbors(MPI_Comm comm, int rank, int maxneighbors, int neighbors[])
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    hwm_neighbours list = arg_node(&call, rank);
    hwm_report_array(&call, "neighbors", neighbors, "maxneighbors", maxneighbors, list.ranks, list.count);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Graph_neighbors);

static void arg_weights(hwm_call *call, const char *name, const int *weights, int count)
{
    if (weights == MPI_UNWEIGHTED || count == 0) return;
    HWM_REQUIRE(call, weights && weights != MPI_WEIGHTS_EMPTY, MPI_ERR_ARG,
                "%s is %s for %d edges: pass weights or MPI_UNWEIGHTED", name, weights ? "MPI_WEIGHTS_EMPTY" : "NULL",
                count);
    for (int i = 0; !call->error && i < count; i++)
        HWM_REQUIRE(call, weights[i] >= 0, MPI_ERR_ARG, "%s[%d] = %d is negative", name, i, weights[i]);
}

/* A communicator of all ranks, for a valid call. */
static hwm_comm *begin_distributed(hwm_call *call, MPI_Info info, MPI_Comm *comm_dist_graph)
{
    hwm_comm *made = NULL;
    const hwm_info *hints = hwm_arg_hints(call, info);
    if (hwm_arg_pointer(call, "comm_dist_graph", comm_dist_graph))
        call->error = hwm_comm_select(call->comm, call->comm->group, &made);
    if (made) hwm_comm_apply_hints(made, hints);
    return made;
}

int PMPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[], const int *sourceweights,
                                    int outdegree, const int destinations[], const int *destweights, MPI_Info info,
                                    int reorder, MPI_Comm *comm_dist_graph)
{
    (void)reorder;
    hwm_call call = hwm_enter_collective(HWM_HERE, comm_old);
    if (!hwm_arg_intra(&call)) return hwm_leave(&call, call.error);
    arg_nodes(&call, "sources", sources, indegree, call.comm->size, true);
    arg_nodes(&call, "destinations", destinations, outdegree, call.comm->size, true);
    arg_weights(&call, "sourceweights", sourceweights, indegree);
    arg_weights(&call, "destweights", destweights, outdegree);
    bool in_weighted = sourceweights != MPI_UNWEIGHTED, out_weighted = destweights != MPI_UNWEIGHTED;
    HWM_REQUIRE(&call, in_weighted == out_weighted || indegree == 0 || outdegree == 0, MPI_ERR_ARG,
                "only one of sourceweights and destweights is MPI_UNWEIGHTED");
    bool weighted = indegree > 0 ? in_weighted : out_weighted;
    hwm_comm *made = begin_distributed(&call, info, comm_dist_graph);
    if (made)
        made->topology = hwm_distributed_graph_create(
            (hwm_neighbours){indegree, (int *)sources, (int *)sourceweights},
            (hwm_neighbours){outdegree, (int *)destinations, (int *)destweights}, weighted);
    return hwm_leave_with_comm(&call, made, comm_dist_graph);
}
HWM_ALIAS(Dist_graph_create_adjacent);

/* Returns the number of edges. */
static int arg_degrees(hwm_call *call, int n, const int degrees[])
{
    int total = 0;
    hwm_arg_array(call, "degrees", degrees, "n", n);
    for (int i = 0; !call->error && i < n; i++)
        HWM_REQUIRE(call, degrees[i] >= 0 && !__builtin_add_overflow(total, degrees[i], &total), MPI_ERR_ARG,
                    "degrees[%d] = %d is %s", i, degrees[i], degrees[i] < 0 ? "negative" : "too large");
    return total;
}

int PMPI_Dist_graph_create(MPI_Comm comm_old, int n, const int sources[], const int degrees[], const int destinations[],
                           const int *weights, MPI_Info info, int reorder, MPI_Comm *comm_dist_graph)
{
    (void)reorder;
    hwm_call call = hwm_enter_collective(HWM_HERE, comm_old);
    if (!hwm_arg_intra(&call)) return hwm_leave(&call, call.error);
    int count = arg_degrees(&call, n, degrees);
    arg_nodes(&call, "sources", sources, n, call.comm->size, false);
    arg_nodes(&call, "destinations", destinations, count, call.comm->size, false);
    arg_weights(&call, "weights", weights, count);
    hwm_comm *made = begin_distributed(&call, info, comm_dist_graph);
    if (!made) return hwm_leave_with_comm(&call, NULL, comm_dist_graph);

    bool weighted = weights != MPI_UNWEIGHTED;
    hwm_edge *edges = hwm_allocate((size_t)count + 1, sizeof *edges);
    for (int i = 0, edge = 0; i < n; i++)
        for (int end = edge + degrees[i]; edge < end; edge++)
            edges[edge] = (hwm_edge){sources[i], destinations[edge], weighted ? weights[edge] : 1};
    call.error = hwm_distributed_graph_gather(call.comm, edges, count, weighted, &made->topology);
    free(edges);
    if (call.error) hwm_comm_release(made);
    return hwm_leave_with_comm(&call, call.error ? NULL : made, comm_dist_graph);
}
HWM_ALIAS(Dist_graph_create);

int PMPI_Dist_graph_neighbors_count(MPI_Comm comm, int *indegree, int *outdegree, int *weighted)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *graph = hwm_arg_topology(&call, MPI_DIST_GRAPH);
    if (hwm_arg_pointer(&call, "indegree", indegree)) *indegree = graph->sources.count;
    if (hwm_arg_pointer(&call, "outdegree", outdegree)) *outdegree = graph->destinations.count;
    if (hwm_arg_pointer(&call, "weighted", weighted)) *weighted = graph->weighted;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Dist_graph_neighbors_count);

int PMPI_Dist_graph_neighbors(MPI_Comm comm, int maxindegree, int sources[], int *sourceweights, int maxoutdegree,
                              int destinations[], int *destweights)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *graph = hwm_arg_topology(&call, MPI_DIST_GRAPH);
    if (!graph) return hwm_leave(&call, call.error);
    hwm_neighbours in = graph->sources, out = graph->destinations;
    hwm_report_array(&call, "sources", sources, "maxindegree", maxindegree, in.ranks, in.count);
    hwm_report_array(&call, "destinations", destinations, "maxoutdegree", maxoutdegree, out.ranks, out.count);
    if (graph->weighted && sourceweights != MPI_UNWEIGHTED && sourceweights != MPI_WEIGHTS_EMPTY)
        hwm_report_array(&call, "sourceweights", sourceweights, "maxindegree", maxindegree, in.weights, in.count);
    if (graph->weighted && destweights != MPI_UNWEIGHTED && destweights != MPI_WEIGHTS_EMPTY)
        hwm_report_array(&call, "destweights", destweights, "maxoutdegree", maxoutdegree, out.weights, out.count);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Dist_graph_neighbors);
