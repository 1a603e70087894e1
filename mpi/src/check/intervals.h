/* Sets of address ranges that may overlap, searched in logarithmic time. Start one zeroed. Links are relative, so a set
 * and its members may lie in a region that processes map at different addresses. */
#ifndef HWM_CHECK_INTERVALS_H
#define HWM_CHECK_INTERVALS_H

#include "util/base.h"

typedef struct hwm_intervals {
    uintptr_t distance; /* from here to the root, or 0 */
} hwm_intervals;

/** Embed it, and set `low` and `high`. */
typedef struct hwm_interval {
    uintptr_t low, high;
    uintptr_t highest; /* in this subtree */
    uint64_t priority;
    hwm_intervals children[2];
} hwm_interval;

void hwm_intervals_add(hwm_intervals *set, hwm_interval *interval);
void hwm_intervals_remove(hwm_intervals *set, hwm_interval *interval);

/** The lowest member that overlaps the range and that `accept` agrees to, or NULL. A NULL `accept` agrees to all. It
 *  must not add or remove members. */
typedef bool hwm_interval_test(hwm_interval *member, void *context);
hwm_interval *hwm_intervals_find(const hwm_intervals *set, uintptr_t low, uintptr_t high, hwm_interval_test *accept,
                                 void *context);

#endif
