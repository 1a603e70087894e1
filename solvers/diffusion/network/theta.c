#include "diffusion/network/theta.h"

enum { DAMPED_PARTS = 4, DAMPED_STEPS = 2, MOST_HALVINGS = 12, MOST_ITERATIONS = 1000, PATIENCE = 40 };

/* A step is halved until a jump of a law in u leaves less than this share of the range of u in doubt. */
static const double chatter = 0.005;

static void scale_row(const void *context, const row *next)
{
    for (int i = 0; i < next->cells.count; i++) next->values[0][i] = *(const double *)context * next->values[1][i];
}

/* `share` is that of the step's end in its rate. */
static hw_status try_step(newton_solver *solver, double seen[2], time_span when, double share, hw_interruption *stop)
{
    network *net = solver->net;
    const double start = time_span_start(when), rest = (1 - share) * when.length;
    HW_TRY(network_prepare(net, &(schedule){when, .count = 1}));
    implicit_stage equations = {.length = share * when.length,
                                .middle = start + when.length / 2,
                                .has_base = rest > 0,
                                .share = net->problem->tolerance,
                                .chatter = chatter,
                                .seen = seen,
                                .most_iterations = MOST_ITERATIONS,
                                .patience = PATIENCE,
                                .stop = stop};
    double flows[MOST_ACCOUNTS] = {0};
    if (equations.has_base) {
        HW_TRY(network_rate(net, 0, flows));
        HW_TRY(rows_each(&(row_pass){net->order, scale_row, &rest, 1, {solver->base, net->fields[WORK_RATE]}}, NULL));
    }
    HW_TRY(newton_solve_stage(solver, &equations));
    if (stop->happened) return HW_OK;
    step_limits after = {.range = {seen[0], seen[1]}};
    if (net->problem->limit_changes) HW_TRY(network_examine(net, start + when.length, &after));
    seen[0] = fmin(seen[0], after.range[0]);
    seen[1] = fmax(seen[1], after.range[1]);
    for (int account = 0; account < net->account_count; account++)
        flows[account] = rest * flows[account] + equations.length * equations.flows[account];
    return newton_close_step(solver, flows, equations.middle);
}

/* A step that fails is too long for the solution, which Crank-Nicolson would not damp: its halves are backward ones. */
static hw_status take_parts(newton_solver *solver, double seen[2], time_span when, int parts, double share,
                            int halvings, hw_interruption *stop)
{
    network *net = solver->net;
    if (parts > 1) when = (time_span){time_span_start(when), when.length / parts, .count = parts};
    for (int part = 0; part < parts && !stop->happened; part++, when.number++) {
        HW_TRY(rows_copy(net->order, net->fields[WORK_START], net->fields[WORK_U]));
        const hw_status status = try_step(solver, seen, when, share, stop);
        if (status == HW_OK) continue;
        if (status != HW_ERR_FAILED || !network_is_nonlinear(net) || halvings == MOST_HALVINGS) return status;
        HW_TRY(rows_copy(net->order, net->fields[WORK_U], net->fields[WORK_START]));
        HW_TRY(take_parts(solver, seen, when, 2, 1, halvings + 1, stop));
    }
    return HW_OK;
}

/* Crank-Nicolson would ring at the start and after a jump. */
static hw_status is_damped(const time_plan *plan, step_control *inputs, hw_index step, bool *damped)
{
    *damped = step < DAMPED_STEPS;
    for (hw_index earlier = step; inputs && !*damped && earlier >= step - DAMPED_STEPS; earlier--)
        HW_TRY(step_control_is_abrupt(inputs, plan_time(plan, earlier), plan_time(plan, earlier + 1), damped));
    return HW_OK;
}

hw_status theta_step(newton_solver *solver, const scheme_context *run, step_control *inputs, hw_index step,
                     hw_interruption *stop)
{
    network *net = solver->net;
    const bool is_centred = net->problem->scheme == SCHEME_CRANK_NICOLSON;
    bool damped = false;
    HW_TRY(newton_start(solver));
    HW_TRY(network_need(net, WORK_PREVIOUS));
    if (is_centred) HW_TRY(is_damped(run->plan, inputs, step, &damped));
    step_memory memory = run->saved->memory;
    const heat_totals before = *solver->totals;
    HW_TRY(rows_copy(net->order, net->fields[WORK_PREVIOUS], net->fields[WORK_U]));
    HW_TRY(take_parts(solver, memory.range, plan_span(run->plan, step), damped ? DAMPED_PARTS : 1,
                      is_centred && !damped ? 0.5 : 1, 0, stop));
    if (!stop->happened) {
        run->saved->memory = memory;
        return HW_OK;
    }
    *solver->totals = before;
    return rows_copy(net->order, net->fields[WORK_U], net->fields[WORK_PREVIOUS]);
}
