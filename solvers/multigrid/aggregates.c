/* A correction that is constant on each group has the right shape but not the right size, and the error compounds from
 * level to level. So each level takes two steps of conjugate gradients on the one below: a K-cycle. */
#include "multigrid/aggregates.h"

#include "multigrid/pairing.h"
#include "multigrid/tier.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From this size down every rank works on the whole network, which saves the messages. */
enum { GATHERED_NODES = 1000 };

/* The peak for each cell, while the finest network and its first two contractions all exist. */
enum { SET_UP_BYTES = 110, SET_UP_BYTES_AN_AXIS = 48 };

static const double pairing_tolerance = 3.5;

typedef struct stage stage;
struct stage {
    tier matrix;
    int *group;           /* for each node of the level above, its node here */
    int *counts, *starts; /* set where this level is whole and the one above is not */
    bool accelerated;
    double *b, *x, *second, *product, *rest, *smoothed, *defect;
    stage *coarser;
};

struct aggregates {
    MPI_Comm comm;
    hw_box box;
    stage *top;
};

static double node_count(const network *net)
{
    double count = net->nodes;
    network_total(net, &count, 1);
    return count;
}

static network gather(stage *self, network part, int fine_nodes)
{
    int rank, ranks;
    MPI_Comm_rank(part.comm, &rank);
    MPI_Comm_size(part.comm, &ranks);
    self->counts = allocate(2 * ranks, sizeof *self->counts);
    self->starts = self->counts + ranks;
    const network whole = network_gather(&part, self->counts, self->starts);
    network_release(&part);
    for (int node = 0; node < fine_nodes; node++) self->group[node] += self->starts[rank];
    return whole;
}

/* Where too few nodes can be joined, ever worse groups are allowed; at last only the ranks' borders are in the way. */
static network shrink(const network *fine, double fine_count, int *group, bool *stuck)
{
    for (int attempt = 0;; attempt++) {
        network coarse = pairing_coarsen(fine, 2, ldexp(pairing_tolerance, attempt * attempt), group);
        *stuck = node_count(&coarse) > 0.7 * fine_count;
        if (!*stuck || (fine->comm != MPI_COMM_NULL && attempt == 2) || attempt == 8) return coarse;
        network_release(&coarse);
    }
}

static void allocate_vectors(stage *self)
{
    double **vectors[] = {&self->b,    &self->x,        &self->second, &self->product,
                          &self->rest, &self->smoothed, &self->defect};
    const size_t count = sizeof vectors / sizeof *vectors, length = self->matrix.net.nodes + self->matrix.net.ghosts;
    double *memory = allocate(count * length, sizeof *memory);
    for (size_t i = 0; i < count; i++) *vectors[i] = memory + i * length;
}

/* Two visits to a level pay only if it is well under half the size of the last one that was visited twice. */
static stage *stage_below(const network *fine, double accelerated_count)
{
    stage *self = allocate(1, sizeof *self);
    self->group = allocate(fine->nodes, sizeof *self->group);
    const double fine_count = node_count(fine);
    bool stuck = false;
    network net;
    if (fine_count > DENSE_NODES) {
        net = shrink(fine, fine_count, self->group, &stuck);
    } else {
        int *same = allocate(fine->nodes + fine->ghosts, sizeof *same);
        for (int node = 0; node < fine->nodes; node++) same[node] = self->group[node] = node;
        net = network_contract(fine, same, fine->nodes);
        free(same);
    }
    const double count = node_count(&net);
    const bool dense = count <= DENSE_NODES || (stuck && net.comm == MPI_COMM_NULL);
    if (net.comm != MPI_COMM_NULL && (stuck || count <= GATHERED_NODES)) net = gather(self, net, fine->nodes);
    self->matrix = tier_create(net, dense);
    self->accelerated = count < accelerated_count / 2.5;
    allocate_vectors(self);
    if (!dense) self->coarser = stage_below(&net, self->accelerated ? count : accelerated_count);
    return self;
}

hw_status aggregates_create(const lattice *matrix, aggregates **result)
{
    const MPI_Comm comm = hw_grid_comm(matrix->grid);
    const double cells = (double)hw_box_cells(matrix->box);
    const double bytes = cells * (double)(SET_UP_BYTES + SET_UP_BYTES_AN_AXIS * matrix->shape.dimensions);
    HW_TRY(hw_memory_check(comm, bytes, "multigrid for a conductivity of high contrast"));
    aggregates *self = *result = allocate(1, sizeof *self);
    self->box = matrix->box;
    MPI_Comm_dup(comm, &self->comm);
    network finest = network_from_lattice(matrix, self->comm);
    self->top = stage_below(&finest, node_count(&finest));
    network_release(&finest);
    return HW_OK;
}

