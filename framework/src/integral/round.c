#include "integral/round.h"

#include "core/core.h"

#include <math.h>

enum { SMALLEST_ROUND = 1024 };

/* Rounds grow by a fifth, which bounds how far a tolerance is overshot. */
static hw_index plain_samples(hw_index first)
{
    return hwi_max(SMALLEST_ROUND, hwi_round_up(first / 5, HWI_BATCH));
}

/* Strata are finer in one large round than in several small ones, so without a tolerance the last takes 3/4. */
static hw_index stratified_samples(const hw_integral_desc *desc, hw_index first)
{
    if (desc->tolerance > 0) return hwi_max(SMALLEST_ROUND, first);
    hw_index end = desc->samples;
    while (end / 4 > hwi_max(first, SMALLEST_ROUND / 4)) end /= 4;
    return end - first;
}

/* The warm-up takes under a quarter of the samples. Then each round doubles the total. */
static hw_index vegas_samples(const hw_integral_desc *desc, hw_index number, hw_index first)
{
    const hw_index left = desc->samples - first;
    if (desc->tolerance == 0 && left / 4 < first) return left;
    if (number >= HWI_WARM_UP_ROUNDS) return first;
    const hw_index smallest = hwi_clamp(desc->samples / 128, 64, SMALLEST_ROUND * (1 + desc->dimensions / 2));
    return smallest + smallest * number / 4;
}

static hw_index round_samples(const hw_integral_desc *desc, hw_index number, hw_index first)
{
    const hw_index wanted = desc->method == HW_SAMPLING_PLAIN        ? plain_samples(first)
                            : desc->method == HW_SAMPLING_STRATIFIED ? stratified_samples(desc, first)
                                                                     : vegas_samples(desc, number, first);
    const hw_index left = desc->samples - first;
    return left - wanted < wanted / 2 ? left : wanted;
}

/* The largest whole number whose power is at most `limit`. */
static hw_index whole_root(hw_index limit, hw_index degree)
{
    hw_index root = 0;
    for (hw_index bit = INT64_C(1) << 61; bit > 0; bit /= 2) {
        hw_index rest = limit;
        for (hw_index power = 0; power < degree && rest > 0; power++) rest /= root + bit;
        if (rest > 0) root += bit;
    }
    return root;
}

/* The Jacobian jumps at a bin's edge, which adds variance unless the edge lies on a face between cells. */
static int fit_bins(hw_index samples, hw_index *strata)
{
    const hw_index wanted = hwi_clamp((hw_index)(1.5 * sqrt((double)samples)), 2, HWI_MOST_BINS);
    if (*strata <= wanted) return (int)(wanted / *strata * *strata);
    const hw_index strata_a_bin = (*strata + wanted - 1) / wanted, bins = *strata / strata_a_bin;
    *strata = bins * strata_a_bin;
    return (int)bins;
}

/* Two samples a cell give the least variance that can still be measured. In one dimension a jump of the integrand lies
 * in a single cell, where two would often miss it and claim no error at all. */
static void lay_out_cells(const hw_integral_desc *desc, hwi_round *round)
{
    const hw_index most_cells = hwi_max(1, round->samples / (desc->dimensions == 1 ? 16 : 2));
    round->cells = 1;
    for (hw_index axis = desc->dimensions - 1; axis >= 0; axis--) {
        round->strata[axis] = whole_root(most_cells / round->cells, axis + 1);
        if (desc->method == HW_SAMPLING_VEGAS) round->bins[axis] = fit_bins(round->samples, &round->strata[axis]);
        round->cells *= round->strata[axis];
    }
    round->each = round->samples / round->cells;
    round->fuller = round->samples % round->cells;
    round->cells_a_batch = HWI_BATCH / (round->each + 1);
    round->batches = (round->cells + round->cells_a_batch - 1) / round->cells_a_batch;

    double squared_sides = 0;
    for (int axis = 0; axis < desc->dimensions; axis++)
        squared_sides += 1 / ((double)round->strata[axis] * (double)round->strata[axis]);
    round->weight = (double)round->samples / squared_sides;
}

hwi_round hwi_round_plan(const hw_integral_desc *desc, hw_index number, hw_index first)
{
    hwi_round round = {.first = first, .samples = round_samples(desc, number, first)};
    round.last = first + round.samples == desc->samples;
    round.batches = hwi_max(1, round.samples / HWI_BATCH);
    if (desc->method != HW_SAMPLING_PLAIN) lay_out_cells(desc, &round);
    return round;
}

hw_index hwi_round_count(const hw_integral_desc *desc)
{
    hw_index number = 0;
    for (hw_index first = 0; first < desc->samples; number++) first += round_samples(desc, number, first);
    return number;
}

hw_index hwi_round_batch_start(const hwi_round *round, hw_index batch)
{
    if (batch == round->batches) return round->first + round->samples;
    if (round->cells == 0) return round->first + batch * HWI_BATCH;
    const hw_index cell = batch * round->cells_a_batch;
    return round->first + cell * round->each + hwi_min(cell, round->fuller);
}
