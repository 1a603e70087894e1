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

/* Rules of 2, 4 and 6 points, which are Gauss's on each half. */
extern const hwi_gauss_rule hwi_split_rules[HWI_MOST_POINTS + 1];

/* Rules of 5 and 6 points for a piece with a root at either end, or just beyond it. They are exact for polynomials of
 * degree 5 and for the powers 1/2 and 3/2 of the distance from an end, and the second for 5/2 too. For the powers
 * from 1/4 on they are wrong by at most 1.6e-4 and 7e-5. */
enum { HWI_LEAST_ROOT_POINTS = 5 };
extern const hwi_gauss_rule hwi_root_rules[HWI_MOST_POINTS + 1];

/* The fewest points whose error is negligible beside `size`, or 0 if there are not so many. */
int hwi_gauss_points(const hwi_derivatives *along, double size);

/* What the most points can be wrong by. */
double hwi_gauss_error(const hwi_derivatives *along);

/* Those of 1 / f and of f alike, over their values, for an f of at least `least`. */
hwi_derivatives hwi_derivatives_of_reciprocal(const hwi_derivatives *along, double least);

#endif
