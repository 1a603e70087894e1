/* An expression during a few steps, as a sum of products of factors that share no axis in space.
 *
 * A factor's means fill an array along its own axes, and the term's means are the outer product of the arrays. That is
 * exact if at most one factor changes with time. Otherwise the product is taken at Gauss points within each step.
 * All of a window follows from the expression, the lattice and the step, and not from the cells that are asked for. */
#ifndef HWI_QUADRATURE_WINDOW_H
#define HWI_QUADRATURE_WINDOW_H

#include "quadrature/workspace.h"

enum { HWI_MOST_FACTORS = 4, HWI_INTERVALS = 4 };

typedef struct {
    hwi_graph graph;
    unsigned axes;
    double size; /* what its errors are measured against */
    hwi_interval range;

    /* It is of time alone, and may cross the rows of a table. In each part of a step it counts as the straight line
     * that has its mean and its first moment. */
    bool is_projected;

    /* Above 1, it changes so slowly that it is integrated over intervals of this many steps, HWI_INTERVALS at a time.
     * The steps' means are those of the polynomial that has the intervals' means. */
    int interval;
} hwi_factor;

typedef struct {
    hwi_factor factors[HWI_MOST_FACTORS];
    int count;
    int points; /* in time, for each step: 1, or 2 for each of its equal parts */
    hw_box box; /* outside it, the term is negligible */
} hwi_outer_product;

typedef struct {
    hw_index first;     /* step */
    hw_lattice lattice; /* of its own steps */
    hwi_outer_product *terms;
    int count;
} hwi_window;

/* The window that holds a step. It starts as zeros, and is to be released after a failure too. */
hw_status hwi_window_create(hw_quadrature *quadrature, const hw_lattice *lattice, hw_index step, hwi_window *window);
void hwi_window_release(hwi_window *window);

static inline bool hwi_factor_changes(const hwi_factor *factor)
{
    return factor->axes >> HWI_TIME_AXIS & 1;
}

#endif
