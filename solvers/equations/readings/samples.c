/* Samples of the probes: a time, and then their values. */
#include "equations/time/evolution.h"

#include "program/allocate.h"

#include <stdlib.h>

static double statistic_of(const equation_system *system, reading_kind kind, hw_reduced found)
{
    if (kind == READING_MEAN) return found.sum / system_cell_count(system);
    if (kind == READING_TOTAL) return found.sum * hw_cell_volume(&system->grid, (hw_index[3]){0});
    return kind == READING_MAX ? found.max : found.min;
}

/* Sample i gets the results of substep `first + i * stride`. */
static void place_statistics(const evolution *self, const grid_pass *pass, hw_index first, hw_index stride,
                             hw_index count, double *samples)
{
    const equation_system *system = self->system;
    int reduction = 0;
    for (const reading *probe = system->readings; probe < system->readings + system->reading_count; probe++) {
        if (probe->kind == READING_POINTS) continue;
        const hw_reduced *found = hw_reduction_read(pass->reductions[reduction++]);
        for (hw_index i = 0; i < count; i++)
            samples[i * system->sample_width + probe->column] =
                statistic_of(system, probe->kind, found[first + i * stride]);
    }
}

static hw_status take_statistics(evolution *self, double *sample)
{
    if (self->system->method == METHOD_ADAPTIVE)
        scalars_set_time(&self->work.scalars, 0, self->now.time);
    else
        fixed_steps_set_scalars(self, 1);
    HW_TRY(pass_run(&self->readings, 1));
    place_statistics(self, &self->readings, 0, 1, 1, sample);
    return HW_OK;
}

static void add_walls(evolution *self, double *sample)
{
    if (self->receivers.share_count == 0) return;
    scalars_set_time(&self->work.scalars, 0, sample[0]);
    receivers_add_walls(&self->receivers, &self->work, 0, sample);
}

hw_status samples_take(evolution *self, double *sample)
{
    const receiver_set *receivers = &self->receivers;
    sample[0] = self->now.time;
    for (int field = 0; field < self->system->field_count; field++) {
        if (!receivers->of[field]) continue;
        double *values = allocate(receivers->counts[field], sizeof *values);
        const hw_status status = hw_receivers_sample(receivers->of[field], self->work.fields[field], values);
        receivers_place(receivers, field, values, sample);
        free(values);
        HW_TRY(status);
    }
    add_walls(self, sample);
    return take_statistics(self, sample);
}

/* Receivers read what a step leaves, and statistics what it starts from. */
hw_status samples_gather(evolution *self, hw_index steps, const double *times)
{
    const receiver_set *receivers = &self->receivers;
    const hw_index width = self->system->sample_width, substeps = evolution_substeps(self);
    for (int field = 0; field < self->system->field_count; field++) {
        const double *values = receivers->of[field] ? hw_receivers_read(receivers->of[field]) : NULL;
        for (hw_index step = 0; step < steps && values; step++)
            receivers_place(receivers, field, values + ((step + 1) * substeps - 1) * receivers->counts[field],
                            self->samples + step * width);
    }
    for (hw_index step = 0; step < steps; step++) {
        self->samples[step * width] = times[step];
        add_walls(self, self->samples + step * width);
    }
    place_statistics(self, &self->step, substeps, substeps, steps - 1, self->samples);
    return take_statistics(self, self->samples + (steps - 1) * width);
}
