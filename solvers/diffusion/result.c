/* What a diffusion run measures and reports. */
#include "diffusion/run.h"

#include <string.h>

hw_status run_summarise(run *self)
{
    HW_TRY(hw_field_summarise(self->u, &self->summary));
    if (self->summary.nonfinite == 0) return HW_OK;
    return hw_error_set(HW_ERR_FAILED,
                        "the solution has blown up: by t = %g (step %lld), %lld cells are infinite or NaN. Check the "
                        "size of the initial field, the source and the boundary values.",
                        plan_time(&self->plan, self->step), (long long)self->saved.steps,
                        (long long)self->summary.nonfinite);
}

hw_status run_read_probes(run *self)
{
    const double *cells;
    HW_TRY(watch_read(self->watched, self->u, &cells));
    self->samples[0] = self->saved.time;
    probes_evaluate(self->probes, &self->plan, self->step, cells, self->samples + 1);
    return HW_OK;
}

hw_status run_measure(void *context)
{
    run *self = context;
    const int probe_count = self->problem.probe_count;
    HW_TRY(run_summarise(self));
    HW_TRY(run_read_probes(self));
    HW_TRY(balance_measure(&self->heat, &self->saved.totals, self->u, self->summary.sum, self->saved.time));
    memcpy(self->series, self->samples + 1, probe_count * sizeof *self->series);
    memcpy(self->series + probe_count, self->heat.values, self->heat.count * sizeof *self->series);
    if (!self->loop->frame_due) return HW_OK;
    if (self->frame == 0) history_add(self->history, self->samples, 1); /* every later sample comes from a step */
    self->saved.flags |= SAVED_FRAMED;
    self->loop->time = plan_frame_time(&self->plan, self->frame++);
    return HW_OK;
}

hw_status run_report(void *context)
{
    const run *self = context;
    report *result = self->job->result;
    report *cells = report_tuple(result, "cells", " x ");
    for (int axis = 0; axis < self->problem.shape.dimensions; axis++)
        report_integer(cells, NULL, self->problem.shape.cells[axis]);
    report_integer(result, "steps", self->saved.steps);
    report_integer(result, "first_step", self->first_step);
    if (self->problem.scheme != SCHEME_STEADY) report_number(result, "step", self->plan.step);
    report_number(result, "time", plan_time(&self->plan, self->step));
    report_number(result, "min", self->summary.min);
    report_number(result, "max", self->summary.max);
    report_number(result, "mean", self->summary.sum / run_cell_count(self));
    if (self->implicit) {
        report_integer(result, "iterations", self->saved.totals.iterations);
        report_number(result, "residual", self->saved.totals.residual);
    }
    report *values = report_object(result, "probes");
    for (int probe = 0; probe < self->problem.probe_count; probe++)
        report_number(values, self->problem.probes[probe].name, self->series[probe]);
    history_report(self->history, self->series, result);
    balance_report(&self->heat, result);
    return HW_OK;
}
