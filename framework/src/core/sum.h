#ifndef HWI_SUM_H
#define HWI_SUM_H

#include <halowave/options.h>
#include <halowave/sum.h>

/* hw_sum_add with a chosen instruction set, which changes only the speed. */
void hwi_sum_add(hw_sum *sum, hw_isa isa, const double *values, hw_index count);

#endif
