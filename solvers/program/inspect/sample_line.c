#include "program/inspect/sample.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    hw_index cell;
    double x, y;
} point;

typedef struct {
    int number; /* -1 before the first point */
    point first, least, greatest, last;
} bin;

static void close_bin(sampled_line *line, const bin *full)
{
    if (full->number < 0) return;
    const bool rising = full->least.cell <= full->greatest.cell;
    const point ordered[4] = {full->first, rising ? full->least : full->greatest, rising ? full->greatest : full->least,
                              full->last};
    for (int which = 0; which < 4; which++) {
        if (which > 0 && ordered[which].cell == ordered[which - 1].cell) continue;
        line->x[line->count] = ordered[which].x;
        line->y[line->count++] = ordered[which].y;
    }
}

/* `share` is the point's place along the line, from 0 to 1. Bins only ever advance, which bounds the line's length
 * even if the scale is out of order. */
static void add_point(sampled_line *line, bin *open, point here, double share)
{
    const int number = (int)fmin(fmax(share * SAMPLE_BINS, 0), SAMPLE_BINS - 1);
    if (number > open->number) {
        close_bin(line, open);
        *open = (bin){number, here, here, here, here};
    }
    open->last = here;
    if (!isfinite(here.y)) return;
    if (here.y < open->least.y || !isfinite(open->least.y)) open->least = here;
    if (here.y > open->greatest.y || !isfinite(open->greatest.y)) open->greatest = here;
}

hw_status sample_line(const hw_array *dataset, const hw_slab *box, int along, const hw_array *scale, bool by_log,
                      sampled_line *line)
{
    const hw_index first = box->start[along], cells = box->count[along];
    const chart_axis ends = {.low = scale ? hw_array_value(scale, first) : 0,
                             .high = scale ? hw_array_value(scale, first + cells - 1) : 0,
                             .log = by_log};
    const bool by_position =
        cells > SAMPLE_BINS && isnormal(ends.high - ends.low); /* otherwise each point has a bin of its own */
    double *values = allocate(2 * HW_ARRAY_BLOCK, sizeof *values), *positions = values + HW_ARRAY_BLOCK;
    hw_status status = HW_OK;
    bin open = {.number = -1};
    line->count = 0;
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(dataset, box, &block);) {
        status = hw_array_read(dataset, &block, HW_F64, values);
        const hw_slab run = {{block.start[along]}, {block.count[along]}};
        if (status == HW_OK && scale) status = hw_array_read(scale, &run, HW_F64, positions);
        for (hw_index offset = 0, cell = run.start[0]; offset < run.count[0]; offset++, cell++) {
            const point here = {cell, scale ? positions[offset] : (double)cell, values[offset]};
            add_point(line, &open, here,
                      by_position ? chart_axis_place(&ends, here.x) : ((double)(cell - first) + 0.5) / (double)cells);
        }
    }
    close_bin(line, &open);
    free(values);
    return status;
}

void sample_line_convert(sampled_line *line, double unit)
{
    for (hw_index point = 0; point < line->count; point++) line->x[point] /= unit;
}
