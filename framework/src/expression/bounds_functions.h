/* Bounds on the smooth functions of one argument and on their first four derivatives, over an interval. */
#ifndef HWI_BOUNDS_FUNCTIONS_H
#define HWI_BOUNDS_FUNCTIONS_H

#include "expression/graph.h"
#include "expression/interval.h"

typedef struct {
    hwi_interval value; /* NaN at both ends if the function is defined nowhere */
    bool may_be_nan;

    /* Derivatives are with respect to argument / unit, which keeps those of powers within the range of doubles. */
    double unit;
    hwi_interval slope;
    double higher[3]; /* bounds on the magnitudes of the second, third and fourth */
} hwi_function_bound;

/* For SQRT to ERFC. */
hwi_function_bound hwi_bound_function(hwi_operation operation, hwi_interval argument);

hwi_function_bound hwi_bound_power(hwi_interval base, double exponent);

#endif
