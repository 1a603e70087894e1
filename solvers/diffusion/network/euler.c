#include "diffusion/network/euler.h"

#include "diffusion/network/points.h"
#include "diffusion/network/stage.h"

/* The share of the stable limit that a chosen step takes, as in a plan. */
static const double auto_share = 0.9;

/* Where a law is sharp in u, its slopes set no limit. A step is then at most the first share of the run. While it takes
 * the least or the greatest u across by more than a share of the range, it is shortened down to the second. */
static const double sharp_step_shares[2] = {1e-3, 1e-5}, sharp_move_share = 5e-3;

/* A run has at most about this many cell updates, so that a stop need not wait long for it. */
static const double most_updates = 4e9;

hw_status euler_start(euler_stepper *self)
{
    network *net = self->net;
    hw_stencil *stencil;
    HW_TRY(stage_need(net, STAGE_EULER, &stencil));
    HW_TRY(recorder_attach(self->run->readings, stencil, net->fields[WORK_U]));
    HW_TRY(points_attach(net->points, stencil));
    HW_TRY(hw_stencil_prepare(stencil));
    if (!net->problem->limit_changes) return HW_OK;
    if (recorder_peak(self->run->readings))
        HW_TRY(hw_field_create(net->grid, "earlier peak", HW_F64, 0, &self->kept_peak));
    return network_need(net, WORK_START);
}

void euler_release(euler_stepper *self)
{
    hw_field_destroy(self->kept_peak);
}

static hw_status take_steps(const euler_stepper *self, hw_index first, time_span when, hw_index count)
{
    network *net = self->net;
    const recorder *readings = self->run->readings;
    const bool reads_apart = net->points->feels_changes;
    const int length = net->heated.moves || net->surfaces.moves || reads_apart ? 1 : (int)count;
    net->tripwire = net->problem->limit_changes && count > 1 ? NAN : 0;
    points_begin(net->points, first, count);
    for (hw_index done = 0; done < count; done += length, when.number += length) {
        const schedule steps = {when, first + done, .count = length};
        HW_TRY(network_prepare(net, &steps));
        for (hw_index step = steps.first; step < steps.first + length; step++) {
            const int slot = schedule_slot(step);
            net->tables.gain[slot] = net->tables.weight[slot] = when.length;
            net->tables.middle[slot] = net->tables.time[slot];
        }
        HW_TRY(stage_run(net, STAGE_EULER, steps.first, length));
        double *sample = recorder_sample(readings, steps.first);
        if (reads_apart) HW_TRY(points_read(net->points, *sample, sample + 1));
    }
    if (!reads_apart) points_finish(net->points, readings, count);
    return HW_OK;
}

static hw_status keep_state(const euler_stepper *self, bool restores)
{
    const network *net = self->net;
    hw_field *const pairs[2][2] = {{net->fields[WORK_START], net->fields[WORK_U]},
                                   {self->kept_peak, recorder_peak(self->run->readings)}};
    for (int pair = 0; pair < 2 && pairs[pair][0]; pair++)
        HW_TRY(rows_copy(net->order, pairs[pair][restores], pairs[pair][!restores]));
    if (restores) memset(net->increments, 0, net->account_count * sizeof *net->increments);
    return HW_OK;
}

static double chosen_step(step_limits limits)
{
    return fmin(auto_share * limits.stable, limits.accurate);
}

