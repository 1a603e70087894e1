/* The residual is scaled to a norm of 1, so no product overflows or underflows whatever the units. */
#include "solve/conjugate_gradients.h"

#include "solve/arrays.h"

#include <math.h>
#include <string.h>

typedef struct {
    const hwi_cg *method;
    const hw_view *x;
    double norm;
    double alpha, beta;
    double excess; /* the sum of the residuals over that of the diagonal */
} iteration;

hw_status hwi_cg_create(const hwi_matrix *matrix, const double spacing[3], bool algebraic, hwi_cg *self)
{
    self->matrix = matrix;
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

static void add_up_diagonal(const void *context, const span *cells, double *sums)
{
    double diagonal[SPAN_CELLS];
    hwi_matrix_diagonal(context, cells, diagonal);
    for (int i = 0; i < cells->count; i++) sums[0] += diagonal[i];
}

void hwi_cg_shift(hwi_cg *self, bool singular)
{
    double sums[SPAN_SUMS] = {0};
    if (singular) spans_total(self->matrix->grid, add_up_diagonal, self->matrix, sums);
    self->singular = singular;
    self->diagonal = sums[0];
    if (self->direct)
        hwi_tridiagonal_shift(self->direct, singular);
    else
        hwi_cycle_shift(self->cycle, singular);
}

static void add_up_residual(const double *residual, int count, double *sums)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < count; i++) total += residual[i];
    sums[0] += hwi_dot(count, residual, residual);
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
    hwi_matrix_diagonal(job->method->matrix, cells, diagonal);
    hwi_axpy(cells->count, -job->excess, diagonal, residual);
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
    const hwi_cg *self = ((const iteration *)context)->method;
    double *product = span_in(&self->product.view, cells);
    hwi_matrix_apply(self->matrix, cells, &self->direction.view, product);
    const double *direction = span_in(&self->direction.view, cells);
    sums[0] += hwi_dot(cells->count, direction, product);
    if (self->singular) sums[1] += hwi_dot(cells->count, direction, span_in(&self->residual.view, cells));
}

static void advance(const void *context, const span *cells, double *sums)
{
    const iteration *job = context;
    const hwi_cg *self = job->method;
    double *residual = span_in(&self->residual.view, cells);
    hwi_axpy(cells->count, job->alpha * job->norm, span_in(&self->direction.view, cells), span_in(job->x, cells));
    hwi_axpy(cells->count, -job->alpha, span_in(&self->product.view, cells), residual);
    add_up_residual(residual, cells->count, sums);
}

/* Returns the norm of the residual that `work` leaves. No step can reduce the sum of a singular system's residual, and
 * the preconditioner would magnify it, so it is taken out: from the good conductors, where it changes x least. */
static double update_residual(iteration *job, span_work *work)
{
    const hwi_matrix *matrix = job->method->matrix;
    double sums[SPAN_SUMS];
    spans_total(matrix->grid, work, job, sums);
    if (job->method->singular) {
        job->excess = job->method->diagonal > 0 ? sums[1] / job->method->diagonal : 0;
        spans_total(matrix->grid, remove_net, job, sums);
    }
    return sqrt(sums[0]);
}

static bool is_interrupted(hw_interruption *interruption)
{
    return interruption && (interruption->happened = interruption->is_wanted(interruption->context));
}

hw_status hwi_cg_run(hwi_cg *self, const hw_view *x, hwi_cg_goal *goal)
{
    const hwi_matrix *matrix = self->matrix;
    iteration job = {self, x, .norm = goal->norm};
    double left = update_residual(&job, rescale), rho = 0, energy = 0, sums[SPAN_SUMS];
    for (goal->iterations = 0; left > goal->reduction && goal->iterations < goal->budget; goal->iterations++) {
        if (goal->iterations > 0 && is_interrupted(goal->interruption)) break;
        if (self->direct)
            hwi_tridiagonal_solve(self->direct, &self->residual.view, &self->preconditioned.view);
        else
            HW_TRY(hwi_cycle_run(self->cycle));
        spans_total(matrix->grid, add_inner_products, &job, sums);
        if (goal->iterations > 0) job.beta = self->scratch.field ? -sums[1] / energy : sums[0] / rho;
        rho = sums[0];
        spans_each(matrix->box, update_direction, &job);
        HW_TRY(hwi_vector_exchange(&self->direction, HW_STAR));
        spans_total(matrix->grid, multiply, &job, sums);
        energy = sums[0];
        if (!(energy > 0)) break;
        /* Taking out its sum leaves a residual that is no longer orthogonal to the last direction. */
        job.alpha = (self->singular ? sums[1] : rho) / energy;
        left = update_residual(&job, advance);
    }
    goal->reached = left <= goal->reduction;
    return HW_OK;
}
