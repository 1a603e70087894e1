/* The mean over a box whose surfaces are nearly flat: Gauss's rule along one axis after another, in pieces that end
 * where a surface crosses the line or leaves the box, and at the rows of the survey's swept tables. */
#ifndef HWI_QUADRATURE_SWEEP_H
#define HWI_QUADRATURE_SWEEP_H

#include "quadrature/gauss.h"
#include "quadrature/survey.h"

typedef struct {
    hwi_workspace *work;
    const hwi_survey *survey;
    const hwi_region *box;
    int points[HWI_AXES]; /* that the smooth pieces need; 0 for an axis that is not swept */
    unsigned root_axes;   /* those that take hwi_root_rules */
    int series;           /* the axis along which the mean is harmonic, or -1 */
    double (*value)(void *context, const double point[HWI_AXES]);
    void *context;
} hwi_sweep;

static inline const hwi_gauss_rule *hwi_sweep_rule(const hwi_sweep *sweep, int axis)
{
    return &(sweep->root_axes >> axis & 1 ? hwi_root_rules : hwi_gauss_rules)[sweep->points[axis]];
}

/* `size` becomes the mean of the absolute value. */
double hwi_sweep_mean(const hwi_sweep *given, double *size);

#endif