void aggregates_destroy(aggregates *self)
{
    if (!self) return;
    for (stage *next, *at = self->top; at; at = next) {
        next = at->coarser;
        tier_release(&at->matrix);
        free(at->group);
        free(at->counts);
        free(at->b);
        free(at);
    }
    MPI_Comm_free(&self->comm);
    free(self);
}

void aggregates_shift(aggregates *self, double shift, bool floating)
{
    for (stage *at = self->top; at; at = at->coarser) tier_shift(&at->matrix, shift, floating);
}

static void solve(const stage *self, MPI_Comm above);

static void clear(const stage *self)
{
    memset(self->b, 0, self->matrix.net.nodes * sizeof *self->b);
}

static void run_cycle(const stage *self, const double *b, double *x)
{
    const tier *matrix = &self->matrix;
    const stage *coarse = self->coarser;
    tier_sweep_up(matrix, b, self->smoothed);
    tier_apply(matrix, self->smoothed, self->defect);
    clear(coarse);
    for (int node = 0; node < matrix->net.nodes; node++) coarse->b[coarse->group[node]] += b[node] - self->defect[node];
    solve(coarse, matrix->net.comm);
    for (int node = 0; node < matrix->net.nodes; node++) self->smoothed[node] += coarse->x[coarse->group[node]];
    network_exchange(&matrix->net, self->smoothed);
    tier_sweep_down(matrix, b, self->smoothed, x);
}

/* x becomes the combination of two cycles' results that leaves the least error in energy. */
static void accelerate(const stage *self)
{
    const tier *matrix = &self->matrix;
    tier_apply(matrix, self->x, self->product);
    double first[2] = {tier_dot(matrix, self->x, self->product), tier_dot(matrix, self->x, self->b)};
    network_total(&matrix->net, first, 2);
    if (!(first[0] > 0)) return;
    const double step = first[1] / first[0];
    tier_combine(matrix, 1, self->b, -step, self->product, self->rest);
    run_cycle(self, self->rest, self->second);
    tier_apply(matrix, self->second, self->defect);
    double second[3] = {tier_dot(matrix, self->second, self->defect), tier_dot(matrix, self->second, self->rest),
                        tier_dot(matrix, self->second, self->product)};
    network_total(&matrix->net, second, 3);
    const double overlap = second[2] / first[0], energy = second[0] - overlap * second[2];
    const double further = energy > 1e-10 * second[0] ? second[1] / energy : 0;
    tier_combine(matrix, step - overlap * further, self->x, further, self->second, self->x);
}

static void solve(const stage *self, MPI_Comm above)
{
    if (self->counts)
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, self->b, self->counts, self->starts, MPI_DOUBLE, above);
    if (!self->coarser) {
        tier_solve(&self->matrix, self->b, self->x);
        return;
    }
    run_cycle(self, self->b, self->x);
    if (self->accelerated) accelerate(self);
}

static const int *groups_of(const aggregates *self, const span *cells)
{
    hw_index node = 0;
    for (int axis = 2; axis >= 0; axis--)
        node = node * (self->box.hi[axis] - self->box.lo[axis]) + cells->at[axis] - self->box.lo[axis];
    return self->top->group + node;
}

typedef struct {
    const aggregates *levels;
    const hw_view *view;
} on_grid;

static void collect(const void *context, const span *cells, double *sums)
{
    const on_grid *job = context;
    const int *group = groups_of(job->levels, cells);
    const double *residual = span_in(job->view, cells);
    for (int i = 0; i < cells->count; i++) sums[group[i]] += residual[i];
}

void aggregates_solve(aggregates *self, const hw_view *residual)
{
    clear(self->top);
    spans_visit(self->box, collect, &(on_grid){self, residual}, self->top->b);
    solve(self->top, self->comm);
}

void aggregates_add(const aggregates *self, const span *cells, double *x)
{
    const int *group = groups_of(self, cells);
    for (int i = 0; i < cells->count; i++) x[i] += self->top->x[group[i]];
}

static void hand_out(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const on_grid *job = context;
    double *x = span_in(job->view, cells);
    aggregates_add(job->levels, cells, memset(x, 0, cells->count * sizeof *x));
}

void aggregates_solve_exactly(aggregates *self, const hw_view *b, const hw_view *x)
{
    aggregates_solve(self, b);
    spans_visit(self->box, hand_out, &(on_grid){self, x}, NULL);
}
