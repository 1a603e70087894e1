/* The lines along which a raster has given values, by marching squares between the centres of its strips. */
#ifndef PLOT_ISOLINES_H
#define PLOT_ISOLINES_H

#include "program/plot/canvas.h"

/* On the page. */
typedef struct {
    double x, y;
    double along; /* The line's length up to here. */
} isoline_point;

typedef struct {
    int level, count;
    isoline_point *points;
} isoline;

typedef struct {
    isoline *lines;
    size_t count;
} isoline_set;

/* The raster fills the panel, and `levels` rise. No line enters a cell that is not finite. Returns false, with no
 * lines, if they are `optional` and would be too dense or would mostly follow sharp steps. */
bool isolines_trace(const panel *frame, const chart_raster *raster, const chart_axis *scale, const tick_list *levels,
                    bool optional, isoline_set *set);
void isolines_release(isoline_set *set);

/* The point at that length along a line. */
isoline_point isoline_at(const isoline *line, double along);

#endif
