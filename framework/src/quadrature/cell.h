/* The mean over one cell, by adaptive subdivision. */
#ifndef HWI_QUADRATURE_CELL_H
#define HWI_QUADRATURE_CELL_H

#include "quadrature/workspace.h"

typedef struct {
    hwi_workspace *work;
    int series;          /* the axis along which the mean is harmonic, or -1 */
    bool positive;       /* values must be */
    double least_size;   /* errors count against the mean absolute value, or this if it is more */
    int64_t most_effort; /* of the workspace, at which to give up */
    hw_means_report *report;
} hwi_cell_task;

static inline bool hwi_value_is_allowed(double value, bool positive)
{
    return isfinite(value) && (!positive || value >= 0x1p-1022);
}

/* Undefined if the report has an obstacle afterwards. */
double hwi_cell_mean(const hwi_cell_task *task, const hwi_graph *graph, const hwi_region *cell);

#endif
