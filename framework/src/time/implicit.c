/* Each solve is a backward Euler step, under the mean of the load over that step. Crank-Nicolson takes one to the
 * middle of its step, and extrapolates to the end. */
#include "solve/multigrid.h"
#include "time/clock.h"

#include <inttypes.h>
#include <stdlib.h>

/* Crank-Nicolson barely damps short waves, so a rough start or a jump in an input would ring for ever. The first steps,
 * a step with such a jump and those just after it are therefore made of several of backward Euler. Their number is
 * fixed, which keeps the second order (Rannacher's method). */
enum { DAMPED_STEPS = 2, DAMPED_PARTS = 4 };

struct hw_implicit {
    hw_multigrid *solver;
    hw_implicit_desc desc;
    hw_index examined;      /* the steps before this one have been searched for jumps */
    hw_index undamped_from; /* the first step that those leave undamped */
};

static hw_status read_desc(hw_implicit *self, const hw_implicit_desc *given)
{
    hw_implicit_desc *desc = &self->desc;
    HW_TRY(hwi_read_descriptor("hw_implicit_desc", given, desc, sizeof *desc));
    if (desc->method != HW_BACKWARD_EULER && desc->method != HW_CRANK_NICOLSON)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "hw_implicit_desc.method = %" PRId64 " is not HW_BACKWARD_EULER or HW_CRANK_NICOLSON.",
                            desc->method);
    if (!desc->clock) return hw_error_set(HW_ERR_ARGUMENT, "hw_implicit_desc.clock is NULL.");
    return hwi_multigrid_check_unknown(self->solver, desc->u, "u");
}

static void count_conducting_voids(const void *context, const span *cells, double *sums)
{
    const hwi_matrix *matrix = context;
    const double *mass = span_in(&matrix->mass, cells);
    double links[SPAN_CELLS], to_walls[SPAN_CELLS];
    hwi_matrix_links(matrix, cells, links);
    hwi_matrix_wall_conductance(matrix, cells, to_walls);
    for (int i = 0; i < cells->count; i++) sums[0] += mass[i] == 0 && links[i] + to_walls[i] > 0;
}

/* Collective. Only an inert cell may do without a capacity. */
static hw_status check_capacity(hw_multigrid *solver)
{
    if (solver->least_diagonal > 0) return HW_OK;
    const hwi_assembly *equations = &solver->refinement.equations;
    double sums[SPAN_SUMS];
    hwi_multigrid_enter(solver, false);
    spans_total(solver->grid, count_conducting_voids, &equations->matrix, sums);
    hwi_multigrid_leave(solver);
    if (sums[0] == 0 && equations->parts.labels) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the solver's diagonal is the capacity, and is 0 in some cell that conducts. "
                                         "Make it greater than 0.");
}

hw_status hw_implicit_create(hw_multigrid *solver, const hw_implicit_desc *desc, hw_implicit **stepper)
{
    *stepper = NULL;
    if (!solver) return hw_error_set(HW_ERR_ARGUMENT, "hw_implicit_create needs a solver, not NULL.");
    hw_implicit *self = calloc(1, sizeof *self);
    if (self) *self = (hw_implicit){.solver = solver, .undamped_from = DAMPED_STEPS};
    hw_status status =
        hw_error_agree(hw_grid_comm(solver->grid), self ? read_desc(self, desc) : hwi_out_of_memory("a stepper"));
    if (status == HW_OK) status = check_capacity(solver);
    if (status == HW_OK)
        *stepper = self;
    else
        free(self);
    return status;
}

void hw_implicit_destroy(hw_implicit *stepper)
{
    free(stepper);
}

typedef struct {
    hw_implicit *stepper;
    hw_interruption *interruption;
    hw_view u, from;
    double shift;
    double beyond;         /* the new u is x + beyond * (x - u) */
    hw_step_report report; /* of the current step */
} stepping;

static bool is_interrupted(const stepping *job)
{
    return job->interruption && job->interruption->happened;
}

