#include "diffusion/linear/implicit.h"

#include "diffusion/inputs/step_control.h"
#include "diffusion/linear/load.h"
#include "program/allocate.h"

#include <halowave/stepper.h>
#include <stdlib.h>

/* Inputs that balance as integrals may miss by this share of their size once they are integrated over cells. */
static const double integration_slack = 1e-4;

struct implicit_scheme {
    const heat_problem *problem;
    const time_plan *plan;
    hw_field *u;
    heat_totals *totals;
    bool has_parts; /* whether links of no conductivity may part the body */
    load given;
    hw_multigrid *solver;
    hw_implicit *stepper; /* NULL in a steady run */
    hw_clock clock;
    step_control *inputs; /* for Crank-Nicolson, if any changes with time */
    watch *watched;       /* these two during implicit_advance */
    recorder *readings;
    hw_sum increments[INFLOWS]; /* not yet in the totals */
};

static MPI_Comm comm_of(const implicit_scheme *self)
{
    return hw_grid_comm(hw_field_grid(self->u));
}

static hw_status create_solver(implicit_scheme *self, const grid_material *material)
{
    const heat_problem *problem = self->problem;
    const axis_order *order = &problem->shape.order;
    const coefficient *capacity = &material->capacity, *conductivity = &material->conductivity;
    hw_multigrid_desc desc = {.size = sizeof desc,
                              .conductivity.value = material->faces[0] ? 0 : conductivity->least,
                              .tolerance = problem->tolerance,
                              .tolerance_name = "time.tolerance",
                              .conductivity_range = {conductivity->least, conductivity->most}};
    if (problem->scheme != SCHEME_STEADY)
        desc.diagonal = (hw_coefficient){capacity->field, capacity->field ? 0 : capacity->least};
    for (int axis = 0; axis < problem->shape.dimensions; axis++) {
        desc.faces[axis] = material->faces[axis];
        desc.side_faces[axis] = material->sides[axis];
    }
    for (int face = 0; face < 2 * problem->shape.dimensions; face++)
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
    return step_control_is_abrupt(self->inputs, plan_time(self->plan, step), plan_time(self->plan, step + 1), found);
}

/* Every rank has the total flows, so only the first enters them. */
static void enter_heat(implicit_scheme *self, const double flows[6])
{
    int rank;
    MPI_Comm_rank(comm_of(self), &rank);
    for (int face = 0; face < 6 && rank == 0; face++)
        if (flows[face] != 0)
            hw_sum_add(&self->increments[axis_order_user_face(&self->problem->shape.order, face)], &flows[face], 1);
    if (self->problem->body.source.uses[TIME])
        hw_sum_merge(&self->increments[INFLOW_SOURCE], &self->given.increments[INFLOW_SOURCE]);
}

static void record_step(void *context, hw_index step, const hw_view *u, const hw_step_report *taken)
{
    implicit_scheme *self = context;
    watch_view(self->watched, u, step);
    recorder_view(self->readings, u, step);
    self->totals->iterations += taken->iterations;
    self->totals->residual = fmax(self->totals->residual, taken->residual);
    enter_heat(self, taken->flows);
}

static hw_status create_stepper(implicit_scheme *self)
{
    const bool centred = self->problem->scheme == SCHEME_CRANK_NICOLSON;
    if (centred) HW_TRY(step_control_create(self->problem, NULL, &self->inputs));
    if (self->inputs) HW_TRY(step_control_extend_range(self->inputs, 0, self->plan->end));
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

hw_status implicit_create(const heat_problem *problem, const grid_material *material, const time_plan *plan,
                          hw_field *u, heat_totals *totals, implicit_scheme **result)
{
    implicit_scheme *self = *result = allocate(1, sizeof *self);
    *self = (implicit_scheme){
        .problem = problem, .plan = plan, .u = u, .totals = totals, .has_parts = material->conductivity.has_zeros};
    HW_TRY(load_create(problem, material, plan, hw_field_grid(u), &self->given));
    HW_TRY(create_solver(self, material));
    return problem->scheme == SCHEME_STEADY ? HW_OK : create_stepper(self);
}

void implicit_destroy(implicit_scheme *self)
{
    if (!self) return;
    hw_implicit_destroy(self->stepper);
    hw_multigrid_destroy(self->solver);
    load_release(&self->given);
    step_control_destroy(self->inputs);
    free(self);
}

/* Each run of the stepper has steps of one length. */
hw_status implicit_advance(implicit_scheme *self, hw_index first, hw_index *steps, watch *watched, recorder *readings,
                           hw_interruption *stop)
{
    const hw_index end = first + *steps;
    self->watched = watched;
    self->readings = readings;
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
    heat_totals_add(self->totals, comm_of(self), self->increments, INFLOWS);
    return HW_OK;
}

static bool has_integrated_input(const heat_problem *problem)
{
    bool integrated = quantity_is_integrated(&problem->body.source);
    for (int face = 0; face < 2 * problem->shape.dimensions; face++)
        integrated |= problem->walls[face].kind == WALL_FLUX && quantity_is_integrated(&problem->walls[face].value);
    return integrated;
}

/* The inflows keep the inputs as given, so the balance shows any net inflow that the solver took out of them. */
hw_status implicit_settle(implicit_scheme *self, hw_interruption *stop)
{
    const hw_solve_desc desc = {.size = sizeof desc,
                                .flags = self->totals->iterations ? HW_SOLVE_FROM_GUESS : 0,
                                .load = add_source,
                                .context = self,
                                .interruption = stop,
                                .iterations = self->totals->iterations,
                                .imbalance = has_integrated_input(self->problem) ? integration_slack : 0};
    hw_solve_report found;
    const hw_status status = hw_multigrid_solve(self->solver, NULL, self->u, &desc, &found);
    if (status == HW_ERR_ARGUMENT && found.net_input != 0)
        return balance_refuse_net_inflow(self->problem, &found, self->has_parts);
    HW_TRY(status);
    *self->totals = (heat_totals){.iterations = found.iterations, .residual = stop->happened ? 0 : found.residual};
    enter_heat(self, found.flows);
    heat_totals_add(self->totals, comm_of(self), self->increments, INFLOWS);
    return HW_OK;
}
