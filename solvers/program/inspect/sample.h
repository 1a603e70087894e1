/* Shrinking a line or a plane of a dataset to what a picture can show, in one pass and bounded memory. */
#ifndef SOLVERS_PROGRAM_INSPECT_SAMPLE_H
#define SOLVERS_PROGRAM_INSPECT_SAMPLE_H

#include "program/inspect/inspect.h"

enum { SAMPLE_BINS = 1400 }; /* more than a curve has pixels across */

/* The first, least, greatest and last point of each bin, in their order, so that no spike is lost. The bins are of
 * equal width in x, however unevenly the points are spaced. */
typedef struct {
    double x[4 * SAMPLE_BINS], y[4 * SAMPLE_BINS];
    hw_index count;
} sampled_line;

/* `box` extends from 0 along the axis at `along` only. Without a `scale`, x is the index. */
hw_status sample_line(const hw_array *dataset, const hw_slab *box, int along, const hw_array *scale,
                      sampled_line *line);

/* `box` spans the axes at `up` and `across` only, the first being the slower, and has at least `rows` x `columns`
 * cells. Each of the `values` is the mean of a block of cells, or its extreme where a peak or a dip lies in it. */
hw_status sample_plane(const hw_array *dataset, const hw_slab *box, int up, int across, int columns, int rows,
                       double *values);

#endif