static void begin_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const stepping *job = context;
    const hw_multigrid *solver = job->stepper->solver;
    const double *u = span_in(&job->from, cells), *mass = span_in(&solver->refinement.equations.matrix.mass, cells);
    double *b = span_in(&solver->b.view, cells), *x = span_in(&solver->x.view, cells);
    const double shift = job->shift;
#pragma omp simd
    for (int i = 0; i < cells->count; i++) {
        b[i] = shift * mass[i] * u[i];
        x[i] = u[i];
    }
    for (int i = 0; solver->least_diagonal == 0 && i < cells->count; i++)
        if (mass[i] == 0) x[i] = 0;
}

static void end_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const stepping *job = context;
    const hw_multigrid *solver = job->stepper->solver;
    const double *x = span_in(&solver->x.view, cells),
                 *mass = span_in(&solver->refinement.equations.matrix.mass, cells);
    const double beyond = job->beyond;
    double *u = span_in(&job->u, cells);
    if (solver->least_diagonal > 0)
        for (int i = 0; i < cells->count; i++) u[i] = x[i] + beyond * (x[i] - u[i]);
    else
        for (int i = 0; i < cells->count; i++) u[i] = mass[i] > 0 ? x[i] + beyond * (x[i] - u[i]) : u[i];
}

/* The flows are those at the share `theta` of the way through the part. */
static hw_status solve_part(stepping *job, const hw_interval *when, double theta)
{
    const hw_implicit *self = job->stepper;
    job->shift = 1 / (theta * when->length);
    job->beyond = 1 / theta - 1;
    hwi_refinement_shift(&self->solver->refinement, job->shift);
    spans_each(job->u.owned, begin_span, job);
    HW_TRY(hwi_multigrid_add_load(self->solver, self->desc.load, self->desc.context, when));
    hwi_copy_live_cells(&self->solver->refinement.equations.parts, &self->solver->b.view, &self->solver->b.view, true);
    hwi_solve_request request = {.interruption = job->interruption};
    const hw_status status = hwi_multigrid_run(self->solver, &request);
    if (status == HW_ERR_FAILED) {
        HW_TRY(hwi_multigrid_require_finite(self->solver, &(hwi_vector){self->desc.u, job->u}, "u"));
        return hw_error_set(status, "the step to t = %g did not converge: %s", when->start + when->length,
                            hw_error_message());
    }
    job->report.iterations += request.iterations;
    job->report.residual = fmax(job->report.residual, request.residual);
    for (int face = 0; face < 6; face++) job->report.flows[face] += when->length * request.flows[face];
    return status;
}

/* A jump on any rank counts. */
static hw_status ask_about_jump(const hw_implicit *self, hw_index step, bool *found)
{
    const MPI_Comm comm = hw_grid_comm(self->solver->grid);
    *found = false;
    const hw_status status = self->desc.jumps(self->desc.context, step, found);
    int news[2] = {status != HW_OK, *found};
    MPI_Allreduce(MPI_IN_PLACE, news, 2, MPI_INT, MPI_MAX, comm);
    *found = news[1];
    return news[0] ? hw_error_agree(comm, status) : HW_OK;
}

static hw_status look_for_jumps(hw_implicit *self, hw_index step)
{
    if (self->examined != step) {
        self->examined = hwi_max(0, step - DAMPED_STEPS - 1);
        self->undamped_from = DAMPED_STEPS;
    }
    for (; self->desc.jumps && self->examined <= step; self->examined++) {
        bool found;
        HW_TRY(ask_about_jump(self, self->examined, &found));
        if (found) self->undamped_from = self->examined + 1 + DAMPED_STEPS;
    }
    return HW_OK;
}

/* With plain means, backward Euler would leave the cells that follow an input closely half a part behind it, and that
 * lag would ring. So where the inputs are smooth, the last part takes the value at the step's end of the cubic that has
 * the four means. Before an undamped step it takes step^2 / 12 of the second derivative less, which is where
 * Crank-Nicolson keeps such cells. The first part makes up the total. */
