/* Gauss quadrature over a cell in which a level set is the graph of a height function.
 *
 * Each line along the height axis crosses the surface at most once. The integral over those lines is smooth but for
 * kinks where the surface leaves through the top or the bottom, so the base is split there, one axis after another. */
#ifndef HWI_OUTLINE_HEIGHTS_H
#define HWI_OUTLINE_HEIGHTS_H

#include "outline/outline.h"

typedef struct {
    hw_outline *outline;
    const hwi_formula *function;
    double level;
    const double *labels;
    hw_part *sides;
    unsigned axes; /* those along which both the box and the function vary */
} hwi_level_set;

typedef struct {
    int count, axes[3];  /* the height axis, then those of the base from the innermost */
    bool crosses[2];     /* the surface may meet the bottom, or the top */
    bool is_monotone[3]; /* by axis: the function, on the faces that the surface meets */
    int points;          /* of the Gauss rule */
} hwi_height_plan;

/* The side of the level, 0 or 1, on which the whole box lies, or else -1. */
int hwi_level_set_side(const hwi_level_set *set, const hwi_cuboid *box, hwi_slopes *slopes);

void hwi_heights_integrate(const hwi_level_set *set, const hwi_height_plan *plan, const hwi_cuboid *box);

#endif
