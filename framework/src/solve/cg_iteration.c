#include "solve/cg_iteration.h"

#include "solve/arrays.h"

typedef hwi_cg_iteration iteration;

static void add_up_residual(const double *residual, int count, double *sums)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < count; i++) total += residual[i];
    sums[0] += hwi_dot(count, residual, residual);
    sums[1] += total;
}

/* Lone cells are solved for at once, and take no part in what follows. */
static void solve_lone_cells(const iteration *job, const span *cells, const int *labels)
{
    double *residual = span_in(&job->method->residual.view, cells), *x = span_in(job->x, cells), diagonal[SPAN_CELLS];
    int count = 0;
    for (int i = 0; i < cells->count; i++) count += (labels[i] == HWI_LONE) & (residual[i] != 0);
    if (count == 0) return;
    hwi_matrix_diagonal(job->method->matrix, cells, diagonal);
    for (int i = 0; i < cells->count; i++) {
        if (labels[i] != HWI_LONE) continue;
        if (diagonal[i] > 0) x[i] += job->norm * residual[i] / diagonal[i];
        residual[i] = diagonal[i] > 0 ? 0 * residual[i] : 0; /* a NaN must show in the norm */
    }
}

static void load_residual(const void *context, const span *cells, double *sums)
{
    const iteration *job = context;
    const double *b = span_in(job->b, cells), factor = 1 / job->norm;
    double *residual = span_in(&job->method->residual.view, cells);
#pragma omp simd
    for (int i = 0; i < cells->count; i++) residual[i] = factor * b[i];
    if (job->starts_at_zero) memset(span_in(job->x, cells), 0, cells->count * sizeof(double));
    const int *labels = hwi_parts_labels(job->method->parts, cells);
    if (labels) solve_lone_cells(job, cells, labels);
    add_up_residual(residual, cells->count, sums);
}

static void give_residual(const void *context, const span *cells, hwi_part_terms *terms)
{
    const double *residual = span_in(context, cells);
    for (int i = 0; i < cells->count; i++) {
        terms->sizes[0][i] = residual[i];
        terms->sizes[1][i] = fabs(residual[i]);
    }
}

static void remove_net(const void *context, const span *cells, double *sums)
{
    const hwi_cg *self = ((const iteration *)context)->method;
    double *residual = span_in(&self->residual.view, cells), diagonal[SPAN_CELLS], excess[SPAN_CELLS];
    hwi_matrix_diagonal(self->matrix, cells, diagonal);
    hwi_parts_spread(self->parts, cells, self->parts->amounts, excess);
    for (int i = 0; i < cells->count; i++) residual[i] -= excess[i] * diagonal[i];
    add_up_residual(residual, cells->count, sums);
}

static void add_inner_products(const void *context, const span *cells, double *sums)
{
    const hwi_cg *self = ((const iteration *)context)->method;
    const double *preconditioned = span_in(&self->preconditioned.view, cells);
    sums[0] += hwi_dot(cells->count, preconditioned, span_in(&self->residual.view, cells));
    if (self->algebraic) sums[1] += hwi_dot(cells->count, preconditioned, span_in(&self->product.view, cells));
}

static void update_direction(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const iteration *job = context;
    const double *preconditioned = span_in(&job->method->preconditioned.view, cells);
    double *direction = span_in(&job->method->direction.view, cells);
    if (job->beta == 0) {
        memcpy(direction, preconditioned, cells->count * sizeof *direction);
        return;
    }
    const double beta = job->beta;
    for (int i = 0; i < cells->count; i++) direction[i] = beta * direction[i] + preconditioned[i];
}

static void multiply(const void *context, const span *cells, double *sums)
{
    const iteration *job = context;
    const hwi_cg *self = job->method;
    double *product = span_in(&self->product.view, cells);
    hwi_matrix_apply(self->matrix, cells, &self->direction.view, product);
    const double *direction = span_in(&self->direction.view, cells);
    sums[0] += hwi_dot(cells->count, direction, product);
    if (job->projects) sums[1] += hwi_dot(cells->count, direction, span_in(&self->residual.view, cells));
    if (job->measures_steps) sums[2] += hwi_dot(cells->count, direction, direction);
}

