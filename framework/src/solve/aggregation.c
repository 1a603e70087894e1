/* A correction that is constant on each aggregate has the right shape but not the right size, and the error compounds
 * from level to level. So each level takes two steps of conjugate gradients on the one below: a K-cycle. */
#include "solve/aggregation.h"

#include "solve/pairing.h"
#include "solve/sparse_level.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From this size down every rank works on the whole sparse matrix, which saves the messages. */
enum { GATHERED_NODES = 1000 };

/* The peak for each cell, while the finest sparse matrix and its first two contractions all exist. */
enum { SET_UP_BYTES = 110, SET_UP_BYTES_AN_AXIS = 48 };

static const double pairing_tolerance = 3.5;

typedef struct level level;
struct level {
    hwi_sparse_level matrix;
    int *aggregate;       /* for each node of the level above, its node here */
    int *counts, *starts; /* set where this level is whole and the one above is not */
    bool accelerated;
    double *b, *x, *second, *product, *rest, *smoothed, *defect;
    level *coarser;
};

struct hwi_aggregation {
    MPI_Comm comm;
    hw_box box;
    level *top;
};

static double node_count(const hwi_sparse *graph)
{
    double count = graph->nodes;
    hwi_sparse_total(graph, &count, 1);
    return count;
}

static hw_status gather(level *self, const hwi_sparse *fine)
{
    hwi_sparse part = self->matrix.graph;
    int rank, ranks;
    MPI_Comm_rank(part.comm, &rank);
    MPI_Comm_size(part.comm, &ranks);
    hw_status status = HW_OK;
    self->counts = hwi_allocate(&status, 2 * ranks, sizeof *self->counts);
    double *numbers = hwi_allocate(&status, fine->nodes + fine->ghosts, sizeof *numbers);
    status = hw_error_agree(part.comm, status);
    if (status == HW_OK) {
        self->starts = self->counts + ranks;
        status = hwi_sparse_gather(&part, self->counts, self->starts, &self->matrix.graph);
        hwi_sparse_release(&part);
        for (int node = 0; node < fine->nodes; node++) numbers[node] = self->aggregate[node] + self->starts[rank];
        hwi_sparse_exchange(fine, numbers);
        for (int node = 0; node < fine->nodes + fine->ghosts; node++) self->aggregate[node] = (int)numbers[node];
    }
    free(numbers);
    return status;
}

/* Where too few nodes can be joined, ever worse aggregates are allowed; at last only the ranks' borders are in the way.
 */
static hw_status coarsen(level *self, const hwi_sparse *fine, double fine_count, bool *stalled)
{
    hwi_sparse *coarse = &self->matrix.graph;
    for (int attempt = 0;; attempt++) {
        HW_TRY(hwi_pairing_coarsen(fine, ldexp(pairing_tolerance, attempt * attempt), self->aggregate, coarse));
        *stalled = node_count(coarse) > 0.7 * fine_count;
        if (!*stalled || (fine->comm != MPI_COMM_NULL && attempt == 2) || attempt == 8) return HW_OK;
        hwi_sparse_release(coarse);
    }
}

static hw_status copy_matrix(level *self, const hwi_sparse *fine)
{
    for (int node = 0; node < fine->nodes; node++) self->aggregate[node] = node;
    return hwi_sparse_contract(fine, self->aggregate, fine->nodes, &self->matrix.graph);
}

static void allocate_vectors(hw_status *status, level *self)
{
    double **vectors[] = {&self->b,    &self->x,        &self->second, &self->product,
                          &self->rest, &self->smoothed, &self->defect};
    const size_t count = sizeof vectors / sizeof *vectors,
                 length = self->matrix.graph.nodes + self->matrix.graph.ghosts;
    double *memory = hwi_allocate(status, count * length, sizeof *memory);
    for (size_t i = 0; memory && i < count; i++) *vectors[i] = memory + i * length;
}

/* Two visits to a level pay only if it is well under half the size of the last one that was visited twice.
 * Once the matrix is whole on every rank nothing communicates, and a failure is this rank's alone. */
