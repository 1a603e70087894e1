/* The residual is scaled to a norm of 1, so no product overflows or underflows whatever the units. */
#include "multigrid/gradients.h"

#include "multigrid/arrays.h"

#include <math.h>
#include <string.h>

typedef struct {
    const gradients *method;
    const hw_view *x;
    double norm;
    double keep, step; /* beta and alpha */
    double excess;     /* the sum of the residuals over that of the diagonal */
} iteration;

hw_status gradients_create(const lattice *matrix, const double spacing[3], bool rough, gradients *self)
{
    self->matrix = matrix;
    HW_TRY(vector_create(matrix->grid, "residual", &self->residual));
    HW_TRY(vector_create(matrix->grid, "preconditioned residual", &self->corrected));
    HW_TRY(vector_create(matrix->grid, "search direction", &self->direction));
    HW_TRY(vector_create(matrix->grid, "product", &self->product));
    if (matrix->shape.dimensions == 1) return chain_create(matrix, &self->chain);
    if (rough) HW_TRY(vector_create(matrix->grid, "scratch", &self->scratch));
    const vector *scratch = rough ? &self->scratch : &self->product;
    return cycle_create(&(cycle_desc){matrix, &self->corrected, &self->residual, scratch, spacing, rough},
                        &self->cycle);
}

void gradients_release(gradients *self)
{
    cycle_destroy(self->cycle);
    chain_destroy(self->chain);
    vector_destroy(&self->residual);
    vector_destroy(&self->corrected);
    vector_destroy(&self->direction);
    vector_destroy(&self->product);
    vector_destroy(&self->scratch);
}

static void add_up_diagonal(const void *context, const span *cells, double *sums)
{
    double diagonal[SPAN_CELLS];
    lattice_diagonal(context, cells, diagonal);
    for (int i = 0; i < cells->count; i++) sums[0] += diagonal[i];
}

void gradients_shift(gradients *self, bool floating)
{
    double sums[SPAN_SUMS] = {0};
    if (floating) spans_total(self->matrix->grid, add_up_diagonal, self->matrix, sums);
    self->floating = floating;
    self->diagonal = sums[0];
    if (self->chain)
        chain_shift(self->chain, floating);
    else
        cycle_shift(self->cycle, floating);
}

static void add_up_residual(const double *residual, int count, double *sums)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < count; i++) total += residual[i];
    sums[0] += array_dot(count, residual, residual);
    sums[1] += total;
}

static void rescale(const void *context, const span *cells, double *sums)
{
    const iteration *job = context;
    double *residual = span_in(&job->method->residual.view, cells);
    const double factor = 1 / job->norm;
    for (int i = 0; i < cells->count; i++) residual[i] *= factor;
    add_up_residual(residual, cells->count, sums);
}

static void remove_net(const void *context, const span *cells, double *sums)
{
    const iteration *job = context;
    double *residual = span_in(&job->method->residual.view, cells), diagonal[SPAN_CELLS];
    lattice_diagonal(job->method->matrix, cells, diagonal);
    array_add(cells->count, -job->excess, diagonal, residual);
    add_up_residual(residual, cells->count, sums);
}

static void compare(const void *context, const span *cells, double *sums)
{
    const gradients *self = ((const iteration *)context)->method;
    const double *corrected = span_in(&self->corrected.view, cells);
    sums[0] += array_dot(cells->count, corrected, span_in(&self->residual.view, cells));
    if (self->scratch.field) sums[1] += array_dot(cells->count, corrected, span_in(&self->product.view, cells));
}

static void turn(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const iteration *job = context;
    const double *corrected = span_in(&job->method->corrected.view, cells);
    double *direction = span_in(&job->method->direction.view, cells);
    if (job->keep == 0) {
        memcpy(direction, corrected, cells->count * sizeof *direction);
        return;
    }
    const double keep = job->keep;
    for (int i = 0; i < cells->count; i++) direction[i] = keep * direction[i] + corrected[i];
}

static void multiply(const void *context, const span *cells, double *sums)
{
    const gradients *self = ((const iteration *)context)->method;
    double *product = span_in(&self->product.view, cells);
    lattice_apply(self->matrix, cells, &self->direction.view, product);
    const double *direction = span_in(&self->direction.view, cells);
    sums[0] += array_dot(cells->count, direction, product);
    if (self->floating) sums[1] += array_dot(cells->count, direction, span_in(&self->residual.view, cells));
}

static void advance(const void *context, const span *cells, double *sums)
{
    const iteration *job = context;
    const gradients *self = job->method;
    double *residual = span_in(&self->residual.view, cells);
    array_add(cells->count, job->step * job->norm, span_in(&self->direction.view, cells), span_in(job->x, cells));
    array_add(cells->count, -job->step, span_in(&self->product.view, cells), residual);
    add_up_residual(residual, cells->count, sums);
}

/* Returns the norm of the residual that `work` leaves. No step can reduce the sum of a floating system's residual, and
 * the preconditioner would magnify it, so it is taken out: from the good conductors, where it changes x least. */
static double update_residual(iteration *job, span_work *work)
{
    const lattice *matrix = job->method->matrix;
    double sums[SPAN_SUMS];
    spans_total(matrix->grid, work, job, sums);
    if (job->method->floating) {
        job->excess = job->method->diagonal > 0 ? sums[1] / job->method->diagonal : 0;
        spans_total(matrix->grid, remove_net, job, sums);
    }
    return sqrt(sums[0]);
}

hw_status gradients_run(gradients *self, const hw_view *x, gradients_goal *goal)
{
    const lattice *matrix = self->matrix;
    iteration job = {self, x, .norm = goal->norm};
    double left = update_residual(&job, rescale), agreement = 0, energy = 0, sums[SPAN_SUMS];
    for (goal->iterations = 0; left > goal->reduction && goal->iterations < goal->budget; goal->iterations++) {
        goal->pause->happened = goal->iterations > 0 && goal->pause->is_wanted(goal->pause->context);
        if (goal->pause->happened) break;
        if (self->chain)
            chain_solve(self->chain, &self->residual.view, &self->corrected.view);
        else
            HW_TRY(cycle_run(self->cycle));
        spans_total(matrix->grid, compare, &job, sums);
        if (goal->iterations > 0) job.keep = self->scratch.field ? -sums[1] / energy : sums[0] / agreement;
        agreement = sums[0];
        spans_each(matrix->box, turn, &job);
        HW_TRY(vector_exchange(&self->direction, HW_STAR));
        spans_total(matrix->grid, multiply, &job, sums);
        energy = sums[0];
        if (!(energy > 0)) break;
        /* Taking out its sum leaves a residual that is no longer orthogonal to the last direction. */
        job.step = (self->floating ? sums[1] : agreement) / energy;
        left = update_residual(&job, advance);
    }
    goal->reached = left <= goal->reduction;
    return HW_OK;
}
