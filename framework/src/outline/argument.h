/* A switch's argument as an affine function of at most two other terms, its *cores*. Switches whose cores are the same,
 * and in the same ratio, have parallel surfaces: those of r < 1 and of abs(2 * r - 3) < 0.1 are all levels of r. */
#ifndef HWI_OUTLINE_ARGUMENT_H
#define HWI_OUTLINE_ARGUMENT_H

#include "outline/formula.h"

/* scale * (cores[0] + ratio * cores[1]) + shift. */
typedef struct {
    const hwi_term *cores[2]; /* in the order of their origins; the second is NULL if there is one */
    double ratio, scale, shift;
    double size; /* of the numbers that were added up in `shift` */
} hwi_argument;

/* For an open switch of the formula. */
hwi_argument hwi_argument_of(const hwi_formula *formula, const hwi_term *term);

#endif