/* Equal steps from the present time, and how many of them to take now. */
static hw_status choose_steps(const euler_stepper *self, const stepping *request, double longest, time_span *when,
                              hw_index *count)
{
    const heat_problem *problem = self->net->problem;
    const double start = self->run->saved->time;
    if (isinf(longest) && isinf(request->until))
        return run_file_error(problem->file, "time.steps", "needs a time.step, as nothing limits the step at t = %g.",
                              start);
    step_window window = {start, fmin(request->until, start + 2 * (double)*count * longest), .step = longest};
    if (self->inputs) step_control_set_state(self->inputs, self->limits.range);
    if (self->inputs && isinf(request->until)) HW_TRY(step_control_look_ahead(self->inputs, window.end));
    if (self->inputs) HW_TRY(step_control_follow(self->inputs, step_share, 64, &window));
    const double steps = fmax(1, ceil((window.end - start) / window.step * (1 - PLAN_ROUNDING)));
    *when = (time_span){start, (window.end - start) / steps, 0, (hw_index)steps, NULL};
    if (*count > when->count) *count = when->count;
    if (*count > request->steps) *count = request->steps;
    for (hw_index step = 1; step <= *count; step++)
        recorder_set_time(self->run->readings, request->first + step - 1,
                          step == when->count ? window.end : start + (double)step * when->length);
    self->run->saved->time = *count == when->count ? window.end : start + (double)*count * when->length;
    return HW_OK;
}

/* Steps shrink without end as a capacity falls to 0 or a source nears the end of its values. A longer one shows that.
 */
static hw_status refuse_short_step(const euler_stepper *self, hw_index first, double start, double length)
{
    const time_span beyond = {start, 0x1p-26 * start, .count = 1};
    recorder_begin(self->run->readings, first, 1, 1);
    HW_TRY(take_steps(self, first, beyond, 1));
    HW_TRY(network_examine(self->net, start + beyond.length, &(step_limits){0}));
    return hw_error_set(
        HW_ERR_FAILED,
        "the stable step has fallen to %.3g at t = %.9g, which is too short to go on, and u ranges from "
        "%.3g to %.3g. The solution may be running away there; if not, use scheme = adaptive.",
        length, start, self->limits.range[0], self->limits.range[1]);
}

/* The limit is known only before and after a run of steps. */
static bool hides_peak(const euler_stepper *self, step_limits after, double start, double end)
{
    const double *before = self->limits.range;
    return law_watch_has_peak(self->laws, (double[]){fmin(before[0], after.range[0]), fmax(before[1], after.range[1])},
                              start, end);
}

static double cap_at_sharp_law(const euler_stepper *self, const double range[2], double time, double step)
{
    const double cap = sharp_step_shares[0] * self->net->problem->end;
    return cap > 0 && step > cap * (1 + PLAN_ROUNDING) && law_watch_is_sharp(self->laws, range, time) ? cap : step;
}

static bool leaps_sharp_law(const euler_stepper *self, step_limits after, step_window taken)
{
    const double *before = self->limits.range, *initial = self->run->saved->memory.range;
    const double met[2] = {fmin(before[0], after.range[0]), fmax(before[1], after.range[1])};
    if (cap_at_sharp_law(self, met, taken.start, taken.step) < taken.step) return true;
    if (taken.step <= sharp_step_shares[1] * fmax(self->net->problem->end, taken.end)) return false;
    /* A state that starts at a switch has no range but its own overshoots. */
    const double width = fmax(fmax(met[1], initial[1]) - fmin(met[0], initial[0]), 0.01 * fabs(met[0]));
    const double allowed = sharp_move_share * width * (taken.end - taken.start) / taken.step;
    for (int side = 0; side < 2; side++) {
        const double swept[2] = {fmin(before[side], after.range[side]), fmax(before[side], after.range[side])};
        if (swept[1] - swept[0] > allowed && law_watch_is_sharp(self->laws, swept, taken.start)) return true;
    }
    return false;
}

/* Chosen steps must also suit the state that they have led to. */
static bool is_too_long(const euler_stepper *self, step_limits after, step_window taken)
{
    return taken.step > 2 * after.accurate || leaps_sharp_law(self, after, taken) ||
           (self->inputs && step_control_outruns(self->inputs, step_share, &taken, after.range));
}

static hw_status refuse_unstable(const euler_stepper *self, double time, double limit)
{
    run_file_error(self->net->problem->file, "time.step",
                   "has become unstable: by t = %g the limit has fallen to %.6g. Use step = auto, which follows it, or "
                   "scheme = adaptive.",
                   time, limit);
    return hw_error_set(HW_ERR_FAILED, "%s", hw_error_message());
}

