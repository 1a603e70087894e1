/* The means of the factors of a window's term, in a box of cells and a few steps, and their outer product. */
#ifndef HWI_QUADRATURE_FACTOR_ARRAYS_H
#define HWI_QUADRATURE_FACTOR_ARRAYS_H

#include "quadrature/window.h"

typedef struct {
    double *values;            /* at box.lo, in the first step */
    hw_index stride[HWI_AXES]; /* 0 along an axis that the factor lacks; in time, from one point to the next */
    hw_index room;             /* for this many points in time */

    double *intervals; /* their means, for a factor that has them; or NULL */
    hw_index first_interval;
} hwi_factor_array;

/* It starts as zeros, but for the first two. */
typedef struct {
    hw_box box;
    int axis; /* along which values lie side by side */
    hwi_factor_array of[HWI_MOST_FACTORS];
} hwi_factor_arrays;

/* How many values they hold for each step. */
hw_index hwi_factor_arrays_step_size(const hwi_factor_arrays *self, const hwi_outer_product *term);

/* Compute the steps from `first` to before `beyond`, counted in the window. Arrays that do not change are kept. */
hw_status hwi_factor_arrays_fill(hwi_factor_arrays *self, hw_quadrature *quadrature, const hwi_window *window,
                                 const hwi_outer_product *term, hw_index first, hw_index beyond,
                                 hw_means_report *report);
void hwi_factor_arrays_release(hwi_factor_arrays *self);

/* The same values, for those of `cells` that they hold, and from a later point in time on. It is not to be released. */
hwi_factor_arrays hwi_factor_arrays_part(const hwi_factor_arrays *self, hw_box cells, hw_index point);

/* Add the term's means in the arrays' first step to `values`, which is the cell at box.lo. */
void hwi_factor_arrays_add(const hwi_factor_arrays *self, const hwi_outer_product *term, int threads, double *values,
                           const hw_index stride[3]);

#endif