static const double *weights_of(const hw_implicit *self, hw_index step, int part)
{
    static const double weights[DAMPED_STEPS][2][DAMPED_PARTS] = {
        {{1.25, -13. / 12, 23. / 12, -13. / 12}, {-0.25, 13. / 12, -23. / 12, 25. / 12}},
        {{-0.75, 6.25, -6.75, 2.25}, {1.75, -6.25, 6.75, -1.25}}};
    _Static_assert(DAMPED_STEPS == 2 && DAMPED_PARTS == 4, "the weights are for these");
    const hw_index since = step - (self->undamped_from - DAMPED_STEPS);
    return since >= 0 && (part == 0 || part == DAMPED_PARTS - 1) ? weights[since][part > 0] : NULL;
}

/* The weights amount to the value at an end of the step. `time` stays just inside it, as an input may jump there. */
static hw_interval part_of_step(const hw_implicit *self, hw_index step, int part, int parts)
{
    const hw_clock *clock = self->desc.clock;
    const double length = clock->step / parts, margin = 0x1p-20;
    const double start = clock->start + (double)(step - clock->first) * clock->step + part * length;
    const double *weights = parts > 1 ? weights_of(self, step, part) : NULL;
    const double share = !weights ? 0.5 : part == 0 ? margin : 1 - margin;
    return (hw_interval){start + share * length, start, length, step, part, parts, weights};
}

/* u changes only once the whole step has been solved. */
static hw_status take_step(stepping *job, hw_index step)
{
    hw_implicit *self = job->stepper;
    const bool centred = self->desc.method == HW_CRANK_NICOLSON;
    if (centred) HW_TRY(look_for_jumps(self, step));
    const int parts = centred && step < self->undamped_from ? DAMPED_PARTS : 1;
    job->report = (hw_step_report){.steps = 1};
    job->from = job->u;
    for (int part = 0; part < parts; part++, job->from = self->solver->x.view) {
        const hw_interval when = part_of_step(self, step, part, parts);
        HW_TRY(solve_part(job, &when, centred && parts == 1 ? 0.5 : 1));
        if (is_interrupted(job)) return HW_OK;
    }
    spans_each(job->u.owned, end_span, job);
    return HW_OK;
}

static hw_status take_steps(stepping *job, hw_index first, hw_index steps, hw_step_report *total)
{
    const hw_implicit_desc *desc = &job->stepper->desc;
    for (hw_index step = first; step < first + steps; step++) {
        HW_TRY(take_step(job, step));
        if (is_interrupted(job)) break;
        total->steps++;
        total->iterations += job->report.iterations;
        total->residual = fmax(total->residual, job->report.residual);
        for (int face = 0; face < 6; face++) total->flows[face] += job->report.flows[face];
        if (desc->monitor) desc->monitor(desc->context, step, &job->u, &job->report);
    }
    return HW_OK;
}

static hw_status check_run(const hw_implicit *self, hw_index first, hw_index steps, hw_interruption *interruption)
{
    HW_TRY(hwi_interruption_reset(interruption));
    HW_TRY(hwi_clock_check_run(self->desc.clock, first, steps));
    return hwi_multigrid_check_unknown(self->solver, self->desc.u, "u");
}

hw_status hw_implicit_run(hw_implicit *stepper, hw_index first, hw_index steps, hw_interruption *interruption,
                          hw_step_report *report)
{
    hw_step_report unwanted;
    if (!report) report = &unwanted;
    *report = (hw_step_report){0};
    HW_TRY(hw_error_agree(hw_grid_comm(stepper->solver->grid), check_run(stepper, first, steps, interruption)));
    HW_TRY(check_capacity(stepper->solver));
    stepping job = {.stepper = stepper, .interruption = interruption};
    HW_TRY(hw_field_map(stepper->desc.u, HW_READ_WRITE, &job.u));
    hwi_multigrid_enter(stepper->solver, true);
    const hw_status status = take_steps(&job, first, steps, report);
    hwi_multigrid_leave(stepper->solver);
    hw_field_unmap(stepper->desc.u);
    return status;
}
