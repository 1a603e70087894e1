#include "diffusion/implicit.h"

#include "diffusion/load.h"
#include "diffusion/pace.h"
#include "program/allocate.h"

#include <halowave/stepper.h>
#include <stdlib.h>

/* Inputs that balance as integrals may miss by this share of their size once they are integrated over cells. */
static const double integration_slack = 1e-4;

struct implicit_scheme {
    const problem *task;
    const time_plan *plan;
    hw_field *u;
    ledger *books;
    load given;
    hw_multigrid *solver;
    hw_implicit *stepper; /* NULL in a steady run */
    hw_clock clock;
    pace *inputs;             /* for Crank-Nicolson, if any changes with time */
    watch *watched;           /* during implicit_advance */
    hw_sum entries[ACCOUNTS]; /* not yet posted */
};

static MPI_Comm comm_of(const implicit_scheme *self)
{
    return hw_grid_comm(hw_field_grid(self->u));
}

static hw_status create_solver(implicit_scheme *self, const material *matter)
{
    const problem *task = self->task;
    const axis_order *order = &task->shape.order;
    const coefficient *capacity = &matter->capacity, *conductivity = &matter->conductivity;
    hw_multigrid_desc desc = {.size = sizeof desc,
                              .conductivity.value = matter->faces[0] ? 0 : conductivity->least,
                              .tolerance = task->tolerance,
                              .tolerance_name = "time.tolerance",
                              .conductivity_range = {conductivity->least, conductivity->most}};
    if (task->scheme != SCHEME_STEADY)
        desc.diagonal = (hw_coefficient){capacity->field, capacity->field ? 0 : capacity->least};
    for (int axis = 0; axis < task->shape.dimensions; axis++) {
        desc.faces[axis] = matter->faces[axis];
        desc.side_faces[axis] = matter->sides[axis];
    }
    for (int face = 0; face < 2 * task->shape.dimensions; face++)
        desc.walls[face] = load_condition(&self->given, axis_order_user_face(order, face));
    return hw_multigrid_create(hw_field_grid(self->u), &desc, &self->solver);
}

static hw_status add_source(void *context, const hw_interval *when, const hw_view *b)
{
    implicit_scheme *self = context;
    return load_add_source(&self->given, when, b);
}

static hw_status find_jump(void *context, hw_index step, bool *found)
{
    implicit_scheme *self = context;
    return pace_is_sudden(self->inputs, plan_time(self->plan, step), plan_time(self->plan, step + 1), found);
}

/* Every rank has the total flows, so only the first enters them. */
static void enter_heat(implicit_scheme *self, const double flows[6])
{
    int rank;
    MPI_Comm_rank(comm_of(self), &rank);
    for (int face = 0; face < 6 && rank == 0; face++)
        if (flows[face] != 0)
            hw_sum_add(&self->entries[axis_order_user_face(&self->task->shape.order, face)], &flows[face], 1);
    if (self->task->source.uses[TIME])
        hw_sum_merge(&self->entries[ACCOUNT_SOURCE], &self->given.entries[ACCOUNT_SOURCE]);
}

static void record_step(void *context, hw_index step, const hw_view *u, const hw_step_report *taken)
{
    implicit_scheme *self = context;
    watch_view(self->watched, u, step);
    self->books->iterations += taken->iterations;
    self->books->residual = fmax(self->books->residual, taken->residual);
    enter_heat(self, taken->flows);
}

static hw_status create_stepper(implicit_scheme *self)
{
    const bool centred = self->task->scheme == SCHEME_CRANK_NICOLSON;
    if (centred) HW_TRY(pace_create(self->task, &self->inputs));
    if (self->inputs) HW_TRY(pace_survey(self->inputs, 0, self->plan->end));
    const hw_implicit_desc desc = {.size = sizeof desc,
                                   .method = centred ? HW_CRANK_NICOLSON : HW_BACKWARD_EULER,
                                   .clock = &self->clock,
                                   .u = self->u,
                                   .load = add_source,
                                   .jumps = self->inputs ? find_jump : NULL,
                                   .monitor = record_step,
                                   .context = self};
    return hw_implicit_create(self->solver, &desc, &self->stepper);
}

hw_status implicit_create(const problem *task, const material *matter, const time_plan *plan, hw_field *u,
                          ledger *books, implicit_scheme **result)
{
    implicit_scheme *self = *result = allocate(1, sizeof *self);
    *self = (implicit_scheme){.task = task, .plan = plan, .u = u, .books = books};
    HW_TRY(load_create(task, matter, plan, hw_field_grid(u), &self->given));
    HW_TRY(create_solver(self, matter));
    return task->scheme == SCHEME_STEADY ? HW_OK : create_stepper(self);
}

void implicit_destroy(implicit_scheme *self)
{
    if (!self) return;
    hw_implicit_destroy(self->stepper);
    hw_multigrid_destroy(self->solver);
    load_release(&self->given);
    pace_destroy(self->inputs);
    free(self);
}

/* Each run of the stepper has steps of one length. */
hw_status implicit_advance(implicit_scheme *self, hw_index first, hw_index *steps, watch *watched,
                           hw_interruption *stop)
{
    const hw_index end = first + *steps;
    self->watched = watched;
    for (hw_index step = first; step < end;) {
        const time_span equal = plan_span(self->plan, step);
        const hw_index left = equal.count - equal.number;
        hw_step_report taken;
        self->clock = (hw_clock){.start = equal.origin, .step = equal.length, .first = step - equal.number};
        HW_TRY(hw_implicit_run(self->stepper, step, left < end - step ? left : end - step, stop, &taken));
        step += taken.steps;
        *steps = step - first;
        if (stop->happened) break;
    }
    ledger_post(self->books, comm_of(self), self->entries);
    return HW_OK;
}

static bool has_integrated_input(const problem *task)
{
    bool integrated = quantity_is_integrated(&task->source);
    for (int face = 0; face < 2 * task->shape.dimensions; face++)
        integrated |= task->walls[face].kind == WALL_FLUX && quantity_is_integrated(&task->walls[face].value);
    return integrated;
}

static hw_status refuse_net_inflow(const problem *task, const hw_solve_report *found)
{
    double volume = 1;
    for (int axis = 0; axis < task->shape.dimensions; axis++) volume *= task->shape.spacing[axis];
    return run_file_error(task->file, "time.scheme",
                          "cannot be met: no solution exists, as no face is fixed or convective and the fluxes and "
                          "sources leave a net inflow of %g (%.2g of their total). Balance them, or give one face a "
                          "fixed or convection condition.",
                          volume * found->net_input, fabs(found->net_input) / found->gross_input);
}

/* The accounts keep the inputs as given, so the balance shows any net inflow that the solver took out of them. */
hw_status implicit_settle(implicit_scheme *self, hw_interruption *stop)
{
    const hw_solve_desc desc = {.size = sizeof desc,
                                .flags = self->books->iterations ? HW_SOLVE_FROM_GUESS : 0,
                                .load = add_source,
                                .context = self,
                                .interruption = stop,
                                .iterations = self->books->iterations,
                                .imbalance = has_integrated_input(self->task) ? integration_slack : 0};
    hw_solve_report found;
    const hw_status status = hw_multigrid_solve(self->solver, NULL, self->u, &desc, &found);
    if (status == HW_ERR_ARGUMENT && found.net_input != 0) return refuse_net_inflow(self->task, &found);
    HW_TRY(status);
    *self->books = (ledger){.iterations = found.iterations, .residual = stop->happened ? 0 : found.residual};
    enter_heat(self, found.flows);
    ledger_post(self->books, comm_of(self), self->entries);
    return HW_OK;
}
