/* Each rank eliminates all its cells but the last. Those that are left form a ring with one node a rank, which every
 * rank reduces in the same way, to a single equation. A wall is a link of 0. */
#include "solve/tridiagonal.h"

#include "solve/allocate.h"
#include "solve/arrays.h"

#include <stdlib.h>
#include <string.h>

/* Nodes in a row. link[i] joins node i to the one before it, which for node 0 is the last of the segment before. */
typedef struct {
    int count;
    double *link, *row_sum;
    double *pivots, *multipliers;
    double *spikes[2]; /* the inner nodes' values with 1 at one end and 0 at the other */
} segment;

enum { SEGMENT_ARRAYS = 6 };

/* What a segment adds to the equations of the two nodes at its ends, and the link that it makes between them. */
typedef struct {
    double before, last, link;
} summary;

struct hwi_tridiagonal {
    const hwi_matrix *matrix;
    MPI_Comm comm;
    segment cells, ring;
    int ranks, place; /* in the ring */
    int *places;      /* of each rank, or -1 */
    summary *summaries;
    double *ring_values, row_sum;
};

static segment segment_create(hw_status *status, int count)
{
    const size_t length = count;
    double *memory = hwi_allocate(status, SEGMENT_ARRAYS * length, sizeof *memory);
    if (!memory) return (segment){0};
    return (segment){count,
                     memory,
                     memory + length,
                     memory + 2 * length,
                     memory + 3 * length,
                     {memory + 4 * length, memory + 5 * length}};
}

static void solve_inner(const segment *self, double *x)
{
    const int inner = self->count - 1;
    if (inner <= 0) return;
    const double *pivots = self->pivots, *multipliers = self->multipliers;
    double carried = x[0];
    for (int node = 1; node < inner; node++) x[node] = carried = x[node] - multipliers[node - 1] * carried;
    x[inner - 1] = carried /= pivots[inner - 1];
    for (int node = inner - 2; node >= 0; node--)
        x[node] = carried = x[node] / pivots[node] - multipliers[node] * carried;
}

static summary reduce(const segment *self, const double *values)
{
    const int inner = self->count - 1;
    if (inner < 0) return (summary){0};
    summary ends = {0, values[inner], inner ? self->link[inner] * self->spikes[0][inner - 1] : self->link[0]};
    for (int at = 0; at < inner; at += SPAN_CELLS) {
        const int count = inner - at < SPAN_CELLS ? inner - at : SPAN_CELLS;
        ends.before += hwi_dot(count, self->spikes[0] + at, values + at);
        ends.last += hwi_dot(count, self->spikes[1] + at, values + at);
    }
    return ends;
}

/* The factors L D L^T, found without subtraction: it would lose a weak row sum beside strong links.
 * The last node of a singular part is held at 0. */
static summary factorise(const segment *self, double negligible)
{
    const int inner = self->count - 1;
    double carried = inner > 0 ? self->link[0] : 0;
    for (int node = 0; node < inner; node++) {
        const double held = carried + self->row_sum[node], onward = self->link[node + 1];
        self->pivots[node] = held + onward > negligible ? held + onward : INFINITY;
        self->multipliers[node] = -onward / self->pivots[node];
        carried = -self->multipliers[node] * held;
        self->spikes[0][node] = node == 0 ? self->link[0] : 0;
        self->spikes[1][node] = node == inner - 1 ? onward : 0;
    }
    solve_inner(self, self->spikes[0]);
    solve_inner(self, self->spikes[1]);
    return reduce(self, self->row_sum);
}

/* Turns a right-hand side into the solution, given that at the two ends. */
static void expand(const segment *self, double before, double last, double *values)
{
    const int inner = self->count - 1;
    values[inner] = last;
    if (inner == 0) return;
    values[0] += self->link[0] * before;
    values[inner - 1] += self->link[inner] * last;
    solve_inner(self, values);
}