static void move_x(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const iteration *job = context;
    hwi_axpy(cells->count, job->alpha * job->norm, span_in(&job->method->direction.view, cells),
             span_in(job->x, cells));
}

static void advance(const void *context, const span *cells, double *sums)
{
    const iteration *job = context;
    const hwi_cg *self = job->method;
    double *residual = span_in(&self->residual.view, cells);
    move_x(job, cells, sums);
    hwi_axpy(cells->count, -job->alpha, span_in(&self->product.view, cells), residual);
    add_up_residual(residual, cells->count, sums);
}

/* Set each singular part's amount to the sum of its residuals over that of its diagonal. `total` is over all cells.
 * Returns whether any has a residual. */
static bool find_excess(const hwi_cg *self, double total)
{
    const hwi_parts *parts = self->parts;
    if (parts->labels) hwi_parts_total(parts, &(hwi_part_summation){give_residual, &self->residual.view, .sizes = 2});
    int is_loaded = !parts->labels;
    for (int piece = 0; piece < parts->pieces; piece++) {
        const double row_sum = hwi_parts_row_sum(parts, piece), diagonal = parts->links[piece] + row_sum;
        const bool is_singular = row_sum <= self->negligible && diagonal > 0;
        parts->amounts[piece] = is_singular ? (parts->labels ? parts->sums[piece].sizes[0] : total) / diagonal : 0;
        is_loaded |= is_singular && parts->sums[piece].sizes[1] > 0;
    }
    if (parts->labels) MPI_Allreduce(MPI_IN_PLACE, &is_loaded, 1, MPI_INT, MPI_LOR, hw_grid_comm(self->matrix->grid));
    return is_loaded;
}

/* Returns the norm of the residual that `work` leaves. No step can reduce the sum of a singular part's residual, and
 * the preconditioner would magnify it, so it is taken out: from the good conductors, where it changes x least. */
static double update_residual(iteration *job, span_work *work)
{
    const hwi_matrix *matrix = job->method->matrix;
    double sums[SPAN_SUMS];
    spans_total(matrix->grid, work, job, sums);
    job->projects = job->projects && find_excess(job->method, sums[1]);
    if (job->projects) spans_total(matrix->grid, remove_net, job, sums);
    return sqrt(sums[0]);
}

double hwi_cg_load(iteration *job)
{
    job->projects = job->method->singular;
    return update_residual(job, load_residual);
}

double hwi_cg_advance(iteration *job)
{
    return update_residual(job, advance);
}

void hwi_cg_finish(const iteration *job)
{
    spans_each(job->method->matrix->box, move_x, job);
}

bool hwi_cg_is_interrupted(hw_interruption *interruption)
{
    return interruption && (interruption->happened = interruption->is_wanted(interruption->context));
}

hw_status hwi_cg_precondition(const hwi_cg *self)
{
    if (self->direct) hwi_tridiagonal_solve(self->direct, &self->residual.view, &self->preconditioned.view);
    if (self->algebraic) hwi_aggregation_run(self->algebraic, &self->residual.view, &self->preconditioned.view);
    return self->cycle ? hwi_cycle_run(self->cycle) : HW_OK;
}

hw_status hwi_cg_find_step(iteration *job, bool is_first)
{
    const hwi_cg *self = job->method;
    double sums[SPAN_SUMS];
    HW_TRY(hwi_cg_precondition(self));
    spans_total(self->matrix->grid, add_inner_products, job, sums);
    if (!is_first) job->beta = self->algebraic ? -sums[1] / job->energy : sums[0] / job->rho;
    job->rho = sums[0];
    spans_each(self->matrix->box, update_direction, job);
    HW_TRY(hwi_vector_exchange(&self->direction, HW_STAR));
    spans_total(self->matrix->grid, multiply, job, sums);
    job->energy = sums[0];
    job->length = sqrt(sums[2]);
    /* Taking out its sum leaves a residual that is no longer orthogonal to the last direction. */
    job->alpha = (job->projects ? sums[1] : job->rho) / job->energy;
    return HW_OK;
}