/* Runs grow while the limit holds still. */
static void remember_count(const euler_stepper *self, hw_index count, step_limits after)
{
    const hw_index *cells = self->net->problem->shape.cells;
    const double was = chosen_step(self->limits), is = chosen_step(after),
                 change = was == is ? 0 : fabs(1 - fmin(is, was) / fmax(is, was));
    const double most = fmin(RECORDER_STEPS, fmax(16, floor(most_updates / (double)(cells[0] * cells[1] * cells[2]))));
    double *remembered = &self->run->saved->memory.step;
    if (change > 0.08) *remembered = fmax(1, floor((double)count / 2));
    if (change < 0.04) *remembered = fmin(most, fmax(*remembered, (change < 0.005 ? 8 : 2) * (double)count));
}

static hw_status advance_with_checks(euler_stepper *self, stepping *request)
{
    const bool chooses = self->net->problem->chooses_steps;
    saved_state *saved = self->run->saved;
    const double start = saved->time;
    double longest = cap_at_sharp_law(self, self->limits.range, start, chosen_step(self->limits));
    HW_TRY(keep_state(self, false));
    for (hw_index count = (hw_index)fmax(1, saved->memory.step);; count = (count + 3) / 4) {
        time_span when = chooses ? ANY_TIME : plan_span(self->run->plan, request->first);
        saved->time = start;
        if (chooses) HW_TRY(choose_steps(self, request, longest, &when, &count));
        if (!chooses)
            count = (hw_index)fmin(fmin((double)count, (double)request->steps), (double)(when.count - when.number));
        const double end = chooses ? saved->time : plan_time(self->run->plan, request->first + count);
        if (chooses && longest <= 0x1p-40 * start) return refuse_short_step(self, request->first, start, longest);
        if (count > 1 && hides_peak(self, self->limits, start, end)) continue;
        recorder_begin(self->run->readings, request->first, count, 1);
        HW_TRY(take_steps(self, request->first, when, count));
        step_limits after = {0};
        const hw_status status = network_examine(self->net, end, &after);
        if (status != HW_OK && status != HW_ERR_FAILED) return status;
        if (status == HW_OK && when.length <= after.stable * (1 + PLAN_ROUNDING) &&
            (!chooses || !is_too_long(self, after, (step_window){start, end, .step = when.length})) &&
            (count == 1 || !hides_peak(self, after, start, end))) {
            remember_count(self, request->steps = count, after);
            saved->memory.longest = fmax(saved->memory.longest, when.length);
            self->limits = after;
            return HW_OK;
        }
        if (count == 1 && !chooses) return status == HW_OK ? refuse_unstable(self, end, after.stable) : status;
        /* A long step may overshoot to where a law has no value. A short one has met that value for good. */
        if (count == 1 && status != HW_OK && when.length < 0x1p-12 * fmin(chosen_step(self->limits), request->until))
            return status;
        if (count == 1)
            longest = fmax(when.length / 8, fmin(status == HW_OK ? chosen_step(after) : 0, when.length / 2));
        saved->memory.step = ceil((double)count / 4);
        HW_TRY(keep_state(self, true));
    }
}

hw_status euler_advance(euler_stepper *self, stepping *request)
{
    network *net = self->net;
    if (request->steps > RECORDER_STEPS) request->steps = RECORDER_STEPS;
    if (net->problem->limit_changes) {
        HW_TRY(advance_with_checks(self, request));
    } else {
        const time_span when = plan_span(self->run->plan, request->first);
        if (request->steps > when.count - when.number) request->steps = when.count - when.number;
        HW_TRY(take_steps(self, request->first, when, request->steps));
    }
    heat_totals_add(&self->run->saved->totals, network_comm(net), net->increments, net->account_count);
    return HW_OK;
}
