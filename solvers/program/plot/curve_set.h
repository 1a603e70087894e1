/* A few short curves for chart_curves, gathered point by point. */
#ifndef SOLVERS_PROGRAM_PLOT_CURVE_SET_H
#define SOLVERS_PROGRAM_PLOT_CURVE_SET_H

#include "program/plot/chart.h"

enum { CURVE_SET_CURVES = 12, CURVE_SET_POINTS = 64, CURVE_LABEL_BYTES = 64 };

/* Start from zeros. It may not be moved. */
typedef struct {
    chart_curve curves[CURVE_SET_CURVES];
    double x[CURVE_SET_CURVES][CURVE_SET_POINTS], y[CURVE_SET_CURVES][CURVE_SET_POINTS];
    char labels[CURVE_SET_CURVES][CURVE_LABEL_BYTES];
    int count;
} curve_set;

/* Start a curve. A `detail` follows its label after a comma, unless it is NULL. Without a label it is not in the
 * legend. */
void curve_set_add(curve_set *set, const char *label, const char *detail, chart_stroke stroke, int colour);

/* Add to the latest curve, unless it is full. */
void curve_set_add_point(curve_set *set, double x, double y);

/* A level line across the first curve. */
void curve_set_add_level(curve_set *set, const char *label, const char *detail, int colour, double level);

#endif
