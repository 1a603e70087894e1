/* From a round's totals to the estimate. */
#ifndef HWI_INTEGRAL_ESTIMATE_H
#define HWI_INTEGRAL_ESTIMATE_H

#include "integral/round.h"
#include "integral/totals.h"

/* The integrand's mean over the box, from one round or several. */
typedef struct {
    double mean, error, weight;
    double largest; /* The most that one sample adds to the error's square, as a root. */
} hwi_weighted_mean;

typedef struct {
    hw_estimate estimate;
    hwi_weighted_mean kept; /* What the next round is combined with. */
    hwi_totals totals;      /* Of the round under way; under plain sampling, of all rounds. */
} hwi_estimator;

double hwi_box_volume(const hw_integral_desc *desc);

/* Count a round whose batches are all in the totals. Fails, changing nothing, if the estimate overflows. */
hw_status hwi_estimator_close_round(hwi_estimator *estimator, const hw_integral_desc *desc, const hwi_round *round);

#endif
