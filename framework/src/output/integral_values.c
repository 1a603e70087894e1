/* An integral's state as named values. */
#include "integral/state.h"

#include <halowave/output.h>

typedef struct {
    const char *name;
    int64_t type;
    void *data;
    size_t bytes;
} part;

#define PART(name, type, member)                          \
    {                                                     \
        "integral." name, type, &(member), sizeof(member) \
    }

hw_status hw_output_add_integral(hw_output *output, hw_integral *integral)
{
    int axes;
    hwi_integral_state *state = hwi_integral_state_of(integral, &axes);
    hwi_estimator *estimator = &state->estimator;
    const part parts[] = {
        PART("estimate", HW_F64, estimator->estimate.value),
        PART("standard_error", HW_F64, estimator->estimate.standard_error),
        PART("samples", HW_I64, estimator->estimate.samples),
        PART("doubtful", HW_I64, estimator->estimate.doubtful),
        PART("drawn", HW_I64, estimator->estimate.drawn),
        PART("rounds", HW_I64, estimator->estimate.rounds),
        PART("most_rounds", HW_I64, estimator->estimate.most_rounds),
        PART("finished", HW_I64, estimator->estimate.finished),
        PART("kept_mean", HW_F64, estimator->kept.mean),
        PART("kept_error", HW_F64, estimator->kept.error),
        PART("kept_weight", HW_F64, estimator->kept.weight),
        PART("kept_largest_deviation", HW_F64, estimator->kept.largest),
        PART("sums", HW_VALUE_SUM, estimator->totals.values),
        PART("variances", HW_VALUE_SUM, estimator->totals.variances),
        PART("largest_deviation", HW_F64, estimator->totals.largest),
        PART("batches_done", HW_I64, state->batches_done),
        {"integral.vegas_histograms", HW_I64, state->histograms, axes * sizeof(hwi_histogram)},
        {"integral.vegas_edges", HW_F64, state->histograms + axes, axes * sizeof(hwi_vegas_map)},
    };
    for (const part *one = parts; one < parts + sizeof parts / sizeof *parts && one->bytes > 0; one++) {
        const size_t each = one->type == HW_VALUE_SUM ? sizeof(hw_sum) : (size_t)hw_type_size(one->type);
        const hw_value value = {.size = sizeof value,
                                .name = one->name,
                                .type = one->type,
                                .count = (hw_index)(one->bytes / each),
                                .data = one->data,
                                .flags = HW_VALUE_WAS_RAW,
                                .raw_offset = (char *)one->data - (char *)state};
        HW_TRY(hw_output_add_value(output, &value));
    }
    return HW_OK;
}
