#ifndef HWI_SUM_H
#define HWI_SUM_H

#include <halowave/options.h>
#include <halowave/sum.h>

/* `count` rows of `length` values, which start `pitch` values apart. */
typedef struct {
    const double *values;
    hw_index length, count, pitch;
} hwi_rows;

/* hw_sum_add on rows, with a chosen instruction set, which changes only the speed. */
void hwi_sum_add(hw_sum *sum, hw_isa isa, const hwi_rows *rows);

#endif
