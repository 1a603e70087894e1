/* Timing a sweep's sample tiles. They are the first cells of a rank, so the kernel sees indices that it would anyway.
 */
#include "wave/sweep/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_WIDTH = 512, TRIES = 3 };

typedef struct {
    hwi_slice_plan plan;
    hwi_sweep_source sources[HW_SWEEP_MAX_READS];
    const hwi_sweep_source *originals;
    hw_box box; /* the largest sample */
    hwi_slice_worker worker;
} sampler;

/* What a box reads of one source, or with -1 of all that are written. */
static hw_box cells_read(const hwi_slice_plan *plan, int source, hw_box box)
{
    hw_box all = box;
    for (const hwi_sweep_read *read = plan->shape->reads; read < plan->shape->reads + plan->shape->read_count; read++)
        for (int axis = 0; axis < 3 && (source < 0 ? read->source < plan->shape->written : read->source == source);
             axis++) {
            const hw_index offset = hwi_read_offset(read, plan->direction, axis);
            all.lo[axis] = hwi_min(all.lo[axis], box.lo[axis] + offset);
            all.hi[axis] = hwi_max(all.hi[axis], box.hi[axis] + offset);
        }
    return all;
}

static void restore(const sampler *self)
{
    for (int source = 0; source < self->plan.shape->written; source++) {
        const hw_box box = cells_read(&self->plan, source, self->box);
        for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
            for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
                memcpy(hwi_source_cell(&self->sources[source], HW_FORWARD, box.lo[0], y, z),
                       hwi_source_cell(&self->originals[source], HW_FORWARD, box.lo[0], y, z),
                       hwi_box_width(&box, 0) * self->plan.shape->cell_bytes);
    }
}

static hwi_tile_sample time_slice(sampler *self, hw_index height, hw_index width)
{
    const hw_box box = hwi_sweep_mirror(self->box, self->plan.direction);
    const hw_index west = box.lo[0], east = west + width;
    const hwi_slice slice = {box.lo[2], box.lo[1], box.lo[1] + height, west, east, west, east, 0};
    hwi_tile_sample sample = {INFINITY, (double)(height * width), (double)(width + height * self->plan.slope)};
    for (int try = 0; try < TRIES; try++) {
        restore(self);
        const double begin = hwi_now();
        hwi_slice_compute(&self->worker, &slice);
        sample.seconds = fmin(sample.seconds, hwi_now() - begin);
    }
    return sample;
}

static void fit(sampler *self, hwi_costs *costs)
{
    const hw_index height = hwi_box_width(&self->box, 1), width = hwi_box_width(&self->box, 0);
    const hwi_tile_sample tall = time_slice(self, height, width);
    costs->lanes = (double)hwi_transposer_for(self->plan.isa)->vector_bytes / (double)self->plan.shape->cell_bytes;
    costs->tile = time_slice(self, 1, 1).seconds;
    costs->row_cell = fmax(time_slice(self, 1, width).seconds - costs->tile, costs->tile) / (double)width;
    costs->cell = tall.seconds / tall.cells;
    if (hwi_slice_has_bands(&self->plan, height / 4, width))
        hwi_costs_fit(tall, time_slice(self, height / 4, width), costs);
}

hw_status hwi_sweep_sample(const hwi_slice_plan *plan, int sources, hw_box box, hw_index sweep, hwi_costs *costs)
{
    const hw_index size = plan->shape->cell_bytes, most[3] = {SAMPLE_WIDTH, hwi_band_height(size), 1};
    box = hwi_sweep_mirror(box, plan->direction);
    for (int axis = 0; axis < 3; axis++) box.hi[axis] = hwi_min(box.hi[axis], box.lo[axis] + most[axis]);
    box = hwi_sweep_mirror(box, plan->direction);
    const hw_box copied = cells_read(plan, -1, box);
    const hw_index row = hwi_round_up(hwi_box_width(&copied, 0) * size, HWI_LINE) | HWI_LINE;
    const hw_index slice = row * hwi_box_width(&copied, 1), each = slice * hwi_box_width(&copied, 2);
    sampler *self = malloc(sizeof *self);
    char *memory = self ? aligned_alloc(HWI_LINE, plan->scratch_bytes + plan->shape->written * each) : NULL;
    if (memory) {
        *self = (sampler){*plan, .originals = plan->sources, box, {&self->plan, sweep, .scratch = memory}};
        self->plan.sources = memcpy(self->sources, plan->sources, sources * sizeof *plan->sources);
        const hw_index first = copied.lo[0] * size + copied.lo[1] * row + copied.lo[2] * slice;
        for (int source = 0; source < plan->shape->written; source++)
            self->sources[source] =
                (hwi_sweep_source){memory + plan->scratch_bytes + source * each - first, .stride = {size, row, slice}};
        fit(self, costs);
    }
    const hw_status status = memory ? HW_OK : hwi_out_of_memory("timing a sweep's tiles");
    free(memory);
    free(self);
    return status;
}
