#include "program/inspect/sample.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

/* A block of cells. One cell that is not finite spoils the mean, but not the extremes. */
typedef struct {
    double mean, least, greatest;
} bin;

/* The first of the `cells` that falls into bin `number`. */
static hw_index bin_start(hw_index number, hw_index bins, hw_index cells)
{
    return (number * cells + bins - 1) / bins;
}

/* Add a run of one row's cells, from `first`, to a row of bins. */
static void add_run(bin *row, hw_index bins, hw_index cells, const double *values, hw_index first, hw_index count,
                    double row_weight)
{
    for (hw_index cell = first, number = first * bins / cells; cell < first + count; number++) {
        const hw_index end = bin_start(number + 1, bins, cells);
        const double weight = row_weight / (double)(end - bin_start(number, bins, cells));
        bin *block = &row[number];
        for (; cell < end && cell < first + count; cell++) {
            const double value = values[cell - first];
            block->mean += weight * value;
            if (value < block->least && isfinite(value)) block->least = value;
            if (value > block->greatest && isfinite(value)) block->greatest = value;
        }
    }
}

/* The greatest value, or with `sign` -1 the negative of the least. */
static double signed_extreme(const bin *block, int sign)
{
    return sign > 0 ? block->greatest : -block->least;
}

/* How far a bin's extreme rises above the means of its two neighbours along one axis. It is 0 on a slope, and in a
 * pattern that fills all three alike. A neighbour beyond the edge is NULL. */
static double prominence(const bin *block, const bin *const neighbours[2], int sign)
{
    double surroundings = -INFINITY;
    bool higher = false;
    for (int side = 0; side < 2; side++) {
        if (!neighbours[side]) continue;
        if (signed_extreme(neighbours[side], sign) > signed_extreme(block, sign)) return 0;
        higher |= signed_extreme(neighbours[side], sign) < signed_extreme(block, sign);
        surroundings = fmax(surroundings, sign * neighbours[side]->mean);
    }
    return higher ? signed_extreme(block, sign) - surroundings : 0;
}

static double shown_value(const bin *bins, int columns, int rows, int column, int row)
{
    const bin *block = &bins[(size_t)row * columns + column];
    const bin *const neighbours[2][2] = {{column > 0 ? block - 1 : NULL, column + 1 < columns ? block + 1 : NULL},
                                         {row > 0 ? block - columns : NULL, row + 1 < rows ? block + columns : NULL}};
    double value = block->mean, most = 0;
    for (int sign = 1; sign >= -1; sign -= 2)
        for (int axis = 0; axis < 2; axis++) {
            const double height = prominence(block, neighbours[axis], sign);
            if (height <= most) continue;
            most = height;
            value = sign * signed_extreme(block, sign);
        }
    return value;
}

hw_status sample_plane(const hw_array *dataset, const hw_slab *box, int up, int across, int columns, int rows,
                       double *values)
{
    const size_t count = (size_t)rows * columns;
    bin *bins = allocate(count, sizeof *bins);
    for (size_t which = 0; which < count; which++) bins[which] = (bin){0, INFINITY, -INFINITY};
    double *cells = allocate(HW_ARRAY_BLOCK, sizeof *cells);
    hw_status status = HW_OK;
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(dataset, box, &block);) {
        status = hw_array_read(dataset, &block, HW_F64, cells);
        for (hw_index line = 0; line < block.count[up]; line++) {
            const hw_index row = (block.start[up] + line) * rows / box->count[up];
            const hw_index height = bin_start(row + 1, rows, box->count[up]) - bin_start(row, rows, box->count[up]);
            add_run(bins + row * columns, columns, box->count[across], cells + line * block.count[across],
                    block.start[across], block.count[across], 1 / (double)height);
        }
    }
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) *values++ = shown_value(bins, columns, rows, column, row);
    free(cells);
    free(bins);
    return status;
}
