/* Each thread takes a slab. Stage s first covers the slab's core, which lies s cells inside every side that has a
 * neighbour, one cell behind the stage before it. The rims follow, a stage and an exchange at a time. */
#include "solve/fused_sweeps.h"

#include <omp.h>

/* A smaller block stays in the cache between sweeps anyway. */
enum { PIPELINED_CELLS = 16384 };

typedef struct {
    const hwi_matrix *matrix;
    span_work *const *stages;
    int count;
    const void *context;
    int axis, slabs;
    bool pipelined;
} pipeline;

static hw_box slab_of(const pipeline *self, int slab)
{
    return box_share(self->matrix->box, self->axis, self->slabs, slab);
}

static hw_box core_of(const pipeline *self, hw_box box, int stage)
{
    const hw_grid_desc *shape = &self->matrix->shape;
    if (stage > 0 && !self->pipelined) return (hw_box){{0}, {0}};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        if (shape->periodic[axis] || box.lo[axis] > 0) box.lo[axis] += stage;
        if (shape->periodic[axis] || box.hi[axis] < shape->cells[axis]) box.hi[axis] -= stage;
    }
    return box;
}

static void run_cores(const pipeline *self, hw_box slab)
{
    const int axis = self->axis;
    const hw_index thickness = axis == 0 ? SPAN_CELLS : 1;
    for (hw_index front = slab.lo[axis]; front < slab.hi[axis] + self->count; front += thickness)
        for (int stage = 0; stage < self->count; stage++) {
            hw_box layer = core_of(self, slab, stage);
            if (layer.lo[axis] < front - stage) layer.lo[axis] = front - stage;
            if (layer.hi[axis] > front - stage + thickness) layer.hi[axis] = front - stage + thickness;
            spans_visit(layer, self->stages[stage], self->context, NULL);
        }
}

static void run_rim(const pipeline *self, hw_box rest, int stage)
{
    const hw_box core = core_of(self, rest, stage);
    if (hw_box_cells(core) == 0) {
        spans_visit(rest, self->stages[stage], self->context, NULL);
        return;
    }
    for (int axis = 2; axis >= 0; axis--) {
        hw_box low = rest, high = rest;
        rest.lo[axis] = low.hi[axis] = core.lo[axis];
        rest.hi[axis] = high.lo[axis] = core.hi[axis];
        spans_visit(low, self->stages[stage], self->context, NULL);
        spans_visit(high, self->stages[stage], self->context, NULL);
    }
}

static void run_part(const pipeline *self, int slab, int stage)
{
    if (stage == 0)
        run_cores(self, slab_of(self, slab));
    else
        run_rim(self, slab_of(self, slab), stage);
}

/* The slowest axis, unless its slabs would be mostly rim and another's would be far thicker. Cutting rows makes them
 * dearer, so a cell along x counts for little. */
static int slab_axis(hw_box box, int slabs)
{
    enum { THICK = 16, ROW_CELLS = 32 };
    const hw_index widths[3] = {(box.hi[0] - box.lo[0]) / ROW_CELLS, box.hi[1] - box.lo[1], box.hi[2] - box.lo[2]};
    int best = widths[2] > 1 ? 2 : 1;
    for (int axis = best - 1; axis >= 0; axis--)
        if (widths[best] < THICK * slabs && widths[axis] >= 2 * widths[best]) best = axis;
    return best;
}

hw_status hwi_run_fused_sweeps(const hwi_matrix *matrix, const hwi_vector *x, span_work *const *stages, int count,
                               const void *context)
{
    const hw_index cells = hw_box_cells(matrix->box);
    const int slabs = cells < THREADED_CELLS ? 1 : omp_get_max_threads();
    const pipeline self = {
        matrix, stages, count, context, slab_axis(matrix->box, slabs), slabs, cells >= PIPELINED_CELLS};
    for (int stage = 0; stage < count; stage++) {
        if (stage > 0) HW_TRY(hwi_vector_exchange(x, HW_STAR));
        if (self.slabs == 1) { /* even a team of one costs more than a coarse level's sweep */
            run_part(&self, 0, stage);
            continue;
        }
#pragma omp parallel for schedule(static)
        for (int slab = 0; slab < self.slabs; slab++) run_part(&self, slab, stage);
    }
    return HW_OK;
}
