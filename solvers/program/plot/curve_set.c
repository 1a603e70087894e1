#include "program/plot/curve_set.h"

#include <stdio.h>

void curve_set_add(curve_set *set, const char *label, const char *detail, chart_stroke stroke, int colour)
{
    const int at = set->count++;
    snprintf(set->labels[at], CURVE_LABEL_BYTES, "%s%s%s", label ? label : "", detail ? ", " : "",
             detail ? detail : "");
    set->curves[at] = (chart_curve){label ? set->labels[at] : NULL, set->x[at], set->y[at], 0, stroke, colour, 0};
}

void curve_set_add_point(curve_set *set, double x, double y)
{
    chart_curve *curve = &set->curves[set->count - 1];
    if (curve->count == CURVE_SET_POINTS) return;
    set->x[set->count - 1][curve->count] = x;
    set->y[set->count - 1][curve->count++] = y;
}

void curve_set_add_level(curve_set *set, const char *label, const char *detail, int colour, double level)
{
    curve_set_add(set, label, detail, CHART_LINE, colour);
    if (set->curves[0].count == 0) return;
    curve_set_add_point(set, set->x[0][0], level);
    curve_set_add_point(set, set->x[0][set->curves[0].count - 1], level);
}
