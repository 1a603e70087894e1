#include "integral/estimate.h"

#include <math.h>

double hwi_box_volume(const hw_integral_desc *desc)
{
    double volume = 1;
    for (int axis = 0; axis < desc->dimensions; axis++) volume *= desc->upper[axis] - desc->lower[axis];
    return volume;
}

static hwi_weighted_mean mean_of_round(const hwi_totals *totals, const hwi_round *round)
{
    const double terms = (double)(round->cells ? round->cells : round->first + round->samples);
    double sum = hw_sum_value(&totals->values[0]);
    if (round->cells) sum = sum / (double)round->each + hw_sum_value(&totals->values[1]) / (double)(round->each + 1);
    return (hwi_weighted_mean){sum / terms, hwi_totals_deviation(totals) / terms, round->weight,
                               totals->largest / terms};
}

/* The weights are planned. Measured variances would bias the mean, since a round that misses a peak has both a low
 * value and a low variance. */
static hwi_weighted_mean combine(hwi_weighted_mean earlier, hwi_weighted_mean later)
{
    if (earlier.weight == 0) return later;
    const double weight = earlier.weight + later.weight, before = earlier.weight / weight, now = later.weight / weight;
    return (hwi_weighted_mean){later.mean + before * (earlier.mean - later.mean),
                               hwi_hypot(before * earlier.error, now * later.error), weight,
                               fmax(before * earlier.largest, now * later.largest)};
}

/* No variance, or one sample with a tenth of it, is what a missed peak or jump or a heavy tail looks like. */
static bool is_doubtful(hwi_weighted_mean found)
{
    return found.error == 0 || found.largest > sqrt(0.1) * found.error;
}

/* Samples that reach only the tail of a peak give a tiny error, but it is doubtful and as large as the mean, so it
 * does not count. With no variance, the rule of three applies: a fraction 3 / samples of the box may still differ. */
static bool meets_tolerance(const hw_integral_desc *desc, const hw_estimate *estimate)
{
    if (desc->tolerance == 0 || estimate->standard_error > desc->tolerance) return false;
    if (desc->method == HW_SAMPLING_VEGAS && estimate->rounds < HWI_WARM_UP_ROUNDS) return false;
    const double unseen = 3 * fabs(estimate->value) / (double)estimate->samples;
    if (estimate->standard_error == 0 && unseen > desc->tolerance) return false;
    return !estimate->doubtful || estimate->standard_error < 0.1 * fabs(estimate->value);
}

hw_status hwi_estimator_close_round(hwi_estimator *estimator, const hw_integral_desc *desc, const hwi_round *round)
{
    const hwi_weighted_mean own = mean_of_round(&estimator->totals, round), found = combine(estimator->kept, own);
    const double volume = hwi_box_volume(desc);
    if (!isfinite(volume * found.mean) || !isfinite(volume * found.error))
        return hw_error_set(HW_ERR_FAILED, "the sum of the integrand's values overflows. Scale the integrand down.");

    hw_estimate *estimate = &estimator->estimate;
    /* The map goes on improving, so VEGAS looks back one round only. */
    if (desc->method == HW_SAMPLING_VEGAS && estimate->rounds >= HWI_WARM_UP_ROUNDS) estimator->kept = own;
    if (desc->method == HW_SAMPLING_STRATIFIED) estimator->kept = found;
    if (desc->method != HW_SAMPLING_PLAIN) estimator->totals = (hwi_totals){0};
    estimate->value = volume * found.mean;
    estimate->standard_error = volume * found.error;
    estimate->doubtful = is_doubtful(found);
    estimate->samples = round->first + round->samples;
    estimate->rounds++;
    estimate->finished = round->last || meets_tolerance(desc, estimate);
    return HW_OK;
}
