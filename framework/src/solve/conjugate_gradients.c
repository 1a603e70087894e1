/* The residual is scaled to a norm of 1, so no product overflows or underflows whatever the units. */
#include "solve/conjugate_gradients.h"

#include "solve/arrays.h"
#include "solve/fused_sweeps.h"

#include <math.h>
#include <string.h>

typedef struct {
    const hwi_cg *method;
    const hw_view *x, *b; /* b is what the residual starts as */
    bool starts_at_zero, measures_steps;
    bool projects; /* whether a singular part has a residual */
    double norm;
    double alpha, beta, rho, energy;
    double length; /* of the direction */
} iteration;

hw_status hwi_cg_create(const hwi_parts *parts, const double spacing[3], bool algebraic, hwi_cg *self)
{
    const hwi_matrix *matrix = self->matrix = parts->matrix;
    self->parts = parts;
    HW_TRY(hwi_vector_create(matrix->grid, "residual", &self->residual));
    HW_TRY(hwi_vector_create(matrix->grid, "preconditioned residual", &self->preconditioned));
    HW_TRY(hwi_vector_create(matrix->grid, "search direction", &self->direction));
    HW_TRY(hwi_vector_create(matrix->grid, "product", &self->product));
    if (matrix->shape.dimensions == 1) return hwi_tridiagonal_create(matrix, &self->direct);
    if (algebraic) HW_TRY(hwi_vector_create(matrix->grid, "scratch", &self->scratch));
    const hwi_vector *scratch = algebraic ? &self->scratch : &self->product;
    return hwi_cycle_create(
        &(hwi_cycle_desc){matrix, &self->preconditioned, &self->residual, scratch, spacing, algebraic}, &self->cycle);
}

void hwi_cg_release(hwi_cg *self)
{
    hwi_cycle_destroy(self->cycle);
    hwi_tridiagonal_destroy(self->direct);
    hwi_vector_destroy(&self->residual);
    hwi_vector_destroy(&self->preconditioned);
    hwi_vector_destroy(&self->direction);
    hwi_vector_destroy(&self->product);
    hwi_vector_destroy(&self->scratch);
}

/* The preconditioner's limit is the lower, so that rounding never has it ground a part that keeps its residual's sum.
 */
void hwi_cg_shift(hwi_cg *self, double negligible)
{
    self->negligible = negligible;
    self->singular = hwi_parts_any_within(self->parts, negligible);
    if (self->direct)
        hwi_tridiagonal_shift(self->direct, negligible / 2);
    else
        hwi_cycle_shift(self->cycle, negligible / 2);
}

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
    if (self->scratch.field) sums[1] += hwi_dot(cells->count, preconditioned, span_in(&self->product.view, cells));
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

static void take_last_step(const void *context, const span *cells, double *sums)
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
    take_last_step(job, cells, sums);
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
    if (work == load_residual) job->projects = job->method->singular;
    job->projects = job->projects && find_excess(job->method, sums[1]);
    if (job->projects) spans_total(matrix->grid, remove_net, job, sums);
    return sqrt(sums[0]);
}

static bool is_interrupted(hw_interruption *interruption)
{
    return interruption && (interruption->happened = interruption->is_wanted(interruption->context));
}

static hw_status precondition(const hwi_cg *self)
{
    if (!self->direct) return hwi_cycle_run(self->cycle);
    hwi_tridiagonal_solve(self->direct, &self->residual.view, &self->preconditioned.view);
    return HW_OK;
}

