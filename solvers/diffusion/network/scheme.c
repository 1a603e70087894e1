/* The scheme for any problem: its network, and the stepper that the run file asks for. */
#include "diffusion/inputs/pulses.h"
#include "diffusion/network/adaptive.h"
#include "diffusion/network/euler.h"
#include "diffusion/network/flux.h"
#include "diffusion/network/law_audit.h"
#include "diffusion/network/points.h"
#include "diffusion/network/stage.h"
#include "diffusion/network/steady.h"
#include "diffusion/network/theta.h"
#include "program/allocate.h"

#include <stdlib.h>

typedef struct {
    scheme_context run;
    network net;
    pulse_watch *pulses;
    step_control *inputs;
    law_watch *laws;
    law_audit *audit; /* NULL if there is nothing to audit */
    newton_solver solver;
    euler_stepper euler;
    adaptive_stepper adaptive;
    bool has_stepped; /* in this attempt */
} network_run;

static int count_fields(const heat_problem *problem)
{
    return (problem->scheme == SCHEME_EXPLICIT   ? 6
            : problem->scheme == SCHEME_ADAPTIVE ? 9
                                                 : 16) +
           problem->shape.order.dimensions;
}

static hw_status follow_inputs(network_run *self)
{
    const heat_problem *problem = self->run.problem;
    if (!problem->chooses_steps && problem->scheme != SCHEME_CRANK_NICOLSON) return HW_OK;
    HW_TRY(step_control_create(problem, self->pulses, &self->inputs));
    const bool has_end = !problem->chooses_steps || problem->end > 0;
    return self->inputs && has_end && self->run.plan->end > 0
               ? step_control_extend_range(self->inputs, 0, self->run.plan->end)
               : HW_OK;
}

static hw_status create(const scheme_context *run, void **result, double *seconds)
{
    network_run *self = *result = allocate(1, sizeof *self);
    const heat_problem *problem = run->problem;
    network *net = &self->net;
    *seconds = 0;
    self->run = *run;
    HW_TRY(network_create(run->body, net));
    HW_TRY(recorder_select(run->readings, &net->site));
    *run->u = net->fields[WORK_U];
    net->expected_steps = problem->steps >= 0 ? problem->steps
                          : problem->step > 0 ? (hw_index)fmin(problem->end / problem->step, 1e12)
                                              : 10000;
    step_limits limits = {.stable = INFINITY, .accurate = INFINITY};
    if (problem->scheme != SCHEME_STEADY) HW_TRY(network_examine(net, 0, &limits));
    if (problem->scheme == SCHEME_ADAPTIVE || (problem->scheme == SCHEME_EXPLICIT && problem->step == 0))
        HW_TRY(pulses_create(problem, net->site.maps, &self->pulses));
    pulse_watch_set_state(self->pulses, STATE, limits.range);
    HW_TRY(plan_create(problem, self->pulses, limits.stable, run->plan));
    const bool is_explicit = problem->scheme == SCHEME_EXPLICIT;
    if (is_explicit)
        net->expected_steps = problem->chooses_steps && problem->steps < 0
                                  ? (hw_index)fmin(1000 + problem->end / limits.stable, 1e12)
                                  : 1 + run->plan->steps;
    HW_TRY(law_audit_create(net, &self->run, limits.stable, &self->audit));
    if (net->heated.negligible > 0 && problem->scheme != SCHEME_STEADY) HW_TRY(network_examine(net, 0, &limits));
    HW_TRY(follow_inputs(self));
    HW_TRY(law_watch_create(net, &self->laws));
    memcpy(run->saved->memory.range, limits.range, sizeof limits.range);
    self->solver = (newton_solver){net, self->laws, .totals = &run->saved->totals};
    self->euler = (euler_stepper){net, &self->run, self->inputs, self->laws, limits, NULL};
    self->adaptive = (adaptive_stepper){&self->solver, run->saved, self->inputs, limits,
                                        .initial_range = {limits.range[0], limits.range[1]}};
    return is_explicit ? euler_start(&self->euler) : HW_OK;
}

static void destroy(void *context)
{
    network_run *self = context;
    if (!self) return;
    newton_release(&self->solver);
    euler_release(&self->euler);
    step_control_destroy(self->inputs);
    pulse_watch_destroy(self->pulses);
    law_watch_destroy(self->laws);
    law_audit_destroy(self->audit);
    network_release(&self->net);
    free(self);
}