static hw_status add_level(const hwi_sparse *fine, double accelerated_count, level **created)
{
    hw_status status = HW_OK;
    level *self = *created = hwi_allocate(&status, 1, sizeof *self);
    if (self) self->aggregate = hwi_allocate(&status, fine->nodes + fine->ghosts, sizeof *self->aggregate);
    HW_TRY(hwi_agree(fine->comm, status));
    const hwi_sparse *graph = &self->matrix.graph;
    const double fine_count = node_count(fine);
    bool stalled = false;
    HW_TRY(fine_count > HWI_DENSE_NODES ? coarsen(self, fine, fine_count, &stalled) : copy_matrix(self, fine));
    const double count = node_count(graph);
    const bool dense = count <= HWI_DENSE_NODES || (stalled && graph->comm == MPI_COMM_NULL);
    if (graph->comm != MPI_COMM_NULL && (stalled || count <= GATHERED_NODES)) HW_TRY(gather(self, fine));
    self->accelerated = count < accelerated_count / 2.5;
    hwi_sparse_level_allocate(&status, &self->matrix, dense);
    allocate_vectors(&status, self);
    HW_TRY(hwi_agree(graph->comm, status));
    return dense ? HW_OK : add_level(graph, self->accelerated ? count : accelerated_count, &self->coarser);
}

hw_status hwi_aggregation_create(const hwi_matrix *matrix, hwi_aggregation **result)
{
    const MPI_Comm comm = hw_grid_comm(matrix->grid);
    const double cells = (double)hw_box_cells(matrix->box);
    const double bytes = cells * (double)(SET_UP_BYTES + SET_UP_BYTES_AN_AXIS * matrix->shape.dimensions);
    HW_TRY(hw_memory_check(comm, bytes, "multigrid for a conductivity of high contrast"));
    hw_status status = HW_OK;
    hwi_aggregation *self = *result = hwi_allocate(&status, 1, sizeof *self);
    if (self) *self = (hwi_aggregation){MPI_COMM_NULL, matrix->box, NULL};
    HW_TRY(hw_error_agree(comm, status));
    MPI_Comm_dup(comm, &self->comm);
    hwi_sparse finest;
    status = hwi_sparse_from_grid(matrix, self->comm, &finest);
    if (status == HW_OK) status = add_level(&finest, node_count(&finest), &self->top);
    hwi_sparse_release(&finest);
    return hw_error_agree(comm, status);
}

void hwi_aggregation_destroy(hwi_aggregation *self)
{
    if (!self) return;
    for (level *next, *at = self->top; at; at = next) {
        next = at->coarser;
        hwi_sparse_level_release(&at->matrix);
        free(at->aggregate);
        free(at->counts);
        free(at->b);
        free(at);
    }
    if (self->comm != MPI_COMM_NULL) MPI_Comm_free(&self->comm);
    free(self);
}

hw_status hwi_aggregation_update(hwi_aggregation *self, const hwi_matrix *matrix, bool faces_changed)
{
    hwi_sparse finest;
    const hw_status status = hwi_sparse_from_grid(matrix, self->comm, &finest);
    const hwi_sparse *fine = &finest;
    for (level *at = self->top; at && status == HW_OK; fine = &at->matrix.graph, at = at->coarser)
        hwi_sparse_contract_again(fine, at->aggregate, &at->matrix.graph, faces_changed);
    hwi_sparse_release(&finest);
    return status;
}

void hwi_aggregation_shift(hwi_aggregation *self, double shift, double negligible)
{
    for (level *at = self->top; at; at = at->coarser) hwi_sparse_level_shift(&at->matrix, shift, negligible);
}

static void solve(const level *self, MPI_Comm above);

static void clear(const level *self)
{
    memset(self->b, 0, self->matrix.graph.nodes * sizeof *self->b);
}

