/* What a run of equations measures and reports. */
#include "equations/run.h"
#include "program/allocate.h"
#include "program/inspect/results.h"

#include <stdlib.h>

hw_status equations_measure(void *context)
{
    equations_attempt *self = context;
    const equation_system *system = &self->system;
    evolution *state = &self->state;
    if (system->method != METHOD_ADAPTIVE) HW_TRY(fixed_steps_audit(state));
    if (self->loop->finished) HW_TRY(precision_check_end(state));
    HW_TRY(samples_take(state, self->sample));
    double *series = self->series;
    for (const reading *probe = system->readings; probe < system->readings + system->reading_count; probe++)
        if (probe->count == 0) *series++ = self->sample[probe->column];
    if (!self->loop->frame_due) return HW_OK;
    if (state->now.steps == 0) history_add(self->history, self->sample, 1); /* every later sample comes from a step */
    state->now.is_framed = true;
    self->loop->time = state->now.time;
    return HW_OK;
}

static void report_probes(const equations_attempt *self, report *result)
{
    const equation_system *system = &self->system;
    report *values = report_object(result, "probes");
    for (const reading *probe = system->readings; probe < system->readings + system->reading_count; probe++)
        if (probe->count == 0) report_number(values, probe->name, self->sample[probe->column]);
    history_report(self->history, self->sample + 1, result);
}

hw_status equations_report(void *context)
{
    const equations_attempt *self = context;
    const equation_system *system = &self->system;
    const evolution_clock *now = &self->state.now;
    report *result = self->job->result, *cells = report_tuple(result, "cells", " x ");
    for (int axis = 0; axis < system->dimensions; axis++) report_integer(cells, NULL, system->grid.cells[axis]);
    if (system->method != METHOD_UPDATES) report_text(result, "scheme", time_method_names[system->method]);
    report_integer(result, "steps", now->steps);
    report_integer(result, "first_step", self->first_step);
    report_number(result, "step", system->step > 0 && system->method != METHOD_LEAPFROG ? system->step : now->length);
    report_number(result, "time", now->time);
    report *fields = report_object(result, "fields");
    for (int i = 0; i < system->field_count; i++) {
        hw_summary summary;
        HW_TRY(hw_field_summarise(self->state.work.fields[i], &summary));
        report *field = report_object(fields, system->unknowns[i].name);
        report_number(field, "min", summary.min);
        report_number(field, "max", summary.max);
        report_number(field, "mean", summary.sum / system_cell_count(system));
    }
    report_probes(self, result);
    return HW_OK;
}

hw_status equations_tabulate(const run_file *file, const hw_reader *output, named_cells *row)
{
    hw_status status = results_add_progress(row, output);
    const hw_array *field;
    for (int position = 0; status == HW_OK && inspect_equation_field(output, file, position, &field); position++) {
        char *prefix = allocate_text("fields.%s.", field ? field->name : "");
        status = results_add_field(row, field, prefix);
        free(prefix);
    }
    return status;
}