/* There is no step to take unless the energy is then above 0. */
static hw_status find_step(iteration *job, bool is_first)
{
    const hwi_cg *self = job->method;
    double sums[SPAN_SUMS];
    HW_TRY(precondition(self));
    spans_total(self->matrix->grid, add_inner_products, job, sums);
    if (!is_first) job->beta = self->scratch.field ? -sums[1] / job->energy : sums[0] / job->rho;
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

hw_status hwi_cg_run(hwi_cg *self, const hw_view *x, hwi_cg_goal *goal)
{
    iteration job = {self, x, &self->residual.view, .norm = goal->norm};
    double left = update_residual(&job, load_residual);
    for (goal->iterations = 0; left > goal->reduction && goal->iterations < goal->budget; goal->iterations++) {
        if (goal->iterations > 0 && is_interrupted(goal->interruption)) break;
        HW_TRY(find_step(&job, goal->iterations == 0));
        if (!(job.energy > 0)) break;
        left = update_residual(&job, advance);
    }
    goal->reached = left <= goal->reduction;
    return HW_OK;
}

/* Corrections */

static void start_red(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hwi_cg *self = ((const iteration *)context)->method;
    hwi_matrix_start(self->matrix, cells, &self->preconditioned.view, &self->residual.view);
}

static void relax_red(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hwi_cg *self = ((const iteration *)context)->method;
    hwi_matrix_relax(self->matrix, cells, &self->preconditioned.view, &self->residual.view, 0);
}

static void relax_black(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hwi_cg *self = ((const iteration *)context)->method;
    hwi_matrix_relax(self->matrix, cells, &self->preconditioned.view, &self->residual.view, 1);
}

static void add_preconditioned(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const iteration *job = context;
    hwi_axpy(cells->count, job->norm, span_in(&job->method->preconditioned.view, cells), span_in(job->x, cells));
}

/* Each half sweep after the first shrinks the largest error by `contraction`. Does nothing if too many are needed. */
static hw_status sweep_only(const iteration *job, double contraction, hwi_cg_goal *goal)
{
    enum { MOST_SWEEPS = 20 };
    span_work *stages[MOST_SWEEPS + 1] = {start_red};
    int count = 1;
    double error = 1;
    for (; error > goal->reduction && count < MOST_SWEEPS; count++, error *= contraction)
        stages[count] = count % 2 ? relax_black : relax_red;
    if (error > goal->reduction || hwi_matrix_has_seam(job->method->matrix)) return HW_OK;
    stages[count++] = add_preconditioned;
    *goal = (hwi_cg_goal){.iterations = 1, .reached = true, .error = error};
    return hwi_run_fused_sweeps(job->method->matrix, &job->method->preconditioned, stages, count, job);
}

/* The error that is left is the sum of the steps to come, which are taken to shrink as the last one did. The first has
 * none before it, so a cycle's usual rate stands in. Unlike a residual, steps weigh small cells as much as large. */
static hw_status iterate_on_steps(iteration *job, hwi_cg_goal *goal)
{
    const double usual_rate = job->method->scratch.field ? 0.3 : 0.1;
    double last = 0, longest = 0;
    for (goal->error = 1;;) {
        HW_TRY(find_step(job, goal->iterations == 0));
        if (!(job->energy > 0)) break;
        const double step = fabs(job->alpha) * job->length;
        const double rate = goal->iterations++ == 0 ? usual_rate : fmin(fmax(step / last, usual_rate / 2), 0.9);
        longest = fmax(longest, last = step);
        goal->error = step > 0 ? fmin(step / longest * rate / (1 - rate), 1) : 0;
        goal->reached = goal->error <= goal->reduction;
        if (goal->reached || goal->iterations == goal->budget || is_interrupted(goal->interruption)) {
            spans_each(job->method->matrix->box, take_last_step, job);
            break;
        }
        if (update_residual(job, advance) > 0) continue;
        goal->error = 0;
        break;
    }
    return HW_OK;
}

/* Scaling takes a pass, so it is left to residuals whose squares come near the ends of the range of doubles. */
static double load_correction(iteration *job)
{
    const double norm = update_residual(job, load_residual);
    job->starts_at_zero = false;
    job->b = &job->method->residual.view;
    if (norm > 0x1p-100 && norm < 0x1p100) return norm;
    job->norm = norm > 0 && isfinite(norm) ? norm : norm == 0 ? 0x1p-700 : 0x1p700;
    return update_residual(job, load_residual);
}

hw_status hwi_cg_correct(hwi_cg *self, const hw_view *b, const hw_view *x, double contraction, hwi_cg_goal *goal)
{
    iteration job = {self, x, b, .starts_at_zero = true, .measures_steps = true, .norm = 1};
    goal->norm = load_correction(&job);
    if (goal->norm == 0 || !isfinite(goal->norm)) return HW_OK;
    if (self->direct || hwi_cycle_is_exact(self->cycle)) {
        HW_TRY(precondition(self));
        spans_each(self->matrix->box, add_preconditioned, &job);
        goal->iterations = 1;
        return HW_OK;
    }
    HW_TRY(sweep_only(&job, contraction, goal));
    return goal->reached ? HW_OK : iterate_on_steps(&job, goal);
}
