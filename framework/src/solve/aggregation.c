/* Building the levels, and giving them new values. */
#include "solve/aggregation.h"

#include "solve/pairing.h"

#include <stdlib.h>

typedef hwi_algebraic_level level;

/* From this size down every rank works on the whole sparse matrix, which saves the messages. */
enum { GATHERED_NODES = 1000 };

/* A cube of equal cells needs 3. Much below twice that, the irregular graphs of pores hardly coarsen. */
static const double pairing_tolerance = 6;

/* A level on its way: its graph, and that graph's nodes. */
typedef struct {
    hwi_sparse graph;
    double count, accelerated_count; /* over all ranks: its own, and that of the last level that is visited twice */
    bool is_last;
    int *rows;
    int *aggregate; /* for the nodes and ghosts of the level above */
} draft;

static void release_draft(draft *self)
{
    hwi_sparse_release(&self->graph);
    free(self->rows);
    free(self->aggregate);
}

static bool is_whole(const hwi_sparse *graph)
{
    return graph->borders.comm == MPI_COMM_NULL;
}

static double node_count(const hwi_sparse *graph)
{
    double count = graph->nodes;
    hwi_borders_total(&graph->borders, &count, 1);
    return count;
}

static hw_status gather(const hwi_sparse *fine, draft *self)
{
    hwi_sparse part = self->graph;
    hw_status status = HW_OK;
    double *numbers = hwi_allocate(&status, part.nodes + part.borders.ghosts, sizeof *numbers);
    status = hw_error_agree(part.borders.comm, status);
    if (status == HW_OK) {
        status = hwi_sparse_gather(&part, numbers, &self->graph);
        hwi_sparse_release(&part);
        for (int node = 0; node < fine->nodes + fine->borders.ghosts; node++)
            self->aggregate[node] = (int)numbers[self->aggregate[node]];
    }
    free(numbers);
    return status;
}

/* Where too few nodes can be joined, ever worse aggregates are allowed; at last only the ranks' borders are in the way.
 */
static hw_status join_nodes(const draft *fine, draft *self, bool *stalled)
{
    for (int attempt = 0;; attempt++) {
        HW_TRY(hwi_pairing_coarsen(&fine->graph, ldexp(pairing_tolerance, attempt * attempt), self->aggregate,
                                   &self->graph));
        *stalled = node_count(&self->graph) > 0.7 * fine->count;
        if (!*stalled || (!is_whole(&fine->graph) && attempt == 2) || attempt == 8) return HW_OK;
        hwi_sparse_release(&self->graph);
    }
}

static hw_status copy_nodes(const hwi_sparse *fine, draft *self)
{
    for (int node = 0; node < fine->nodes; node++) self->aggregate[node] = node;
    return hwi_sparse_contract(fine, self->aggregate, fine->nodes, &self->graph);
}

/* Two visits to a level pay only if it is well under half the size of the last one that was visited twice. */
static hw_status coarsen(const draft *fine, draft *self)
{
    const hwi_sparse *graph = &fine->graph;
    hw_status status = HW_OK;
    self->aggregate = hwi_allocate(&status, graph->nodes + graph->borders.ghosts, sizeof *self->aggregate);
    HW_TRY(hwi_agree(graph->borders.comm, status));
    bool stalled = false;
    HW_TRY(fine->count > HWI_DENSE_NODES ? join_nodes(fine, self, &stalled) : copy_nodes(graph, self));
    self->count = node_count(&self->graph);
    self->accelerated_count = self->count < fine->accelerated_count / 2.5 ? self->count : fine->accelerated_count;
    self->is_last = self->count <= HWI_DENSE_NODES || (stalled && is_whole(graph));
    return !is_whole(graph) && (stalled || self->count <= GATHERED_NODES) ? gather(graph, self) : HW_OK;
}

