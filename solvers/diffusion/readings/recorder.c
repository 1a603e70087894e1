#include "diffusion/readings/recorder.h"

#include "diffusion/readings/statistic.h"
#include "program/allocate.h"

#include <stdlib.h>

/* The samples stay in a level 2 cache, unless that would leave too few of them for time tiling. */
enum { CACHED_VALUES = 1 << 15 };

struct recorder {
    const heat_problem *problem;
    cell_selection *selections; /* the body's, and then each region's; made where a probe needs them */
    statistic *statistics;
    int statistic_count;
    hw_field *peak;
    double *samples;
    hw_index first, capacity, width;
};

static hw_status add_statistic(recorder *self, const fill_site *site, const probe_statistic *given)
{
    HW_TRY(maps_load(site->maps, given->of.formula));
    statistic_create(given, site->maps, &self->selections[given->region + 1], RECORDER_STEPS,
                     &self->statistics[self->statistic_count++]);
    return HW_OK;
}

hw_status recorder_create(const heat_problem *problem, const fill_site *site, recorder **result)
{
    const probe_list *probes = &problem->probes;
    recorder *self = *result = allocate(1, sizeof *self);
    *self = (recorder){problem, allocate(problem->regions.count + 1, sizeof *self->selections),
                       allocate(probes->statistic_count, sizeof *self->statistics), .width = probes->count + 1};
    self->capacity = CACHED_VALUES / self->width;
    if (probes->statistic_count > 0 || self->capacity < RECORDER_STEPS) self->capacity = RECORDER_STEPS;
    if (probes->count > 0) self->samples = allocate(self->capacity * self->width, sizeof *self->samples);
    for (int number = 0; number < probes->statistic_count; number++)
        HW_TRY(add_statistic(self, site, &probes->statistics[number]));
    return problem->wants_peak ? hw_field_create(site->maps->grid, "peak", HW_F64, 0, &self->peak) : HW_OK;
}

hw_status recorder_select(recorder *self, const fill_site *site)
{
    for (const statistic *next = self->statistics; next < self->statistics + self->statistic_count; next++) {
        cell_selection *cells = &self->selections[next->given->region + 1];
        if (cells->volume == 0)
            HW_TRY(selection_create(self->problem, site, next->given->region, next->given->of.key, cells));
    }
    return HW_OK;
}

void recorder_destroy(recorder *self)
{
    if (!self) return;
    for (int number = 0; number < self->statistic_count; number++) statistic_release(&self->statistics[number]);
    for (int number = 0; number <= self->problem->regions.count; number++) selection_release(&self->selections[number]);
    hw_field_destroy(self->peak);
    free(self->selections);
    free(self->statistics);
    free(self->samples);
    free(self);
}

hw_field *recorder_peak(const recorder *self)
{
    return self->peak;
}

uint32_t recorder_maps(const recorder *self)
{
    uint32_t maps = 0;
    for (int number = 0; number < self->statistic_count; number++) maps |= self->statistics[number].given->of.maps;
    return maps;
}

hw_index recorder_begin(recorder *self, hw_index first, hw_index steps, hw_index stride)
{
    if (self->samples && steps > self->capacity)
        steps = self->capacity - (stride <= self->capacity ? self->capacity % stride : 0);
    self->first = first;
    for (int number = 0; number < self->statistic_count; number++)
        statistic_clear(&self->statistics[number], (int)steps);
    return steps;
}

double *recorder_sample(const recorder *self, hw_index step)
{
    return self->samples ? self->samples + (step - self->first) * self->width : NULL;
}

void recorder_set_time(const recorder *self, hw_index step, double time)
{
    if (self->samples) *recorder_sample(self, step) = time;
}

/* A peak that is NaN, outside the body, stays so. */
static void raise_peaks(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const hw_view *views = context;
    const double *u = span_in(&views[0], cells);
    double *peak = span_in(&views[1], cells);
    for (int i = 0; i < cells->count; i++) peak[i] = greater(u[i], peak[i]);
}

static void visit_cells(void *context, const hw_visit *visit)
{
    const recorder *self = context;
    const axis_order *order = &self->problem->shape.order;
    const hw_view u = axis_order_user_view(order, visit->after[0]);
    if (self->peak) spans_visit(visit->cells, raise_peaks, visit->after, NULL);
    for (int number = 0; number < self->statistic_count; number++)
        statistic_add(&self->statistics[number], (int)visit->thread, (int)(visit->step - self->first),
                      *recorder_sample(self, visit->step), axis_order_user_box(order, visit->cells), &u);
}

hw_status recorder_attach(recorder *self, hw_stencil *stencil, hw_field *u)
{
    if (!self->peak && self->statistic_count == 0) return HW_OK;
    return hw_stencil_add_visitor(
        stencil, &(hw_visitor){sizeof(hw_visitor), visit_cells, self, .fields = (hw_field *[]){u, self->peak, NULL}});
}

void recorder_view(recorder *self, const hw_view *u, hw_index step)
{
    if (!self->peak && self->statistic_count == 0) return;
    hw_view views[2] = {*u};
    if (self->peak) hw_field_map(self->peak, HW_READ_WRITE, &views[1]);
#pragma omp parallel if (hw_box_cells(u->owned) >= THREADED_CELLS)
    {
        const int thread = omp_get_thread_num();
        visit_cells(self,
                    &(hw_visit){step, thread, box_for_thread(u->owned, omp_get_num_threads(), thread), views, views});
    }
    if (self->peak) hw_field_unmap(self->peak);
}

hw_status recorder_field(recorder *self, hw_field *u, hw_index step)
{
    hw_view view;
    HW_TRY(hw_field_map(u, HW_READ, &view));
    recorder_view(self, &view, step);
    hw_field_unmap(u);
    return HW_OK;
}

void recorder_finish(recorder *self, hw_index steps)
{
    for (statistic *next = self->statistics; next < self->statistics + self->statistic_count && steps > 0; next++)
        statistic_finish(next, (int)steps, self->samples + 1 + next->given->column, self->width);
}

hw_status recorder_start_peaks(recorder *self, hw_field *u)
{
    return self->peak ? rows_copy(&self->problem->shape.order, self->peak, u) : HW_OK;
}
