/* Each solve is a backward Euler step, under the mean of the load over that step. Crank-Nicolson takes one to the
 * middle of its step, and carries on in a straight line. */
#include "diffusion/implicit.h"

#include "diffusion/load.h"
#include "diffusion/pace.h"
#include "diffusion/steady.h"
#include "program/allocate.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Crank-Nicolson barely damps short waves, so a rough start or a jump in an input would ring for ever. The first steps,
 * a step with such a jump and those just after it are therefore made of several of backward Euler. Their number is
 * fixed, which keeps the second order (Rannacher's method). */
enum { DAMPED_STEPS = 2, DAMPED_PARTS = 4 };

struct implicit_scheme {
    const problem *task;
    const time_plan *plan;
    hw_field *u;
    ledger *books;
    linear_solver *solver;
    load given;
    pace *inputs;       /* for Crank-Nicolson, if any changes with time */
    hw_index looked_at; /* the steps before this one */
    hw_index calm_from; /* the first step that those leave undamped */
};

static linear_system describe_system(const problem *task, const material *matter, hw_grid *grid)
{
    const double least = matter->conductivity.least;
    linear_system system = {.grid = grid,
                            .contrast = matter->conductivity.most / least,
                            .capacity = matter->capacity.field,
                            .uniform_capacity = matter->capacity.least};
    for (int axis = 0; axis < task->shape.dimensions; axis++) {
        const int user = task->shape.order.user[axis];
        const double spacing = system.spacing[axis] = task->shape.spacing[user];
        system.faces[axis] = matter->faces[axis];
        system.sides[axis] = matter->sides[axis];
        system.inner[axis] = least / (spacing * spacing);
        for (int side = 0; side < 2; side++)
            system.walls[2 * axis + side] = wall_conductance(&task->walls[2 * user + side], least, spacing);
    }
    return system;
}

hw_status implicit_create(const problem *task, const material *matter, const time_plan *plan, hw_field *u,
                          ledger *books, implicit_scheme **result)
{
    implicit_scheme *self = *result = allocate(1, sizeof *self);
    *self = (implicit_scheme){.task = task, .plan = plan, .u = u, .books = books, .calm_from = DAMPED_STEPS};
    if (task->scheme == SCHEME_CRANK_NICOLSON) HW_TRY(pace_create(task, &self->inputs));
    if (self->inputs) HW_TRY(pace_survey(self->inputs, 0, plan->end));
    const linear_system system = describe_system(task, matter, hw_field_grid(u));
    HW_TRY(linear_create(&system, &self->solver));
    return load_create(task, matter, linear_matrix(self->solver), &self->given);
}

void implicit_destroy(implicit_scheme *self)
{
    if (!self) return;
    load_release(&self->given);
    pace_destroy(self->inputs);
    linear_destroy(self->solver);
    free(self);
}

typedef struct {
    implicit_scheme *scheme;
    interruption *pause;
    hw_view u, from;
    double shift;
    double beyond; /* the new u is solved + beyond * (solved - u) */
    fenv_t caller_mode;
} stepping;

static void set_float_mode(const fenv_t *mode)
{
#pragma omp parallel
    fesetenv(mode);
}

/* Until `leave`, u is mapped and all threads flush subnormal numbers to zero. */
static hw_status enter(implicit_scheme *self, interruption *pause, stepping *job)
{
    *job = (stepping){.scheme = self, .pause = pause};
    HW_TRY(hw_field_map(self->u, HW_READ_WRITE, &job->u));
    job->from = job->u;
    fegetenv(&job->caller_mode);
    fenv_t flushing = job->caller_mode;
#ifdef __x86_64__
    flushing.__mxcsr |= 0x8040;
#else
    flushing.__fpcr |= 1 << 24;
#endif
    set_float_mode(&flushing);
    return HW_OK;
}

static hw_status leave(const stepping *job, hw_status status)
{
    set_float_mode(&job->caller_mode);
    hw_field_unmap(job->scheme->u);
    return status;
}

static void post(implicit_scheme *self)
{
    ledger_post(self->books, hw_grid_comm(hw_field_grid(self->u)), self->given.entries);
}

static void begin_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const stepping *job = context;
    const load *given = &job->scheme->given;
    const double *u = span_in(&job->from, cells), *mass = span_in(&given->matrix->mass, cells);
    double *heat = span_in(&given->heat.view, cells), *solved = span_in(&job->scheme->given.solved.view, cells);
    const double shift = job->shift;
#pragma omp simd
    for (int i = 0; i < cells->count; i++) {
        heat[i] = shift * mass[i] * u[i];
        solved[i] = u[i];
    }
}

static void end_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const stepping *job = context;
    const double *solved = span_in(&job->scheme->given.solved.view, cells), beyond = job->beyond;
    double *u = span_in(&job->u, cells);
    for (int i = 0; i < cells->count; i++) u[i] = solved[i] + beyond * (solved[i] - u[i]);
}

