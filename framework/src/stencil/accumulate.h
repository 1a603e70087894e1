/* One thread's exact sum and extremes of a stream of values. No MPI. */
#ifndef HWI_ACCUMULATE_H
#define HWI_ACCUMULATE_H

#include "core/core.h"

#include <halowave/reduction.h>

typedef struct {
    double min, max;
    double unordered; /* 1 once there has been a NaN */
} hwi_extremes;

typedef struct {
    hw_sum sum;
    hwi_extremes extremes;
} hwi_partial;

enum { HWI_ACCUMULATED_BLOCK = 512 };

/* Exact sums are fast only in blocks, so values wait in `buffer` until there are enough. */
typedef struct {
    _Alignas(64) double buffer[HWI_ACCUMULATED_BLOCK];
    hw_index waiting;
    hwi_partial *target; /* where they belong */
    int64_t flags;       /* those of hw_reduction_create */
    hw_isa isa;
} hwi_accumulator;

hwi_extremes hwi_no_extremes(void);
void hwi_extremes_merge(hwi_extremes *into, const hwi_extremes *other);

/* `count` rows of `length` cells, which start `pitch` cells apart. */
void hwi_accumulate_rows(hwi_accumulator *into, hw_type type, const void *cells, hw_index length, hw_index count,
                         hw_index pitch);

/* Move the waiting values to the target. */
void hwi_accumulator_flush(hwi_accumulator *into);

/* Room for the caller to write at least one value and at most `*count`, which is lowered to what fits. */
static inline double *hwi_accumulator_extend(hwi_accumulator *into, hw_index *count)
{
    if (into->waiting == HWI_ACCUMULATED_BLOCK) hwi_accumulator_flush(into);
    *count = hwi_min(*count, HWI_ACCUMULATED_BLOCK - into->waiting);
    into->waiting += *count;
    return into->buffer + into->waiting - *count;
}

#endif
