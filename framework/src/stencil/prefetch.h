/* Asking for the next tile's memory while the present one is computed, a few lines with each level.
 *
 * This is for 1D and 2D tiles whose rows are too short for the hardware to see coming. */
#ifndef HWI_PREFETCH_H
#define HWI_PREFETCH_H

#include "core/memory.h"
#include "stencil/stencil.h"

enum { HWI_MOST_PREFETCHED = 16 };

/* All lengths are in cells. `done` is how much of the row at `offset` has been asked for. */
typedef struct {
    const char *arrays[HWI_MOST_PREFETCHED];
    hw_index cell_bytes[HWI_MOST_PREFETCHED];
    hw_index offset, row_length, pitch, rows, done, step, each_level;
    int count;
} hwi_prefetcher;

/* Returns the bytes of the largest cell. */
static inline hw_index hwi_prefetcher_list_arrays(hwi_prefetcher *ahead, const hw_stencil *stencil)
{
    hw_index largest = 1;
    for (int i = 0; i < stencil->field_count && ahead->count + 2 <= HWI_MOST_PREFETCHED; i++) {
        const hw_field *field = stencil->fields[i].field;
        largest = hwi_max(largest, field->layout.cell_bytes);
        for (int spare = 0; spare <= stencil->fields[i].swaps; spare++) {
            ahead->arrays[ahead->count] = spare ? field->spare.cells : field->now.cells;
            ahead->cell_bytes[ahead->count++] = field->layout.cell_bytes;
        }
    }
    return largest;
}

/* At the tile after `window` along the slowest axis, with the cells that it leans back over. */
static inline void hwi_prefetcher_aim(hwi_prefetcher *ahead, const hw_stencil *stencil, hw_box window)
{
    ahead->each_level = ahead->rows = ahead->done = ahead->offset = ahead->row_length = ahead->pitch = ahead->step = 0;
    ahead->count = 0;
    if (!stencil->round.prefetch) return;
    const int walked = stencil->grid->partition.dimensions - 1;
    for (int axis = 0; axis < walked; axis++) window.lo[axis] -= stencil->shapes[stencil->level_count - 1].lag[axis];
    const hw_index advance = hwi_box_width(&window, walked);
    window.lo[walked] += advance;
    window.hi[walked] += advance;
    window = hwi_box_intersect(window, stencil->layout.extent);
    if (hw_box_cells(window) == 0) return;
    ahead->offset = hwi_cell_offset(stencil, window.lo);
    ahead->row_length = hwi_box_width(&window, 0);
    ahead->pitch = stencil->layout.stride[1];
    ahead->rows = hwi_box_width(&window, 1);
    ahead->step = HWI_LINE / hwi_prefetcher_list_arrays(ahead, stencil);
    ahead->each_level = ahead->rows * (ahead->row_length / ahead->step + 1) / stencil->level_count + 1;
}

static inline void hwi_prefetch_some(hwi_prefetcher *ahead)
{
    for (hw_index line = 0; line < ahead->each_level && ahead->rows > 0; line++) {
        for (int i = 0; i < ahead->count; i++)
            __builtin_prefetch(ahead->arrays[i] + (ahead->offset + ahead->done) * ahead->cell_bytes[i], 0, 2);
        if ((ahead->done += ahead->step) < ahead->row_length) continue;
        ahead->done = 0;
        ahead->offset += ahead->pitch;
        ahead->rows--;
    }
}

#endif
