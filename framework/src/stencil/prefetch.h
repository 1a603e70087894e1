/* Asking for the next tile's memory while the present one is computed, a few lines with each level.
 *
 * A 1D or 2D tile's rows are too short for the hardware to see coming, so every line is asked for. A 3D tile has so
 * many that this would stall: there a few lines a page set the hardware going. */
#ifndef HWI_PREFETCH_H
#define HWI_PREFETCH_H

#include "core/memory.h"
#include "stencil/stencil.h"

/* All lengths are in bytes. `done` is how much of the row at `offset` has been asked for. */
typedef struct {
    const char *arrays[16];
    hw_index offset, row_length, pitch, rows, done, step, each_level;
    int count;
} hwi_prefetcher;

/* At the tile after `window` along the slowest axis, with the cells that it leans back over. */
static inline hwi_prefetcher hwi_prefetcher_aim(const hw_stencil *stencil, hw_box window)
{
    enum { SPARSE_STEP = 2048 };
    hwi_prefetcher ahead = {0};
    if (!stencil->tuning.prefetch) return ahead;
    const hwi_layout *layout = stencil->levels[0].layout;
    const int walked = stencil->grid->partition.dimensions - 1;
    for (int axis = 0; axis < walked; axis++) window.lo[axis] -= stencil->shapes[stencil->level_count - 1].lag;
    const hw_index advance = hwi_box_width(&window, walked);
    window.lo[walked] += advance;
    window.hi[walked] += advance;
    window = hwi_box_intersect(window, layout->extent);
    if (hw_box_cells(window) == 0) return ahead;
    for (int i = 0; i < stencil->member_count && ahead.count + 2 <= 16; i++) {
        const hw_field *field = stencil->members[i].field;
        if (field->layout.cell_bytes != layout->cell_bytes) continue;
        ahead.arrays[ahead.count++] = field->now.cells;
        if (stencil->members[i].swaps) ahead.arrays[ahead.count++] = field->spare.cells;
    }
    ahead.offset = hwi_layout_offset(layout, window.lo);
    ahead.row_length = hwi_box_width(&window, 0) * layout->cell_bytes;
    ahead.pitch = layout->stride[1] * layout->cell_bytes;
    ahead.rows = hwi_box_width(&window, 1);
    ahead.step = walked == 2 ? SPARSE_STEP : HWI_LINE;
    ahead.each_level = ahead.rows * (ahead.row_length / ahead.step + 1) / stencil->level_count + 1;
    return ahead;
}

static inline void hwi_prefetch_some(hwi_prefetcher *ahead)
{
    for (hw_index line = 0; line < ahead->each_level && ahead->rows > 0; line++) {
        for (int i = 0; i < ahead->count; i++) __builtin_prefetch(ahead->arrays[i] + ahead->offset + ahead->done, 0, 2);
        if ((ahead->done += ahead->step) < ahead->row_length) continue;
        ahead->done = 0;
        ahead->offset += ahead->pitch;
        ahead->rows--;
    }
}

#endif
