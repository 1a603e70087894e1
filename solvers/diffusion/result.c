/* What a diffusion run measures and reports. */
#include "diffusion/run.h"
#include "program/inspect/results.h"

#include <string.h>

const char *const run_result_names[SAVED_RESULTS] = {"step", "min", "max", "mean"};

hw_status run_blank(run *self, bool blanked)
{
    if (self->is_blanked == blanked) return HW_OK;
    self->is_blanked = blanked;
    hw_field *peak = recorder_peak(self->readings);
    if (blanked && peak) HW_TRY(body_fill_outside(&self->body, peak, NAN));
    return body_fill_outside(&self->body, self->u, blanked ? NAN : self->body.filler);
}

static hw_status summarise(run *self)
{
    HW_TRY(body_summarise(&self->body, self->u, &self->summary));
    self->results[RESULT_STEP] = self->problem.chooses_steps ? self->saved.memory.longest : self->plan.step;
    self->results[RESULT_MIN] = self->summary.min;
    self->results[RESULT_MAX] = self->summary.max;
    self->results[RESULT_MEAN] = self->summary.sum / self->body.volume;
    if (self->summary.nonfinite == 0) return HW_OK;
    return hw_error_set(HW_ERR_FAILED,
                        "the solution has blown up: by t = %g (step %lld), %lld cells are infinite or NaN. Check the "
                        "size of the initial field, the source and the boundary values.",
                        self->saved.time, (long long)self->saved.steps, (long long)self->summary.nonfinite);
}

hw_status run_read_probes(run *self)
{
    *self->series = self->saved.time;
    if (self->problem.probes.count == 0) return HW_OK;
    recorder_begin(self->readings, 0, 1, 1);
    recorder_set_time(self->readings, 0, self->saved.time);
    HW_TRY(recorder_field(self->readings, self->u, 0));
    recorder_finish(self->readings, 1);
    memcpy(self->series, recorder_sample(self->readings, 0), (1 + self->problem.probes.count) * sizeof *self->series);
    return self->methods->read_points(self->scheme, self->step, self->series + 1);
}

static hw_status measure_fluxes(run *self)
{
    if (!self->problem.wants_flux) return HW_OK;
    network *net = self->own_network ? self->own_network : network_of_scheme(self->scheme);
    if (self->own_network) HW_TRY(rows_copy(net->order, net->fields[WORK_U], self->u));
    return flux_measure(net, self->saved.time, self->fluxes);
}

static hw_status label_frame(run *self)
{
    HW_TRY(measure_fluxes(self));
    if (self->frame == 0) history_add(self->history, self->series, 1); /* every later sample comes from a step */
    self->saved.flags |= SAVED_FRAMED;
    self->loop->time = self->problem.chooses_steps ? self->saved.time : plan_frame_time(&self->plan, self->frame);
    self->frame++;
    return HW_OK;
}

hw_status run_measure(void *context)
{
    run *self = context;
    heat_measure heat;
    HW_TRY(run_blank(self, false));
    HW_TRY(summarise(self));
    HW_TRY(run_read_probes(self));
    HW_TRY(self->methods->measure(self->scheme, self->summary.sum, &heat));
    balance_measure(&self->heat, &self->problem, &self->saved.totals, heat.content, heat.source_rate, self->saved.time);
    memcpy(self->series + 1 + self->problem.probes.count, self->heat.values, self->heat.count * sizeof *self->series);
    if (self->loop->frame_due) HW_TRY(label_frame(self));
    return run_blank(self, true);
}

hw_status run_report(void *context)
{
    const run *self = context;
    const heat_problem *problem = &self->problem;
    report *result = self->job->result;
    report *cells = report_tuple(result, "cells", " x ");
    for (int axis = 0; axis < problem->shape.dimensions; axis++)
        report_integer(cells, NULL, problem->shape.cells[axis]);
    report_integer(result, "steps", self->saved.steps);
    report_integer(result, "first_step", self->first_step);
    if (problem->scheme != SCHEME_STEADY) report_number(result, "step", self->results[RESULT_STEP]);
    report_number(result, "time", problem->chooses_steps ? self->saved.time : plan_time(&self->plan, self->step));
    for (int which = RESULT_MIN; which <= RESULT_MEAN; which++)
        report_number(result, run_result_names[which], self->results[which]);
    if (problem->scheme != SCHEME_EXPLICIT) report_integer(result, "iterations", self->saved.totals.iterations);
    if (problem->scheme != SCHEME_EXPLICIT && (problem->is_linear_box || problem->scheme == SCHEME_STEADY))
        report_number(result, "residual", self->saved.totals.residual);
    report *values = report_object(result, "probes");
    for (int probe = 0; probe < problem->probes.count; probe++)
        report_number(values, problem->probes.names[probe], self->series[1 + probe]);
    history_report(self->history, self->series + 1, result);
    balance_report(&self->heat, result);
    return HW_OK;
}

/* Release 0.1.0 saved no named values, and had only whole cells of one size. A resume gives its frames NaN for these.
 */
hw_status diffusion_tabulate(const run_file *file, const hw_reader *output, named_cells *row)
{
    const bool is_steady = run_file_is(file, "time.scheme", "steady");
    HW_TRY(results_add_progress(row, output));
    const hw_array *mean = results_find_saved(output, run_result_names[RESULT_MEAN]);
    if (output->value_count == 0 || (mean && isnan(hw_array_value(mean, 0))))
        return results_add_field(row, hw_reader_find(output, "u"), "");
    for (int which = is_steady ? RESULT_MIN : RESULT_STEP; which < SAVED_RESULTS; which++)
        HW_TRY(results_add_saved(row, output, run_result_names[which]));
    if (!run_file_is(file, "time.scheme", "explicit")) HW_TRY(results_add_saved(row, output, "iterations"));
    return is_steady ? results_add_saved(row, output, "residual") : HW_OK;
}
