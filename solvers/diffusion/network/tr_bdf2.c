#include "diffusion/network/tr_bdf2.h"

enum { MOST_ITERATIONS = 12 };

/* The first stage's share of the step, the weight of a stage's own rate, and that of the two earlier rates at the end.
 */
#define SHARE (2 - M_SQRT2)
#define OWN (SHARE / 2)
#define EARLIER (M_SQRT2 / 4)

typedef struct {
    const storage *stored;
    const law_watch *laws;
    double length, middle;
} step_work;

/* The fields are the base, the starting rate and the rate. */
static void start_trapezoid(const void *context, const row *next)
{
    const step_work *job = context;
    for (int i = 0; i < next->cells.count; i++) {
        next->values[1][i] = next->values[2][i];
        next->values[0][i] = OWN * job->length * next->values[2][i];
    }
}

/* The fields are the base, u and the start. The first two rates are known from the heat that they gave, which is less
 * sensitive to the solve's error than they are. The guess goes on in a straight line. */
static void start_backward_difference(const void *context, const row *next)
{
    const step_work *job = context;
    double *base = next->values[0], *u = next->values[1], more[SPAN_CELLS], reached[SPAN_CELLS];
    const double *start = next->values[2];
    const int count = next->cells.count;
    storage_heat(job->stored, &next->cells, job->middle, start, u, base);
    memcpy(reached, u, count * sizeof *u);
    if (job->stored->count > 0) {
        for (int i = 0; i < count; i++) more[i] = (1 / SHARE - 1) * base[i];
        if (!job->stored->has_latent) storage_advance(job->stored, &next->cells, job->middle, u, more, u);
    } else {
        for (int i = 0; i < count; i++) u[i] += (1 / SHARE - 1) * (u[i] - start[i]);
    }
    law_watch_hold_back(job->laws, &next->cells, job->middle, reached, u);
    for (int i = 0; i < count; i++) base[i] *= EARLIER / OWN;
}

/* The fields are the error in heat over a stage's length, u, the start, the starting rate and the base. */
static void estimate_error(const void *context, const row *next)
{
    const step_work *job = context;
    const double *first = next->values[3], *base = next->values[4], scale = 1 / (3 * OWN * job->length);
    double *error = next->values[0];
    storage_heat(job->stored, &next->cells, job->middle, next->values[2], next->values[1], error);
    for (int i = 0; i < next->cells.count; i++)
        error[i] = scale * (base[i] / EARLIER - 4 * EARLIER * job->length * first[i] - 2 * (error[i] - base[i]));
}

static hw_status solve(newton_solver *solver, tr_bdf2 *step, int number, double weight, double flows[MOST_ACCOUNTS])
{
    const double length = step->when.length;
    implicit_stage equations = {.substep = 1 + number,
                                .length = OWN * length,
                                .middle = time_span_start(step->when) + (number ? 1 : SHARE) * length / 2,
                                .has_base = true,
                                .tolerance = step->tolerance,
                                .share = step->share,
                                .expected = step->expected[number],
                                .chatter = step->chatter,
                                .seen = step->seen,
                                .most_iterations = MOST_ITERATIONS,
                                .patience = MOST_ITERATIONS,
                                .stop = step->stop};
    HW_TRY(newton_solve_stage(solver, &equations));
    step->expected[number] = equations.expected;
    for (int account = 0; account < solver->net->account_count; account++)
        flows[account] += weight * length * equations.flows[account];
    return HW_OK;
}

hw_status tr_bdf2_step(newton_solver *solver, tr_bdf2 *step, double flows[MOST_ACCOUNTS])
{
    static const double fractions[] = {0, SHARE, 1};
    network *net = solver->net;
    hw_field *const *fields = net->fields;
    const double start = time_span_start(step->when), length = step->when.length;
    step_work job = {&net->stored, solver->laws, length, start + SHARE * length / 2};
    HW_TRY(newton_start(solver));
    HW_TRY(network_need(net, WORK_START_RATE));
    HW_TRY(network_prepare(net, &(schedule){step->when, 0, 3, fractions, EARLIER * SHARE * (1 - SHARE)}));
    HW_TRY(network_rate(net, 0, flows));
    for (int account = 0; account < net->account_count; account++) flows[account] *= EARLIER * length;
    HW_TRY(rows_each(
        &(row_pass){net->order, start_trapezoid, &job, 2, {solver->base, fields[WORK_START_RATE], fields[WORK_RATE]}},
        NULL));
    HW_TRY(solve(solver, step, 0, EARLIER, flows));
    if (step->stop->happened) return HW_OK;
    HW_TRY(rows_each(
        &(row_pass){net->order, start_backward_difference, &job, 2, {solver->base, fields[WORK_U], fields[WORK_START]}},
        NULL));
    HW_TRY(solve(solver, step, 1, OWN, flows));
    if (step->stop->happened) return HW_OK;
    job.middle = start + length / 2;
    HW_TRY(rows_each(
        &(row_pass){net->order,
                    estimate_error,
                    &job,
                    1,
                    {fields[WORK_RATE], fields[WORK_U], fields[WORK_START], fields[WORK_START_RATE], solver->base}},
        NULL));
    /* The matrix damps the stiff part of the estimate, as the step itself does. */
    hw_solve_report report;
    return newton_correct(solver, fields[WORK_RATE],
                          (hw_correction_desc){.shift = 1 / (OWN * length), .reduction = 0.3}, &report);
}