/* The draft's rows hold its colours, unless it is to be given some. It is left with only its rows. */
static hw_status lay_out(draft *given, level *self)
{
    hwi_sparse *graph = &given->graph;
    const MPI_Comm comm = graph->borders.comm;
    hw_status status = HW_OK;
    if (!given->rows) {
        given->rows = hwi_allocate(&status, graph->nodes, sizeof *given->rows);
        self->matrix.colours = given->is_last ? 1 : hwi_sparse_colour(&status, graph, given->rows);
        self->matrix.is_exact = given->is_last;
    }
    hwi_sparse_level_create(&status, graph, given->rows, &self->matrix);
    if (given->is_last) {
        self->direct.order = graph->nodes;
        self->direct.factor = hwi_allocate(&status, (size_t)graph->nodes * graph->nodes, sizeof(double));
    }
    hwi_sparse_release(graph);
    double **vectors[] = {&self->b, &self->x, &self->defect, &self->second, &self->product, &self->rest};
    const size_t length = self->matrix.rows + self->matrix.borders.ghosts;
    hwi_allocate_vectors(&status, vectors, self->is_accelerated ? 6 : 3, length);
    self->aggregate = hwi_allocate(&status, length, sizeof *self->aggregate);
    self->coarser = given->is_last ? NULL : hwi_allocate(&status, 1, sizeof *self->coarser);
    return hwi_agree(comm, status);
}

/* Rows of zeros join the first aggregate, to which they add nothing. */
static void connect(const draft *fine, int nodes, const draft *coarse, int aggregates, const level *self)
{
    const int coarse_rows = self->coarser->matrix.rows;
    for (int node = 0; node < nodes + self->matrix.borders.ghosts; node++) {
        const int row = node < nodes ? fine->rows[node] : node - nodes + self->matrix.rows;
        const int joined = coarse->aggregate[node];
        self->aggregate[row] = joined < aggregates ? coarse->rows[joined] : joined - aggregates + coarse_rows;
    }
}

/* Once the matrix is whole on every rank nothing communicates, and a failure is this rank's alone. */
static hw_status add_levels(draft *given, level *self)
{
    if (given->is_last) return lay_out(given, self);
    draft next = {0};
    hw_status status = coarsen(given, &next);
    const int nodes = given->graph.nodes, aggregates = next.graph.nodes;
    if (status == HW_OK) status = lay_out(given, self);
    if (status == HW_OK) {
        self->coarser->is_accelerated = !next.is_last && next.accelerated_count < given->accelerated_count;
        status = add_levels(&next, self->coarser);
    }
    if (status == HW_OK) connect(given, nodes, &next, aggregates, self);
    release_draft(&next);
    return status;
}

static hw_status build(hwi_aggregation *self, const hwi_matrix *matrix, draft *finest)
{
    HW_TRY(hwi_sparse_from_grid(matrix, self->comm, &self->nodes, &finest->graph));
    hw_status status = HW_OK;
    finest->rows = hwi_allocate(&status, finest->graph.nodes, sizeof *finest->rows);
    HW_TRY(hw_error_agree(self->comm, status));
    finest->count = finest->accelerated_count = node_count(&finest->graph);
    self->is_direct = finest->count <= HWI_DENSE_NODES;
    self->finest.matrix.colours = hwi_grid_nodes_colour(&self->nodes, &matrix->shape, finest->rows);
    self->finest.matrix.is_exact = true;
    return hw_error_agree(self->comm, add_levels(finest, &self->finest));
}

hw_status hwi_aggregation_create(const hwi_matrix *matrix, hwi_aggregation **result)
{
    const MPI_Comm comm = hw_grid_comm(matrix->grid);
    hw_status status = HW_OK;
    hwi_aggregation *self = *result = hwi_allocate(&status, 1, sizeof *self);
    if (self) self->comm = MPI_COMM_NULL;
    HW_TRY(hw_error_agree(comm, status));
    MPI_Comm_dup(comm, &self->comm);
    draft finest = {0};
    status = build(self, matrix, &finest);
    self->nodes.rows = finest.rows;
    hwi_sparse_release(&finest.graph);
    HW_TRY(status);
    for (const level *at = &self->finest; at; at = at->coarser) hwi_sparse_level_add_up_links(&at->matrix);
    return hwi_aggregation_update(self, matrix, false);
}

void hwi_aggregation_destroy(hwi_aggregation *self)
{
    if (!self) return;
    for (level *next, *at = &self->finest; at; at = next) {
        next = at->coarser;
        hwi_sparse_level_release(&at->matrix);
        free(at->direct.factor);
        free(at->aggregate);
        free(at->targets);
        free(at->b);
        if (at != &self->finest) free(at);
    }
    hwi_grid_nodes_release(&self->nodes);
    if (self->comm != MPI_COMM_NULL) MPI_Comm_free(&self->comm);
    free(self);
}
