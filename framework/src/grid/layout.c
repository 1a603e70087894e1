#include "grid/layout.h"

#include "core/memory.h"

#include <string.h>

static hwi_layout arrange(hw_box extent, hw_index cell_bytes, hw_index lead, hw_index row, hw_index plane)
{
    return (hwi_layout){.extent = extent,
                        .stride = {1, row, plane},
                        .origin = lead - extent.lo[0] - extent.lo[1] * row - extent.lo[2] * plane,
                        .cell_bytes = cell_bytes,
                        .bytes = (lead + plane * hwi_box_width(&extent, 2)) * cell_bytes};
}

hwi_layout hwi_layout_dense(hw_box extent, hw_index cell_bytes)
{
    const hw_index row = hwi_box_width(&extent, 0);
    return arrange(extent, cell_bytes, 0, row, row * hwi_box_width(&extent, 1));
}

/* How evenly `count` rows, `pitch` bytes apart, start within a cache way of `way` bytes: 1 at best, 0 if two collide.
 */
static double spread(hw_index pitch, hw_index way, hw_index count)
{
    hw_index closest = way / count;
    for (hw_index row = 1; row < count; row++) {
        const hw_index distance = row * pitch % way;
        if (row * pitch >= way / 2) closest = hwi_min(closest, hwi_min(distance, way - distance));
    }
    return (double)(closest * count) / (double)way;
}

/* The ways of common level 1 and 2 caches are 4 and 64 KiB. Larger cells fill more of them, so they count for more. */
static double score_pitch(hw_index cells, hw_index cell_sizes)
{
    double score = 0;
    for (hw_index size = 1; size <= cell_sizes; size *= 2)
        if (cell_sizes & size)
            score += (double)size * spread(cells * size, 4 << 10, 8) * (0.25 + spread(cells * size, 64 << 10, 32));
    return score;
}

/* The fewest cells that fill whole cache lines at every size. */
static hw_index line_cells(hw_index cell_sizes)
{
    return HWI_LINE / (cell_sizes & -cell_sizes);
}

/* A tile is a few short runs of many rows. With a pitch near a power of two they would all share their cache sets.
 * Padding a long pitch costs at most about 3% of memory. */
static hw_index pad(hw_index cells, hw_index cell_sizes)
{
    enum { LEAST_PADDED_BYTES = 1024, MOST_LINES = 64 };
    const hw_index line = line_cells(cell_sizes), largest = INT64_C(1) << (63 - __builtin_clzll((uint64_t)cell_sizes));
    if (cells * largest < LEAST_PADDED_BYTES) return cells;
    const hw_index lines = hwi_clamp(cells / 32 / line, largest == cell_sizes ? 2 : 1, MOST_LINES);
    hw_index best = cells;
    double best_score = -1;
    for (hw_index pitch = cells; pitch <= cells + lines * line; pitch += line) {
        const double score = score_pitch(pitch, cell_sizes);
        if (score <= best_score) continue;
        best_score = score;
        best = pitch;
    }
    return best;
}

/* A 3D tile takes short rows whole. They fill the cache sets evenly as they are, and the hardware prefetches a plane of
 * them best with no gaps. Only the cells above one another must not share a set. */
static hw_index choose_row_pitch(hw_box owned, hw_index width, hw_index cell_sizes)
{
    const hw_index line = line_cells(cell_sizes), cells = hwi_round_up(width, line);
    if (hwi_box_width(&owned, 2) == 1 || hwi_box_width(&owned, 0) > HWI_LONGEST_3D_ROW) return pad(cells, cell_sizes);
    return cells / line % 8 == 0 && cells / line >= 16 ? cells + line : cells;
}

hwi_layout hwi_layout_padded(hw_box owned, const hw_index ghosts[3], hw_index cell_bytes, hw_index cell_sizes)
{
    if (hw_box_cells(owned) == 0) return hwi_layout_dense(owned, cell_bytes);
    const hw_box extent = hwi_box_widen(owned, ghosts);
    const hw_index line = line_cells(cell_sizes);
    const hw_index row = choose_row_pitch(owned, hwi_box_width(&extent, 0), cell_sizes);
    const hw_index plane = pad(row * hwi_box_width(&extent, 1), cell_sizes);
    return arrange(extent, cell_bytes, hwi_round_up(ghosts[0], line) - ghosts[0], row, plane);
}

HW_INLINE void copy_rows(char *to, hw_index to_pitch, const char *from, hw_index from_pitch, hw_index rows,
                         size_t bytes)
{
    for (hw_index y = 0; y < rows; y++) memcpy(to + y * to_pitch, from + y * from_pitch, bytes);
}

void hwi_copy_box(hw_box box, char *to, const hwi_layout *to_layout, const char *from, const hwi_layout *from_layout)
{
    if (hw_box_cells(box) == 0) return;
    const size_t bytes = (size_t)(hwi_box_width(&box, 0) * to_layout->cell_bytes);
    const hw_index rows = hwi_box_width(&box, 1), to_pitch = to_layout->stride[1] * to_layout->cell_bytes;
    const hw_index from_pitch = from_layout->stride[1] * from_layout->cell_bytes;
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++) {
        const hw_index corner[3] = {box.lo[0], box.lo[1], z};
        char *target = to + hwi_layout_offset(to_layout, corner);
        const char *source = from + hwi_layout_offset(from_layout, corner);
        switch (bytes) { /* in a column of ghosts, a constant size makes each row one move */
        case 1: copy_rows(target, to_pitch, source, from_pitch, rows, 1); break;
        case 4: copy_rows(target, to_pitch, source, from_pitch, rows, 4); break;
        case 8: copy_rows(target, to_pitch, source, from_pitch, rows, 8); break;
        default: copy_rows(target, to_pitch, source, from_pitch, rows, bytes);
        }
    }
}
