/* Copying a payload to where another core will read it.
 *
 * Between cores that share a cache, ordinary stores are quickest. Between cores that do not, each store first has to
 * take its line away from the reader, and non-temporal stores are about twice as quick. The topology does not tell
 * which case applies, since a virtual machine's cores move. So each route recalibrates periodically. */
#ifndef HWM_TRANSPORT_COPY_H
#define HWM_TRANSPORT_COPY_H

#include "util/base.h"

/** Up to this length, the fence that must follow non-temporal stores costs more than they save. */
enum { HWM_ALWAYS_CACHED_BYTES = 2048 };

/** Starts zeroed. */
typedef struct hwm_copier {
    int score;             /* positive while non-temporal stores win the calibrations */
    int until_calibration; /* copies */
} hwm_copier;

/** Whether the next copy gains from finding its lines in this core's cache. A calibration needs them cold. */
static inline bool hwm_copier_prefers_warm_cache(const hwm_copier *copier)
{
    return copier->score <= 0 && copier->until_calibration != 1;
}

/** Copy more than HWM_ALWAYS_CACHED_BYTES to the start of a cache line. A release store afterwards publishes them. */
void hwm_copier_copy(hwm_copier *copier, char *to, const char *from, size_t bytes);

#endif
