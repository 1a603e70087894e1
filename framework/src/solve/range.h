/* The range of a coefficient's values, and the refusal of those that no matrix may have. */
#ifndef HWI_SOLVE_RANGE_H
#define HWI_SOLVE_RANGE_H

#include "span.h"

/** All are finite. */
typedef enum { HWI_NOT_NEGATIVE, HWI_ZERO } hwi_allowed;

typedef struct {
    double least, least_positive, greatest; /**< Infinite, infinite and 0 where there are no such values. */
} hwi_range;

/** Over each rank's box of a view. Collective. Fails with the place of a value that is not allowed. */
hw_status hwi_range_find(const hw_grid *grid, const hw_view *view, hw_box box, hwi_allowed allowed, const char *name,
                         hwi_range *range);

#endif