/* The walls' flows are entered as lasting `duration`. */
static hw_status solve(const stepping *job, double duration)
{
    implicit_scheme *self = job->scheme;
    load *given = &self->given;
    linear_request request = {
        .shift = job->shift, .tolerance = self->task->tolerance, .sides = given->sides, .pause = job->pause};
    HW_TRY(linear_solve(self->solver, &given->heat, &given->solved, &request));
    self->books->iterations += request.iterations;
    self->books->residual = fmax(self->books->residual, request.residual);
    load_conduct(given, request.flows, duration);
    return HW_OK;
}

/* The flows are those at the share `theta` of the way through the part. */
static hw_status solve_part(stepping *job, time_span when, double theta)
{
    job->shift = 1 / (theta * when.length);
    job->beyond = 1 / theta - 1;
    spans_each(job->u.owned, begin_span, job);
    HW_TRY(load_add(&job->scheme->given, when));
    const hw_status status = solve(job, when.length);
    if (status == HW_OK) return HW_OK;
    return hw_error_set(status, "the step to t = %g did not converge: %s", time_span_start(when) + when.length,
                        hw_error_message());
}

/* A resumed run looks at the steps just before its first, so it damps the same ones. */
static hw_status look_for_jumps(implicit_scheme *self, hw_index step)
{
    if (self->looked_at < step - DAMPED_STEPS - 1) self->looked_at = step - DAMPED_STEPS - 1;
    for (; self->inputs && self->looked_at <= step; self->looked_at++) {
        const hw_index looked = self->looked_at;
        bool sudden;
        HW_TRY(pace_is_sudden(self->inputs, plan_time(self->plan, looked), plan_time(self->plan, looked + 1), &sudden));
        if (sudden) self->calm_from = looked + 1 + DAMPED_STEPS;
    }
    return HW_OK;
}

/* With plain means, backward Euler would leave the cells that follow an input closely half a part behind it, and that
 * lag would ring. So where the inputs are smooth, the last part takes the value at the step's end of the cubic that has
 * the four means. Before an undamped step it takes step^2 / 12 of the second derivative less, which is where
 * Crank-Nicolson keeps such cells. The first part makes up the total. */
static const double *blend_of(const implicit_scheme *self, hw_index step, int part)
{
    static const double blends[DAMPED_STEPS][2][DAMPED_PARTS] = {
        {{1.25, -13. / 12, 23. / 12, -13. / 12}, {-0.25, 13. / 12, -23. / 12, 25. / 12}},
        {{-0.75, 6.25, -6.75, 2.25}, {1.75, -6.25, 6.75, -1.25}}};
    _Static_assert(DAMPED_STEPS == 2 && DAMPED_PARTS == 4, "the weights are for these");
    const hw_index since = step - (self->calm_from - DAMPED_STEPS);
    return self->inputs && since >= 0 && (part == 0 || part == DAMPED_PARTS - 1) ? blends[since][part > 0] : NULL;
}

/* u changes only once the whole step has been solved. */
static hw_status take_step(stepping *job, hw_index step)
{
    implicit_scheme *self = job->scheme;
    const bool centred = self->task->scheme == SCHEME_CRANK_NICOLSON;
    HW_TRY(look_for_jumps(self, step));
    const int parts = centred && step < self->calm_from ? DAMPED_PARTS : 1;
    const double theta = centred && parts == 1 ? 0.5 : 1;
    time_span when = plan_span(self->plan, step);
    if (parts > 1) when = (time_span){time_span_start(when), when.length / parts, .count = parts};
    job->from = job->u;
    for (int part = 0; part < parts; part++, when.number++, job->from = self->given.solved.view) {
        if (parts > 1) when.blend = blend_of(self, step, part);
        HW_TRY(solve_part(job, when, theta));
        if (job->pause->happened) return HW_OK;
    }
    spans_each(job->u.owned, end_span, job);
    return HW_OK;
}

static hw_status take_steps(stepping *job, hw_index first, hw_index *steps, watch *watched)
{
    implicit_scheme *self = job->scheme;
    for (hw_index taken = 0; taken < *steps; taken++) {
        const ledger books = *self->books;
        hw_sum entries[ACCOUNTS];
        memcpy(entries, self->given.entries, sizeof entries);
        HW_TRY(take_step(job, first + taken));
        watch_view(watched, &job->u, first + taken);
        if (!job->pause->happened) continue;
        *self->books = books;
        memcpy(self->given.entries, entries, sizeof entries);
        *steps = taken;
    }
    post(self);
    return HW_OK;
}

hw_status implicit_advance(implicit_scheme *self, hw_index first, hw_index *steps, watch *watched, interruption *pause)
{
    stepping job;
    HW_TRY(enter(self, pause, &job));
    return leave(&job, take_steps(&job, first, steps, watched));
}

hw_status implicit_settle(implicit_scheme *self, interruption *pause)
{
    stepping job;
    HW_TRY(enter(self, pause, &job));
    return leave(&job, steady_solve(self->solver, &self->given, &(vector){self->u, job.u}, self->books, pause));
}