static void run_cycle(const level *self, const double *b, double *x)
{
    const hwi_sparse_level *matrix = &self->matrix;
    const level *coarse = self->coarser;
    hwi_sparse_level_sweep_up(matrix, b, self->smoothed);
    hwi_sparse_level_apply(matrix, self->smoothed, self->defect);
    clear(coarse);
    for (int node = 0; node < matrix->graph.nodes; node++)
        coarse->b[coarse->aggregate[node]] += b[node] - self->defect[node];
    solve(coarse, matrix->graph.comm);
    for (int node = 0; node < matrix->graph.nodes; node++) self->smoothed[node] += coarse->x[coarse->aggregate[node]];
    hwi_sparse_exchange(&matrix->graph, self->smoothed);
    hwi_sparse_level_sweep_down(matrix, b, self->smoothed, x);
}

/* x becomes the combination of two cycles' results that leaves the least error in energy. */
static void accelerate(const level *self)
{
    const hwi_sparse_level *matrix = &self->matrix;
    hwi_sparse_level_apply(matrix, self->x, self->product);
    double first[2] = {hwi_sparse_level_dot(matrix, self->x, self->product),
                       hwi_sparse_level_dot(matrix, self->x, self->b)};
    hwi_sparse_total(&matrix->graph, first, 2);
    if (!(first[0] > 0)) return;
    const double step = first[1] / first[0];
    hwi_sparse_level_combine(matrix, 1, self->b, -step, self->product, self->rest);
    run_cycle(self, self->rest, self->second);
    hwi_sparse_level_apply(matrix, self->second, self->defect);
    double second[3] = {hwi_sparse_level_dot(matrix, self->second, self->defect),
                        hwi_sparse_level_dot(matrix, self->second, self->rest),
                        hwi_sparse_level_dot(matrix, self->second, self->product)};
    hwi_sparse_total(&matrix->graph, second, 3);
    const double overlap = second[2] / first[0], energy = second[0] - overlap * second[2];
    const double further = energy > 1e-10 * second[0] ? second[1] / energy : 0;
    hwi_sparse_level_combine(matrix, step - overlap * further, self->x, further, self->second, self->x);
}

static void solve(const level *self, MPI_Comm above)
{
    if (self->counts)
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, self->b, self->counts, self->starts, MPI_DOUBLE, above);
    if (!self->coarser) {
        hwi_sparse_level_solve(&self->matrix, self->b, self->x);
        return;
    }
    run_cycle(self, self->b, self->x);
    if (self->accelerated) accelerate(self);
}

static const int *aggregates_of(const hwi_aggregation *self, const span *cells)
{
    return self->top->aggregate + hwi_cell_number(self->box, cells->at);
}

typedef struct {
    const hwi_aggregation *levels;
    const hw_view *view;
} grid_arguments;

static void restrict_span(const void *context, const span *cells, double *sums)
{
    const grid_arguments *job = context;
    const int *aggregate = aggregates_of(job->levels, cells);
    const double *residual = span_in(job->view, cells);
    for (int i = 0; i < cells->count; i++) sums[aggregate[i]] += residual[i];
}

void hwi_aggregation_solve(hwi_aggregation *self, const hw_view *residual)
{
    clear(self->top);
    spans_visit(self->box, restrict_span, &(grid_arguments){self, residual}, self->top->b);
    solve(self->top, self->comm);
}

void hwi_aggregation_add(const hwi_aggregation *self, const span *cells, double *x)
{
    const int *aggregate = aggregates_of(self, cells);
    for (int i = 0; i < cells->count; i++) x[i] += self->top->x[aggregate[i]];
}

static void prolong_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const grid_arguments *job = context;
    double *x = span_in(job->view, cells);
    hwi_aggregation_add(job->levels, cells, memset(x, 0, cells->count * sizeof *x));
}

void hwi_aggregation_solve_exactly(hwi_aggregation *self, const hw_view *b, const hw_view *x)
{
    hwi_aggregation_solve(self, b);
    spans_visit(self->box, prolong_span, &(grid_arguments){self, x}, NULL);
}
