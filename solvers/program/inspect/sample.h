/* Shrinking a line or a plane of a dataset to what a picture can show, in one pass and bounded memory. */
#ifndef SOLVERS_PROGRAM_INSPECT_SAMPLE_H
#define SOLVERS_PROGRAM_INSPECT_SAMPLE_H

#include "program/inspect/stored_grid.h"
#include "program/plot/chart.h"

enum { SAMPLE_BINS = 1400 }; /* more than a curve has pixels across */

/* The first, least, greatest and last point of each bin, in their order, so that no spike is lost. The bins are of
 * equal width in x, however unevenly the points are spaced. */
typedef struct {
    double x[4 * SAMPLE_BINS], y[4 * SAMPLE_BINS];
    hw_index count;
} sampled_line;

/* `box` extends along the axis at `along` only. Without a `scale`, x is the index. With `by_log`, x is positive and the
 * bins are equal in its logarithm. */
hw_status sample_line(const hw_array *dataset, const hw_slab *box, int along, const hw_array *scale, bool by_log,
                      sampled_line *line);

/* Express x in a unit of that size. */
void sample_line_convert(sampled_line *line, double unit);

/* The stretch of an axis that a picture shows. */
typedef struct {
    int position; /* In the dataset's shape. */
    const stored_axis *axis;
    double low, high;
} sample_window;

/* `box` has the cells of the two windows, of which `up` is the slower. A pixel gets the mean of its cells, or their
 * extreme where a peak or a dip lies in it. The raster's arrays are for free(), after a failure too. */
hw_status sample_plane(const hw_array *dataset, const hw_slab *box, const sample_window *across,
                       const sample_window *up, int width, int height, chart_raster *raster);

/* Turn a raster upside down. */
void sample_flip_rows(chart_raster *raster);

#endif