static hw_index stride(const void *context)
{
    const network_run *self = context;
    const bool tiles =
        self->run.problem->scheme == SCHEME_EXPLICIT && !self->net.heated.moves && !self->net.surfaces.moves;
    return tiles ? 32 : 1;
}

static hw_index depth(const void *context)
{
    const network_run *self = context;
    const bool is_explicit = self->run.problem->scheme == SCHEME_EXPLICIT;
    return is_explicit && stride(self) == 1 ? 1 : stage_depth(&self->net, is_explicit ? STAGE_EULER : STAGE_LEGENDRE);
}

/* A resumed run has another state than the initial one, and an audit may have changed how the source is taken. */
static hw_status renew_limits(network_run *self)
{
    const saved_state *saved = self->run.saved;
    const bool is_stale = !self->has_stepped || saved->negligible_source != self->net.heated.negligible;
    const bool is_due = is_stale && self->run.problem->limit_changes && saved->time > 0;
    self->has_stepped = true;
    HW_TRY(law_audit_apply(self->audit));
    if (is_due) HW_TRY(network_examine(&self->net, self->run.saved->time, &self->euler.limits));
    if (is_due) self->adaptive.limits = self->euler.limits;
    return HW_OK;
}

static hw_status take_steps(network_run *self, stepping *request)
{
    const scheme_context *run = &self->run;
    if (run->problem->scheme == SCHEME_EXPLICIT) return euler_advance(&self->euler, request);
    request->stop->happened = false;
    HW_TRY(run->problem->scheme == SCHEME_ADAPTIVE
               ? adaptive_step(&self->adaptive, request->until, request->stop)
               : theta_step(&self->solver, run, self->inputs, request->first, request->stop));
    request->steps = !request->stop->happened;
    if (request->stop->happened) return HW_OK;
    if (run->problem->chooses_steps) recorder_set_time(run->readings, request->first, run->saved->time);
    double *sample = recorder_sample(run->readings, request->first);
    if (sample) HW_TRY(points_read(self->net.points, *sample, sample + 1));
    return recorder_field(run->readings, *run->u, request->first);
}

static hw_status advance(void *context, stepping *request)
{
    network_run *self = context;
    HW_TRY(renew_limits(self));
    step_limits *limits = &self->euler.limits;
    const step_limits before = *limits;
    law_audit_limit_steps(self->audit, request);
    HW_TRY(take_steps(self, request));
    HW_TRY(law_audit_follow(self->audit, request));
    if (!self->net.stored.has_laws || self->run.problem->scheme == SCHEME_ADAPTIVE || !request->steps) return HW_OK;
    const double time = self->run.problem->chooses_steps ? self->run.saved->time
                                                         : plan_time(self->run.plan, request->first + request->steps);
    if (self->run.problem->scheme != SCHEME_EXPLICIT) HW_TRY(network_examine(&self->net, time, limits));
    const double range[2] = {fmin(before.range[0], limits->range[0]), fmax(before.range[1], limits->range[1])};
    return law_watch_check_capacity(self->laws, range, time);
}

static hw_status settle(void *context, hw_interruption *stop)
{
    network_run *self = context;
    for (bool is_wrong = true; is_wrong;) {
        HW_TRY(law_audit_apply(self->audit));
        HW_TRY(steady_solve(&self->solver, stop));
        if (stop->happened) return HW_OK;
        HW_TRY(law_audit_steady_state(self->audit, &is_wrong));
    }
    return HW_OK;
}

static hw_status read_points(void *context, hw_index steps, double *values)
{
    (void)steps;
    const network_run *self = context;
    return points_read(self->net.points, self->run.saved->time, values);
}

static hw_status measure(void *context, double sum, heat_measure *heat)
{
    (void)sum;
    const network_run *self = context;
    *heat = (heat_measure){0};
    return storage_content(&self->net.stored, *self->run.u, &heat->content);
}

network *network_of_scheme(void *scheme)
{
    return &((network_run *)scheme)->net;
}

const scheme_methods network_scheme = {count_fields, create, destroy,     stride, depth,
                                       advance,      settle, read_points, measure};