static hw_status allocate_arrays(hwi_tridiagonal *self)
{
    const hwi_matrix *matrix = self->matrix;
    hw_status status = HW_OK;
    int rank, count = 0;
    MPI_Comm_rank(self->comm, &rank);
    MPI_Comm_size(self->comm, &self->ranks);
    self->cells = segment_create(&status, (int)hw_box_cells(matrix->box));
    self->places = hwi_allocate(&status, self->ranks, sizeof *self->places);
    HW_TRY(status);
    for (int other = 0; other < self->ranks; other++)
        self->places[other] = hw_box_cells(hw_grid_block(matrix->grid, other)) > 0 ? count++ : -1;
    self->place = self->places[rank];
    self->ring = segment_create(&status, count);
    self->summaries = hwi_allocate(&status, self->ranks, sizeof *self->summaries);
    self->ring_values = hwi_allocate(&status, count, sizeof *self->ring_values);
    return status;
}

hw_status hwi_tridiagonal_create(const hwi_matrix *matrix, hwi_tridiagonal **result)
{
    const MPI_Comm comm = hw_grid_comm(matrix->grid);
    const double bytes = SEGMENT_ARRAYS * (double)hw_box_cells(matrix->box) * sizeof(double);
    HW_TRY(hw_memory_check(comm, bytes, "a direct solve"));
    hw_status status = HW_OK;
    hwi_tridiagonal *self = *result = hwi_allocate(&status, 1, sizeof *self);
    if (self) *self = (hwi_tridiagonal){.matrix = matrix, .comm = comm};
    return hw_error_agree(comm, self ? allocate_arrays(self) : status);
}

void hwi_tridiagonal_destroy(hwi_tridiagonal *self)
{
    if (!self) return;
    free(self->cells.link);
    free(self->ring.link);
    free(self->places);
    free(self->summaries);
    free(self->ring_values);
    free(self);
}

static int place_before(const hwi_tridiagonal *self, int place)
{
    return (place ? place : self->ring.count) - 1;
}

static void assemble_ring(const hwi_tridiagonal *self, summary mine, double *values)
{
    MPI_Allgather(&mine, 3, MPI_DOUBLE, self->summaries, 3, MPI_DOUBLE, self->comm);
    memset(values, 0, self->ring.count * sizeof *values);
    for (int rank = 0; rank < self->ranks; rank++) {
        const int place = self->places[rank];
        if (place < 0) continue;
        values[place_before(self, place)] += self->summaries[rank].before;
        values[place] += self->summaries[rank].last;
        self->ring.link[place] = self->summaries[rank].link;
    }
}

static void read_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hwi_tridiagonal *self = context;
    const hwi_matrix *matrix = self->matrix;
    const hwi_matrix_row row = hwi_matrix_row_of(matrix, cells, 1);
    const hw_index first = cells->at[0] - matrix->box.lo[0];
    hwi_matrix_row_sums(matrix, cells, self->cells.row_sum + first);
    memcpy(self->cells.link + first, row.low[0], cells->count * sizeof(double));
    if (cells->at[0] == 0 && !matrix->shape.periodic[0]) self->cells.link[0] = 0;
}

void hwi_tridiagonal_shift(hwi_tridiagonal *self, double negligible)
{
    spans_each(self->matrix->box, read_span, self);
    assemble_ring(self, factorise(&self->cells, negligible), self->ring.row_sum);
    const summary single = factorise(&self->ring, negligible);
    self->row_sum = single.before + single.last > negligible ? single.before + single.last : 0;
}

void hwi_tridiagonal_solve(hwi_tridiagonal *self, const hw_view *b, const hw_view *x)
{
    double *ring = self->ring_values;
    assemble_ring(self, reduce(&self->cells, b->data), ring);
    const summary single = reduce(&self->ring, ring);
    const double last = self->row_sum > 0 ? (single.before + single.last) / self->row_sum : 0;
    expand(&self->ring, last, last, ring);
    if (self->place < 0) return;
    memcpy(x->data, b->data, self->cells.count * sizeof(double));
    expand(&self->cells, ring[place_before(self, self->place)], ring[self->place], x->data);
}
