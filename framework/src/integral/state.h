/* All that an integral has computed. Checkpoints of release 0.1.0 hold these bytes, so the layout is fixed. */
#ifndef HWI_INTEGRAL_STATE_H
#define HWI_INTEGRAL_STATE_H

#include "integral/estimate.h"
#include "integral/map.h"

/* Under VEGAS a histogram for each axis follows, and then a map for each. */
typedef struct {
    hwi_estimator estimator;
    hw_index batches_done; /* of the round under way: always its first ones */
    hwi_histogram histograms[];
} hwi_integral_state;

/* `mapped_axes` is 0 except under VEGAS. */
hwi_integral_state *hwi_integral_state_of(hw_integral *integral, int *mapped_axes);

#endif
