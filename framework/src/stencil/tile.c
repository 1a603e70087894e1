/* One box of one level, in this order: walls, wall flows, the kernel, sources, visitors, receivers, reductions. */
#include "core/memory.h"
#include "stencil/receivers.h"
#include "stencil/reduction.h"
#include "stencil/source.h"
#include "stencil/stencil.h"
#include "stencil/visitor.h"
#include "stencil/wall_flow.h"

#include <string.h>

static void clear_rows(char *cells, hw_index cell_bytes, const hw_tile *tile)
{
    for (hw_index z = 0; z < hwi_box_width(&tile->box, 2); z++)
        for (hw_index y = 0; y < hwi_box_width(&tile->box, 1); y++)
            memset(cells + (y * tile->stride[1] + z * tile->stride[2]) * cell_bytes, 0,
                   (size_t)(hwi_box_width(&tile->box, 0) * cell_bytes));
}

/* An output that is only reduced goes to the thread's scratch, aligned as a field would be. Its old value is 0. */
static void aim_at_scratch(hwi_worker *worker, const hw_box *box)
{
    const hw_stencil *stencil = worker->stencil;
    const hwi_level *level = worker->level;
    hw_index array = worker->thread * stencil->scratch_count;
    for (int i = 0; i < level->stage->kernel.outputs; i++) {
        if (level->outputs[i].cells) continue;
        const hw_index cell_bytes = level->outputs[i].cell_bytes;
        worker->tile.out[i] = stencil->scratch + array++ * stencil->scratch_bytes +
                              hwi_cell_offset(stencil, box->lo) * cell_bytes % HWI_LINE;
        if (level->stage->uses_old) clear_rows(worker->tile.out[i], cell_bytes, &worker->tile);
    }
}

/* The cell at `at` of an output, where the tile was aimed at `box`. */
static const char *output_cell(const hwi_worker *worker, int output, const hw_box *box, const hw_index at[3])
{
    const hw_index offset = hwi_cell_offset(worker->stencil, at) - hwi_cell_offset(worker->stencil, box->lo);
    return (const char *)worker->tile.out[output] + offset * worker->level->outputs[output].cell_bytes;
}

static void reduce_outputs(const hwi_worker *worker, const hw_box *box)
{
    const hwi_stage *stage = worker->level->stage;
    for (int i = 0; i < stage->kernel.outputs; i++) {
        if (!stage->desc.reductions[i]) continue;
        const hw_box owned = hwi_box_intersect(*box, worker->stencil->grid->owned);
        if (hw_box_cells(owned) == 0) return;
        hwi_accumulator *into =
            hwi_reduction_open(stage->desc.reductions[i], worker->thread, worker->level->round_step);
        for (hw_index z = owned.lo[2]; z < owned.hi[2]; z++)
            hwi_accumulate_rows(into, stage->outputs[i].type,
                                output_cell(worker, i, box, (hw_index[3]){owned.lo[0], owned.lo[1], z}),
                                hwi_box_width(&owned, 0), hwi_box_width(&owned, 1), worker->tile.stride[1]);
    }
}

static void compute_box(hwi_worker *worker, const hw_box *box, const hw_box *wrapped)
{
    const hwi_stage *stage = worker->level->stage;
    hwi_worker_aim(worker, box, wrapped);
    if (stage->kernel_only) {
        stage->function(&worker->tile);
        return;
    }
    aim_at_scratch(worker, box);
    if (stage->checking == HWI_CHECK_POINTS)
        hwi_worker_compute_checked(worker);
    else
        stage->function(&worker->tile);
    if (stage->sources) hwi_sources_apply(worker, box);
    if (stage->visitors) hwi_visitors_call(worker, box);
    if (stage->recordings) hwi_recordings_take(worker, box);
    reduce_outputs(worker, box);
}

static void compute_image(void *context, const hwi_image *image)
{
    static const hw_box nothing = {{0}, {0}};
    hwi_worker *worker = context;
    const hw_box *owned = worker->tile.owned;
    if (!hwi_box_contains(&image->wrapped, &image->part)) worker->tile.owned = &nothing;
    compute_box(worker, &image->part, &image->wrapped);
    worker->tile.owned = owned;
}

static void fill_walls(const hwi_worker *worker, const hw_box *box)
{
    const hwi_level *level = worker->level;
    const hwi_stage *stage = level->stage;
    for (int i = 0; i < stage->read_count; i++) {
        const hwi_stage_read *read = &stage->reads[i];
        if (!read->walls) continue;
        hwi_walls_fill(read->walls, level->reads[i].cells, &worker->stencil->fields[read->field].field->layout, box,
                       read->radius, (hw_shape)stage->desc.shape, level->step);
    }
}

void hwi_worker_compute(hwi_worker *worker, const hw_box *box)
{
    const hwi_stage *stage = worker->level->stage;
    if (hwi_box_contains(&stage->inner, box)) {
        compute_box(worker, box, box);
        return;
    }
    fill_walls(worker, box);
    if (stage->wall_flows) hwi_wall_flows_take(worker, box);
    const hwi_partition *partition = &worker->stencil->grid->partition;
    const hw_box domain = hwi_partition_domain(partition);
    if (hwi_box_contains(&domain, box))
        compute_box(worker, box, box);
    else
        hwi_box_each_image(*box, partition->cells, compute_image, worker);
}
