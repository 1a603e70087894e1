/* Gauss-Legendre rules, and how many points an expression needs. */
#ifndef HWI_QUADRATURE_GAUSS_H
#define HWI_QUADRATURE_GAUSS_H

#include "expression/bounds.h"

enum { HWI_MOST_POINTS = 6 };

/* On -1/2 to 1/2. */
typedef struct {
    double offsets[HWI_MOST_POINTS], weights[HWI_MOST_POINTS];
} hwi_gauss_rule;

/* By their number of points. */
extern const hwi_gauss_rule hwi_gauss_rules[HWI_MOST_POINTS + 1];

/* The fewest points whose error is negligible beside `size`, or 0 if there are not so many. */
int hwi_gauss_points(const hwi_derivatives *along, double size);

/* What the most points can be wrong by. */
double hwi_gauss_error(const hwi_derivatives *along);

/* Those of 1 / f and of f alike, over their values, for an f of at least `least`. */
hwi_derivatives hwi_derivatives_of_reciprocal(const hwi_derivatives *along, double least);

#endif
