/* One thread takes a patch through a round, a cache tile at a time. Tiles lean back by the lag along every axis, so
 * each finds its inputs in itself or in a tile before it. The slowest axis is walked innermost: then consecutive tiles
 * share most of their cells, and only a few new rows come from memory. */
#include "stencil/stencil.h"

#include "core/subnormals.h"
#include "stencil/prefetch.h"

typedef struct {
    hw_stencil *stencil;
    const hwi_span *patch;
    const hwi_level *level;
    hw_tile tile;
    uint64_t float_mode, caller_mode;
} sweep;

/* The tiles along an axis: number i covers [start + i * width, start + (i + 1) * width), less the lag. */
typedef struct {
    hw_index start, width, count;
} tiling;

static inline void call_kernel(sweep *work, const hw_box *box, const hw_box *wrapped)
{
    const hwi_level *level = work->level;
    const hwi_stage *stage = level->stage;
    const hw_index offset = hwi_layout_offset(level->layout, box->lo);
    hw_tile *tile = &work->tile;
    tile->box = *wrapped;
    for (int i = 0; i < stage->kernel.inputs; i++) tile->in[i] = level->in[i] + offset;
    for (int i = 0; i < stage->kernel.outputs; i++) {
        tile->out[i] = level->out[i] + offset;
        tile->old[i] = level->old[i];
    }
    tile->stride[1] = level->layout->stride[1];
    tile->stride[2] = level->layout->stride[2];
    tile->step = level->step;
    tile->params = stage->desc.params;
    if (stage->checking == HWI_CHECK_POINTS)
        hwi_stencil_compute_checked(work->stencil, level, *tile);
    else
        stage->function(tile);
}

static void compute_image(void *context, const hwi_image *image)
{
    static const hw_box nothing = {{0}, {0}};
    sweep *work = context;
    const hw_box *owned = work->tile.owned;
    if (!hwi_box_contains(&image->wrapped, &image->part)) work->tile.owned = &nothing;
    call_kernel(work, &image->part, &image->wrapped);
    work->tile.owned = owned;
}

static void compute_at_edge(sweep *work, const hw_box *box)
{
    const hwi_level *level = work->level;
    const hw_stage *desc = &level->stage->desc;
    for (int i = 0; i < level->stage->kernel.inputs; i++)
        if (level->stage->walled[i])
            hwi_walls_apply(&desc->inputs[i]->walls, level->in[i], level->layout, box, desc->radius,
                            (hw_shape)desc->shape, level->step);
    const hwi_partition *partition = &work->stencil->grid->partition;
    const hw_box domain = hwi_partition_domain(partition);
    if (hwi_box_contains(&domain, box))
        call_kernel(work, box, box);
    else
        hwi_box_each_image(*box, partition->cells, compute_image, work);
}

static inline void set_float_mode(sweep *work, uint64_t mode)
{
    if (mode != work->float_mode) hwi_float_mode_set(work->float_mode = mode);
}

static inline void enter_level(sweep *work, hw_index number)
{
    work->level = &work->stencil->levels[number];
    const bool flush = work->level->stage->desc.flags & HW_STAGE_FLUSH_SUBNORMALS;
    set_float_mode(work, hwi_float_mode_flushing(work->caller_mode, flush));
}

static inline hw_box lean(hw_box box, int dimensions, hw_index lag)
{
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] -= axis < dimensions ? lag : 0;
        box.hi[axis] -= axis < dimensions ? lag : 0;
    }
    return box;
}

/* A tile whose window lies in here meets no edge of the patch or of the grid, at any level. Most do. */
static hw_box find_open_ground(const hw_stencil *stencil, const hwi_span patch[3])
{
    hw_box open = {{INT64_MIN, INT64_MIN, INT64_MIN}, {INT64_MAX, INT64_MAX, INT64_MAX}};
    for (hw_index number = 0; number < stencil->level_count; number++) {
        const hwi_level_shape *shape = &stencil->shapes[number];
        const hw_box plain = hwi_box_intersect(hwi_patch_box(patch, shape), stencil->levels[number].stage->inner);
        open = hwi_box_intersect(open, lean(plain, stencil->grid->partition.dimensions, -shape->lag));
    }
    return open;
}

static void compute_tile(sweep *work, const hw_box *window, bool open)
{
    const hw_stencil *stencil = work->stencil;
    const int dimensions = stencil->grid->partition.dimensions;
    hwi_prefetcher ahead = hwi_prefetcher_aim(stencil, *window);
    for (hw_index number = 0; number < stencil->level_count; number++) {
        const hwi_level_shape *shape = &stencil->shapes[number];
        hw_box box = lean(*window, dimensions, shape->lag);
        if (!open) {
            box = hwi_box_intersect(box, hwi_patch_box(work->patch, shape));
            if (hw_box_cells(box) == 0) continue;
        }
        hwi_prefetch_some(&ahead);
        enter_level(work, number);
        if (open || hwi_box_contains(&work->level->stage->inner, &box))
            call_kernel(work, &box, &box);
        else
            compute_at_edge(work, &box);
    }
}

static tiling tile_axis(const hw_stencil *stencil, const hwi_span patch[3], int axis)
{
    if (axis >= stencil->grid->partition.dimensions) return (tiling){0, 1, 1};
    hw_index start = INT64_MAX, end = INT64_MIN, widest = 0;
    for (const hwi_level_shape *shape = stencil->shapes; shape < stencil->shapes + stencil->level_count; shape++) {
        const hw_box box = hwi_patch_box(patch, shape);
        start = hwi_min(start, box.lo[axis] + shape->lag);
        end = hwi_max(end, box.hi[axis] + shape->lag);
        widest = hwi_max(widest, hwi_box_width(&box, axis));
    }
    if (widest == 0) return (tiling){0, 1, 0};
    const hw_index width = widest <= stencil->tuning.tile[axis] ? end - start : stencil->tuning.tile[axis];
    return (tiling){start, width, (end - start + width - 1) / width};
}

/* Many MPIs move a large message only while they are called. */
static void poll_exchanges(sweep *work)
{
    hw_stencil *stencil = work->stencil;
    bool arrived = true;
    set_float_mode(work, work->caller_mode);
    for (int i = 0; i < stencil->member_count; i++)
        if (stencil->members[i].active) arrived &= hwi_exchange_poll(stencil->members[i].active);
    stencil->exchanging = !arrived;
}

void hwi_stencil_sweep(hw_stencil *stencil, const hwi_span patch[3], bool polls)
{
    sweep work = {.stencil = stencil, .patch = patch, .tile = {.stride = {1}, .owned = &stencil->grid->owned}};
    work.float_mode = work.caller_mode = hwi_float_mode();
    tiling tiles[3];
    for (int axis = 0; axis < 3; axis++) tiles[axis] = tile_axis(stencil, patch, axis);
    const hw_box open = find_open_ground(stencil, patch);
    hw_index at[3];
    for (at[0] = 0; at[0] < tiles[0].count; at[0]++)
        for (at[1] = 0; at[1] < tiles[1].count; at[1]++)
            for (at[2] = 0; at[2] < tiles[2].count; at[2]++) {
                hw_box window;
                for (int axis = 0; axis < 3; axis++) {
                    window.lo[axis] = tiles[axis].start + at[axis] * tiles[axis].width;
                    window.hi[axis] = window.lo[axis] + tiles[axis].width;
                }
                compute_tile(&work, &window, hwi_box_contains(&open, &window));
                if (polls && stencil->exchanging) poll_exchanges(&work);
            }
    set_float_mode(&work, work.caller_mode);
}
