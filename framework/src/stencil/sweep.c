/* One thread takes a patch through a round, a cache tile at a time. Tiles lean back by the lag along every axis, so
 * each finds its inputs in itself or in a tile before it. The slowest axis is walked innermost: then consecutive tiles
 * share most of their cells, and only a few new rows come from memory. */
#include "stencil/stencil.h"

#include "core/subnormals.h"
#include "stencil/prefetch.h"

#include <string.h>

typedef struct {
    hwi_worker worker;
    const hwi_span *patch;
    uint64_t float_mode, caller_mode;
} sweep;

/* The tiles along an axis: number i covers [start + i * width, start + (i + 1) * width), less the lag. */
typedef struct {
    hw_index start, width, count;
} tiling;

static inline void set_float_mode(sweep *work, uint64_t mode)
{
    if (mode != work->float_mode) hwi_float_mode_set(work->float_mode = mode);
}

static inline void enter_level(sweep *work, const hwi_level *level)
{
    work->worker.level = level;
    const bool flush = level->stage->desc.flags & HW_STAGE_FLUSH_SUBNORMALS;
    set_float_mode(work, hwi_float_mode_flushing(work->caller_mode, flush));
}

static inline hw_box shift_box(hw_box box, const hw_index lag[3], hw_index direction)
{
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] += direction * lag[axis];
        box.hi[axis] += direction * lag[axis];
    }
    return box;
}

/* A tile whose window lies in here meets no edge of the patch or of the grid, at any level. Most do. */
static hw_box find_interior(const hw_stencil *stencil, const hwi_span patch[3])
{
    hw_box interior = {{INT64_MIN, INT64_MIN, INT64_MIN}, {INT64_MAX, INT64_MAX, INT64_MAX}};
    for (hw_index number = 0; number < stencil->level_count; number++) {
        const hwi_level_shape *shape = &stencil->shapes[number];
        const hw_box inner = hwi_box_intersect(hwi_patch_box(patch, shape), stencil->levels[number].stage->inner);
        interior = hwi_box_intersect(interior, shift_box(inner, shape->lag, 1));
    }
    return interior;
}

/* Strips start on cache lines, and the first and the last take what is left of a tile's margins. */
static void compute_strips(hwi_worker *worker, hw_box box)
{
    const hw_index strip = worker->level->stage->strip, origin = worker->tile.owned->lo[0], end = box.hi[0];
    for (; box.lo[0] < end; box.lo[0] = box.hi[0]) {
        box.hi[0] = strip ? origin + hwi_round_up(hwi_max(box.lo[0] - origin + strip / 2, 1), strip) : end;
        if (end - box.hi[0] < strip / 2) box.hi[0] = end;
        hwi_worker_compute(worker, &box);
    }
}

static void compute_tile(sweep *work, const hw_box *window, bool interior)
{
    hwi_worker *worker = &work->worker;
    const hw_stencil *stencil = worker->stencil;
    hwi_prefetcher ahead;
    hwi_prefetcher_aim(&ahead, stencil, *window);
    for (hw_index number = 0; number < stencil->level_count; number++) {
        const hwi_level_shape *shape = &stencil->shapes[number];
        const hwi_stage *stage = stencil->levels[number].stage;
        hw_box box = shift_box(*window, shape->lag, -1);
        if (!interior) {
            box = hwi_box_intersect(box, hwi_patch_box(work->patch, shape));
            if (hw_box_cells(box) == 0) continue;
        }
        hwi_prefetch_some(&ahead);
        enter_level(work, &stencil->levels[number]);
        if (interior && stage->kernel_only && !stage->strip) {
            hwi_worker_aim(worker, &box, &box);
            stage->function(&worker->tile);
        } else {
            compute_strips(worker, box);
        }
    }
}

static tiling tile_axis(const hw_stencil *stencil, const hwi_span patch[3], int axis)
{
    if (axis >= stencil->grid->partition.dimensions) return (tiling){0, 1, 1};
    hw_index start = INT64_MAX, end = INT64_MIN, widest = 0;
    for (const hwi_level_shape *shape = stencil->shapes; shape < stencil->shapes + stencil->level_count; shape++) {
        const hw_box box = hwi_patch_box(patch, shape);
        start = hwi_min(start, box.lo[axis] + shape->lag[axis]);
        end = hwi_max(end, box.hi[axis] + shape->lag[axis]);
        widest = hwi_max(widest, hwi_box_width(&box, axis));
    }
    if (widest == 0) return (tiling){0, 1, 0};
    const hw_index width = widest <= stencil->round.tile[axis] ? end - start : stencil->round.tile[axis];
    return (tiling){start, width, (end - start + width - 1) / width};
}

/* Many MPIs move a large message only while they are called. */
static void poll_exchanges(sweep *work)
{
    hw_stencil *stencil = work->worker.stencil;
    bool arrived = true;
    set_float_mode(work, work->caller_mode);
    for (int i = 0; i < stencil->field_count; i++)
        if (stencil->fields[i].active) arrived &= hwi_exchange_poll(stencil->fields[i].active);
    stencil->exchanging = !arrived;
}

void hwi_stencil_sweep(hw_stencil *stencil, const hwi_span patch[3], int thread)
{
    /* Not zeroed: most of a tile's arrays go unused, and a patch may be small. */
    sweep work;
    work.patch = patch;
    work.worker.stencil = stencil;
    work.worker.thread = thread;
    hw_tile *tile = &work.worker.tile;
    memcpy(tile->stride, stencil->layout.stride, sizeof tile->stride);
    tile->owned = &stencil->grid->owned;
    tile->guard = NULL;
    work.float_mode = work.caller_mode = hwi_float_mode();
    tiling tiles[3];
    for (int axis = 0; axis < 3; axis++) tiles[axis] = tile_axis(stencil, patch, axis);
    const hw_box interior = find_interior(stencil, patch);
    hw_index at[3];
    for (at[0] = 0; at[0] < tiles[0].count; at[0]++)
        for (at[1] = 0; at[1] < tiles[1].count; at[1]++)
            for (at[2] = 0; at[2] < tiles[2].count; at[2]++) {
                hw_box window;
                for (int axis = 0; axis < 3; axis++) {
                    window.lo[axis] = tiles[axis].start + at[axis] * tiles[axis].width;
                    window.hi[axis] = window.lo[axis] + tiles[axis].width;
                }
                compute_tile(&work, &window, hwi_box_contains(&interior, &window));
                if (thread == 0 && stencil->exchanging) poll_exchanges(&work);
            }
    set_float_mode(&work, work.caller_mode);
}
