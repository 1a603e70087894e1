/* Rough solves, which stop by an estimate of the error and not by the residual. */
#include "solve/cg_iteration.h"

#include "solve/arrays.h"
#include "solve/fused_sweeps.h"

typedef hwi_cg_iteration iteration;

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

/* The early steps of conjugate gradients shrink faster than those that follow. */
static double next_rate(double last_rate, double usual_rate)
{
    const double least = fmax(fmin(2 * last_rate, usual_rate), usual_rate / 2);
    return fmin(fmax(last_rate, least), 0.9);
}

/* The error that is left is the sum of the steps to come, which are taken to shrink as the last one did. The first has
 * none before it, so a cycle's usual rate stands in. Unlike a residual, steps weigh small cells as much as large. */
static hw_status iterate_on_steps(iteration *job, hwi_cg_goal *goal)
{
    const double usual_rate = job->method->algebraic ? 0.3 : 0.1;
    double last = 0, longest = 0;
    for (goal->error = 1;;) {
        HW_TRY(hwi_cg_find_step(job, goal->iterations == 0));
        if (!(job->energy > 0)) break;
        const double step = fabs(job->alpha) * job->length;
        const double rate = goal->iterations++ == 0 ? usual_rate : next_rate(step / last, usual_rate);
        longest = fmax(longest, last = step);
        goal->error = step > 0 ? fmin(step / longest * rate / (1 - rate), 1) : 0;
        goal->reached = goal->error <= goal->reduction;
        if (goal->reached || goal->iterations == goal->budget || hwi_cg_is_interrupted(goal->interruption)) {
            hwi_cg_finish(job);
            break;
        }
        if (hwi_cg_advance(job) > 0) continue;
        goal->error = 0;
        break;
    }
    return HW_OK;
}

/* Scaling takes a pass, so it is left to residuals whose squares come near the ends of the range of doubles. */
static double load_correction(iteration *job)
{
    const double norm = hwi_cg_load(job);
    job->starts_at_zero = false;
    job->b = &job->method->residual.view;
    if (norm > 0x1p-100 && norm < 0x1p100) return norm;
    job->norm = norm > 0 && isfinite(norm) ? norm : norm == 0 ? 0x1p-700 : 0x1p700;
    return hwi_cg_load(job);
}

hw_status hwi_cg_correct(hwi_cg *self, const hw_view *b, const hw_view *x, double contraction, hwi_cg_goal *goal)
{
    iteration job = {self, x, b, .starts_at_zero = true, .measures_steps = true, .norm = 1};
    goal->norm = load_correction(&job);
    if (goal->norm == 0 || !isfinite(goal->norm)) return HW_OK;
    if (self->direct || (self->algebraic && self->algebraic->is_direct)) {
        HW_TRY(hwi_cg_precondition(self));
        spans_each(self->matrix->box, add_preconditioned, &job);
        goal->iterations = 1;
        return HW_OK;
    }
    HW_TRY(sweep_only(&job, contraction, goal));
    return goal->reached ? HW_OK : iterate_on_steps(&job, goal);
}
